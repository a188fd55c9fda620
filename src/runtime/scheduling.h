/* What the runtime tells the repeatable schedule, which implements all of this in schedule/.
 *
 * In a counting run the program's threads are "members" of the schedule, and only the one that has
 * the turn runs. A thread that is no member runs freely, as all do in any other run, and for it
 * these functions do the ordinary thing or nothing. Whatever can pass the turn lets collections
 * run. */
#pragma once

#include "runtime/thread.h"

/* ---- A member's life ---- */

/* Makes the caller, which is about to run the program, the first member. */
void schedule_begin(Thread *thread, bool has_debugger);
/* Comes once the program has ended. `exit_status` is negative if it did not call exit. */
void schedule_end(int exit_status);

/* Makes a member of a thread that `creator` is about to launch. False if the system refuses the
 * thread that the schedule itself needs. */
bool schedule_admit(Thread *creator, Thread *started);
/* Makes a member of the caller, which native code has attached, and waits for its turn. */
bool schedule_attach(Thread *thread);
/* `thread` is the caller, or has never run. Never blocks. */
void schedule_leave(Thread *thread);

/* Waits for the turn: when the thread starts, and to serve ATTENTION_TURN. */
void schedule_await_turn(Thread *thread);

/* ---- Passing the turn. The caller of these is a member ---- */

/* Lets the other members that can run go first. */
void schedule_yield(Thread *thread);
/* As thread_await_event. */
void schedule_await_event(Thread *thread, Event *event, int64_t deadline_ns);
/* As thread_wait, with no deadline. */
void schedule_await_condition(Thread *thread, const Condition *condition, Mutex *mutex);

/* ---- Waking threads, which may be members ---- */

void schedule_set_event(Event *event);
void schedule_broadcast(Condition *condition);
/* After System.gc: lets the JDK's threads process the references that it has cleared. */
void schedule_serve_references(Thread *thread);

/* ---- Time: by the schedule's clock for a member, and by the system's for any other ---- */

int64_t schedule_deadline_after(Thread *thread, int64_t duration, int64_t unit_ns);
bool schedule_has_passed(const Thread *thread, int64_t deadline_ns);
/* For System.nanoTime. If its caller keeps a deadline for the JDK, gives the schedule's time. */
bool schedule_read_clock(Thread *thread, int64_t *time_ns);

/* ---- Events ---- */

/* The thread's callback_depth has changed. What an agent has it run is no part of the schedule. */
void schedule_note_callback(Thread *thread);
/* The caller is about to wait on a socket. In a server, it runs freely from then on. */
void schedule_note_socket_wait(Thread *thread);
void schedule_note_uncaught(Thread *thread, const Object *exception);

/* ---- For compiled code: see schedule/steps.h ---- */

void schedule_end_quantum(Thread *thread);
void schedule_at_point(Thread *thread, uint32_t point);
