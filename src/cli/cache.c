/* `tally cache` lists and clears the start-up snapshots, and serves the requests that runs have
 * left for new ones. */
#include "cli/cache.h"

#include "base/files/cache_folder.h"
#include "base/files/cache_request.h"
#include "cli/path.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

static char *snapshot_folder(void) { return path_join(path_cache_folder(), SNAPSHOT_FOLDER); }

/* A snapshot's key lies near its start, as a row of options. One names the program. */
static const char *subject_of(const char *path) {
  static const char option[] = "-Dsun.java.command=";
  static char front[256 * KB];
  int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  ssize_t length = read(file, front, sizeof front - 1);
  close(file);
  if (length <= 0) return "(unreadable)";
  front[length] = '\0';
  char *subject = memmem(front, (size_t)length, option, strlen(option));
  if (!subject) return "(the booted VM)";
  subject += strlen(option);
  for (char *at = subject; *at; at++)
    if (iscntrl((unsigned char)*at)) *at = '?';
  return subject;
}

void cache_show(void) {
  size_t count = 0;
  const CacheEntry *entries = cache_list(snapshot_folder(), SNAPSHOT_SUFFIX, &count);
  uint64_t total_bytes = 0;
  for (size_t i = 0; i < count; i++) {
    char date[sizeof "2000-01-01 00:00"] = "";
    struct tm fields;
    if (localtime_r(&entries[i].used_at, &fields))
      (void)strftime(date, sizeof date, "%F %R", &fields);
    printf("%7.1f MB  %s  %s\n", (double)entries[i].size_bytes / MB, date,
           subject_of(entries[i].path));
    total_bytes += entries[i].size_bytes;
  }
  printf("%7.1f MB  of at most %zu MB, in %s\n", (double)total_bytes / MB, CACHE_LIMIT_BYTES / MB,
         snapshot_folder());
}

/* Whoever serves a request holds a shared lock on the folder. Once none does, the marks of failures
 * can go, and so can what a process that was killed has left. */
static int await_writers(void) {
  int folder = open(snapshot_folder(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return 0;
  flock(folder, LOCK_EX);
  int error =
      cache_trim(snapshot_folder(), SERVED_SUFFIX, 0) ?: cache_trim(snapshot_folder(), ".tmp", 0);
  close(folder);
  return error;
}

void cache_wait(void) {
  struct stat status;
  if (stat(snapshot_folder(), &status) != 0 || !cache_is_private(&status)) return;
  size_t count = 0;
  const CacheEntry *requests = cache_list(snapshot_folder(), REQUEST_SUFFIX, &count);
  for (size_t i = 0; i < count; i++)
    cache_request_serve(requests[i].path, installation_executable());
  await_writers();
}

void cache_clear(void) { /* a receipt says a snapshot was checked; a draft is an unsent request */
  static const char *const suffixes[] = {SNAPSHOT_SUFFIX, RECEIPT_SUFFIX, REQUEST_SUFFIX,
                                         DRAFT_SUFFIX};
  int error = await_writers();
  for (size_t i = 0; i < COUNT_OF(suffixes) && !error; i++)
    error = cache_trim(snapshot_folder(), suffixes[i], 0);
  if (error) fatal("cannot clear %s: %s", snapshot_folder(), strerror(error));
}

int cache_run_writer(void) {
  void *library = dlopen(installation_library_file("libjvm.so"), RTLD_NOW | RTLD_GLOBAL);
  int (*write_caches)(void) = library ? dlsym(library, "Tally_WriteCaches") : NULL;
  if (!write_caches) fatal("cannot load the VM: %s", dlerror());
  return write_caches();
}
