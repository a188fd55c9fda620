/* The state that the files of the schedule share. docs/internals/schedule.md has the design.
 *
 * One member, the holder, has the turn. Each of the others is in one of three states:
 *
 *     ready     it waits only for the turn, in the order of its priority
 *     blocked   it waits for an event, and is among the sleepers if that wait has a deadline
 *     away      the watcher has taken the turn from it, as it had blocked in native code
 *
 * The VM below is safe for threads that run side by side, and the schedule changes nothing in that.
 * So a thread that runs without the turn for a moment can only make the run fail to repeat. */
#pragma once

#include "base/files/profile_format.h"
#include "runtime/scheduling.h"

typedef enum MemberState { MEMBER_HOLDING, MEMBER_READY, MEMBER_BLOCKED, MEMBER_AWAY } MemberState;

/* Thread.rivals: whether another member is ready, and whether that comes before the holder. */
enum { RIVALS_NONE, RIVALS_BEHIND, RIVALS_AHEAD };

/* Why a member gives up the turn. */
typedef enum Pause {
  PAUSE_PREEMPTED,
  PAUSE_YIELDED,
  PAUSE_LOCKING,
  PAUSE_WAITING,
  PAUSE_NATIVE,
  PAUSE_ENDED,
} Pause;

/* Members by rising key, and in the order of their arrival where keys are equal. */
typedef struct MemberQueue {
  struct ScheduleMember *first, *last;
  uint32_t count;
} MemberQueue;

typedef struct ScheduleMember {
  Thread *thread;
  MemberState state;
  int64_t priority; /* the lowest goes first; without a seed, all are equal */
  Event go;         /* has it look whether the turn is its own, or nobody's */
  /* Its thread waits, or is about to, in the schedule's own code. The watcher leaves it alone. */
  _Atomic bool is_inside;

  MemberQueue *queue; /* or NULL */
  int64_t key;
  struct ScheduleMember *next, *previous;
  struct ScheduleMember *next_member, *previous_member;

  const Condition *condition; /* the one that it waits for, or NULL */
  struct ScheduleMember *next_awaiting_condition;

  /* While it is away. */
  uint64_t left_at_turn; /* Schedule.turn_count then */
  int64_t asleep_cpu_ns; /* its CPU time when it was last seen asleep */

  /* Its last wait for the turn depended on the world outside, or on time, as `variation` says. */
  bool has_varied;
  ProfileVariation variation;

  /* With a seed. */
  uint32_t salt; /* tells its visits of a point from those of others */
  uint32_t
      quanta; /* turns that it has ended with others ready, since it was last put behind them */
  struct Position *position; /* see outcome.c */
} ScheduleMember;

typedef struct Schedule {
  Mutex lock;             /* guards all of this, and the members; never held across a safepoint */
  Condition changed;      /* for whoever is choosing the next holder */
  ScheduleMember *holder; /* NULL while the turn is nobody's */
  bool is_choosing; /* some member is looking for the next holder, or waiting for there to be one */
  bool is_reserved; /* the turn is kept for the main thread, which has detached */
  bool has_begun, has_debugger;
  /* The program is taken for a server: see watcher.c. Members that are away then come back as soon
   * as they can, those that wait on sockets leave, and the clock keeps up with the system's. */
  _Atomic bool is_serving;
  MemberQueue ready, sleepers, away;
  ScheduleMember *members;
  uint32_t member_count;
  uint64_t turn_count;    /* of the turns that the program's threads have had */
  uint64_t quantum_count; /* of all turns */
  int64_t steps_left;     /* of the quantum, as of the last clock_catch_up */
} Schedule;

extern Schedule schedule;

/* The JDK's threads for references. Whether they have anything to do depends on the caches, so they
 * go before all others, and change nothing in the order or the time of those. */
static inline bool member_is_housekeeper(const ScheduleMember *member) {
  return member->thread->serves_references;
}

/* ---- turns.c. The caller holds the lock ---- */

void turns_enroll(ScheduleMember *member);
void turns_remove(ScheduleMember *member);
/* Takes a member off its queue, if it is on one, and makes it ready. */
void turns_make_ready(ScheduleMember *member);
/* The same, ahead of all but the housekeepers. */
void turns_put_first(ScheduleMember *member);
/* For a holder that starts or unparks a thread: the first time in a turn, begins the quantum anew.
 * So the order of a piece of threaded work does not depend on how much was done before it. The
 * caller has come by a real call, after which compiled code reads Thread.steps_left again. */
void turns_restart_quantum(void);
/* The holder gives up the turn, and is blocked. */
void turns_block(int64_t deadline_ns);
/* The holder gives up the turn, and is ready again. */
void turns_yield(void);
/* The same, but only to housekeepers. */
void turns_step_aside(void);
/* Takes the turn from the holder, which is then away. */
void turns_take_away(void);
/* The first member that is away and now waits for the turn, or NULL. */
ScheduleMember *turns_first_arrival(void);
/* For when the turn may be nobody's: has some member choose the next holder. */
void turns_hand_on(void);
/* Returns once the caller has the turn. It lets go of the lock meanwhile. */
void turns_await(ScheduleMember *member);

/* ---- clock.c. The caller holds the lock ---- */

void clock_begin(void);
int64_t clock_now_ns(void);
/* Moves the clock on by the steps that the holder has taken, and by `extra_steps` more. */
void clock_catch_up(int64_t extra_steps);
/* The system's time before which no thread may see the schedule's clock at `time_ns`. */
int64_t clock_real_time_of(int64_t time_ns);
/* Waits, without the lock, until a thread may see what the clock reads. */
void clock_keep_pace(void);
/* With no member ready: waits, without the lock, for `deadline_ns` or for `changed`. */
void clock_idle_until(int64_t deadline_ns);
int64_t clock_steps_in(int64_t duration_ns);

/* ---- watcher.c ---- */

/* Starts the watcher, unless it is running. The caller does not hold the lock. */
bool watcher_start(void);
/* Waits, without the lock, until each member that is away has come back or is asleep. */
void watcher_await_away(void);

/* ---- seeded.c. The caller holds the lock ---- */

void seeded_begin(void);
int64_t seeded_quantum_steps(void);
void seeded_admit(ScheduleMember *member);
/* These may put the holder behind all others, as it yields, ends its quantum or blocks. */
void seeded_note_yield(ScheduleMember *member);
void seeded_note_quantum(ScheduleMember *member);
void seeded_note_block(ScheduleMember *member);
/* Whether to pass the turn at this point. Only the holder asks, and it needs no lock. */
bool seeded_preempts_at(const ScheduleMember *member, uint32_t point);
/* Changes priorities so that another member, of which one is ready, goes before the holder. */
void seeded_preempt(void);

/* ---- outcome.c. These do nothing without a seed ---- */

/* Notes where the caller is, as it may be about to give up the turn. It is running, and does not
 * hold the lock. */
void outcome_note_position(ScheduleMember *member, Pause pause);
void outcome_note_joining(ScheduleMember *member);
/* The caller of the rest holds the lock. */
void outcome_note_turn(ScheduleMember *member);
void outcome_note_taking(ScheduleMember *member);
void outcome_note_leaving(ScheduleMember *member);
/* These end the process, if no thread can ever go on, or the run has reached its limit. */
void outcome_check_deadlock(void);
void outcome_check_limit(uint64_t more_steps);
void outcome_check_idle(int64_t idle_ns);
