/* The members' queues, and the choice of who has the turn next.
 *
 * No thread exists to make that choice. Whichever member finds the turn to be nobody's makes it,
 * and that is mostly the one that has just given it up. If none can run, it also waits for the
 * first deadline. So a switch wakes one thread, and a sleep none. */
#include "base/options.h"
#include "base/stats.h"
#include "runtime/threads/safepoint.h"
#include "schedule/member.h"

enum { QUANTUM_STEPS = 500 * 1000 };

#define HOUSEKEEPER_KEY INT64_MIN

STAT(switches, "schedule", "turns passed to another thread");

Schedule schedule;
static bool has_restarted; /* the present quantum */
static int64_t last_arrivals_ns;

/* ---- Queues ---- */

static void enqueue(MemberQueue *queue, ScheduleMember *member, int64_t key) {
  ScheduleMember *previous = queue->last;
  while (previous && previous->key > key) previous = previous->previous;
  ScheduleMember **link = previous ? &previous->next : &queue->first;
  member->queue = queue;
  member->key = key;
  member->previous = previous;
  member->next = *link;
  *(*link ? &(*link)->previous : &queue->last) = member;
  *link = member;
  queue->count++;
}

static void dequeue(ScheduleMember *member) {
  MemberQueue *queue = member->queue;
  if (!queue) return;
  *(member->previous ? &member->previous->next : &queue->first) = member->next;
  *(member->next ? &member->next->previous : &queue->last) = member->previous;
  queue->count--;
  member->queue = NULL;
}

static void show_rivals(void) {
  const ScheduleMember *holder = schedule.holder, *rival = schedule.ready.first;
  if (!holder) return;
  STORE_RELAXED(&holder->thread->rivals, !rival                          ? RIVALS_NONE
                                         : rival->key < holder->priority ? RIVALS_AHEAD
                                                                         : RIVALS_BEHIND);
}

static void make_ready_at(ScheduleMember *member, int64_t key) {
  dequeue(member);
  member->state = MEMBER_READY;
  enqueue(&schedule.ready, member, key);
  show_rivals();
}

void turns_make_ready(ScheduleMember *member) {
  make_ready_at(member, member_is_housekeeper(member) ? HOUSEKEEPER_KEY : member->priority);
}

void turns_put_first(ScheduleMember *member) { make_ready_at(member, HOUSEKEEPER_KEY + 1); }

/* ---- Choosing the holder ---- */

static int64_t quantum_steps(void) {
  return options.schedule ? seeded_quantum_steps() : QUANTUM_STEPS;
}

static bool is_housekeeping(void) {
  return schedule.ready.first && schedule.ready.first->key <= HOUSEKEEPER_KEY + 1;
}

static void give_turn(ScheduleMember *member, const ScheduleMember *chooser) {
  if (!is_housekeeping()) {
    schedule.steps_left = quantum_steps();
    has_restarted = false;
  }
  dequeue(member);
  member->state = MEMBER_HOLDING;
  schedule.holder = member;
  schedule.turn_count += !member_is_housekeeper(member);
  schedule.quantum_count++;
  STORE_RELAXED(&member->thread->steps_left, schedule.steps_left);
  atomic_fetch_and(&member->thread->attention, ~(uint32_t)ATTENTION_TURN);
  outcome_note_turn(member);
  show_rivals();
  if (member == chooser) return;
  stat_add(&switches, 1);
  event_set(&member->go);
}

void turns_restart_quantum(void) {
  if (has_restarted || !schedule.holder || schedule.holder->thread != current_thread) return;
  has_restarted = true;
  clock_catch_up(0);
  STORE_RELAXED(&current_thread->steps_left, schedule.steps_left = quantum_steps());
}

static void take_back(ScheduleMember *member) {
  member->has_varied |= member->left_at_turn != schedule.turn_count;
  turns_make_ready(member);
}

/* They come back in the order in which they left, whichever was quickest. */
static void take_back_arrivals(void) {
  last_arrivals_ns = clock_now_ns();
  watcher_await_away();
  for (ScheduleMember *member = schedule.away.first, *next; member; member = next) {
    next = member->next;
    if (member->is_inside) take_back(member);
  }
}

