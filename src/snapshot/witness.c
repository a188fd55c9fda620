#include "snapshot/witness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A record is a row of these, each aligned. */
typedef struct Witness {
  FileIdentity identity;
  char path[];
} Witness;

static size_t witness_bytes(const char *path) {
  return align_up(sizeof(Witness) + strlen(path) + 1, _Alignof(Witness));
}

FileIdentity file_identity(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return (FileIdentity){0};
  return (FileIdentity){status.st_ino, (uint64_t)status.st_size,
                        status.st_ctim.tv_sec * NS_PER_SECOND + status.st_ctim.tv_nsec};
}

/* One absent folder stands for all that was looked for in it. */
static void shorten_to_first_absent(char *path) {
  for (char *slash; access(path, F_OK) != 0 && (slash = strrchr(path, '/')) && slash > path;) {
    *slash = '\0';
    if (access(path, F_OK) == 0) *slash = '/';
    if (*slash) return;
  }
}

void witnesses_add(Witnesses *witnesses, const char *path) {
  char *copy = arena_format(&witnesses->arena, "%s", path);
  shorten_to_first_absent(copy);
  LIST_PUSH(&witnesses->arena, &witnesses->paths, copy);
}

static int compare_paths(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A file system that keeps whole seconds, or pairs of them, dates a change too early. */
static bool may_be_later(int64_t changed_at_ns, int64_t since_ns) {
  bool is_coarse = changed_at_ns % NS_PER_SECOND == 0;
  return changed_at_ns + (is_coarse ? 2 * NS_PER_SECOND : 0) >= since_ns;
}

bool witnesses_record(Witnesses *witnesses, int64_t since_ns, Extent *record) {
  const char **paths = witnesses->paths.items;
  size_t most_bytes = 0;
  for (uint32_t i = 0; i < witnesses->paths.count; i++) most_bytes += witness_bytes(paths[i]);
  *record = (Extent){arena_alloc(&witnesses->arena, most_bytes), 0};
  if (!paths) return true;
  qsort(paths, witnesses->paths.count, sizeof *paths, compare_paths);

  for (uint32_t i = 0; i < witnesses->paths.count; i++) {
    if (i > 0 && strcmp(paths[i], paths[i - 1]) == 0) continue;
    Witness *witness = (Witness *)((char *)record->start + record->size_bytes);
    witness->identity = file_identity(paths[i]);
    if (may_be_later(witness->identity.changed_at_ns, since_ns)) return false;
    memcpy(witness->path, paths[i], strlen(paths[i]) + 1);
    record->size_bytes += witness_bytes(paths[i]);
  }
  return true;
}

const char *witnesses_find_change(Extent record) {
  for (size_t at = 0; at < record.size_bytes;) {
    const Witness *witness = (const Witness *)((const char *)record.start + at);
    FileIdentity now = file_identity(witness->path);
    if (memcmp(&now, &witness->identity, sizeof now) != 0) return witness->path;
    at += witness_bytes(witness->path);
  }
  return NULL;
}
