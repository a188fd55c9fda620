/* Counts what compiled code cannot: exceptions, changes of tier and the runtime's allocations.
 * Counts go to a context, a set of counters of which the thread
 * keeps a stack; the muted one, within intrinsics, is never read. A "stop" is an instruction that
 * did not finish. SiteCounts hold the additions that optimized code has put off. */
#include "counters/thread/events.h"

#include "counters/cost/cost_plan.h"
#include "counters/thread/activation.h"
#include "runtime/objects/model_word.h"

static void count_here(Thread *thread, const CountPlan *plan, CounterSlot slot) {
  CounterTable *table = &thread->counters->table;
  context_add(table, counter_table_counters(table, current_context(thread), plan), slot, 1);
}

/* The VM's work stays its own even if it has no counted frame, as is usual when it links a call. */
static CountContext *context_of_event(const Activation *counted, BankKind newest_kind) {
  return newest_kind == BANK_VM ? &counted->table->flat[BANK_VM] : activation_counters(counted);
}

/* Finds the newest counted activation, passing over opaque and transparent methods and all that
 * runs within an intrinsic. */
static bool find_counted(const Thread *thread, Activation *a, bool *is_newest) {
  bool found = thread->counters && activation_first(thread, a);
  BankKind newest_kind = found ? a->context->bank_kind : BANK_MUTED;
  for (*is_newest = true; found; *is_newest = false, found = activation_next(a))
    if (plan_is_counted(a->plan) && a->context->bank_kind != BANK_MUTED) break;
  if (found) a->context = context_of_event(a, newest_kind);
  return found;
}

/* ---- Exceptions ---- */

void events_unwind(Thread *thread) {
  DOES_NOT_COLLECT;
  if (!thread->counters || thread->counters->has_counted_throw) return;
  thread->counters->has_counted_throw = true;
  Activation a;
  bool is_newest;
  if (!find_counted(thread, &a, &is_newest) ||
      (is_newest && a.plan->code.bytes[a.bci] == OP_athrow))
    return;
  context_add(a.table, a.context, plan_event_slot(a.plan, EVENT_THROW, (Bci){a.bci}, NULL), 1);
}

/* The code may not have known that it ran within an intrinsic, where its throw was muted. */
void events_rethrow(Thread *thread) {
  if (!thread->counters) return;
  thread->counters->has_counted_throw = current_context(thread)->bank_kind != BANK_MUTED;
}

static CounterSlot cost_slot(CountPlan *plan, uint32_t bci, CostItem item) {
  return plan_event_slot(plan, EVENT_COST, (Bci){bci}, (const void *)(uintptr_t)item);
}

void accounting_note_trace(Thread *thread, uint32_t frame_count) {
  Activation a;
  bool is_newest;
  if (options.count_cost && current_context(thread)->bank_kind != BANK_VM &&
      find_counted(thread, &a, &is_newest))
    context_add(a.table, a.context, cost_slot(a.plan, a.bci, ITEM_TRACED_FRAME), frame_count);
}

static void count_stop(Thread *thread, CountPlan *plan, uint32_t bci) {
  if (plan_is_counted(plan))
    count_here(thread, plan, plan_event_slot(plan, EVENT_STOP, (Bci){bci}, NULL));
}

void events_pass(Thread *thread, const Method *method, uint32_t bci) { /* an exception leaves it */
  DOES_NOT_COLLECT;
  if (!thread->counters) return;
  CountPlan *plan = plan_for(method);
  count_stop(thread, plan, bci);
  if (plan->cost && plan_is_counted(plan))
    count_here(
        thread, plan,
        cost_slot(plan, bci, plan->cost->is_inlined ? ITEM_UNWOUND_INLINED : ITEM_UNWOUND_FRAME));
  if (plan->holds_context) context_pop(thread); /* the method had pushed its own */
}

void events_catch(Thread *thread, const Method *method, uint32_t bci, uint32_t handler_bci) {
  DOES_NOT_COLLECT;
  if (!thread->counters) return;
  CountPlan *plan = plan_for(method);
  count_stop(thread, plan, bci);
  if (plan_is_counted(plan)) count_here(thread, plan, plan_reentry_slot(plan, (Bci){handler_bci}));
  events_end_unwinding(thread);
}

