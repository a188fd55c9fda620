/* A thread's counter table, and its stack of contexts. A context selects the bank, or array of
 * counters, that code adds to: the program's, the VM's, or with --stacks that of one call chain.
 *
 * An activation must count in one context from start to end, or its flow equations
 * (counters/plan/edges.h) would not hold. So contexts nest as frames do, and the thread keeps a
 * stack of them. Thread.context_top points at the current one, whose banks compiled code finds in
 * Thread.counter_bank and Thread.flat_bank. Only a method whose plan `holds_context`, and a VmWork,
 * push a context. The user's method replaces the one that it pushed with each call's account, which
 * may have no bank, so a frame looks up its own bank on entry and keeps it.
 *
 * Nothing here collects or throws. */
#pragma once

#include "counters/table/pending.h"
#include "counters/thread/known_sites.h"
#include "runtime/accounting.h"

/* A call of Java code that counts as the VM's work, such as a class loader's. It records the
 * thread's newest Java frame and context from before the call. */
typedef struct VmWork {
  struct VmWork *older;
  char *anchor;
  CountContext **context_top;
} VmWork;

typedef struct ThreadCounters {
  CounterTable table;
  CountContext **contexts;
  VmWork *vm_work;
  uint32_t vm_hash_state; /* so that the VM's use of identity hashes does not shift the program's */
  uint32_t seed;          /* of its identity hashes, and of those of the threads that it starts */
  uint32_t started_count;
  bool is_main;
  bool has_counted_throw; /* the exception that is being unwound has been counted */
  KnownSites known;
} ThreadCounters;

/* Restarts the thread's sequence of identity hashes and, in a counting run, gives it an empty
 * table. So nothing later depends on how it has booted. Its Java frames must never resume. */
void thread_counters_reset(Thread *thread);
/* From here on, the thread counts in the program's bank and not the VM's. */
void thread_counters_begin_program(Thread *thread);

static inline CountContext *current_context(const Thread *thread) { return *thread->context_top; }
void context_push(Thread *thread, CountContext *context);
void context_pop(Thread *thread);

/* The slow paths of compiled code, for when it has not yet been told what these return. */
CountContext *thread_counters_find_callee(Thread *thread, const CountPlan *plan);
CountContext *thread_counters_find_account(Thread *thread, const CountedCall *call);
CountContext *thread_counters_find_counters(Thread *thread, const CountPlan *plan);
CountContext *thread_counters_find_chain(Thread *thread, const CallChain *chain);
uint64_t *thread_counters_find_flushes(Thread *thread, const FlushPlan *plan);
