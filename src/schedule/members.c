/* The runtime's ways into the schedule: threads join it, wait in it, wake each other, and leave. */
#include "base/options.h"
#include "counters/thread/thread_counters.h"
#include "runtime/threads/safepoint.h"
#include "schedule/member.h"
#include "schedule/steps.h"

/* What these take of the schedule's time. Each is a little less than it takes of the system's. */
enum { START_STEPS = 10000, SWITCH_STEPS = 1000, LONE_YIELD_STEPS = 50 };

static ScheduleMember *awaiting_conditions;
static ScheduleMember *main_member;
static pthread_t main_os_thread;

/* ---- Waiting in the schedule ---- */

static bool works_for_program(const Thread *thread) {
  BankKind bank_kind = current_context(thread)->bank_kind;
  return bank_kind == BANK_PROGRAM || bank_kind == BANK_OUTSIDE;
}

/* Between these two the thread is safe, and has the lock and the turn. */
static ALWAYS_INLINE void enter(Thread *thread, VmSegment *segment) {
  thread->member->is_inside = true;
  thread_begin_safe(thread, segment);
  mutex_lock(&schedule.lock);
  turns_await(thread->member);
}

static void leave(Thread *thread, VmSegment *segment) {
  ScheduleMember *member = thread->member;
  turns_await(member);
  bool reports = member->has_varied && works_for_program(thread);
  if (reports) member->has_varied = false;
  ProfileVariation variation = member->variation;
  mutex_unlock(&schedule.lock);
  thread_end_safe(thread, segment);
  member->is_inside = false;
  if (reports) accounting_note_variation(thread, variation);
}

void schedule_await_turn(Thread *thread) {
  if (!thread->member) return;
  VmSegment segment;
  enter(thread, &segment);
  leave(thread, &segment);
}

static void charge(const ScheduleMember *member, int64_t steps) {
  if (!member_is_housekeeper(member)) clock_catch_up(steps);
}

static void pass_turn(Thread *thread, Pause pause) {
  ScheduleMember *member = thread->member;
  outcome_note_position(member, pause);
  VmSegment segment;
  enter(thread, &segment);
  if (pause == PAUSE_YIELDED)
    charge(member, schedule.ready.first ? SWITCH_STEPS : LONE_YIELD_STEPS);
  if (options.schedule) (pause == PAUSE_YIELDED ? seeded_note_yield : seeded_note_quantum)(member);
  turns_yield();
  leave(thread, &segment);
}

void schedule_yield(Thread *thread) { pass_turn(thread, PAUSE_YIELDED); }

/* Java code goes on from these two, and may have been suspended or stopped meanwhile. */

void schedule_end_quantum(Thread *thread) {
  if (!thread->member) {
    thread->steps_left = INT32_MAX;
    return;
  }
  pass_turn(thread, PAUSE_PREEMPTED);
  thread_serve_requests(thread);
}

void schedule_at_point(Thread *thread, uint32_t point) {
  if (!steps_count_now(thread)) return;
  bool is_outranked = LOAD_RELAXED(&thread->rivals) == RIVALS_AHEAD;
  if (!is_outranked && !seeded_preempts_at(thread->member, point)) return;
  outcome_note_position(thread->member, PAUSE_PREEMPTED);
  VmSegment segment;
  enter(thread, &segment);
  if (!is_outranked && schedule.ready.first) seeded_preempt();
  turns_yield();
  leave(thread, &segment);
  thread_serve_requests(thread);
}

void schedule_serve_references(Thread *thread) {
  ScheduleMember *member = thread->member;
  if (!member || member_is_housekeeper(member)) return;
  VmSegment segment;
  enter(thread, &segment);
  if (schedule.ready.first && member_is_housekeeper(schedule.ready.first)) turns_step_aside();
  leave(thread, &segment);
}

/* ---- Events and conditions ---- */

void schedule_await_event(Thread *thread, Event *event, int64_t deadline_ns) {
  ScheduleMember *member = thread->member;
  outcome_note_position(member, thread->blocked_on ? PAUSE_LOCKING : PAUSE_WAITING);
  VmSegment segment;
  enter(thread, &segment);
  if (!event_take(event)) {
    event->sleeper = member;
    charge(member, SWITCH_STEPS);
    if (options.schedule) seeded_note_block(member);
    turns_block(deadline_ns);
    turns_await(member);
    event->sleeper = NULL;
    event_take(event);
  }
  leave(thread, &segment);
}

/* A thread of the VM's, such as the one that reaps processes, has no line of the program to blame
 * for what it got from outside. So the thread that it wakes reports that. */
static void wake(Event *event) {
  ScheduleMember *sleeper = event->sleeper;
  if (!sleeper || sleeper->state != MEMBER_BLOCKED) return;
  const ScheduleMember *waker = current_thread ? current_thread->member : NULL;
  if (waker && waker->has_varied) {
    sleeper->has_varied = true;
    sleeper->variation = waker->variation;
  }
  if (event == &sleeper->thread->permit && !member_is_housekeeper(sleeper) && waker &&
      !member_is_housekeeper(waker))
    turns_restart_quantum();
  turns_make_ready(sleeper);
  turns_hand_on();
}

