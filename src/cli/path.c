/* Joins and shortens paths, makes folders, and finds Tally's own files from /proc/self/exe. */
#include "cli/path.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/files/cache_folder.h"
#include "base/files/jdk_release.h"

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

const char *installation_executable(void) {
  static char path[PATH_MAX];
  if (!path[0] && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
    fatal("cannot read /proc/self/exe: %s", strerror(errno));
  return path;
}

const char *installation_library_folder(void) {
  static char *folder;
  if (folder) return folder;
  folder = path_ancestor(installation_executable(), 1);
  if (!is_vm_folder(folder)) folder = path_join(path_ancestor(folder, 1), "lib/tally");
  return folder;
}

char *installation_library_file(const char *name) {
  char *path = path_join(installation_library_folder(), name);
  if (access(path, R_OK) != 0)
    fatal("the installation is incomplete: %s: %s", path, strerror(errno));
  return path;
}
