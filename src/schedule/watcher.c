/* The watcher, a thread that takes the turn from a holder that will not give it up. So a program
 * never hangs only because of the schedule.
 *
 * Nothing tells which native calls block, and how long one takes depends on the machine's load. So
 * the watcher asks the kernel: the holder has blocked if it is asleep there. One that waits for a
 * processor or for a disk keeps the turn. What one member does to wake another, as by writing to a
 * pipe, has shown in the kernel by the time that it returns. So such I/O repeats too.
 *
 * A holder that runs on and on without taking steps has overrun. That does depend on time. */
#include "base/options.h"
#include "base/os/helper_thread.h"
#include "base/os/os.h"
#include "base/os/thread_times.h"
#include "base/stats.h"
#include "schedule/member.h"

#include <sys/prctl.h>

#define SHORTEST_INTERVAL_NS (20 * INT64_C(1000))
#define LONGEST_INTERVAL_NS (4 * NS_PER_MS)
/* How long a quantum may take, in CPU time or asleep in the VM. After one overrun the run does not
 * repeat anyway. */
#define FIRST_PATIENCE_NS (4 * NS_PER_SECOND)
#define LATER_PATIENCE_NS (10 * NS_PER_MS)
/* A member that is away and has computed for this long since it slept is not about to come back. */
#define BUSY_NS (20 * NS_PER_MS)
#define LONGEST_AWAIT_NS NS_PER_SECOND
#define RESERVATION_NS NS_PER_SECOND
#define STACK_BYTES (256 * KB)

/* Asking the kernel takes a few hundred microseconds each time. A program that blocks more often
 * than this, or in more threads at once, is taken for a server, whose order is its input's anyway.
 */
enum { MAX_ORDERED_BLOCKS = 200, MAX_ORDERED_MEMBERS = 16 };

STAT(blocked_count, "schedule", "turns taken from a thread blocked in native code");
STAT(overrun_count, "schedule", "turns taken from a thread that overran");

/* What the watcher has seen of the present quantum. */
typedef struct Watch {
  uint64_t quantum;       /* Schedule.quantum_count */
  int64_t start_ns;       /* when it was first seen */
  int64_t first_cpu_ns;   /* the holder's CPU time then */
  int64_t cpu_ns;         /* and at the last look */
  int64_t still_since_ns; /* when that last changed */
  int64_t patience_ns;
  int64_t idle_ns; /* over the whole run: for how long all members waited for the world outside */
} Watch;

static int32_t os_id_of(const ScheduleMember *member) {
  return LOAD_ACQUIRE(&member->thread->os_id);
}

static int64_t cpu_ns_of(const ScheduleMember *member) {
  return thread_times_cpu_ns(os_id_of(member), true);
}

/* A thread that waits for a collection to end is asleep too, but not of its own doing. */
static bool is_asleep(const ScheduleMember *member) {
  const Thread *thread = member->thread;
  return thread->state == THREAD_SAFE && !(thread->attention & ATTENTION_STOP) &&
         thread_times_is_asleep(os_id_of(member)) && !(thread->attention & ATTENTION_STOP) &&
         !member->is_inside;
}

/* ---- Members that are away ---- */

static bool is_settled(ScheduleMember *member) {
  if (member->is_inside) return true;
  if (!is_asleep(member)) return cpu_ns_of(member) - member->asleep_cpu_ns > BUSY_NS;
  member->asleep_cpu_ns = cpu_ns_of(member);
  return true;
}

static ScheduleMember *find_unsettled(void) {
  ScheduleMember *member = schedule.is_serving ? NULL : schedule.away.first;
  while (member && is_settled(member)) member = member->next;
  return member;
}

void watcher_await_away(void) {
  int64_t start_ns = 0;
  for (ScheduleMember *member; (member = find_unsettled());) {
    int64_t now_ns = os_monotonic_ns();
    start_ns = start_ns ?: now_ns;
    if (now_ns - start_ns > LONGEST_AWAIT_NS) member->asleep_cpu_ns = -BUSY_NS - NS_PER_SECOND;
    condition_wait(&schedule.changed, &schedule.lock, now_ns + 5 * SHORTEST_INTERVAL_NS);
  }
}

/* ---- The holder ---- */

/* Whether a safe thread is in the VM's own code, where it mostly waits for the compiler or for a
 * lock, and goes on by itself. The newest stretch of C frames is then newer than both the last
 * Java frame and the last entry from foreign code. */
__attribute__((no_sanitize_thread)) static bool waits_in_vm(const Thread *thread) {
  const char *segment = (const char *)thread->segments;
  return segment && (!thread->anchor || segment < thread->anchor);
}

/* A replay must not go on behind the debugger's back. */
__attribute__((no_sanitize_thread)) static bool is_being_debugged(const Thread *thread) {
  return options.schedule && schedule.has_debugger &&
         (thread->callback_depth > 0 || thread->hooks || thread->attention & ATTENTION_HOLD);
}

