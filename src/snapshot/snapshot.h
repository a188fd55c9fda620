/* A snapshot: the metadata, code and heap of a VM at rest, in a file that a later process maps back
 * at the same addresses (base/os/address_space.h). It is named after its key, the text of all that
 * it depends on other than the content of the JDK's image. */
#pragma once

#include "base/os/address_space.h"

/* What a snapshot says of itself. */
typedef struct SnapshotLabel {
  Extent key;
  int64_t written_at_ns; /* by the wall clock */
  uint32_t generation;   /* how many snapshots with this key it has grown from */
  /* If not NULL, the file holds no VM, and only saves later runs from trying to make one. */
  const char *refusal;
} SnapshotLabel;

typedef struct Snapshot {
  SnapshotLabel label;
  int file;
  struct SnapshotHeader *front; /* all that comes before the mapped pages */
} Snapshot;

/* The caller frees it. */
char *snapshot_path(const char *folder, Extent key, const char *suffix);

/* Where a snapshot is looked for. */
typedef struct SnapshotPlace {
  const char *folder;
  /* For a snapshot that is shipped, or about to be: the home that has it. Otherwise NULL. */
  const char *java_home;
  const char *own_folder; /* where this user may keep a receipt for a shipped one; may be NULL */
} SnapshotPlace;

/* Returns NULL if the snapshot for `key` is whole, safe from other users and made from this JDK, or
 * else what is wrong. The JDK's image is open. */
const char *snapshot_open(Snapshot *snapshot, SnapshotPlace place, Extent key);
/* Whether a text in the heap names this folder, or a file in it. The VM is about to be saved. */
bool snapshot_would_hold(const char *folder);
/* Whether this run's limits on memory leave room for it. */
bool snapshot_fits(const Snapshot *snapshot);
/* For a VM whose ranges are reserved, and still empty. The file then stays open. */
void snapshot_map(Snapshot *snapshot);
void snapshot_close(Snapshot *snapshot);

/* Runs the modules' hooks for the event. */
void snapshot_run_hooks(SnapshotEvent event);

/* Saves this VM, which has one running thread and no Java frames, and must not run on. Returns 0 or
 * an errno value. */
int snapshot_write(const char *folder, SnapshotLabel label);
