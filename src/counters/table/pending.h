/* Counting in optimized code, which puts nearly every addition off.
 *
 * The optimizer follows the same plans as the baseline compiler. But it only notes, at compile
 * time, what they would add along a path: a list of pending counts. The list grows along the
 * likeliest way into each block. Only where control takes another way, goes round a loop or returns
 * does the code add 1 to a counter. That is a count flush, and the one counter stands for the whole
 * difference between two lists. However much was inlined, a call then costs one addition, and so
 * does each turn of a loop and each unlikely branch.
 *
 * Flushes are turned into the plans' own counts when a table is read. Wherever a frame can stop,
 * its code records the counts that are pending there. Deoptimization, unwinding and a reading of
 * live counts add them.
 *
 * Contexts, which select the counters that code adds to (counter_table.h), are put off too. An
 * optimized frame pushes none, not even its own method's, but for the time of a call that was not
 * inlined. So each pending count names the chain of inlined calls that leads to its context from
 * the "base": the context of the frame's caller.
 *
 * All of this lasts as long as the process. Thread-safe; nothing here waits for a safepoint. */
#pragma once

#include "counters/table/counter_table.h"
#include "runtime/execution.h"

/* One method activation in optimized code, linked to the activations into which it was inlined. */
typedef struct CallChain {
  const struct CallChain *caller;
  CountPlan *plan; /* NULL if it stands for whatever a call that was not inlined will run */
  /* The newest of these activations that has another context than its caller; NULL if this one
   * runs in the base itself. */
  const struct CallChain *switcher;
  uint16_t call_bci; /* in the caller */
  bool is_muted;
  bool changes_bank_kind; /* some plan on the chain does */
} CallChain;

/* An amount yet to be added to a slot. Lists of these are immutable, and share their tails. */
typedef struct PendingCount {
  const struct PendingCount *older;
  const CallChain *chain; /* the activation whose method the slot belongs to */
  CounterSlot slot;
  uint32_t depth; /* the length of the list from here on */
  int64_t amount;
} PendingCount;

/* Each 1 in a flush's counter stands for the counts of the first list less those of the second. */
typedef struct CountFlush {
  const PendingCount *pending_before, *pending_after;
} CountFlush;

/* The flushes of one piece of optimized code. Their counters are consecutive slots. After
 * those comes a cell for each chain that the code enters, where it keeps that chain's context. */
typedef struct FlushPlan {
  const struct FlushPlan *older;
  uint32_t number; /* its key in a ContextLink */
  CounterSlot first_slot;
  uint32_t count, cell_count;
  CountFlush flushes[];
} FlushPlan;

/* The counters of those flushes for one base that lacks their slots. */
typedef struct FlushBank {
  struct FlushBank *older;
  const FlushPlan *plan;
  CountContext *base;
  uint64_t counters[];
} FlushBank;

/* The counts that optimized code has not yet added at a place where its frame can stop. */
typedef struct SiteCounts {
  const CallChain *chain;   /* of the innermost activation */
  const CallChain *entered; /* the one whose context the code has pushed for a call, or NULL */
  const PendingCount *pending;
  const FlushPlan *unwind_flush; /* see pending_unwind_flush */
  uint32_t entered_cell;         /* an index among its FlushPlan's cells */
  uint16_t bci;
} SiteCounts;

const CallChain *pending_extend_chain(const CallChain *caller, uint32_t call_bci, CountPlan *plan);
/* Returns the chain whose context is needed by a call from the innermost method, or NULL if the
 * base will do. */
const CallChain *pending_chain_for_call(const CallChain *chain, uint32_t bci,
                                        bool calls_users_code);
SiteCounts *pending_keep_site_counts(const SiteCounts *site_counts);
const PendingCount *pending_add(const PendingCount *older, const CallChain *chain, CounterSlot slot,
                                int64_t amount);
const FlushPlan *pending_plan_flushes(const CountFlush *flushes, uint32_t count,
                                      uint32_t cell_count);
/* Returns a plan with one flush, which counts an exception that unwinds the frame at this site: the
 * pending counts, and a stop in each activation. */
const FlushPlan *pending_unwind_flush(SiteCounts *site_counts);

/* Returns the context in which the body of the chain's innermost method counts. */
CountContext *pending_context(CounterTable *table, CountContext *base, const CallChain *chain);
/* Returns a bank that has the counters of the plan's flushes: the base's own, if that has every
 * slot. */
uint64_t *pending_link_flushes(CounterTable *table, CountContext *base, const FlushPlan *plan);

/* Adds what the flush stands for, `times` times over, to the plans' own counters. */
void pending_flush(CounterTable *table, CountContext *base, CountFlush flush, uint64_t times);
/* Calls pending_flush for the counter of every flush in the table, and zeroes those counters. With
 * `is_last` no code may count in the table again, and the memory of those counters is given back.
 * It makes up for some of what the contexts of inlined calls now take. */
void pending_apply_flushes(CounterTable *table, bool is_last);
