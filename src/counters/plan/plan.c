/* Makes each method's counting plan on first use. The plan says which slots, or indices into a
 * thread's array of counters, the method's code adds to. A counted method has slots for its calls,
 * some of its edges and its array allocations; an opaque one (a native or an intrinsic) only for
 * its calls and the array elements that it works on. Rare events get slots as they happen. */
#include "counters/plan/plan.h"

#include "base/hash.h"
#include "base/options.h"
#include "counters/cost/cost_plan.h"
#include "counters/plan/slot_owners.h"
#include "runtime/metadata/names.h"

/* Guards changes to the variables below and to every plan's events. Readers need no lock. */
static Mutex lock = MUTEX(COUNT_PLANS);
PERSISTENT static MetaArena plan_arena;
PERSISTENT static Map plans;
PERSISTENT static const CountPlan *newest;

/* Moves an array from scratch memory to the plans' own, and updates the pointer. */
#define SAVE(items, count) ((items) = meta_copy(&plan_arena, items, (count) * sizeof *(items)))

uint32_t plan_new_number(void) {
  PERSISTENT static _Atomic uint32_t last;
  return ++last;
}

static bool is_call_of_namesake(const CountPlan *plan, uint32_t bci) {
  const Bytecode *code = &plan->code;
  uint32_t member = instruction_pool_index(code->bytes, bci);
  const uint8_t *name_and_type = pool_body(code->file, read_u16(pool_body(code->file, member) + 2));
  return pool_utf8_is(code->file, read_u16(name_and_type), plan->method->name->text) &&
         pool_member_descriptor(code->file, member) == plan->method->descriptor;
}

static void list_arrays(CountPlan *plan, Arena *scratch) {
  const Bytecode *code = &plan->code;
  LIST(uint32_t) bcis = {0};
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    if (code->bytes[bci] == OP_newarray || code->bytes[bci] == OP_anewarray)
      LIST_PUSH(scratch, &bcis, bci);
  }
  if (bcis.count) plan->array_bcis = SAVE(bcis.items, bcis.count);
  plan->array_count = bcis.count;
}

static void survey_calls(CountPlan *plan, Arena *scratch) {
  const Bytecode *code = &plan->code;
  LIST(CountedCall) calls = {0};
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    if (!(opcode_flags(code->bytes[bci]) & OPCODE_INVOKES)) continue;
    plan->is_leaf = false;
    plan->calls_namesake = plan->calls_namesake || is_call_of_namesake(plan, bci);
    if (plan->rule.is_users)
      LIST_PUSH(scratch, &calls, (CountedCall){plan, plan_new_number(), bci});
  }
  if (calls.count) plan->calls = SAVE(calls.items, calls.count);
  plan->call_count = calls.count;
}

static bool makes_calls(const Bytecode *code) {
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci))
    if (opcode_flags(code->bytes[bci]) & OPCODE_INVOKES) return true;
  return false;
}

static uint16_t plain_length(const Bytecode *code, CountedBlock block) {
  uint16_t length = 0;
  for (uint32_t bci = block.start; bci <= block.last; bci += instruction_length(code->bytes, bci)) {
    switch (code->bytes[bci]) {
    case OP_athrow:
    case OP_monitorenter:
    case OP_new:
    case OP_newarray:
    case OP_anewarray: return 0;
    default: length++;
    }
  }
  return length;
}

static void plan_bytecode(CountPlan *plan) {
  Arena scratch = {0};
  ClassFileError error;
  const Flow *flow = flow_build(&scratch, &plan->code, &error);
  if (!flow) fatal("cannot count %s: %s", method_full_name(plan->method).text, error.message);
  EdgePlan *edges = &plan->edges;
  *edges = edges_plan(&scratch, flow);
  for (uint32_t i = 0; i < edges->outside && !options.count_cost; i++)
    edges->blocks[i].plain_length = plain_length(&plan->code, edges->blocks[i]);
  SAVE(edges->blocks, edges->outside + 1);
  SAVE(edges->edges, edges->edge_count);
  SAVE(edges->deductions, edges->deduction_count);
  list_arrays(plan, &scratch);
  survey_calls(plan, &scratch);
  if (options.count_cost) plan->cost = cost_plan_of_code(&plan_arena, &scratch, plan->method, flow);
  arena_free(&scratch);
  plan->slot_count = plan->edges.counter_count + plan->array_count;
}

