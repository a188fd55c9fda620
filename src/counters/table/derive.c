/* Derives all of a method's counts from the few counters that its CountPlan lists, as found in one
 * context (a set of counters). It solves the flow equations for each block's entries, and then
 * walks the instructions. A "stop" is an instruction that started but did not finish. */
#include "counters/table/derive.h"

#include "base/os/parallel.h"
#include "counters/plan/slot_owners.h"
#include "counters/table/derive_cost.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/metadata/names.h"
#include "runtime/objects/model_word.h"

enum { FEW_WORDS = 48 }; /* what most methods' equations need, which then lies on the stack */
enum { METHODS_PER_SHARE = 256 };

typedef struct Derivation {
  const CountPlan *plan;
  const CountContext *context;
  CountVisitor *visitor;
  ProfileCounts totals;
  CostSum cost; /* of the instruction at hand */
  uint32_t next_fee;
} Derivation;

/* Few contexts of a method have met any of its rare events. */
static const CountEvent *newest_event(const CountPlan *plan, const CountContext *context) {
  bool may_have_any = context->kind != CONTEXT_METHOD || context->has_events;
  return may_have_any ? LOAD_ACQUIRE(&plan->events) : NULL;
}

static uint64_t read_slot(const Derivation *d, CounterSlot slot) {
  return context_read(d->context, slot);
}

static void add_count(Derivation *d, uint32_t bci, ProfileMetric metric, uint64_t count) {
  d->totals.of[metric] += count;
  if (d->visitor && count) d->visitor->count(d->visitor, bci, metric, count);
}

static void add_cost(Derivation *d, uint32_t bci) {
  for (CostPart part = 0; part < PART_COUNT; part++) {
    add_count(d, bci, PROFILE_METRIC_COST, d->cost.parts[part]);
    add_count(d, bci, PROFILE_METRIC_COST_WORK + part, d->cost.parts[part]);
    d->cost.parts[part] = 0;
  }
}

static void derive_fees(Derivation *d, uint32_t bci, uint64_t runs) {
  if (!d->plan->cost) return;
  cost_sum_fees(&d->cost, d->plan, d->context, bci, runs, &d->next_fee);
  add_cost(d, bci);
}

static void add_allocation(Derivation *d, uint32_t bci, const Class *class, uint64_t objects,
                           uint64_t size_bytes) {
  d->totals.of[PROFILE_METRIC_ALLOCATIONS] += objects;
  d->totals.of[PROFILE_METRIC_ALLOCATED_BYTES] += size_bytes;
  if (d->visitor && objects) d->visitor->allocation(d->visitor, bci, class, objects, size_bytes);
}

const Class *derive_class_named_at(const CountPlan *plan, uint32_t bci) {
  const uint8_t *bytes = plan->code.bytes;
  if (bytes[bci] == OP_newarray) return class_primitive(bytes[bci + 1]);
  return resolve_class_now(method_pool(plan->method), instruction_pool_index(bytes, bci));
}

static void derive_allocation(Derivation *d, uint32_t bci, uint64_t objects) {
  if (objects == 0) return; /* its class may not be resolved */
  const Class *class = derive_class_named_at(d->plan, bci);
  ASSERT(class, "%s allocated at %u", method_full_name(d->plan->method).text, bci);
  if (d->plan->code.bytes[bci] == OP_new) {
    add_allocation(d, bci, class, objects, objects * shape_counted_bytes(&class->shape));
  } else {
    add_allocation(d, bci, class->array_class, objects,
                   read_slot(d, plan_array_slot(d->plan, (Bci){bci})));
  }
}

static uint64_t stops_at(const Derivation *d, uint32_t bci) {
  CounterSlot slot = plan_find_event(d->plan, EVENT_STOP, (Bci){bci}, NULL);
  return slot == NO_SLOT ? 0 : read_slot(d, slot);
}

