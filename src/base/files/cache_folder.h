/* Where the start-up caches are kept. Needs only libc, as the tally command uses it too. */
#pragma once

#include "base/base.h"

#include <sys/stat.h>

/* When the snapshots together exceed this, the least recently used are removed. */
#define CACHE_LIMIT_BYTES (512 * MB)
#define SNAPSHOT_FOLDER "snapshots"
/* The snapshots that a home or an image carries, and the folder in which they are being trained. */
#define SHIPPED_FOLDER "lib/server/caches"
#define TRAINING_VARIABLE "TALLY_TRAINING"
#define SNAPSHOT_SUFFIX ".snapshot"
#define RECEIPT_SUFFIX ".receipt"

/* $XDG_CACHE_HOME/tally, by default ~/.cache/tally, followed by `rest`. It may not exist yet. The
 * caller frees it. NULL if neither variable has an absolute path. */
char *cache_path(const char *rest);
/* Makes a folder and those above it. False, with errno, if it can't. */
bool make_folders(const char *folder, mode_t mode);
/* The same, private to this user. */
bool cache_make_folder(const char *folder);
/* Whether this process is root, and the folder would lie in another user's, as under `sudo -E`.
 * What root made there, that user could neither use nor remove. */
bool cache_is_another_users(const char *folder);
/* Whether nobody but this user can change the file. */
bool cache_is_private(const struct stat *status);

typedef struct CacheEntry {
  char *path;
  uint64_t size_bytes;
  time_t used_at;
} CacheEntry;

/* The files of `folder` that end in `suffix`, the most recently used first. */
CacheEntry *cache_list(const char *folder, const char *suffix, size_t *count);
/* Removes the least recently used of those, until the rest fit. Returns 0 or an errno value. */
int cache_trim(const char *folder, const char *suffix, uint64_t limit_bytes);
