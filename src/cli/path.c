#include "cli/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/base.h"

char *path_join(const char *folder, const char *name) {
  return checked_format("%s/%s", folder, name);
}

char *path_ancestor(const char *path, int levels) {
  char *ancestor = checked_strdup(path);
  for (char *slash; levels > 0 && (slash = strrchr(ancestor, '/')); levels--) *slash = '\0';
  return ancestor;
}

void path_make_folders(const char *path) {
  if (mkdir(path, 0777) == 0 || errno == EEXIST) return;
  if (errno == ENOENT && *path) {
    path_make_folders(path_ancestor(path, 1));
    if (mkdir(path, 0777) == 0 || errno == EEXIST) return;
  }
  fatal("cannot make the folder %s: %s", path, strerror(errno));
}

/* The XDG Base Directory Specification says to ignore a relative path. */
static const char *absolute_variable(const char *name) {
  const char *value = getenv(name);
  return value && value[0] == '/' ? value : NULL;
}

char *path_cache_folder(void) {
  const char *caches = absolute_variable("XDG_CACHE_HOME");
  if (caches) return path_join(caches, "tally");
  const char *home = absolute_variable("HOME");
  if (!home) fatal("no cache folder: set XDG_CACHE_HOME or HOME to an absolute path");
  return path_join(home, ".cache/tally");
}