void events_pass_optimized(Thread *thread, SiteCounts *site_counts) {
  DOES_NOT_COLLECT;
  if (!site_counts) return;
  if (site_counts->entered) context_pop(thread); /* the code had pushed one for its call */
  const FlushPlan *plan = pending_unwind_flush(site_counts);
  thread_counters_find_flushes(thread, plan)[plan->first_slot]++;
}

void events_catch_optimized(Thread *thread, const SiteCounts *site_counts) {
  if (site_counts && site_counts->entered) context_pop(thread);
  events_end_unwinding(thread);
}

void events_end_unwinding(Thread *thread) {
  if (thread->counters) thread->counters->has_counted_throw = false;
}

/* ---- Changing tiers ---- */

void events_leave_optimized(Thread *thread, const SiteCounts *site_counts) {
  DOES_NOT_COLLECT;
  if (!site_counts) return;
  if (site_counts->entered) context_pop(thread);
  pending_flush(&thread->counters->table, current_context(thread),
                (CountFlush){site_counts->pending, NULL}, 1);
}

uint64_t *events_enter_baseline(Thread *thread, const Method *method, uint32_t bci) {
  return activation_adopt(thread, plan_for(method), (Bci){bci});
}

void events_enter_optimized(Thread *thread, const Method *method) {
  if (thread->counters && plan_for(method)->holds_context) context_pop(thread);
}

void events_fall_through(Thread *thread, const Method *method, uint32_t bci, uint32_t next_bci) {
  if (!thread->counters) return;
  const CountPlan *plan = plan_for(method);
  CounterSlot slot = plan_edge_slot(plan, (Bci){bci}, (Bci){next_bci});
  if (slot != NO_SLOT) count_here(thread, plan, slot);
}

/* ---- Objects ---- */

static void count_objects(CounterTable *table, const AllocationSite *site, const Object *object,
                          bool is_tree) {
  CounterSlot slot =
      plan_event_slot(site->plan, EVENT_ALLOCATION, (Bci){site->bci}, object_class(object));
  context_add(table, site->context, slot, 1);
  context_add(table, site->context, slot + 1, object_counted_bytes(object));
  if (!is_tree || object_shape(object)->kind != SHAPE_REFERENCE_ARRAY) return;
  for (int32_t i = 0; i < array_length(object) && array_get(object, i); i++)
    count_objects(table, site, array_get(object, i), true);
}

static KnownAllocation *known_allocation(const Thread *thread, CallKey call) {
  return &thread->counters->known.allocations[known_site_index(call)];
}

/* The site has no plan if no activation is counted. */
static AllocationSite find_allocation_site(const Thread *thread) {
  Activation a;
  if (!activation_first(thread, &a)) return (AllocationSite){0};
  BankKind newest_kind = a.context->bank_kind;
  while (!plan_is_counted(a.plan) && a.context->bank_kind != BANK_MUTED)
    if (!activation_next(&a)) return (AllocationSite){0};
  AllocationSite site = {context_of_event(&a, newest_kind), a.plan, a.bci};
  if (frames_made_newest_call(thread, &a.frame)) {
    CallKey call = frames_newest_call(thread);
    *known_allocation(thread, call) =
        (KnownAllocation){call, {thread->context_top[0], thread->context_top[-1]}, site};
  }
  return site;
}

/* A native method, whose frame is the newest, has pushed no context and is not counted. */
Object *events_count_object(Thread *thread, Object *object) {
  DOES_NOT_COLLECT;
  if (!object || !thread->counters) return object;
  CallKey call = frames_newest_call(thread);
  const KnownAllocation *known = known_allocation(thread, call);
  bool is_known = known->call == call && known->contexts[0] == thread->context_top[0] &&
                  known->contexts[1] == thread->context_top[-1];
  AllocationSite site = is_known ? known->site : find_allocation_site(thread);
  if (site.plan) count_objects(&thread->counters->table, &site, object, false);
  return object;
}

Object *events_count_tree(Thread *thread, Object *tree) {
  DOES_NOT_COLLECT;
  if (!tree || !thread->counters) return tree;
  AllocationSite site = find_allocation_site(thread);
  if (site.plan) count_objects(&thread->counters->table, &site, tree, true);
  return tree;
}

void events_count_object_at(Thread *thread, const CallChain *chain, int32_t bci,
                            const Object *object) {
  CounterTable *table = &thread->counters->table;
  CountContext *context = counter_table_counters(
      table, pending_context(table, current_context(thread), chain), chain->plan);
  count_objects(table, &(AllocationSite){context, chain->plan, (uint32_t)bci}, object, false);
}