/* Adds what an instruction counts besides its own execution. */
static void derive_effect(Derivation *d, uint32_t bci, uint64_t started, uint64_t finished) {
  switch (d->plan->code.bytes[bci]) {
  case OP_athrow: add_count(d, bci, PROFILE_METRIC_EXCEPTIONS, started); break;
  case OP_monitorenter: add_count(d, bci, PROFILE_METRIC_MONITOR_ENTRIES, finished); break;
  case OP_new:
  case OP_newarray:
  case OP_anewarray: derive_allocation(d, bci, finished); break;
  default: break;
  }
}

static void derive_block(Derivation *d, CountedBlock block, uint64_t entries, bool has_stops) {
  if (!has_stops && block.plain_length && (int64_t)entries >= 0) {
    if (d->visitor) d->visitor->plain_block(d->visitor, block, entries);
    d->totals.of[PROFILE_METRIC_BYTECODES] += entries * block.plain_length;
    return;
  }
  const uint8_t *bytes = d->plan->code.bytes;
  uint64_t started = entries;
  for (uint32_t bci = block.start; bci <= block.last; bci += instruction_length(bytes, bci)) {
    uint64_t finished = started - (has_stops ? stops_at(d, bci) : 0);
    /* The stops are negative where a continuation has come from another thread. */
    ASSERT((int64_t)finished >= 0 && (int64_t)started >= 0, "the counts of %s do not balance at %u",
           method_full_name(d->plan->method).text, bci);
    add_count(d, bci, PROFILE_METRIC_BYTECODES, started);
    derive_effect(d, bci, started, finished);
    derive_fees(d, bci, started);
    started = finished;
  }
}

static void derive_branches(Derivation *d, const uint64_t *taken) {
  const EdgePlan *edges = &d->plan->edges;
  for (uint32_t i = 0; i < edges->edge_count; i++) {
    CountedEdge edge = edges->edges[i];
    if (edge.from == edges->outside) break; /* edges from outside the method come last */
    uint32_t bci = edges->blocks[edge.from].last;
    uint32_t flags = opcode_flags(d->plan->code.bytes[bci]);
    if ((flags & OPCODE_SWITCHES) ||
        (flags & (OPCODE_BRANCHES | OPCODE_ENDS_FLOW)) == OPCODE_BRANCHES)
      d->visitor->branch(d->visitor, bci, edges->blocks[edge.to].start, taken[i]);
  }
}

static void derive_instructions(Derivation *d) {
  const CountPlan *plan = d->plan;
  const EdgePlan *edges = &plan->edges;
  size_t node_count = edges->outside + 1;
  size_t word_count = 2 * node_count + edges->edge_count;
  uint64_t few_words[FEW_WORDS];
  uint64_t *stops = word_count > FEW_WORDS ? checked_calloc(word_count, sizeof *stops)
                                           : memset(few_words, 0, node_count * sizeof *stops);
  uint64_t *entries = stops + node_count;
  uint64_t *taken = entries + node_count;
  for (const CountEvent *event = newest_event(plan, d->context); event; event = event->older) {
    uint64_t count = event->kind == EVENT_STOP ? read_slot(d, event->slot) : 0;
    if (count) stops[edges_block_at(edges, (Bci){event->bci})] += count;
  }
  edges_solve(edges, d->context->bank + plan->first_slot, stops, taken, entries);
  for (uint32_t i = 0; i < edges->outside; i++)
    if (entries[i] || stops[i]) derive_block(d, edges->blocks[i], entries[i], stops[i] != 0);
  if (d->visitor) derive_branches(d, taken);
  if (stops != few_words) free(stops);
}

static void derive_event(Derivation *d, const CountEvent *event) {
  if (event->kind == EVENT_THROW) {
    add_count(d, event->bci, PROFILE_METRIC_EXCEPTIONS, read_slot(d, event->slot));
  } else if (event->kind == EVENT_ALLOCATION) {
    add_allocation(d, event->bci, event->subject, read_slot(d, event->slot),
                   read_slot(d, event->slot + 1));
    if (d->plan->cost)
      cost_sum_allocation(&d->cost, event->subject, read_slot(d, event->slot),
                          read_slot(d, event->slot + 1));
    add_cost(d, event->bci);
  } else if (event->kind == EVENT_COST) {
    cost_sum_add(&d->cost, (CostItem)(uintptr_t)event->subject, read_slot(d, event->slot));
    add_cost(d, event->bci);
  } else if (event->kind == EVENT_INSTRUCTIONS) {
    for (uint32_t i = 0; i < INSTRUCTION_METRICS; i++)
      add_count(d, event->bci, PROFILE_METRIC_INSTRUCTIONS + i, read_slot(d, event->slot + i));
  }
}

