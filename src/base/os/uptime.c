/* Holds the time at which the VM started. */
#include "base/os/uptime.h"

int64_t uptime_start_ns, uptime_start_wall_ns;
