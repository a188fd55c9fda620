/* Structured locking (JVMS 2.11.10), enforced at run time for a method whose monitors are not
 * provably balanced. Such a method stays in the baseline, and calls these functions, which record
 * the monitors that each of its frames holds. All may collect and throw. */
#pragma once

#include "jit/code/frames.h"

/* The instructions, in the newest frame. Leaving a monitor that this frame did not enter throws
 * IllegalMonitorStateException, even if the thread holds it. */
void frame_locks_enter(Thread *thread, Object *object);
void frame_locks_exit(Thread *thread, Object *object);
/* Comes before a return, and throws that exception unless the frame is balanced. */
void frame_locks_check(Thread *thread);

/* Whether the frame holds just what it held when its method's body began. */
bool frame_locks_are_balanced(const Thread *thread, const JavaFrame *frame);
/* For the newest frame, which is unbalanced and does not catch the pending exception. Exits the
 * monitors that its body entered, and replaces the exception by IllegalMonitorStateException. */
void frame_locks_abandon(Thread *thread, const JavaFrame *frame);
