/* The start-up caches, as a run of the VM uses them. A snapshot is a saved VM, in a file. There are
 * two kinds: the booted JDK, and that with one application's classes added. A run maps the best
 * that it finds. If it then had much to load, it leaves a request behind, from which a process of
 * its own, the writer (snapshot_writer/), makes a better one. A home or an image may also carry
 * snapshots from a training run. Those are "shipped": they come first, and are never rewritten. */
#pragma once

#include "snapshot/key.h"
#include "snapshot/snapshot.h"

/* Maps a snapshot into a VM whose ranges are reserved, and still empty. False if there is none to
 * use. `ruling_option` is the option that rules snapshots out for this run, or NULL. */
bool cache_map(const char *java_home, CacheKeys keys, const char *ruling_option);
/* For the writer: maps the snapshot with this key, unless that is empty, and serves no request. */
bool cache_map_exactly(const char *java_home, Extent key);

/* Says that the VM has done all that the booted VM's snapshot would have. */
void cache_note_started(void);
/* At exit, asks for the snapshots that this run has missed. */
void cache_leave_requests(void);

/* The folder of the snapshots; NULL if there can be none. */
const char *cache_snapshot_folder(void);
/* That folder, as the place of the snapshot with this key. */
SnapshotPlace cache_place(const char *java_home, Extent key);
/* A file of this installation, by its path from the folder of libjvm.so. The caller frees it. */
char *cache_installed_file(const char *path);
/* The same for the tally command. */
char *cache_installed_command(void);
