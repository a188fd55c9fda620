/* Reads the limits on memory and processors that Linux's control groups, version 1 or 2, put on
 * this process. Each call reads the files anew, and keeps no state. */
#pragma once

#include "base/base.h"

#define CGROUP_UNLIMITED UINT64_MAX

/* `root` goes before /proc and /sys; it is empty but in tests. */
uint64_t cgroup_memory_limit(const char *root);
/* The quota in whole processors, rounded up. */
uint64_t cgroup_cpu_limit(const char *root);
