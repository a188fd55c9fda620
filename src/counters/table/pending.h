/* Counting in optimized code, which mostly does it by not doing it yet.
 *
 * The optimizer follows the same plans as the baseline, but what they would add along a path it
 * only notes, at compile time, as a PendingCount. Debts grow along the likeliest way into each
 * block. Only where control takes another way, goes round a loop or returns does the code add to a
 * counter, and that one counter stands for the whole difference: a CountFlush. However much was
 * inlined, a call then costs one addition, and so does each turn of a loop and each unlikely
 * branch.
 *
 * Payments are turned into the plans' own counts when a ledger is read. Wherever a frame can stop,
 * its code records what is owed there, for whoever deoptimizes it, unwinds it or finds it still
 * running.
 *
 * Contexts are put off too. An optimized frame holds none, not even its own method's: it enters one
 * only around a call that was not inlined. Each debt names the chain of calls that leads from the
 * context of the frame's caller to its own.
 *
 * All of this lasts as long as the process. Thread-safe; nothing here waits for a safepoint. */
#pragma once

#include "counters/table/counter_table.h"
#include "runtime/execution.h"

/* An activation in optimized code, and those into which it was inlined. */
typedef struct CallChain {
  const struct CallChain *caller;
  CountPlan *plan;
  /* Of its ContextLink; 0 if its body counts in the context of the frame's caller. */
  uint32_t number;
  uint16_t call_bci; /* in the caller */
  bool is_muted;
  bool changes_bank_kind; /* as one of its plans does */
} CallChain;

typedef struct PendingCount {
  const struct PendingCount *older;
  const CallChain *chain; /* whose method the slot belongs to */
  CounterSlot slot;
  uint32_t depth; /* how many debts the list has, from here on */
  int64_t amount;
} PendingCount;

/* What 1 in its counter stands for. */
typedef struct CountFlush {
  const PendingCount *pending_before, *pending_after;
} CountFlush;

/* The counters of one piece of optimized code. */
typedef struct FlushPlan {
  const struct FlushPlan *older;
  uint32_t number; /* of its ContextLink */
  CounterSlot first_slot;
  uint32_t count;
  CountFlush flushes[];
} FlushPlan;

/* How an optimized frame stands at one of its sites. */
typedef struct SiteCounts {
  const CallChain *chain; /* of the innermost activation */
  const PendingCount *pending;
  const FlushPlan *unwind_flush; /* see pending_unwind_flush */
  uint16_t bci;
  bool has_entered; /* the chain's context is on the thread's stack of them */
} SiteCounts;

const CallChain *pending_extend_chain(const CallChain *caller, uint32_t call_bci, CountPlan *plan);
SiteCounts *pending_keep_site_counts(const SiteCounts *site_counts);
const PendingCount *pending_add(const PendingCount *older, const CallChain *chain, CounterSlot slot,
                                int64_t amount);
const FlushPlan *pending_plan_flushes(const CountFlush *flushes, uint32_t count);
/* One payment for an exception that passes the frame: its debts, and a stop in each activation. */
const FlushPlan *pending_unwind_flush(SiteCounts *site_counts);

/* In what follows, `base` is the context of the frame's caller. */

/* Where the body of the chain's innermost method counts. */
CountContext *pending_context(CounterTable *table, CountContext *base, const CallChain *chain);
/* The same, leaving a link for compiled code to find next time. */
CountContext *pending_link_chain(CounterTable *table, CountContext *base, const CallChain *chain);
/* A context whose bank has the code's counters. A flat one has every slot, and so serves itself. */
CountContext *pending_link_flushes(CounterTable *table, CountContext *base, const FlushPlan *plan);

void pending_flush(CounterTable *table, CountContext *base, CountFlush flush, uint64_t times);
/* Empties the counters of all optimized code into those that they stand for. */
void pending_apply_flushes(CounterTable *table);
