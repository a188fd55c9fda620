/* The files by which tools find a running VM. They must not outlive the process, whether it exits,
 * gives up or crashes. Needs only libc. */
#pragma once

#include "base/base.h"

/* Calls `create`, and if that returns true, sees to it that `path` is removed when the process
 * ends. Returns false without calling it if the process is ending already. */
bool transient_file_create(const char *path, bool (*create)(const char *path, void *context),
                           void *context);
/* For the ways out of the process that run no exit handlers. A signal handler may call it. */
void transient_files_remove(void);
