/* Optimized code puts off its additions to counters. This keeps the lists of those pending counts.
 * A "flush" is one counter that stands for the difference between two lists, and is expanded here
 * when counts are read. A CallChain names an inlined activation, and leads to its context (its set
 * of counters) from `base`, the context of the frame's caller. */
#include "counters/table/pending.h"

#include "base/options.h"

static Mutex lock;
static Arena arena;
static _Atomic(const FlushPlan *) newest_plan;

static void *copy_to_arena(const void *value, size_t size_bytes) {
  mutex_lock(&lock);
  void *copy = arena_alloc(&arena, size_bytes);
  mutex_unlock(&lock);
  return memcpy(copy, value, size_bytes);
}

const CallChain *pending_extend_chain(const CallChain *caller, uint32_t call_bci, CountPlan *plan) {
  CallChain chain = {.caller = caller, .plan = plan, .call_bci = (uint16_t)call_bci};
  /* What an intrinsic calls is muted: its counts go where nobody reads them. */
  chain.is_muted = plan->mutes || (caller && caller->is_muted && !plan->rule.is_vm_work);
  chain.changes_bank_kind = plan->changes_bank_kind || (caller && caller->changes_bank_kind);
  CallChain *kept = copy_to_arena(&chain, sizeof chain);
  bool enters_account = caller && caller->plan->rule.is_users && !plan->rule.is_users;
  kept->switcher = plan->holds_context || enters_account ? kept : caller ? caller->switcher : NULL;
  return kept;
}

const CallChain *pending_chain_for_call(const CallChain *chain, uint32_t bci,
                                        bool calls_users_code) {
  bool has_only_accounts = !chain->changes_bank_kind && !options.count_stacks;
  if (calls_users_code && has_only_accounts) return NULL;
  if (calls_users_code || !chain->plan->rule.is_users) return chain->switcher;
  CallChain callee = {.caller = chain,
                      .call_bci = (uint16_t)bci,
                      .is_muted = chain->is_muted,
                      .changes_bank_kind = chain->changes_bank_kind};
  CallChain *kept = copy_to_arena(&callee, sizeof callee);
  kept->switcher = kept;
  return kept;
}

SiteCounts *pending_keep_site_counts(const SiteCounts *site_counts) {
  return copy_to_arena(site_counts, sizeof *site_counts);
}

static uint32_t depth_of(const PendingCount *pending) { return pending ? pending->depth : 0; }

const PendingCount *pending_add(const PendingCount *older, const CallChain *chain, CounterSlot slot,
                                int64_t amount) {
  return copy_to_arena(&(PendingCount){older, chain, slot, depth_of(older) + 1, amount},
                       sizeof(PendingCount));
}

const FlushPlan *pending_plan_flushes(const CountFlush *flushes, uint32_t count,
                                      uint32_t cell_count) {
  FlushPlan *plan = checked_calloc(1, sizeof *plan + count * sizeof *flushes);
  *plan = (FlushPlan){atomic_load(&newest_plan), plan_new_number(),
                      registry_reserve(count + cell_count), count, cell_count};
  for (uint32_t i = 0; i < count; i++) plan->flushes[i] = flushes[i];
  while (!atomic_compare_exchange_weak(&newest_plan, &plan->older, plan)) continue;
  return plan;
}

/* Threads that race here each make a plan, and either will do. */
const FlushPlan *pending_unwind_flush(SiteCounts *site_counts) {
  const FlushPlan *unwind_flush = LOAD_ACQUIRE(&site_counts->unwind_flush);
  if (unwind_flush) return unwind_flush;
  const PendingCount *pending = site_counts->pending;
  uint32_t bci = site_counts->bci;
  for (const CallChain *chain = site_counts->chain; chain;
       bci = chain->call_bci, chain = chain->caller) {
    if (!plan_is_counted(chain->plan)) continue; /* a stop is an instruction that did not finish */
    pending =
        pending_add(pending, chain, plan_event_slot(chain->plan, EVENT_STOP, (Bci){bci}, NULL), 1);
  }
  unwind_flush = pending_plan_flushes(&(CountFlush){pending, NULL}, 1, 0);
  STORE_RELEASE(&site_counts->unwind_flush, unwind_flush);
  return unwind_flush;
}

/* ---- Contexts ---- */

/* The context in which a chain's body counts, if its frame has this base. */
typedef struct KnownBody {
  const CallChain *chain;
  const CountContext *base;
  CountContext *body;
} KnownBody;

enum { KNOWN_BODIES = 128 };

/* Follows chains from one base. Neighbours in a list of pending counts are mostly of one
 * activation, so it remembers the last one's counters. */
typedef struct Flusher {
  CounterTable *table;
  CountContext *base;
  KnownBody *known; /* a cache, or NULL */
  const CallChain *chain;
  CountContext *counters;
} Flusher;

static CountContext *body_context(const Flusher *f, const CallChain *chain);

