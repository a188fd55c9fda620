/* The schedule's clock, by which sleeps and timed waits end. It moves with the steps that threads
 * take, and jumps to the first deadline when none can run. So a time-out comes at the same step in
 * every run.
 *
 * A program can still read the system's clock, and must not find that a wait ended early. So a
 * thread sees the schedule's clock, by waking or by reading it, only once the system's has moved at
 * least as far since any earlier time that it was seen. A step is worth less than it takes, so this
 * seldom holds a running thread back: while threads are busy, time-outs are late instead.
 *
 * With a seed all the program's clocks are fixed, and nothing waits for the system's unless a
 * thread is waiting for the world outside. */
#include "base/options.h"
#include "base/os/os.h"
#include "runtime/execution.h"
#include "runtime/threads/safepoint.h"
#include "schedule/member.h"
#include "schedule/steps.h"

/* With a seed, code is not optimized. */
enum { STEP_NS = 2, SEEDED_STEP_NS = 10, READING_STEPS = 50 };

static int64_t now_ns;
static int64_t lag_ns; /* the most by which it was behind the system's clock when it was seen */

static void note_seen(void) {
  if (schedule.is_serving) {
    now_ns = MAX(now_ns, os_monotonic_ns() - lag_ns);
  } else {
    lag_ns = MAX(lag_ns, os_monotonic_ns() - now_ns);
  }
}

static int64_t step_ns(void) { return options.schedule ? SEEDED_STEP_NS : STEP_NS; }

void clock_begin(void) { note_seen(); }

int64_t clock_now_ns(void) { return now_ns; }

int64_t clock_real_time_of(int64_t time_ns) {
  int64_t real_ns = 0;
  return __builtin_add_overflow(time_ns, lag_ns, &real_ns) ? NO_DEADLINE : real_ns;
}

void clock_catch_up(int64_t extra_steps) {
  Thread *thread = schedule.holder->thread;
  int64_t left = MIN(LOAD_RELAXED(&thread->steps_left), schedule.steps_left) - extra_steps;
  int64_t steps = schedule.steps_left - left;
  now_ns += steps * step_ns();
  schedule.steps_left = MAX(left, 0);
  STORE_RELAXED(&thread->steps_left, schedule.steps_left);
  if (schedule.is_serving) note_seen();
  outcome_check_limit((uint64_t)steps);
}

int64_t clock_steps_in(int64_t duration_ns) { return duration_ns / step_ns(); }

void clock_keep_pace(void) {
  while (!options.schedule && !deadline_has_passed(clock_real_time_of(now_ns)))
    condition_wait(&schedule.changed, &schedule.lock, clock_real_time_of(now_ns));
  note_seen();
}

/* If something from outside ends the wait early, the clock has moved as the system's has. */
void clock_idle_until(int64_t deadline_ns) {
  if (options.schedule && !schedule.away.first) {
    now_ns = MAX(now_ns, deadline_ns);
    return;
  }
  if (options.schedule) lag_ns = os_monotonic_ns() - now_ns; /* it may have run far ahead */
  note_seen();
  condition_wait(&schedule.changed, &schedule.lock, clock_real_time_of(deadline_ns));
  now_ns = MAX(now_ns, MIN(deadline_ns, os_monotonic_ns() - lag_ns));
}

/* ---- For the runtime ---- */

int64_t schedule_deadline_after(Thread *thread, int64_t duration, int64_t unit_ns) {
  if (!thread->member) return deadline_after(duration, unit_ns);
  mutex_lock(&schedule.lock);
  if (schedule.holder == thread->member) clock_catch_up(0);
  note_seen();
  int64_t deadline_ns = 0;
  bool is_too_far = __builtin_mul_overflow(duration, unit_ns, &deadline_ns) ||
                    __builtin_add_overflow(deadline_ns, now_ns, &deadline_ns) ||
                    deadline_ns > INT64_MAX / 2; /* which leaves the clock room to go on */
  mutex_unlock(&schedule.lock);
  return is_too_far ? NO_DEADLINE : deadline_ns;
}

bool schedule_has_passed(const Thread *thread, int64_t deadline_ns) {
  if (!thread->member || deadline_ns == NO_DEADLINE) return deadline_has_passed(deadline_ns);
  mutex_lock(&schedule.lock);
  bool has_passed = now_ns >= deadline_ns;
  mutex_unlock(&schedule.lock);
  return has_passed;
}

static bool is_read_for_deadline(const Thread *thread) {
  JavaFrame frame;
  return frames_first(thread, &frame) && frames_next(&frame) &&
         plan_for(frame.method)->rule.keeps_deadlines;
}

static void sleep_until(Thread *thread, int64_t real_ns) {
  VmSegment segment;
  thread->member->is_inside = true; /* it has not blocked, and keeps the turn */
  thread_begin_safe(thread, &segment);
  for (Event never = {0}; !deadline_has_passed(real_ns);) event_wait(&never, real_ns);
  thread_end_safe(thread, &segment);
  thread->member->is_inside = false;
}

bool schedule_read_clock(Thread *thread, int64_t *time_ns) {
  if (!options.takes_turns || !is_read_for_deadline(thread)) return false;
  mutex_lock(&schedule.lock);
  if (thread->member && schedule.holder == thread->member) clock_catch_up(READING_STEPS);
  *time_ns = thread->member ? now_ns : os_monotonic_ns() - lag_ns;
  int64_t real_ns = clock_real_time_of(now_ns);
  if (thread->member) note_seen();
  mutex_unlock(&schedule.lock);
  if (thread->member && !options.schedule && !deadline_has_passed(real_ns))
    sleep_until(thread, real_ns);
  return true;
}
