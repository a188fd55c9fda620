/* Creates and removes the file that says that a counting run has yet to write its profile. */
#include "base/files/run_marker.h"

#include "base/files/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

char *run_marker_path(const char *profile) {
  const char *name = basename(profile);
  return checked_format("%.*s.%s" RUN_MARKER_SUFFIX, (int)(name - profile), profile, name);
}

void run_marker_place(const char *profile) {
  if (atomic_file_is_stream(profile)) return;
  char *path = run_marker_path(profile);
  int marker = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, DEFFILEMODE);
  if (marker >= 0) close(marker);
  free(path);
}

void run_marker_remove(const char *profile) {
  char *path = run_marker_path(profile);
  unlink(path);
  free(path);
}
