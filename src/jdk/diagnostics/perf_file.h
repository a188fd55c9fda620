/* The file /tmp/hsperfdata_USER/PID, by which jps finds a VM and from which jstat reads its
 * counters. It is mapped into both processes. perf_data.h fills it. */
#pragma once

#include "base/base.h"

enum { PERF_FILE_BYTES = 32 * 1024 };

/* Makes this process's file, zeroed and private to the user, and maps it. NULL if that can't be
 * done safely. The file is removed when the process ends. */
void *perf_file_create(void);
/* Removes the user's files whose processes were killed. */
void perf_file_remove_stale(void);
/* Maps the file of another process, to be read. NULL if it has none that this user may read. */
void *perf_file_map_other(int pid, size_t *size_bytes);
