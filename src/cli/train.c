/* `tally cache train` gives a home or a run-time image start-up caches of its own. It runs a
 * command whose VMs leave their requests in a folder inside the image, has the image's own copy of
 * Tally serve them there, and publishes the result for every user to read. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files/cache_folder.h"
#include "base/files/cache_request.h"
#include "base/files/jdk_release.h"
#include "cli/cache.h"
#include "cli/path.h"
#include "cli/place.h"

/* Returns the status as a shell would give it. `request` is for the writer, and otherwise NULL. */
static int run(char *const *command, const char *request) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (request) posix_spawn_file_actions_addopen(&files, STDIN_FILENO, request, O_RDONLY, 0);
  pid_t child = 0;
  errno = posix_spawnp(&child, command[0], &files, NULL, command, environ);
  require(errno == 0, "run", command[0]);
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) require(errno == EINTR, "wait for", command[0]);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Returns NULL, or what went wrong. */
static const char *serve_requests(const char *folder, char *tally) {
  size_t count = 0;
  const CacheEntry *requests = cache_list(folder, REQUEST_SUFFIX, &count);
  for (size_t i = 0; i < count; i++) {
    if (access(requests[i].path, F_OK) != 0) continue; /* served along with an earlier one */
    int status = run((char *[]){tally, "cache", "--writer", NULL}, requests[i].path);
    if (status == WRITER_NOT_MINE) return "the command has run a VM with another locale or Tally";
    if (status != EXIT_SUCCESS) return "the caches could not be written";
  }
  cache_list(folder, SNAPSHOT_SUFFIX, &count);
  return count ? NULL
               : "the command has left nothing to cache: it has to run the folder's own VM, until "
                 "that exits, with options that allow caches";
}

static void publish(const char *draft, const char *folder, const char *suffix) {
  size_t count = 0;
  const CacheEntry *entries = cache_list(draft, suffix, &count);
  for (size_t i = 0; i < count; i++) {
    const char *path = path_join(folder, strrchr(entries[i].path, '/') + 1);
    require(chmod(entries[i].path, 0644) == 0 && rename(entries[i].path, path) == 0, "write", path);
  }
}

int cache_train(char **arguments) {
  if (!arguments[0] || !arguments[1]) fatal("cache train needs a folder and a command to run");
  const char *image = realpath(arguments[0], NULL);
  char *tally = image ? path_join(image, VM_FOLDER "/tally") : NULL;
  if (!tally || access(tally, X_OK) != 0)
    fatal("%s holds no copy of Tally; make it with tally home DIR, or with the jlink of a home",
          arguments[0]);
  const char *folder = path_join(image, SHIPPED_FOLDER);
  char *draft = checked_format("%s.XXXXXX", folder);
  require(mkdtemp(draft) && setenv(TRAINING_VARIABLE, draft, true) == 0, "write in", image);

  int status = run(arguments + 1, NULL);
  const char *fault = status ? "the command has failed" : serve_requests(draft, tally);
  if (!fault) {
    umask(S_IWGRP | S_IWOTH);
    place_folder(folder);
    publish(draft, folder, SNAPSHOT_SUFFIX);
    publish(draft, folder, RECEIPT_SUFFIX);
  }
  cache_trim(draft, "", 0);
  rmdir(draft);
  if (fault) fprintf(stderr, "tally: no caches were shipped, as %s\n", fault);
  return status ?: fault != NULL;
}
