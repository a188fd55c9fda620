/* Monitors. These are complete: compiled code only adds fast paths to the first two. */
#pragma once

#include "runtime/thread.h"

/* Never throws. */
void monitor_enter(Thread *thread, Object *object);
/* Throws IllegalMonitorStateException. An exception that is pending otherwise stays so. */
void monitor_exit(Thread *thread, Object *object);
bool monitor_is_held(const Thread *thread, const Object *object);
void monitor_wait(Thread *thread, Object *object, int64_t timeout_ms);
void monitor_notify(Thread *thread, Object *object, bool all);
