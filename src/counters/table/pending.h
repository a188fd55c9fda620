/* Counting in optimized code, which mostly does it by not doing it yet.
 *
 * The optimizer follows the same plans as the baseline, but what they would add along a path it
 * only notes, at compile time, as a Debt. Debts grow along the likeliest way into each block. Only
 * where control takes another way, goes round a loop or returns does the code add to a counter, and
 * that one counter stands for the whole difference: a Payment. However much was inlined, a call
 * then costs one addition, and so does each turn of a loop and each unlikely branch.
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
  bool changes_account; /* as one of its plans does */
} CallChain;

typedef struct Debt {
  const struct Debt *older;
  const CallChain *chain; /* whose method the slot belongs to */
  Slot slot;
  uint32_t depth; /* how many debts the list has, from here on */
  int64_t amount;
} Debt;

/* What 1 in its counter stands for. */
typedef struct Payment {
  const Debt *owed_before, *owed_after;
} Payment;

/* The counters of one piece of optimized code. */
typedef struct PaymentPlan {
  const struct PaymentPlan *older;
  uint32_t number; /* of its ContextLink */
  Slot first_slot;
  uint32_t count;
  Payment payments[];
} PaymentPlan;

/* How an optimized frame stands at one of its sites. */
typedef struct Standing {
  const CallChain *chain; /* of the innermost activation */
  const Debt *owed;
  const PaymentPlan *passing; /* see debts_of_passing */
  uint16_t bci;
  bool has_entered; /* the chain's context is on the thread's stack of them */
} Standing;

const CallChain *debts_extend_chain(const CallChain *caller, uint32_t call_bci, CountPlan *plan);
Standing *debts_keep_standing(const Standing *standing);
const Debt *debts_add(const Debt *older, const CallChain *chain, Slot slot, int64_t amount);
const PaymentPlan *debts_plan_payments(const Payment *payments, uint32_t count);
/* One payment for an exception that passes the frame: its debts, and a stop in each activation. */
const PaymentPlan *debts_of_passing(Standing *standing);

/* In what follows, `base` is the context of the frame's caller. */

/* Where the body of the chain's innermost method counts. */
Context *debts_context(Ledger *ledger, Context *base, const CallChain *chain);
/* The same, leaving a link for compiled code to find next time. */
Context *debts_link_chain(Ledger *ledger, Context *base, const CallChain *chain);
/* A context whose bank has the code's counters. A flat one has every slot, and so serves itself. */
Context *debts_link_payments(Ledger *ledger, Context *base, const PaymentPlan *plan);

void debts_pay(Ledger *ledger, Context *base, Payment payment, uint64_t times);
/* Empties the counters of all optimized code into those that they stand for. */
void debts_settle(Ledger *ledger);
