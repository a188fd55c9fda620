/* Reading a whole file from a folder. */
#include "runtime/classes/find/path_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

PathFile folder_read(const char *folder, const char *name) {
  char *path = checked_format("%s/%s", folder, name);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  free(path);
  if (file < 0) return (PathFile){0};
  PathFile found = {0};
  struct stat status;
  if (!fstat(file, &status) && S_ISREG(status.st_mode) && status.st_size <= INT32_MAX) {
    size_t size_bytes = (size_t)status.st_size;
    found.bytes = checked_calloc(1, size_bytes + 1);
    ssize_t count;
    while ((count = read(file, found.bytes + found.length, size_bytes - found.length)) > 0)
      found.length += (size_t)count;
  }
  close(file);
  return found;
}