static bool is_due(const ScheduleMember *sleeper) {
  return sleeper && sleeper->key <= clock_now_ns();
}

static void wake_sleepers(void) {
  if (is_due(schedule.sleepers.first)) clock_keep_pace();
  while (is_due(schedule.sleepers.first)) turns_make_ready(schedule.sleepers.first);
}

/* It takes system calls, so it is done once in the time of a quantum, or if none else can run. */
static bool looks_for_arrivals(void) {
  return !schedule.ready.first ||
         clock_steps_in(clock_now_ns() - last_arrivals_ns) >= quantum_steps();
}

/* `chooser` is the caller. If it `is_yielding`, it goes behind those that now become ready. The
 * turn stays nobody's if all members wait for something that has no deadline. */
static void choose_holder(ScheduleMember *chooser, bool is_yielding) {
  schedule.is_choosing = true;
  if (is_yielding || !is_housekeeping()) {
    if (looks_for_arrivals()) take_back_arrivals();
    wake_sleepers();
  }
  if (is_yielding) make_ready_at(chooser, chooser->priority);
  while (!schedule.ready.first) {
    outcome_check_deadlock();
    if (!schedule.sleepers.first) break;
    clock_idle_until(schedule.sleepers.first->key);
    take_back_arrivals();
    wake_sleepers();
  }
  schedule.is_choosing = false;
  if (schedule.ready.first) give_turn(schedule.ready.first, chooser);
}

static bool needs_chooser(void) {
  return !schedule.holder && !schedule.is_choosing && !schedule.is_reserved;
}

ScheduleMember *turns_first_arrival(void) {
  ScheduleMember *member = schedule.away.first;
  while (member && !member->is_inside) member = member->next;
  return member;
}

void turns_hand_on(void) {
  if (schedule.is_choosing) condition_signal(&schedule.changed);
  if (!needs_chooser()) return;
  ScheduleMember *chooser = schedule.ready.first ?: turns_first_arrival() ?: schedule.sleepers.first;
  if (chooser) event_set(&chooser->go);
  outcome_check_deadlock();
}

void turns_await(ScheduleMember *member) {
  if (member->state == MEMBER_AWAY) {
    if (schedule.is_serving) take_back(member);
    condition_signal(&schedule.changed);
  }
  while (schedule.holder != member) {
    if (needs_chooser()) choose_holder(member, false);
    if (schedule.holder == member) break;
    mutex_unlock(&schedule.lock);
    event_wait(&member->go, NO_DEADLINE);
    mutex_lock(&schedule.lock);
  }
}

/* ---- Giving up the turn ---- */

static ScheduleMember *vacate(void) {
  ScheduleMember *member = schedule.holder;
  clock_catch_up(0);
  STORE_RELAXED(&member->thread->rivals, RIVALS_NONE);
  schedule.holder = NULL;
  return member;
}

void turns_block(int64_t deadline_ns) {
  ScheduleMember *member = vacate();
  member->state = MEMBER_BLOCKED;
  if (deadline_ns != NO_DEADLINE) enqueue(&schedule.sleepers, member, deadline_ns);
}

void turns_yield(void) {
  ScheduleMember *member = vacate();
  member->state = MEMBER_READY;
  choose_holder(member, true);
}

void turns_step_aside(void) { turns_put_first(vacate()); }

void turns_take_away(void) {
  ScheduleMember *member = vacate();
  member->state = MEMBER_AWAY;
  member->left_at_turn = schedule.turn_count;
  enqueue(&schedule.away, member, 0);
  thread_request(member->thread, ATTENTION_TURN);
  turns_hand_on();
}

/* ---- Joining and leaving ---- */

void turns_enroll(ScheduleMember *member) {
  member->next_member = schedule.members;
  if (schedule.members) schedule.members->previous_member = member;
  schedule.members = member;
  schedule.member_count++;
}

void turns_remove(ScheduleMember *member) {
  if (schedule.holder == member) vacate();
  dequeue(member);
  show_rivals();
  if (member->next_member) member->next_member->previous_member = member->previous_member;
  *(member->previous_member ? &member->previous_member->next_member : &schedule.members) =
      member->next_member;
  schedule.member_count--;
}
