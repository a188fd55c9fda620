/* What the runtime counts on behalf of compiled code. Outside a counting run none of it does
 * anything. Nothing here collects or throws. */
#pragma once

#include "counters/table/pending.h"

/* ---- Exceptions ---- */

/* Unwinding starts, or starts again. The exception counts as thrown by the newest activation that
 * is counted, unless an athrow there says so by itself. */
void events_unwind(Thread *thread);
/* Optimized code is about to throw on an exception that has been counted. */
void events_rethrow(Thread *thread);
/* It has reached a baseline activation, which is the newest but for those that it has passed. */
void events_pass(Thread *thread, const Method *method, uint32_t bci);
void events_catch(Thread *thread, const Method *method, uint32_t bci, uint32_t handler_bci);
/* The same for an optimized frame, which if it catches does the counting itself. Outside a counting
 * run there is no SiteCounts. */
void events_pass_optimized(Thread *thread, SiteCounts *site_counts);
void events_catch_optimized(Thread *thread, const SiteCounts *site_counts);
/* It has left the Java frames for C. */
void events_end_unwinding(Thread *thread);

/* ---- Changing tiers ---- */

/* Pays what the newest frame, an optimized one, owes, and enters its activations' contexts. They
 * then count as if they were the baseline's. */
void events_leave_optimized(Thread *thread, const SiteCounts *site_counts);
/* The reverse, for the baseline frame of `method` as it passes to optimized code. */
void events_enter_optimized(Thread *thread, const Method *method);
/* Control goes from one instruction to the next, by deoptimization. */
void events_fall_through(Thread *thread, const Method *method, uint32_t bci, uint32_t next_bci);

/* ---- Objects ---- */

/* Counts an object that the runtime made for the program, at the newest counted instruction. For a
 * `tree`, the arrays that it holds are new too. Returns `object`, which may be NULL. */
Object *events_count_object(Thread *thread, Object *object);
Object *events_count_tree(Thread *thread, Object *tree);
/* The same for optimized code, which knows the instruction but not the object's class. */
void events_count_object_at(Thread *thread, const CallChain *chain, int32_t bci,
                            const Object *object);

/* For a call of a method whose rule has a variation, which is in the newest frame. */
void events_note_varying_call(Thread *thread, const CountPlan *plan);
