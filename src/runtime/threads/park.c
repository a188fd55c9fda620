/* Parking and sleeping. A thread parks on its Event `permit`, and sleeps or waits on `wakeup`. */
#include "runtime/threads/park.h"

#include "base/os/os.h"
#include "runtime/accounting.h"
#include "runtime/exception.h"
#include "runtime/objects/known_calls.h"
#include "runtime/recording.h"
#include "runtime/scheduling.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/safepoint.h"

#include <sched.h>

static bool *interrupt_status(const Thread *thread) {
  return &KNOWN_FIELD(bool, thread->java_thread, KNOWN_Thread_interrupted);
}

bool thread_take_interrupt(Thread *thread) {
  if (!LOAD_ACQUIRE(interrupt_status(thread))) return false;
  bool was_set = __atomic_exchange_n(interrupt_status(thread), false, __ATOMIC_SEQ_CST);
  cpu_fence_after_atomic();
  return was_set;
}

bool thread_must_wake(const Thread *thread) {
  return LOAD_ACQUIRE(interrupt_status(thread)) ||
         (atomic_load(&thread->attention) & ATTENTION_THROW);
}

_Atomic bool thread_times_waits; /* ThreadMXBean's contention monitoring */

void thread_await_event(Thread *thread, Event *event, int64_t deadline_ns) {
  int64_t start_ns = thread_times_waits ? os_monotonic_ns() : 0;
  if (thread->member) {
    schedule_await_event(thread, event, deadline_ns);
  } else {
    VmSegment segment;
    thread_begin_safe(thread, &segment); /* collections may run meanwhile */
    event_wait(event, deadline_ns);
    thread_end_safe(thread, &segment);
  }
  if (UNLIKELY(start_ns))
    *(thread->blocked_on ? &thread->blocked_ns : &thread->waited_ns) +=
        os_monotonic_ns() - start_ns;
}

void thread_throw_interrupted(Thread *thread, const char *message) {
  thread_serve_requests(thread); /* throws if Thread.stop (ATTENTION_THROW) was the cause */
  if (exception_pending(thread) || !thread_take_interrupt(thread)) return;
  Class *class = known_class(thread, KNOWN_InterruptedException);
  if (class) throw_with_cause(thread, class, message, NULL);
}

void thread_interrupt(Object *java_thread) {
  Thread *target = java_thread_owner(java_thread);
  if (!target) return;
  schedule_set_event(&target->permit);
  schedule_set_event(&target->wakeup);
}

void thread_unpark(Object *java_thread) {
  DOES_NOT_COLLECT;
  Thread *target = java_thread ? java_thread_owner(java_thread) : NULL;
  if (target) schedule_set_event(&target->permit);
}

void thread_park(Thread *thread, bool absolute, int64_t time) {
  if (event_take(&thread->permit) || thread_must_wake(thread) || time < 0) return;
  Timeout timeout = NO_TIMEOUT;
  if (absolute) {
    int64_t left_ms = time - accounting_wall_ns(thread) / NS_PER_MS;
    if (left_ms <= 0) return;
    timeout = accounting_begin_timeout(thread, left_ms, NS_PER_MS);
  } else if (time > 0) {
    timeout = accounting_begin_timeout(thread, time, 1); /* in units of 1 ns */
  }
  thread->waited_count++;
  thread_set_status(thread, time > 0 ? STATUS_TIMED_PARKED : STATUS_PARKED);
  int64_t start_ns = recording_begin_wait();
  thread_await_event(thread, &thread->permit, timeout.deadline_ns);
  if (start_ns) recording_note_park(thread, start_ns, absolute, time);
  accounting_end_timeout(thread, timeout);
  if (thread_must_hold(thread)) thread_hold(thread);
  thread_set_status(thread, STATUS_RUNNABLE);
}

void thread_yield(Thread *thread) {
  if (thread->member) {
    schedule_yield(thread);
    return;
  }
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  sched_yield();
  thread_end_safe(thread, &segment);
}

void thread_spin_wait(Thread *thread) {
  if (!thread->member) return;
  schedule_yield(thread);
  thread_serve_requests(thread);
}

void thread_sleep(Thread *thread, int64_t duration, int64_t unit_ns) {
  if (duration < 0) {
    throw_format(thread, KNOWN_IllegalArgumentException, "timeout value is negative");
    return;
  }
  if (duration == 0) thread_yield(thread);
  Timeout timeout = accounting_begin_timeout(thread, duration, unit_ns);
  thread->waited_count++;
  thread_set_status(thread, STATUS_SLEEPING);
  int64_t start_ns =
      jdk_is(JDK_17) ? recording_begin_wait() : 0; /* Later JDKs record it in Java. */
  while (!thread_must_wake(thread) && !schedule_has_passed(thread, timeout.deadline_ns))
    thread_await_event(thread, &thread->wakeup, timeout.deadline_ns);
  accounting_end_timeout(thread, timeout);
  thread_set_status(thread, STATUS_RUNNABLE);
  if (start_ns) recording_note_sleep(thread, start_ns, duration);
  if (thread_must_wake(thread)) thread_throw_interrupted(thread, "sleep interrupted");
}