static void derive_calls(Derivation *d) {
  const CountPlan *plan = d->plan;
  uint64_t calls = read_slot(d, plan->first_slot);
  add_count(d, 0, PROFILE_METRIC_CALLS, calls);
  if (plan->method->access & ACC_SYNCHRONIZED)
    add_count(d, 0, PROFILE_METRIC_MONITOR_ENTRIES, calls);
  if (plan->rule.elements.kind != ELEMENTS_NONE)
    add_count(d, 0, PROFILE_METRIC_ELEMENTS, read_slot(d, plan_elements_slot(plan)));
}

/* An activation of a continuation may run in another thread's table than the one it was called in.
 */
static bool has_run(const CountPlan *plan, const CountContext *context) {
  for (uint32_t i = 0; i < plan->slot_count; i++)
    if (context->bank[plan->first_slot + i]) return true;
  for (const CountEvent *event = newest_event(plan, context); event; event = event->older)
    if (event->kind == EVENT_STOP && context_read(context, event->slot)) return true;
  return false;
}

bool derive_has_counts(const CountPlan *plan, const CountContext *context) {
  if (has_run(plan, context)) return true;
  for (const CountEvent *event = newest_event(plan, context); event; event = event->older)
    if (context_read(context, event->slot)) return true;
  return false;
}

static ProfileCounts derive(Derivation *d) {
  if (has_run(d->plan, d->context)) {
    derive_calls(d);
    if (plan_is_counted(d->plan)) {
      derive_instructions(d);
    } else { /* a native or an intrinsic */
      derive_fees(d, 0, 0);
    }
  }
  for (const CountEvent *event = newest_event(d->plan, d->context); event; event = event->older)
    derive_event(d, event);
  return d->totals;
}

ProfileCounts derive_method(const CountPlan *plan, const CountContext *context,
                            CountVisitor *visitor) {
  return derive(&(Derivation){.plan = plan, .context = context, .visitor = visitor});
}

void derive_cost_items(const CountContext *flat, uint64_t *items) {
  for (const CountPlan *plan = plan_newest(); plan; plan = plan->older)
    derive(&(Derivation){.plan = plan, .context = flat, .cost.items = items});
}

typedef struct BankDerivation {
  const CountContext *flat;
  PlanSet set;
  ProfileCounts *totals;
} BankDerivation;

static void derive_share(void *context, Share share) {
  const BankDerivation *bank = context;
  ProfileCounts sum = {0};
  for (uint32_t i = share.first; i < share.end; i++) {
    ProfileCounts counts = derive_method(bank->set.plans.items[i], bank->flat, NULL);
    counts_add(&sum, &counts);
  }
  counts_add_atomically(bank->totals, &sum);
}

void derive_bank(const CountContext *flat, ProfileCounts *totals) {
  Arena arena = {0};
  BankDerivation bank = {flat, plan_set_new(&arena), totals};
  slot_owners_collect(&bank.set, flat->bank);
  parallel_for(bank.set.plans.count, METHODS_PER_SHARE, derive_share, &bank);
  arena_free(&arena);
}

/* The equations are linear, so a method's contexts are summed first and solved once. */
void derive_totals(const CounterTable *table, BankKind bank_kind, ProfileCounts *totals) {
  derive_bank(&table->flat[bank_kind], totals);
  if (bank_kind != BANK_PROGRAM || table->node_count == 0) return;
  CounterTable sum;
  counter_table_init(&sum);
  counter_table_flatten(table, &sum.flat[BANK_PROGRAM], &sum.flat[BANK_PROGRAM]);
  derive_bank(&sum.flat[BANK_PROGRAM], totals);
  counter_table_free(&sum);
}
