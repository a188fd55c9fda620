/* Parking, sleeping and interrupts: the ways in which a thread waits without a monitor, and is
 * woken. A collection may come while a thread waits. `java_thread` is a java.lang.Thread, which
 * need not be alive. */
#pragma once

#include "runtime/thread.h"

/* Unsafe.park: `time` is in milliseconds since the epoch if `absolute`, and otherwise in
 * nanoseconds from now, where 0 has no limit. Leaves the interrupt status as it is. */
void thread_park(Thread *thread, bool absolute, int64_t time);
/* Unsafe.unpark. It touches the heap, but never blocks or collects. */
void thread_unpark(Object *java_thread);

/* Thread.yield and Thread.sleep. */
void thread_yield(Thread *thread);
void thread_sleep(Thread *thread, int64_t duration, int64_t unit_ns);
/* Thread.onSpinWait, on the repeatable schedule. */
void thread_spin_wait(Thread *thread);
/* Wakes a thread from sleep, wait or park. Java has already set its interrupt status. */
void thread_interrupt(Object *java_thread);

/* Whether the caller is interrupted or being stopped, and so must not go on waiting. */
bool thread_must_wake(const Thread *thread);
/* Whether threads add up the time that they are blocked or waiting. */
extern _Atomic bool thread_times_waits;

/* Waits for one of the caller's own events, and lets collections pass. May end early. The
 * deadline is from schedule_deadline_after, and schedule_set_event sets the event. */
void thread_await_event(Thread *thread, Event *event, int64_t deadline_ns);
/* Ends a sleep or a wait that thread_must_wake cut short. `message` may be NULL. */
void thread_throw_interrupted(Thread *thread, const char *message);
/* Clears the interrupt of the caller's platform thread, and tells whether it had one. */
bool thread_take_interrupt(Thread *thread);
