/* In a counting run, compiled code counts its own instructions. The runtime calls these functions
 * to count what that code cannot: exceptions, changes of tier, and objects that the runtime
 * allocates. They add to the calling thread's counters, and never collect or throw. A "counted"
 * activation is one whose instructions are counted, unlike a native's or an intrinsic's. */
#pragma once

#include "counters/table/pending.h"

/* ---- Exceptions ---- */

/* Call this when unwinding starts or resumes. The exception counts as thrown by the newest counted
 * activation, unless that is at an athrow, whose count is derived. */
void events_unwind(Thread *thread);
/* Optimized code is about to rethrow an exception that has been counted. */
void events_rethrow(Thread *thread);
/* The exception has reached a baseline frame at `bci`, and passes through it or is caught there. */
void events_pass(Thread *thread, const Method *method, uint32_t bci);
void events_catch(Thread *thread, const Method *method, uint32_t bci, uint32_t handler_bci);
/* The same for an optimized frame, whose handlers do their own counting. `site_counts` has the
 * additions that its code has put off at this point, and is NULL outside a counting run. */
void events_pass_optimized(Thread *thread, SiteCounts *site_counts);
void events_catch_optimized(Thread *thread, const SiteCounts *site_counts);
/* The exception has left the Java frames for C code. */
void events_end_unwinding(Thread *thread);

/* ---- Changing tiers ---- */

/* For deoptimization of the newest frame: makes the additions that its code has put off. */
void events_leave_optimized(Thread *thread, const SiteCounts *site_counts);
/* Then for each new baseline frame of a counting run, from the oldest: pushes the context (set of
 * counters) that its code would have, and returns the bank that the frame is to keep. */
uint64_t *events_enter_baseline(Thread *thread, const Method *method, uint32_t bci);
/* For on-stack replacement: pops the context of the baseline frame of `method`. */
void events_enter_optimized(Thread *thread, const Method *method);
/* Counts the edge that deoptimization takes when it resumes at the next instruction. */
void events_fall_through(Thread *thread, const Method *method, uint32_t bci, uint32_t next_bci);

/* ---- Objects ---- */

/* These count an object that the runtime made for the program, at the newest counted instruction. A
 * `tree` is a multi-dimensional array, whose inner arrays are new too; any other object is a native
 * method's. They return the object, which may be NULL. */
Object *events_count_object(Thread *thread, Object *object);
Object *events_count_tree(Thread *thread, Object *tree);
/* Counts an object for optimized code, which knows the instruction but not the object's class. */
void events_count_object_at(Thread *thread, const CallChain *chain, int32_t bci,
                            const Object *object);

/* Records that the newest frame's method, such as System.nanoTime, can make runs differ.
 * `arguments` has its general argument registers. */
void events_note_varying_call(Thread *thread, const CountPlan *plan, const uintptr_t *arguments);
