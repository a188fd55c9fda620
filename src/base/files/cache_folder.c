/* Finding, making, listing and trimming the folder of the start-up caches. */
#include "base/files/cache_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The XDG Base Directory Specification says to ignore a relative path. */
static const char *absolute_variable(const char *name) {
  const char *value = secure_getenv(name);
  return value && value[0] == '/' ? value : NULL;
}

char *cache_path(const char *rest) {
  const char *caches = absolute_variable("XDG_CACHE_HOME");
  if (caches) return checked_format("%s/tally%s", caches, rest);
  const char *home = absolute_variable("HOME");
  return home ? checked_format("%s/.cache/tally%s", home, rest) : NULL;
}

bool make_folders(const char *folder, mode_t mode) {
  char *path = checked_strdup(folder);
  for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, mode);
    *slash = '/';
  }
  free(path);
  return mkdir(folder, mode) == 0 || errno == EEXIST;
}

bool cache_make_folder(const char *folder) { return make_folders(folder, S_IRWXU); }

bool cache_is_another_users(const char *folder) { /* as for root under `sudo -E` */
  if (geteuid() != 0) return false;
  char *path = checked_strdup(folder);
  struct stat status = {0};
  for (char *slash; stat(path, &status) != 0 && (slash = strrchr(path, '/'));) *slash = '\0';
  free(path);
  return status.st_uid != 0;
}

bool cache_is_private(const struct stat *status) {
  return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static int compare_uses(const void *left, const void *right) {
  time_t a = ((const CacheEntry *)left)->used_at, b = ((const CacheEntry *)right)->used_at;
  return (a < b) - (a > b);
}

CacheEntry *cache_list(const char *folder, const char *suffix, size_t *count) {
  CacheEntry *entries = NULL;
  *count = 0;
  DIR *listing = opendir(folder);
  if (!listing) return NULL;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    struct stat status;
    if (!ends_with(entry->d_name, suffix) ||
        fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
      continue;
    entries = checked_realloc(entries, (*count + 1) * sizeof *entries);
    entries[(*count)++] =
        (CacheEntry){checked_format("%s/%s", folder, entry->d_name), (uint64_t)status.st_size,
                     MAX(status.st_atime, status.st_mtime)};
  }
  closedir(listing);
  if (entries) qsort(entries, *count, sizeof *entries, compare_uses);
  return entries;
}

int cache_trim(const char *folder, const char *suffix, uint64_t limit_bytes) {
  size_t count = 0;
  CacheEntry *entries = cache_list(folder, suffix, &count);
  uint64_t total_bytes = 0;
  int error = 0;
  for (size_t i = 0; i < count; i++) {
    total_bytes += MAX(entries[i].size_bytes, 1);
    if (total_bytes > limit_bytes && unlink(entries[i].path) != 0 && errno != ENOENT) error = errno;
    free(entries[i].path);
  }
  free(entries);
  return error;
}
