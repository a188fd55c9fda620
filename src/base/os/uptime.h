/* When the VM started, from which logs, beans and tools count its uptime. */
#pragma once

#include "base/os/os.h"

/* By os_monotonic_ns and by os_wall_ns. Boot sets them first of all. */
extern int64_t uptime_start_ns, uptime_start_wall_ns;

static inline int64_t uptime_ns(void) { return os_monotonic_ns() - uptime_start_ns; }
