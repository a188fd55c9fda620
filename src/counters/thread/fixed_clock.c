/* The clock of --fixed-clock, which goes by what the program does and not by how long that takes.
 *
 * It starts at the same date in every run. Each reading moves it on by one tick, so that a loop
 * that watches it ends. A wait that times out moves it to when that was due; the wait itself takes
 * its real time, which leaves other threads the head start that the program meant them to have.
 *
 * One clock serves all threads, so that it never runs backward between them. The VM's own threads
 * read it but leave it alone, as they run whenever they like. */
#include "base/options.h"
#include "base/os/os.h"
#include "counters/thread/thread_counters.h"
#include "runtime/scheduling.h"

#define START_NS (INT64_C(1735689600) * NS_PER_SECOND) /* 2025-01-01T00:00:00Z */

enum { TICK_NS = 1000 };

static _Atomic int64_t now_ns = START_NS;

/* A thread's outermost context tells whether it works for the program or for the VM. */
static bool moves_clock(const Thread *thread) {
  return thread && thread->counters && thread->counters->contexts[0]->bank_kind != BANK_VM;
}

static int64_t read_clock(const Thread *thread) {
  return atomic_fetch_add(&now_ns, moves_clock(thread) ? TICK_NS : 0);
}

int64_t accounting_wall_ns(const Thread *thread) {
  return options.count_fixed_clock ? read_clock(thread) : os_wall_ns();
}

int64_t accounting_monotonic_ns(const Thread *thread) {
  return options.count_fixed_clock ? read_clock(thread) : os_monotonic_ns();
}

Timeout accounting_begin_timeout(Thread *thread, int64_t duration, int64_t unit_ns) {
  Timeout timeout = {.deadline_ns = schedule_deadline_after(thread, duration, unit_ns)};
  if (options.count_fixed_clock && timeout.deadline_ns != NO_DEADLINE &&
      __builtin_add_overflow(atomic_load(&now_ns), duration * unit_ns, &timeout.due_ns))
    return NO_TIMEOUT;
  return timeout;
}

void accounting_end_timeout(const Thread *thread, Timeout timeout) {
  if (!timeout.due_ns || !schedule_has_passed(thread, timeout.deadline_ns)) return;
  /* One of the VM's threads keeps the time for virtual threads, and on a schedule it repeats too.
   */
  if (!moves_clock(thread) && (!thread->member || thread->serves_references)) return;
  int64_t seen_ns = atomic_load(&now_ns);
  while (seen_ns < timeout.due_ns) {
    if (atomic_compare_exchange_weak(&now_ns, &seen_ns, timeout.due_ns)) return;
  }
}
