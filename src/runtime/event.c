/* An Event is a flag that its owner awaits. Going to sleep and being woken costs two system calls
 * and microseconds of delay, so a waiter spins for a moment first. It spins for longer while its
 * waits prove short, and stops spinning while they prove long. */
#include "runtime/event.h"

#include "base/cpu/cpu.h"
#include "base/os/os.h"

enum { EVENT_CLEAR, EVENT_SET, EVENT_SLEEPING };

enum { SPIN_STEP = 32, MAX_SPINS = 512, SHORT_WAIT_NS = 50 * 1000 };

void event_set(Event *event) {
  if (atomic_exchange(&event->state, EVENT_SET) == EVENT_SLEEPING) futex_wake(&event->state, 1);
}

bool event_take(Event *event) { return atomic_exchange(&event->state, EVENT_CLEAR) == EVENT_SET; }

static bool spin_until_set(const Event *event) {
  for (uint32_t left = event->spins; left > 0; left--) {
    if (atomic_load_explicit(&event->state, memory_order_relaxed) == EVENT_SET) return true;
    cpu_relax();
  }
  return false;
}

bool event_wait(Event *event, int64_t deadline_ns) {
  uint32_t expected = EVENT_CLEAR;
  if (spin_until_set(event) ||
      !atomic_compare_exchange_strong(&event->state, &expected, EVENT_SLEEPING))
    return event_take(event);

  int64_t start_ns = os_monotonic_ns();
  futex_wait(&event->state, EVENT_SLEEPING, deadline_ns);
  bool was_set = event_take(event);
  bool nearly_made_it = was_set && os_monotonic_ns() - start_ns < SHORT_WAIT_NS;
  event->spins = nearly_made_it && os_cpu_count() > 1
                     ? MIN(2 * event->spins + SPIN_STEP, (uint32_t)MAX_SPINS)
                     : event->spins / 4;
  return was_set;
}

int64_t deadline_after(int64_t duration, int64_t unit_ns) {
  int64_t deadline_ns = 0;
  if (__builtin_mul_overflow(duration, unit_ns, &deadline_ns) ||
      __builtin_add_overflow(deadline_ns, os_monotonic_ns(), &deadline_ns))
    return NO_DEADLINE;
  return deadline_ns;
}

bool deadline_has_passed(int64_t deadline_ns) {
  return deadline_ns != NO_DEADLINE && os_monotonic_ns() >= deadline_ns;
}