static bool is_turn_wanted(void) {
  const ScheduleMember *sleeper = schedule.sleepers.first;
  return schedule.ready.first || turns_first_arrival() || options.schedule_limit ||
         (sleeper && deadline_has_passed(clock_real_time_of(sleeper->key)));
}

static void take_turn(ScheduleMember *holder, ProfileVariation variation, int64_t cpu_ns) {
  holder->variation = variation;
  holder->asleep_cpu_ns = cpu_ns;
  outcome_note_taking(holder);
  turns_take_away();
}

/* With a seed the order matters more than the time. */
static void take_for_blocking(ScheduleMember *holder, int64_t cpu_ns) {
  static uint64_t count;
  stat_add(&blocked_count, 1);
  if (!options.schedule &&
      (++count > MAX_ORDERED_BLOCKS || schedule.away.count >= MAX_ORDERED_MEMBERS))
    schedule.is_serving = true;
  take_turn(holder, PROFILE_VARIATION_OUTSIDE, cpu_ns);
}

/* The time that the holder has taken counts in place of its steps, so that sleepers wake. */
static bool take_for_overrun(Watch *watch, ScheduleMember *holder, int64_t overrun_ns) {
  if (overrun_ns < watch->patience_ns || is_being_debugged(holder->thread) || !is_turn_wanted())
    return false;
  stat_add(&overrun_count, 1);
  watch->patience_ns = LATER_PATIENCE_NS;
  holder->has_varied = true;
  clock_catch_up(clock_steps_in(MIN(overrun_ns, FIRST_PATIENCE_NS / 2)));
  take_turn(holder, PROFILE_VARIATION_OVERRUN, watch->cpu_ns);
  return true;
}

/* Returns whether to look again soon. */
static bool look_at_holder(Watch *watch, ScheduleMember *holder, int64_t now_ns) {
  int64_t cpu_ns = cpu_ns_of(holder);
  if (cpu_ns != watch->cpu_ns) {
    watch->cpu_ns = cpu_ns;
    watch->still_since_ns = now_ns;
    return take_for_overrun(watch, holder, cpu_ns - watch->first_cpu_ns);
  }
  if (!is_asleep(holder) || cpu_ns_of(holder) != cpu_ns) return false;
  const Thread *thread = holder->thread;
  if (waits_in_vm(thread) && !(thread->attention & ATTENTION_SUSPEND))
    return take_for_overrun(watch, holder, now_ns - watch->still_since_ns);
  take_for_blocking(holder, cpu_ns);
  return true;
}

static void look_at_vacancy(Watch *watch, int64_t now_ns, int64_t interval_ns) {
  if (schedule.is_reserved && now_ns - watch->start_ns > RESERVATION_NS) {
    schedule.is_reserved = false; /* a host program has detached the thread for good */
    turns_hand_on();
  }
  if (schedule.away.first && !schedule.ready.first)
    outcome_check_idle(watch->idle_ns += interval_ns);
}

static bool look(Watch *watch, int64_t interval_ns) {
  ScheduleMember *holder = schedule.holder;
  int64_t now_ns = os_monotonic_ns();
  if (watch->quantum != schedule.quantum_count) {
    watch->quantum = schedule.quantum_count;
    watch->start_ns = watch->still_since_ns = now_ns;
    watch->first_cpu_ns = watch->cpu_ns = holder ? cpu_ns_of(holder) : 0;
    return false;
  }
  if (!holder) look_at_vacancy(watch, now_ns, interval_ns);
  return holder && !holder->is_inside && (schedule.member_count > 1 || options.schedule_limit) &&
         look_at_holder(watch, holder, now_ns);
}

/* A holder that has just blocked is often followed by another, so the interval starts short again.
 */
static void *run_watcher(UNUSED void *argument) {
  pthread_setname_np(pthread_self(), "Tally schedule");
  prctl(PR_SET_TIMERSLACK, SHORTEST_INTERVAL_NS / 4); /* by default it is longer than that */
  Watch watch = {.patience_ns = FIRST_PATIENCE_NS};
  Condition never = {0};
  mutex_lock(&schedule.lock);
  for (int64_t interval_ns = LONGEST_INTERVAL_NS;;) {
    condition_wait(&never, &schedule.lock, os_monotonic_ns() + interval_ns);
    interval_ns = look(&watch, interval_ns) ? SHORTEST_INTERVAL_NS
                                            : MIN(interval_ns * 3 / 2, LONGEST_INTERVAL_NS);
  }
  return NULL;
}

bool watcher_start(void) {
  static Mutex lock;
  static bool has_started;
  mutex_lock(&lock);
  if (!has_started) has_started = helper_thread_start(run_watcher, NULL, STACK_BYTES, NULL);
  bool is_running = has_started;
  mutex_unlock(&lock);
  return is_running;
}
