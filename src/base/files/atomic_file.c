/* Writes a temporary file beside the target, and renames it into place. */
#include "base/files/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* /dev/stdout and /dev/fd/N name an open stream, even when a regular file is behind it. */
bool atomic_file_is_stream(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || S_ISDIR(status.st_mode)) return false;
  return !S_ISREG(status.st_mode) || starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/");
}

/* A rename would succeed on a read-only file, and fail only at the end on a folder. */
static int check_existing(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return errno == ENOENT && *path ? 0 : errno;
  if (S_ISDIR(status.st_mode)) return EISDIR;
  return access(path, W_OK) == 0 ? 0 : errno;
}

static int open_temporary(AtomicFile *file) {
  static atomic_uint serial;
  const char *slash = strrchr(file->path, '/');
  int folder_length = slash ? (int)(slash + 1 - file->path) : 0;
  for (;;) {
    char *name;
    if (asprintf(&name, "%.*s.tally-%d-%u.tmp", folder_length, file->path, getpid(), serial++) < 0)
      return ENOMEM;
    file->stream = fopen(name, "wxe");
    if (file->stream) {
      file->temporary = name;
      return 0;
    }
    int error = errno;
    free(name);
    if (error != EEXIST) return error;
  }
}

int atomic_file_open(AtomicFile *file, const char *path) {
  *file = (AtomicFile){0};
  if (atomic_file_is_stream(path)) {
    file->stream = fopen(path, "ae"); /* written directly, so `temporary` stays NULL */
    return file->stream ? 0 : errno;
  }
  int error = check_existing(path);
  if (error) return error;
  /* Replace what a symbolic link points at, not the link. */
  file->path = realpath(path, NULL);
  file->replaces = file->path != NULL;
  file->waits_for_disk = true;
  if (!file->path) file->path = strdup(path);
  error = file->path ? open_temporary(file) : ENOMEM;
  if (error) free(file->path);
  return error;
}

static void release(AtomicFile *file, bool remove_temporary) {
  if (remove_temporary && file->temporary) unlink(file->temporary);
  free(file->temporary);
  free(file->path);
}

void atomic_file_write(AtomicFile *file, const void *bytes, size_t length) {
  (void)fwrite(bytes, 1, length, file->stream);
  if (file->waits_for_disk)
    (void)sync_file_range(fileno(file->stream), 0, 0, SYNC_FILE_RANGE_WRITE);
}

int atomic_file_commit(AtomicFile *file) {
  int error = 0;
  if (fflush(file->stream) != 0 || ferror(file->stream)) error = errno ? errno : EIO;
  if (!error && file->waits_for_disk && fsync(fileno(file->stream)) != 0) error = errno;
  if (fclose(file->stream) != 0 && !error) error = errno;
  if (!error && file->temporary && rename(file->temporary, file->path) != 0) error = errno;
  release(file, error != 0);
  return error;
}

int atomic_file_check(const char *path) {
  /* Opening a pipe would block, and closing it would end its reader. */
  if (atomic_file_is_stream(path)) return check_existing(path);
  AtomicFile file;
  int error = atomic_file_open(&file, path);
  if (error) return error;
  (void)fclose(file.stream);
  release(&file, true);
  return 0;
}
