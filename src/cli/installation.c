/* Finds Tally's own files from /proc/self/exe. */
#include "cli/installation.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/base.h"
#include "cli/path.h"

const char *installation_executable(void) {
  static char path[PATH_MAX];
  if (!path[0] && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
    fatal("cannot read /proc/self/exe: %s", strerror(errno));
  return path;
}

const char *installation_library_folder(void) {
  static char *folder;
  if (!folder) folder = path_join(path_ancestor(installation_executable(), 2), "lib/tally");
  return folder;
}

char *installation_library_file(const char *name) {
  char *path = path_join(installation_library_folder(), name);
  if (access(path, R_OK) != 0)
    fatal("the installation is incomplete: %s: %s", path, strerror(errno));
  return path;
}