/* The context that is current when the chain's innermost method is called. */
static CountContext *calling_context(const Flusher *f, const CallChain *chain) {
  CountContext *body = body_context(f, chain->caller);
  if (!chain->caller || (chain->plan && chain->plan->rule.is_users)) return body;
  const CountedCall *call = plan_call_at(chain->caller->plan, (Bci){chain->call_bci});
  return call ? counter_table_account(f->table, body, call) : body;
}

static CountContext *body_context(const Flusher *f, const CallChain *chain) {
  const CallChain *switcher = chain ? chain->switcher : NULL;
  if (!switcher) return f->base;
  KnownBody *known =
      f->known ? &f->known[(uintptr_t)switcher / sizeof *switcher % KNOWN_BODIES] : NULL;
  if (known && known->chain == switcher && known->base == f->base) return known->body;
  CountContext *body = calling_context(f, switcher);
  if (switcher->plan) body = counter_table_body(f->table, body, switcher->plan);
  if (known) *known = (KnownBody){switcher, f->base, body};
  return body;
}

CountContext *pending_context(CounterTable *table, CountContext *base, const CallChain *chain) {
  return body_context(&(Flusher){.table = table, .base = base}, chain);
}

static uint64_t *new_flush_bank(CounterTable *table, CountContext *base, const FlushPlan *plan) {
  FlushBank *bank = context_space_alloc_transient(
      &table->space, sizeof *bank + (plan->count + plan->cell_count) * sizeof *bank->counters);
  *bank = (FlushBank){table->newest_flushes, plan, base};
  table->newest_flushes = bank;
  return bank->counters - plan->first_slot;
}

/* An account's bank is too far away for a link, but compiled code needs none to find it. */
uint64_t *pending_link_flushes(CounterTable *table, CountContext *base, const FlushPlan *plan) {
  bool has_slots = counter_table_has_all_slots(table, base);
  if (has_slots && base->kind == CONTEXT_ACCOUNT) return base->bank;
  return context_follow(base, plan->number)
             ?: context_link(&table->space, base, plan->number,
                             has_slots ? base->bank : new_flush_bank(table, base, plan));
}

/* ---- Flushing ---- */

static void flush_one(Flusher *f, const PendingCount *pending, uint64_t times) {
  if (pending->chain != f->chain) {
    const CountPlan *plan = pending->chain->plan;
    bool counts_in_body = plan->holds_context && !plan->mutes;
    CountContext *context = (counts_in_body ? body_context : calling_context)(f, pending->chain);
    if (plan->enters_context && !counts_in_body)
      context = counter_table_callee(f->table, context, plan);
    f->chain = pending->chain;
    f->counters = counter_table_counters(f->table, context, plan);
  }
  context_add(f->table, f->counters, pending->slot, times * (uint64_t)pending->amount);
}

/* The tail that the two lists share cancels out. */
static void flush_lists(Flusher *f, CountFlush flush, uint64_t times) {
  for (const PendingCount *before = flush.pending_before, *after = flush.pending_after;
       before != after;) {
    if (depth_of(before) > depth_of(after)) {
      flush_one(f, before, times);
      before = before->older;
    } else {
      flush_one(f, after, -times);
      after = after->older;
    }
  }
}

void pending_flush(CounterTable *table, CountContext *base, CountFlush flush, uint64_t times) {
  flush_lists(&(Flusher){.table = table, .base = base}, flush, times);
}

static inline void apply_plan(Flusher *flusher, const FlushPlan *plan, uint64_t *counters) {
  flusher->chain = NULL; /* it was of another base */
  for (uint32_t i = 0; (i = bank_next_count(counters, i, plan->count)) < plan->count; i++) {
    flush_lists(flusher, plan->flushes[i], counters[i]);
    counters[i] = 0;
  }
}

/* To the contexts that have every slot. */
static void apply_in_banks(Flusher flusher, const FlushPlan *plan) {
  CounterTable *table = flusher.table;
  for (flusher.base = table->flat; flusher.base < &table->flat[bank_kinds_in_use()]; flusher.base++)
    apply_plan(&flusher, plan, flusher.base->bank + plan->first_slot);
  for (uint32_t i = 0; i < table->banked_accounts.count; i++) {
    flusher.base = table->banked_accounts.items[i];
    apply_plan(&flusher, plan, flusher.base->bank + plan->first_slot);
  }
}

void pending_apply_flushes(CounterTable *table, bool is_last) {
  KnownBody known[KNOWN_BODIES] = {0};
  Flusher flusher = {.table = table, .known = known};
  for (const FlushPlan *plan = atomic_load(&newest_plan); plan; plan = plan->older)
    apply_in_banks(flusher, plan);
  for (FlushBank *bank = table->newest_flushes; bank; bank = bank->older) {
    if (bank->older) { /* each would otherwise wait for memory twice */
      prefetch(bank->older->older);
      prefetch(bank->older->base);
    }
    if (is_last) context_space_release_transient(&table->space, bank);
    flusher.base = bank->base;
    apply_plan(&flusher, bank->plan, bank->counters);
  }
  if (is_last) table->newest_flushes = NULL;
}
