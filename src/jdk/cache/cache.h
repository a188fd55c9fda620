/* The start-up caches, as a run of the VM uses them. There are two kinds of snapshot: the booted
 * JDK, and that with one application's classes added. A run maps the best that it finds. If it then
 * had much to load, it leaves a request behind (base/files/cache_request.h) for a process of its
 * own, the writer, to make a better one. */
#pragma once

#include "jdk/cache/key.h"
#include "runtime/runtime.h"

/* For a VM whose ranges are reserved, and still empty. True if it now holds a booted JDK. */
bool cache_map(const char *java_home);
/* Called when the JDK has booted or resumed, and at exit. */
void cache_note_started(void);
void cache_request_writer(void);

/* What the writer reads on its standard input: this, the JDK's path and the application's key,
 * padded to this one's alignment, then a recipe, a list of profiles, and a list of dormant classes.
 */
typedef struct CacheRequest {
  uint64_t checksum;     /* of all the rest */
  int64_t started_at_ns; /* by the wall clock */
  uint64_t recipe_bytes, profile_bytes;
  uint32_t home_bytes, boot_key_bytes, application_key_bytes;
  uint32_t generation; /* of the application's snapshot; 0 if none is wanted */
} CacheRequest;

/* In the writer: the snapshot that cache_map is to use, whatever the options say. */
void cache_insist_on(Extent key);
/* The folder of the snapshots; NULL if there can be none. */
const char *cache_snapshot_folder(void);
/* A file of this installation, by its path from the folder of libjvm.so. The caller frees it. */
char *cache_installed_file(const char *path);