void schedule_set_event(Event *event) {
  event_set(event);
  if (!options.takes_turns) return;
  mutex_lock(&schedule.lock);
  wake(event);
  mutex_unlock(&schedule.lock);
}

static void set_condition(ScheduleMember *member, const Condition *condition) {
  mutex_lock(&schedule.lock);
  ScheduleMember **link = &awaiting_conditions;
  while (*link && *link != member) link = &(*link)->next_awaiting_condition;
  *link = condition ? member : member->next_awaiting_condition;
  member->next_awaiting_condition = NULL;
  member->condition = condition;
  mutex_unlock(&schedule.lock);
}

void schedule_await_condition(Thread *thread, const Condition *condition, Mutex *mutex) {
  set_condition(thread->member, condition);
  mutex_unlock(mutex);
  schedule_await_event(thread, &thread->wakeup, NO_DEADLINE);
  set_condition(thread->member, NULL);
  thread_lock(thread, mutex);
}

void schedule_broadcast(Condition *condition) {
  condition_broadcast(condition);
  if (!options.takes_turns) return;
  mutex_lock(&schedule.lock);
  for (ScheduleMember *member = awaiting_conditions; member;
       member = member->next_awaiting_condition) {
    if (member->condition != condition) continue;
    event_set(&member->thread->wakeup);
    wake(&member->thread->wakeup);
  }
  mutex_unlock(&schedule.lock);
}

/* ---- A member's life ---- */

static void add_member(Thread *thread) {
  ScheduleMember *member = thread->member = checked_calloc(1, sizeof *member);
  member->thread = thread;
  member->is_inside = true;
  outcome_note_joining(member);
  steps_weigh(thread);
  mutex_lock(&schedule.lock);
  if (options.schedule && !member_is_housekeeper(member)) seeded_admit(member);
  turns_enroll(member);
  if (schedule.is_reserved && thread == current_thread &&
      pthread_equal(pthread_self(), main_os_thread)) {
    schedule.is_reserved = false;
    turns_put_first(member);
  } else {
    turns_make_ready(member);
  }
  turns_hand_on();
  mutex_unlock(&schedule.lock);
}

void schedule_begin(Thread *thread, bool has_debugger) {
  if (!options.takes_turns) return;
  schedule.has_debugger = has_debugger;
  main_os_thread = pthread_self();
  clock_begin();
  if (options.schedule) { /* even one thread must stop at the limit */
    seeded_begin();
    steps_begin(thread);
    if (!watcher_start()) fatal("cannot start a thread to watch the schedule");
  }
  add_member(thread);
  main_member = thread->member;
  schedule_await_turn(thread);
  STORE_RELEASE(&schedule.has_begun, true);
}

static bool has_members(bool with_housekeepers) {
  mutex_lock(&schedule.lock);
  const ScheduleMember *member = schedule.members;
  while (member && !with_housekeepers && member_is_housekeeper(member))
    member = member->next_member;
  mutex_unlock(&schedule.lock);
  return member != NULL;
}

/* The charge also keeps a loop from starting thousands of threads before any has run. */
static void charge_for_start(const Thread *creator) {
  mutex_lock(&schedule.lock);
  turns_restart_quantum();
  if (creator->member && creator->member == schedule.holder) charge(creator->member, START_STEPS);
  mutex_unlock(&schedule.lock);
}

bool schedule_admit(Thread *creator, Thread *started) {
  if (!LOAD_ACQUIRE(&schedule.has_begun)) return true;
  if (has_members(true) && !watcher_start()) return false;
  if (!started->serves_references && has_members(false)) steps_begin(creator);
  add_member(started);
  if (creator != started && !started->serves_references) charge_for_start(creator);
  return true;
}

bool schedule_attach(Thread *thread) {
  if (thread->member) return true;
  if (!schedule_admit(thread, thread)) return false;
  schedule_await_turn(thread);
  return true;
}

static void remove_member(Thread *thread, bool may_keep_turn) {
  ScheduleMember *member = thread->member;
  mutex_lock(&schedule.lock);
  if (member == main_member) {
    main_member = NULL;
    schedule.is_reserved = may_keep_turn && schedule.holder == member && schedule.member_count > 1;
  }
  outcome_note_leaving(member);
  turns_remove(member);
  thread->member = NULL;
  atomic_fetch_and(&thread->attention, ~(uint32_t)ATTENTION_TURN);
  turns_hand_on();
  mutex_unlock(&schedule.lock);
  free(member);
}

/* The launcher detaches the main thread, and at once attaches it again to end the VM. If others ran
 * meanwhile, how far a daemon got would be a matter of time. So the turn is kept for it. */
void schedule_leave(Thread *thread) {
  if (thread->member) remove_member(thread, true);
}

void schedule_note_socket_wait(Thread *thread) {
  if (!thread->member || !schedule.is_serving) return;
  accounting_note_variation(thread, PROFILE_VARIATION_OUTSIDE);
  remove_member(thread, false);
}

void schedule_note_callback(Thread *thread) {
  if (thread->member) steps_weigh(thread);
}
