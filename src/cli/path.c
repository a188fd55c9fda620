/* Joins and shortens paths, and makes folders. */
#include "cli/path.h"

#include <errno.h>

#include "base/files/cache_folder.h"

char *path_join(const char *folder, const char *name) {
  return checked_format("%s/%s", folder, name);
}

char *path_ancestor(const char *path, int levels) {
  char *ancestor = checked_strdup(path);
  for (char *slash; levels > 0 && (slash = strrchr(ancestor, '/')); levels--) *slash = '\0';
  return ancestor;
}

void path_make_folders(const char *path) {
  if (!cache_make_folder(path)) fatal("cannot make the folder %s: %s", path, strerror(errno));
}

char *path_cache_folder(void) {
  char *folder = cache_path("");
  if (!folder) fatal("no cache folder: set XDG_CACHE_HOME or HOME to an absolute path");
  return folder;
}
