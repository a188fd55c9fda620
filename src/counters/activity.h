/* A thread's part in a counting run.
 *
 * An activation counts in one context from start to end, or its equations (edges.h) would not hold.
 * So contexts nest as frames do, and the thread keeps a stack of them. Thread.context_top points at
 * the current one, whose bank is in Thread.counter_bank. Only a method whose plan `holds_context`,
 * and VmWork, add to the stack.
 *
 * The functions here are for the compilers' side of a counting run. None collects or throws, and
 * those for exceptions and objects do nothing in any other run. */
#pragma once

#include "counters/ledger.h"
#include "runtime/accounting.h"

/* A call of Java code that is the VM's work, and how the thread stood before it. */
typedef struct VmWork {
  struct VmWork *older;
  char *anchor;
  Context **context_top;
} VmWork;

typedef struct Activity {
  Ledger ledger; /* first, so that compiled code finds the flat contexts */
  Context **contexts;
  VmWork *vm_work;
  uint32_t vm_hash_state; /* so that the VM's use of identity hashes does not shift the program's */
  uint32_t seed;          /* of both sequences, and of those of the threads that this one starts */
  uint32_t started_count;
  bool has_counted_throw; /* of the exception that is being unwound */
} Activity;

/* From here on, what the thread does is the program's doing. */
void activity_begin_program(Thread *thread);

/* ledger_callee from the current context, for when the entry that compiled code tried was not it.
 */
Context *activity_callee(Thread *thread, const CountPlan *plan);

/* An exception has reached an activation, which is the newest but for those that it has passed. */
void activity_pass_exception(Thread *thread, const Method *method, uint32_t bci);
void activity_catch_exception(Thread *thread, const Method *method, uint32_t bci,
                              uint32_t handler_bci);
/* It has left the Java frames for C. */
void activity_end_exception(Thread *thread);

/* Counts an object that the runtime made for the program, at the newest counted instruction. For a
 * `tree`, the arrays that it holds are new too. Returns `object`, which may be NULL. */
Object *activity_count_object(Thread *thread, Object *object);
Object *activity_count_tree(Thread *thread, Object *tree);

/* For a call of a method whose rule has a variation, which is in the newest frame. */
void activity_note_varying_call(Thread *thread, const CountPlan *plan);

/* ---- Reading ---- */

/* The totals of one bank of a thread, which is the caller or is stopped. */
ProfileCounts activity_totals(Thread *thread, ProfileBank bank);

typedef struct ThreadTotals {
  const char *name;
  ProfileCounts banks[PROFILE_BANK_COUNT];
} ThreadTotals;

/* The counts of all threads, those that have ended too. It lives in its ledger's arena. */
typedef struct Census {
  Ledger ledger;
  LIST(ThreadTotals) threads;
} Census;

/* Stops the world for it. The caller frees the ledger. */
void activity_take_census(Thread *thread, Census *census);