static void reserve_slots(CountPlan *plan) {
  if (options.count_cost && plan->rule.treatment == TREAT_OPAQUE)
    plan->cost = cost_plan_of_opaque(&plan_arena, plan->method, plan->slot_count > 1);
  uint32_t own_count = plan->slot_count;
  if (plan->cost) plan->slot_count += plan->cost->counter_count;
  if (plan->slot_count) plan->first_slot = registry_reserve(plan->slot_count);
  if (plan->slot_count) slot_owners_add(plan, plan->first_slot, plan->slot_count);
  if (!plan->cost) return;
  cost_plan_place(plan->cost, plan->first_slot + own_count,
                  registry_reserve_private(plan->cost->state_slots));
  if (plan->rule.is_users && !options.count_stacks)
    plan->first_shortcut = registry_reserve_private(1 + plan->call_count);
}

/* A context selects the counters that a call adds to. A method needs its own if it changes whose
 * work is counted (the "bank kind": the program's, the VM's, or outside --only), or under --stacks.
 * So does the user's method if it makes calls, as each puts its account in that context's place.
 * An opaque method "mutes" its callees: it pushes a context whose counts nobody reads. */
static CountPlan *make_plan(const Method *method) {
  CountPlan *plan = META_NEW(&plan_arena, CountPlan, 1);
  CountRule rule = rule_of(method); /* a region is a method that --only selects */
  *plan = (CountPlan){.method = method,
                      .older = newest,
                      .number = plan_new_number(),
                      .rule = rule,
                      .is_leaf = true};
  bool has_bytecode = !rule.is_native && method_bytecode(method, &plan->code);
  bool picks_bank_kind = rule.is_vm_work || rule.is_own_initializer || rule.is_region;
  if (rule.treatment == TREAT_COUNTED) plan_bytecode(plan);
  plan->enters_context = picks_bank_kind || plan->call_count > 0 ||
                         (options.count_stacks && rule.treatment != TREAT_TRANSPARENT);
  plan->holds_context = plan->enters_context && has_bytecode; /* it stays pushed during the body */
  if (rule.treatment == TREAT_OPAQUE) {
    plan->holds_context = plan->mutes = has_bytecode && makes_calls(&plan->code);
    plan->slot_count = rule.elements.kind == ELEMENTS_NONE ? 1 : 2; /* calls, then elements */
  }
  plan->changes_bank_kind = picks_bank_kind || plan->mutes;
  reserve_slots(plan);
  map_put(&plans, &immortal_arena, method, plan);
  STORE_RELEASE(&newest, plan);
  return plan;
}

CountPlan *plan_for(const Method *method) {
  DOES_NOT_COLLECT;
  if (!options.count) return NULL;
  CountPlan *plan = map_get(&plans, method);
  if (plan) return plan;
  mutex_lock(&lock);
  plan = map_get(&plans, method);
  if (!plan) plan = make_plan(method);
  mutex_unlock(&lock);
  return plan;
}

const CountPlan *plan_find(const Method *method) { return map_get(&plans, method); }

const CountPlan *plan_newest(void) { return LOAD_ACQUIRE(&newest); }

static int compare_call_bcis(const void *left, const void *right) {
  return (int)((const CountedCall *)left)->bci - (int)((const CountedCall *)right)->bci;
}

const CountedCall *plan_call_at(const CountPlan *plan, Bci bci) {
  if (plan->call_count == 0) return NULL;
  return bsearch(&(CountedCall){.bci = bci.value}, plan->calls, plan->call_count,
                 sizeof *plan->calls, compare_call_bcis);
}

