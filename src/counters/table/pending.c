#include "counters/table/pending.h"

#include <string.h>

static Mutex lock;
static Arena home;
static _Atomic(const PaymentPlan *) newest_plan;

static void *keep(const void *value, size_t size_bytes) {
  mutex_lock(&lock);
  void *copy = arena_alloc(&home, size_bytes);
  mutex_unlock(&lock);
  return memcpy(copy, value, size_bytes);
}

const CallChain *debts_extend_chain(const CallChain *caller, uint32_t call_bci, CountPlan *plan) {
  CallChain chain = {.caller = caller, .plan = plan, .call_bci = (uint16_t)call_bci};
  if (plan->holds_context) {
    chain.number = plan_new_number();
  } else if (caller) {
    chain.number = caller->number;
  }
  chain.is_muted = plan->mutes || (caller && caller->is_muted && !plan->rule.is_vm_work);
  chain.changes_account = plan->changes_account || (caller && caller->changes_account);
  return keep(&chain, sizeof chain);
}

Standing *debts_keep_standing(const Standing *standing) { return keep(standing, sizeof *standing); }

static uint32_t depth_of(const Debt *debt) { return debt ? debt->depth : 0; }

const Debt *debts_add(const Debt *older, const CallChain *chain, Slot slot, int64_t amount) {
  return keep(&(Debt){older, chain, slot, depth_of(older) + 1, amount}, sizeof(Debt));
}

const PaymentPlan *debts_plan_payments(const Payment *payments, uint32_t count) {
  PaymentPlan *plan = checked_calloc(1, sizeof *plan + count * sizeof *payments);
  *plan =
      (PaymentPlan){atomic_load(&newest_plan), plan_new_number(), registry_reserve(count), count};
  for (uint32_t i = 0; i < count; i++) plan->payments[i] = payments[i];
  while (!atomic_compare_exchange_weak(&newest_plan, &plan->older, plan)) continue;
  return plan;
}

/* Threads that race here make one each, and either will do. */
const PaymentPlan *debts_of_passing(Standing *standing) {
  const PaymentPlan *passing = LOAD_ACQUIRE(&standing->passing);
  if (passing) return passing;
  const Debt *owed = standing->owed;
  uint32_t bci = standing->bci;
  for (const CallChain *chain = standing->chain; chain;
       bci = chain->call_bci, chain = chain->caller) {
    if (!plan_is_counted(chain->plan)) continue;
    owed = debts_add(owed, chain, plan_event_slot(chain->plan, EVENT_STOP, bci, NULL), 1);
  }
  passing = debts_plan_payments(&(Payment){owed, NULL}, 1);
  STORE_RELEASE(&standing->passing, passing);
  return passing;
}

/* ---- Contexts ---- */

Context *debts_context(Ledger *ledger, Context *base, const CallChain *chain) {
  if (!chain || !chain->number) return base;
  return ledger_body(ledger, debts_context(ledger, base, chain->caller), chain->plan);
}

Context *debts_link_chain(Ledger *ledger, Context *base, const CallChain *chain) {
  return context_follow(base, chain->number)
             ?: context_link(ledger, base, chain->number, debts_context(ledger, base, chain));
}

Context *debts_link_payments(Ledger *ledger, Context *base, const PaymentPlan *plan) {
  Context *context = context_follow(base, plan->number);
  if (context) return context;
  if (!base->plan) return context_link(ledger, base, plan->number, base);
  context = context_new(ledger, base, plan->first_slot, plan->count);
  LIST_PUSH(&ledger->arena, &ledger->payments, (PaymentBank){plan, context});
  return context_link(ledger, base, plan->number, context);
}

/* ---- Paying ---- */

static void pay_one(Ledger *ledger, Context *base, const Debt *debt, uint64_t times) {
  const CountPlan *plan = debt->chain->plan;
  Context *context = debts_context(ledger, base, debt->chain->caller);
  if (plan->enters_context) context = ledger_callee(ledger, context, plan);
  context_add(ledger, context, debt->slot, times * (uint64_t)debt->amount);
}

/* What the two lists share cancels out. */
void debts_pay(Ledger *ledger, Context *base, Payment payment, uint64_t times) {
  for (const Debt *before = payment.owed_before, *after = payment.owed_after; before != after;) {
    if (depth_of(before) > depth_of(after)) {
      pay_one(ledger, base, before, times);
      before = before->older;
    } else {
      pay_one(ledger, base, after, -times);
      after = after->older;
    }
  }
}

static void settle_plan(Ledger *ledger, Context *base, const PaymentPlan *plan, uint64_t *bank) {
  for (uint32_t i = 0; i < plan->count; i++) {
    uint64_t *counter = &bank[plan->first_slot + i];
    if (*counter == 0) continue;
    debts_pay(ledger, base, plan->payments[i], *counter);
    *counter = 0;
  }
}

void debts_settle(Ledger *ledger) {
  for (const PaymentPlan *plan = atomic_load(&newest_plan); plan; plan = plan->older) {
    for (Context *flat = ledger->flat; flat < &ledger->flat[ACCOUNT_MUTED]; flat++) {
      settle_plan(ledger, flat, plan, flat->bank);
    }
  }
  for (uint32_t i = 0; i < ledger->payments.count; i++) {
    PaymentBank bank = ledger->payments.items[i];
    settle_plan(ledger, bank.context->parent, bank.plan, bank.context->bank);
  }
}
