/* A run that wants a start-up snapshot leaves a request file, written under a draft name. A later
 * run serves it: it renames the file, and runs the writer of snapshots on it. */
#include "base/files/cache_request.h"

#include "base/files/cache_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The most that unserved requests may take up. */
#define REQUEST_LIMIT_BYTES (128 * MB)

enum { PAUSE_AFTER_FAILURE_SECONDS = 600 };

static char *folder_of(const char *path) {
  return checked_format("%.*s", (int)(strrchr(path, '/') - path), path);
}

static char *draft_of(const char *path) {
  return checked_format("%s-%d" DRAFT_SUFFIX, path, getpid());
}

static bool was_served_lately(const char *path) {
  char *served = checked_format("%s" SERVED_SUFFIX, path); /* remains if the writer failed */
  struct stat status;
  bool is_recent = stat(served, &status) == 0 &&
                   labs(time(NULL) - status.st_ctime) < PAUSE_AFTER_FAILURE_SECONDS;
  free(served);
  return is_recent;
}

FILE *cache_request_create(const char *path) {
  if (access(path, F_OK) == 0 || was_served_lately(path)) return NULL;
  char *folder = folder_of(path), *draft = draft_of(path);
  cache_make_folder(folder);
  int file = open(draft, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  free(draft);
  free(folder);
  return file < 0 ? NULL : fdopen(file, "w");
}

/* There is no fsync, as the writer checks that the request is whole. */
bool cache_request_submit(const char *path, FILE *stream) {
  char *folder = folder_of(path), *draft = draft_of(path);
  bool is_written = !ferror(stream);
  is_written = fclose(stream) == 0 && is_written && rename(draft, path) == 0;
  if (!is_written) unlink(draft);
  cache_trim(folder, REQUEST_SUFFIX, REQUEST_LIMIT_BYTES);
  cache_trim(folder, DRAFT_SUFFIX, REQUEST_LIMIT_BYTES); /* of runs that were killed */
  free(draft);
  free(folder);
  return is_written;
}

/* The writer reads the request as its standard input, and gets no other file of this process's.
 * Returns its exit status, or -1. */
static int run_writer(const char *request, const char *tally) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, request, O_RDONLY | O_NONBLOCK, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  const char *arguments[] = {tally, "cache", "--writer", NULL};
  pid_t writer = 0;
  int status = -1;
  if (posix_spawn(&writer, tally, &files, NULL, (char **)arguments, environ) == 0) {
    while (waitpid(writer, &status, 0) < 0 && errno == EINTR) continue;
  }
  posix_spawn_file_actions_destroy(&files);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* The shared lock on the folder is for `tally cache wait` to see. */
void cache_request_serve(const char *path, const char *tally) {
  char *folder = folder_of(path), *served = checked_format("%s" SERVED_SUFFIX, path);
  int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  flock(lock, LOCK_SH);
  if (rename(path, served) == 0) {
    int status = run_writer(served, tally);
    if (status == WRITER_NOT_MINE) (void)rename(served, path); /* for another build or JDK */
    if (status == EXIT_SUCCESS) unlink(served);
    /* Only the name and the date of a failure are needed. */
    if (status != WRITER_NOT_MINE && status != EXIT_SUCCESS && truncate(served, 0) != 0)
      unlink(served);
  }
  close(lock);
  free(served);
  free(folder);
}