static CounterSlot slot_of_edge(const CountPlan *plan, uint32_t from, Bci to_bci) {
  const CountedEdge *edge = edges_find(&plan->edges, from, to_bci);
  return edge && edge->counter != NO_COUNTER ? plan->first_slot + edge->counter : NO_SLOT;
}

CounterSlot plan_edge_slot(const CountPlan *plan, Bci from_bci, Bci to_bci) {
  if (!plan_is_counted(plan)) return NO_SLOT;
  uint32_t from = edges_block_at(&plan->edges, from_bci);
  return plan->edges.blocks[from].last == from_bci.value ? slot_of_edge(plan, from, to_bci)
                                                         : NO_SLOT;
}

CounterSlot plan_reentry_slot(const CountPlan *plan, Bci bci) {
  return plan_is_counted(plan) ? slot_of_edge(plan, plan->edges.outside, bci) : NO_SLOT;
}

CounterSlot plan_array_slot(const CountPlan *plan, Bci bci) {
  for (uint32_t i = 0; i < plan->array_count; i++)
    if (plan->array_bcis[i] == bci.value) return plan->first_slot + plan->edges.counter_count + i;
  return NO_SLOT;
}

static bool event_matches(const CountEvent *event, EventKind kind, Bci bci, const void *subject) {
  return event->bci == bci.value && event->kind == kind && event->subject == subject;
}

static const CountEvent *find_event(const CountPlan *plan, EventKind kind, Bci bci,
                                    const void *subject) {
  const CountEvent *event = LOAD_ACQUIRE(&plan->events);
  while (event && !event_matches(event, kind, bci, subject)) event = event->older;
  return event;
}

CounterSlot plan_find_event(const CountPlan *plan, EventKind kind, Bci bci, const void *subject) {
  const CountEvent *event = find_event(plan, kind, bci, subject);
  return event ? event->slot : NO_SLOT;
}

static const CountEvent *add_event(CountPlan *plan, EventKind kind, Bci bci, const void *subject) {
  uint32_t slot_count = kind == EVENT_INSTRUCTIONS ? INSTRUCTION_METRICS
                        : kind == EVENT_ALLOCATION ? 2 /* objects, then bytes */
                                                   : 1;
  CountEvent *event = META_NEW(&plan_arena, CountEvent, 1);
  *event = (CountEvent){
      plan->events, subject, (uint16_t)bci.value, (uint8_t)kind, registry_reserve(slot_count),
      plan->number};
  slot_owners_add(plan, event->slot, slot_count);
  STORE_RELEASE(&plan->events, event);
  return event;
}

static const CountEvent *find_or_add_event(CountPlan *plan, EventKind kind, Bci bci,
                                           const void *subject) {
  const CountEvent *event = find_event(plan, kind, bci, subject);
  if (event) return event;
  mutex_lock(&lock);
  event = find_event(plan, kind, bci, subject) ?: add_event(plan, kind, bci, subject);
  mutex_unlock(&lock);
  return event;
}

/* A method such as Arrays.copyOf has an event for each class, so the recent ones are cached. */
CounterSlot plan_event_slot(CountPlan *plan, EventKind kind, Bci bci, const void *subject) {
  enum { RECENT_BITS = 12 };
  static const CountEvent *recent[1 << RECENT_BITS];
  uint32_t key = (plan->number << 12) + (bci.value << 3) + kind + (uint32_t)(uintptr_t)subject;
  const CountEvent **entry = &recent[hash_to_bits(key, RECENT_BITS)];
  const CountEvent *event = LOAD_ACQUIRE(entry);
  if (!event || event->plan_number != plan->number || !event_matches(event, kind, bci, subject)) {
    event = find_or_add_event(plan, kind, bci, subject);
    STORE_RELEASE(entry, event);
  }
  return event->slot;
}
