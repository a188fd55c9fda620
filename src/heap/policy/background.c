/* Runs the steps of a marking cycle, with a poll after each, and asks for the pauses that it needs.
 * The state here changes only while the world is stopped, unless it is atomic. */
#include "heap/policy/background.h"

#include "base/options.h"
#include "base/os/os.h"
#include "base/stats.h"
#include "heap/mark/sweeper.h"
#include "heap/policy/collector.h"
#include "heap/policy/cycle.h"

#include <limits.h>

/* A smaller heap has too little to give back to be worth a thread. */
#define MIN_RESTING_BYTES (32 * MB)
#define TRIM_STEP_BYTES (2 * MB)
#define MIN_IDLE_NS (5 * NS_PER_SECOND)
#define MAX_IDLE_NS (600 * NS_PER_SECOND)

enum {
  CPUS_PER_THREAD = 4,
  MAX_THREADS = 8,
  RETRY_NS = 100 * 1000, /* while another thread has all the work in hand */
  MAX_RESTING_CYCLES = 4,
};

static int64_t last_pause_end_ns, last_pause_ns;
static int64_t last_activity_ns; /* the end of the last pause that the program caused */
static _Atomic uint32_t wakeups;
static _Atomic int started_count, running_count;
static _Atomic bool awaits_activity; /* the first thread sleeps without a deadline */

STAT(assist_us, "heap", "microseconds for which allocation waited for marking");
STAT(rests, "heap", "times that an idle process gave memory back");

void background_note_pause(const CollectionRecord *record, CollectionCause cause) {
  last_pause_end_ns = record->end_ns;
  last_pause_ns = record->end_ns - record->start_ns;
  if (cause == CAUSE_NURSERY_FULL) last_activity_ns = record->end_ns;
}

static int wanted_thread_count(void) {
  if (cycle_is_running()) return MIN(MAX(os_cpu_count() / CPUS_PER_THREAD, 1), MAX_THREADS);
  return cycle_is_possible() && space.resident_count * BLOCK_BYTES >= MIN_RESTING_BYTES;
}

/* If the system refuses a thread, the program's threads do its work until the next cycle. */
static void start_threads(void) {
  static _Atomic uint64_t refused_in_cycle = UINT64_MAX;
  for (int count; (count = started_count) < wanted_thread_count();) {
    if (refused_in_cycle == cycle_count()) return;
    if (!atomic_compare_exchange_strong(&started_count, &count, count + 1)) continue;
    if (host_start_background_thread()) continue;
    refused_in_cycle = cycle_count();
    started_count--;
  }
}

void background_wake(void) {
  start_threads();
  if (!cycle_is_running() && !atomic_exchange(&awaits_activity, false)) return;
  wakeups++;
  futex_wake(&wakeups, INT_MAX);
}

/* ---- Cycles ---- */

/* Between the cycle's own pauses the program gets twice their length, or half of it if memory is
 * running short. A try to end the marking comes sooner, as all that is allocated adds to it. */
static int64_t next_pause_ns(void) {
  if (cycle_phase == PHASE_MARKING) return last_pause_end_ns + last_pause_ns;
  bool is_urgent = space_old_bytes() > pacer.old_limit_bytes;
  return last_pause_end_ns + (is_urgent ? last_pause_ns / 2 : 2 * last_pause_ns);
}

/* Does a step, or a pause, or waits a little. */
static void work_on_cycle(bool may_pause) {
  uint32_t seen = wakeups;
  uint64_t epoch = collector_epoch();
  if (cycle_step()) {
    host_poll();
  } else if (!cycle_needs_pause()) {
    host_wait(&wakeups, seen, os_monotonic_ns() + RETRY_NS);
  } else if (!may_pause) {
    host_wait(&wakeups, seen, NO_DEADLINE);
  } else if (os_monotonic_ns() < next_pause_ns()) {
    host_wait(&wakeups, seen, next_pause_ns());
  } else {
    collector_collect_for(CAUSE_CYCLE_STEP, epoch);
  }
}

void background_assist(void) {
  if (cycle_phase == PHASE_SWEEPING) cycle_step();
  if (!cycle_is_behind()) return;
  int64_t start_ns = os_monotonic_ns();
  while (cycle_is_behind()) work_on_cycle(true);
  stat_add(&assist_us, (uint64_t)(os_monotonic_ns() - start_ns) / 1000);
}

void background_finish_cycle(void) {
  for (uint64_t count = cycle_count(); cycle_is_running() && cycle_count() == count;)
    work_on_cycle(true);
}

/* ---- An idle process ---- */

static bool trim_step(void) {
  mutex_lock(&space.lock);
  bool has_trimmed = space_trim(pacer.settings.initial_bytes, TRIM_STEP_BYTES);
  mutex_unlock(&space.lock);
  return has_trimmed;
}

/* A cycle empties only the blocks that the one before has found sparse. */
static void collect_at_rest(int64_t activity_ns) {
  if (!cycle_is_preferred()) {
    collector_collect_tightly(CAUSE_IDLE, NULL);
    return;
  }
  for (int i = 0; i < MAX_RESTING_CYCLES && last_activity_ns == activity_ns; i++) {
    collector_collect_for(CAUSE_CYCLE_BEGIN, collector_epoch());
    background_finish_cycle();
    if (sweeper_sparse_waste_bytes() < MAX(space.old_used_bytes / 4, TRIM_STEP_BYTES)) break;
  }
}

/* Collects, and gives back all free blocks. Returns whether that was worth it. */
static bool rest(void) {
  int64_t activity_ns = last_activity_ns;
  size_t resident_count = space.resident_count;
  collect_at_rest(activity_ns);
  while (last_activity_ns == activity_ns && trim_step()) host_poll();
  stat_add(&rests, 1);
  return space.resident_count < resident_count / 8 * 7;
}

/* A process rests once after each spell of activity. A rest that gains little, as under a light and
 * steady load, doubles the wait before the next. */
static void rest_or_wait(uint32_t seen) {
  static int64_t idle_ns = MIN_IDLE_NS, rested_activity_ns;
  if (last_activity_ns == rested_activity_ns) {
    awaits_activity = true;
    host_wait(&wakeups, seen, NO_DEADLINE);
  } else if (os_monotonic_ns() < last_activity_ns + idle_ns) {
    host_wait(&wakeups, seen, last_activity_ns + idle_ns);
  } else {
    rested_activity_ns = last_activity_ns;
    idle_ns = rest() ? MIN_IDLE_NS : MIN(2 * idle_ns, MAX_IDLE_NS);
  }
}

/* Under gc-stress the program brings enough pauses. */
void heap_run_background(void) {
  bool is_first = running_count++ == 0;
  for (;;) {
    uint32_t seen = wakeups;
    if (cycle_is_running())
      work_on_cycle(is_first && !options.gc_stress);
    else if (is_first)
      rest_or_wait(seen);
    else
      host_wait(&wakeups, seen, NO_DEADLINE);
  }
}
