/* Keeps the list of files to remove at the end of the process. One thread may be making a file just
 * as another ends the process, so the second waits for the first. */
#include "base/transient_files.h"

#include <unistd.h>

enum { PATIENCE_MS = 1000 };

typedef struct TransientFile {
  struct TransientFile *next;
  pid_t owner; /* a forked child inherits the list, but not the files */
  char path[];
} TransientFile;

static TransientFile *_Atomic files;
static _Atomic int creator_count;
static _Atomic bool is_ending;

void transient_files_remove(void) {
  is_ending = true;
  /* The wait has a limit, as the creator may be the very thread that has crashed. */
  for (int ms = 0; creator_count > 0 && ms < PATIENCE_MS; ms++) usleep(1000);
  for (const TransientFile *file = atomic_exchange(&files, NULL); file; file = file->next)
    if (file->owner == getpid()) unlink(file->path);
}

static void add(const char *path) {
  TransientFile *file = checked_calloc(1, sizeof *file + strlen(path) + 1);
  file->owner = getpid();
  memcpy(file->path, path, strlen(path) + 1);
  file->next = files;
  while (!atomic_compare_exchange_weak(&files, &file->next, file)) continue;
}

bool transient_file_create(const char *path, bool (*create)(const char *path, void *context),
                           void *context) {
  creator_count++;
  /* atexit fails once the exit handlers have run. */
  bool is_made = !is_ending && atexit(transient_files_remove) == 0 && create(path, context);
  if (is_made) add(path);
  creator_count--;
  return is_made;
}
