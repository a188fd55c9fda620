/* Replacing a file in one step: readers see the old contents or the new, never a part.
 *
 * The new contents go to a hidden file in the same folder, which is then renamed. A device or a
 * pipe cannot be replaced, so it is written directly. Needs only libc, as the report tool uses it
 * too. */
#pragma once

#include "base/base.h"

typedef struct {
  FILE *stream;
  char *path;
  char *temporary; /* NULL when writing directly */
  bool replaces;   /* a file was at the path */
  /* Whether the contents are on the disk before they get their name. The caller may clear it. */
  bool waits_for_disk;
} AtomicFile;

/* Whether `path` names a device, a pipe or an open stream. */
bool atomic_file_is_stream(const char *path);

/* These return 0 or an errno value. */

/* Whether `path` could be replaced now. Changes nothing. */
int atomic_file_check(const char *path);

int atomic_file_open(AtomicFile *file, const char *path);

/* Like fwrite, but the disk starts on it now, which leaves less for the commit to wait for. */
void atomic_file_write(AtomicFile *file, const void *bytes, size_t length);

/* Closes the file and puts it in place, unless any write to it failed. */
int atomic_file_commit(AtomicFile *file);
