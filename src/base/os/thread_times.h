/* What the kernel knows of a thread of this process, and of the time that it has taken. A thread is
 * named by its id in the kernel, or by 0 if it has not begun to run, and then its times are 0. */
#pragma once

#include "base/base.h"

/* Its CPU time, with or without that spent in the kernel; -1 if it has ended. */
int64_t thread_times_cpu_ns(int32_t os_id, bool with_system);
/* How long ago it started, to a clock tick; 0 if that is not known. */
int64_t thread_times_age_ns(int32_t os_id);
/* Whether it waits for an event, as against a processor or a disk; true if that is not known. */
bool thread_times_is_asleep(int32_t os_id);
