/* What compiled code does for the schedule.
 *
 * A quantum is measured in steps, which are the same in every tier. A step is a branch that goes
 * backward, or a return from a method that may be recursive. For each, code subtracts the word at
 * STEP_SLOT of the thread's flat bank from Thread.steps_left. That word is 1 for the program's work
 * and 0 for the VM's or an intrinsic's, which differ with caches and tiers. Baseline code calls
 * schedule_end_quantum when the result is negative. Optimized code deoptimizes just before that, so
 * it never passes the turn in a loop, and cannot hold a value that another thread then changes.
 *
 * A program with one thread needs no steps. Optimized code has none until a second one starts.
 *
 * With a seed there is only baseline code. It also has a point after each access, call and lock,
 * where it calls schedule_at_point if Thread.rivals is not 0. */
#pragma once

#include "counters/plan/plan.h"

/* A call of a JNI method, or of a clock, counts as 2^this steps, though no quantum ends there. */
enum { NATIVE_STEPS_SHIFT = 6 };

/* Whether the steps of the method's own bytecode count. `plan` is NULL outside a counting run. */
bool steps_are_taken_in(const CountPlan *plan);
/* Whether its returns are steps: it calls a method with its own name and descriptor. */
bool steps_include_returns(const CountPlan *plan);
/* Whether a call of the native method counts as steps. */
bool steps_include_native(const CountPlan *plan, bool is_direct);

/* Whether optimized code has to take steps. It changes once, with the world stopped. */
bool steps_have_begun(void);
/* Has all code take steps from now on. */
void steps_begin(Thread *thread);
/* Sets the thread's words at STEP_SLOT to what they should be. */
void steps_weigh(const Thread *thread);

/* Whether what the caller runs now takes steps. */
bool steps_count_now(const Thread *thread);

/* The low bits of a point's number: it is in the program's own code, not the JDK's; it follows a
 * store. The others tell it from most other points, and are the same in every run. */
enum { POINT_IS_OWN = 1, POINT_WRITES = 2, POINT_FLAG_BITS = 2 };

bool steps_has_point_after(const CountPlan *plan, Bci bci);
/* For the point before `bci` and after `opcode`, which is nop at the start of the method. */
uint32_t steps_point_number(const CountPlan *plan, Opcode opcode, Bci bci);
