/* What the runtime counts on behalf of compiled code: exceptions, changes of tier, and objects that
 * the runtime allocates. Each function adds to the calling thread's own table. Outside a counting
 * run they do nothing. Nothing here collects or throws. */
#pragma once

#include "counters/table/pending.h"

/* ---- Exceptions ---- */

/* Unwinding starts or resumes. The exception counts as thrown by the newest counted activation,
 * unless that is at an athrow, whose count is derived. */
void events_unwind(Thread *thread);
/* Optimized code is about to rethrow an exception that has been counted. */
void events_rethrow(Thread *thread);
/* The exception has reached a baseline frame at `bci`, and either unwinds it or is caught there. */
void events_pass(Thread *thread, const Method *method, uint32_t bci);
void events_catch(Thread *thread, const Method *method, uint32_t bci, uint32_t handler_bci);
/* The same for an optimized frame, whose handlers do their own counting. Outside a counting run
 * `site_counts` is NULL. */
void events_pass_optimized(Thread *thread, SiteCounts *site_counts);
void events_catch_optimized(Thread *thread, const SiteCounts *site_counts);
/* The exception has left the Java frames for C code. */
void events_end_unwinding(Thread *thread);

/* ---- Changing tiers ---- */

/* For deoptimization of the newest frame: adds its pending counts, and pushes its activations'
 * contexts. They then go on counting as baseline frames. */
void events_leave_optimized(Thread *thread, const SiteCounts *site_counts);
/* For on-stack replacement: pops the context of the baseline frame of `method`. */
void events_enter_optimized(Thread *thread, const Method *method);
/* Counts the edge that deoptimization takes when it resumes at the next instruction. */
void events_fall_through(Thread *thread, const Method *method, uint32_t bci, uint32_t next_bci);

/* ---- Objects ---- */

/* These count an object that the runtime made for the program, at the newest counted instruction. A
 * `tree` is a multi-dimensional array, whose inner arrays are new too. They return the object,
 * which may be NULL. */
Object *events_count_object(Thread *thread, Object *object);
Object *events_count_tree(Thread *thread, Object *tree);
/* Counts an object for optimized code, which knows the instruction but not the object's class. */
void events_count_object_at(Thread *thread, const CallChain *chain, int32_t bci,
                            const Object *object);

/* Records that the newest frame's method, such as System.nanoTime, can make counts vary between
 * runs. */
void events_note_varying_call(Thread *thread, const CountPlan *plan);
