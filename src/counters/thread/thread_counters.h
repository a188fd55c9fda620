/* A thread's part in a counting run.
 *
 * An activation counts in one context from start to end, or its equations (edges.h) would not hold.
 * So contexts nest as frames do, and the thread keeps a stack of them. Thread.context_top points at
 * the current one, whose banks are in Thread.counter_bank and Thread.flat_bank. Only a method whose
 * plan `holds_context`, and VmWork, add to the stack.
 *
 * Nothing here collects or throws. */
#pragma once

#include "counters/table/pending.h"
#include "runtime/accounting.h"

/* A call of Java code that is the VM's work, and how the thread stood before it. */
typedef struct VmWork {
  struct VmWork *older;
  char *anchor;
  CountContext **context_top;
} VmWork;

typedef struct ThreadCounters {
  CounterTable table; /* first, so that compiled code finds the flat contexts */
  CountContext **contexts;
  VmWork *vm_work;
  uint32_t vm_hash_state; /* so that the VM's use of identity hashes does not shift the program's */
  uint32_t seed;          /* of both sequences, and of those of the threads that this one starts */
  uint32_t started_count;
  bool has_counted_throw; /* of the exception that is being unwound */
} ThreadCounters;

/* Gives the thread an empty ledger, if this is a counting run. Its Java frames never resume. */
void thread_counters_reset(Thread *thread);
/* From here on, what the thread does is the program's doing. */
void thread_counters_begin_program(Thread *thread);

static inline CountContext *current_context(const Thread *thread) { return *thread->context_top; }
void context_push(Thread *thread, CountContext *context);
void context_pop(Thread *thread);

/* For when the one link that compiled code tried was not the one it wanted. */
CountContext *thread_counters_find_callee(Thread *thread, const CountPlan *plan);
CountContext *thread_counters_find_chain(Thread *thread, const CallChain *chain);
CountContext *thread_counters_find_flushes(Thread *thread, const FlushPlan *plan);
