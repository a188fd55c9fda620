#include "runtime/classes/path_files.h"

#include "runtime/classes/jdk_library.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static Jar *(*zip_open)(const char *path, char **message);
static void *(*zip_find)(Jar *jar, const char *name, int32_t *size_bytes, int32_t *name_length);
static uint8_t (*zip_read)(Jar *jar, void *entry, uint8_t *out, char *name_out);

static void find_libzip(void) {
  zip_open = jdk_library_function("zip", "ZIP_Open");
  zip_find = jdk_library_function("zip", "ZIP_FindEntry");
  zip_read = jdk_library_function("zip", "ZIP_ReadEntry");
}

Jar *jar_open(const char *path) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  struct stat status;
  if (stat(path, &status) || !S_ISREG(status.st_mode)) return NULL;
  pthread_once(&once, find_libzip);
  char *message = NULL;
  return zip_open(path, &message);
}

PathFile jar_read(Jar *jar, const char *name) {
  int32_t size_bytes, name_length;
  void *found = zip_find(jar, name, &size_bytes, &name_length);
  if (!found || size_bytes < 0) return (PathFile){0};
  /* ZIP_ReadEntry insists on copying the name too, for which there is room after the bytes. */
  uint8_t *bytes = checked_calloc(1, (size_t)size_bytes + 1 + (size_t)name_length + 1);
  if (zip_read(jar, found, bytes, (char *)bytes + size_bytes + 1))
    return (PathFile){bytes, (size_t)size_bytes};
  free(bytes);
  return (PathFile){0};
}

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
