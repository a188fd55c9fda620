/* Builds the COUNT nodes of a counting run, one wherever the method's CountPlan has the baseline
 * add to a counter (a slot). Each is an effect like any other, so the passes can't change what is
 * counted; passes/defer_counts.c takes nearly all of them out again. A CallChain is the inlined
 * calls that lead to an activation. It is muted inside a method whose inner work is not counted. */
#include "counters/thread/events.h"
#include "jit/opt/build/builder.h"

static Node *long_constant(const Builder *b, int64_t value) {
  return ir_constant(b->graph, TYPE_LONG, value);
}

static Node *as_long(Builder *b, Node *value) {
  return put_unary(&b->at, IR_CONVERT, TYPE_LONG, value);
}

static bool is_muted(const CallChain *chain) { return chain && chain->is_muted; }

static void put_count(Builder *b, const CallChain *chain, CounterSlot slot, Node *amount) {
  if (slot == NO_SLOT || !is_reached(b)) return;
  Node *count = put_with_state(b, IR_COUNT, amount, NULL);
  count->count.chain = chain;
  count->count.slot = slot;
}

static bool counts_body(const Scope *s) {
  return s->chain && plan_is_counted(s->chain->plan) && !s->chain->is_muted;
}

static void put_count_of_one(Builder *b, const Scope *s, CounterSlot slot) {
  put_count(b, s->chain, slot, long_constant(b, 1));
}

/* ---- Calls ---- */

const CallChain *chain_of_call(const Builder *b, const Method *method) {
  CountPlan *plan = plan_for(method);
  if (!plan) return NULL;
  return b->scope ? pending_extend_chain(b->scope->chain, b->scope->bci, plan)
                  : pending_extend_chain(NULL, 0, plan);
}

bool call_stays_in_users_code(Builder *b, const Method *method, Dispatch dispatch) {
  if (!b->scope->chain) return false;
  if (rule_stays_in_users_code(method, dispatch != DISPATCH_DIRECT)) return true;
  return dispatch != DISPATCH_DIRECT && class_is_interface(method->holder) &&
         assume_users_code(b->graph->compilation, method);
}

static Node *length_or_zero(Builder *b, Node *array) {
  Paths lengths =
      path_if(b, predicate(array, IF_EQUAL, null_constant(b)), 1e-4F, int_constant(&b->at, 0));
  if (b->at.block) add_path(b, &lengths, put_length_of(&b->at, array));
  return merge_values(b, &lengths, TYPE_INT);
}

static Node *elements_of(Builder *b, Elements elements, Node *const *arguments) {
  Node *count = arguments[elements.first];
  if (elements.kind == ELEMENTS_LENGTH) return length_or_zero(b, count);
  if (elements.kind == ELEMENTS_RANGE)
    count = put_binary(&b->at, IR_SUBTRACT, arguments[elements.second], count);
  Node *zero = int_constant(&b->at, 0);
  return put_select(&b->at, predicate(count, IF_LESS, zero), zero, count);
}

void put_call_counts(Builder *b, const CallChain *chain, Node *const *arguments, int64_t times) {
  if (!chain || !is_reached(b) || (is_muted(chain->caller) && !chain->plan->rule.is_vm_work))
    return;
  const CountPlan *plan = chain->plan;
  put_count(b, chain, plan->first_slot, long_constant(b, times));
  if (plan->rule.elements.kind == ELEMENTS_NONE) return;
  Node *elements = as_long(b, elements_of(b, plan->rule.elements, arguments));
  put_count(b, chain, plan_elements_slot(plan),
            put_with_constant(&b->at, IR_MULTIPLY, elements, times));
}

void put_entry_count(Builder *b, Node *const *arguments) {
  put_call_counts(b, b->scope->chain, arguments, 1);
}

/* ---- Control ---- */

void put_edge_count(Builder *b, uint32_t from_bci, uint32_t to_bci) {
  const Scope *s = b->scope;
  if (counts_body(s))
    put_count_of_one(b, s, plan_edge_slot(s->chain->plan, (Bci){from_bci}, (Bci){to_bci}));
}

void put_ret_count(Builder *b, uint32_t to_bci) {
  const Scope *s = b->scope;
  if (counts_body(s)) put_count_of_one(b, s, plan_reentry_slot(s->chain->plan, (Bci){to_bci}));
}

void put_stop_count(Builder *b, const Scope *s) { /* an instruction that did not finish */
  if (counts_body(s))
    put_count_of_one(b, s, plan_event_slot(s->chain->plan, EVENT_STOP, (Bci){s->bci}, NULL));
}

void put_catch_count(Builder *b, const Scope *s, uint32_t handler_bci) {
  put_stop_count(b, s);
  if (counts_body(s)) put_count_of_one(b, s, plan_reentry_slot(s->chain->plan, (Bci){handler_bci}));
}

bool runtime_counts_throw(const Builder *b) { return b->scope->chain && !counts_body(b->scope); }

/* ---- Objects ---- */

static Node *size_of_new(Builder *b, Node *object) {
  if (object->op == IR_NEW)
    return long_constant(b, constant_class(object->inputs[0])->shape.instance_bytes);
  Cursor *at = &b->at;
  Node *bytes = put_with_constant(at, IR_SHIFT_LEFT, as_long(b, object->inputs[1]),
                                  type_size_shift(object->small_type));
  bytes = put_with_constant(at, IR_ADD, bytes, sizeof(Array) + OBJECT_ALIGNMENT - 1);
  return put_with_constant(at, IR_AND, bytes, -OBJECT_ALIGNMENT);
}

void put_array_count(Builder *b, Node *array) {
  const Scope *s = b->scope;
  if (counts_body(s))
    put_count(b, s->chain, plan_array_slot(s->chain->plan, (Bci){s->bci}), size_of_new(b, array));
}

const Scope *allocating_scope(const Builder *b) {
  const Scope *s = b->scope;
  while (s && !plan_is_counted(s->chain->plan)) s = s->caller;
  return s;
}

static void count_object_by_call(Builder *b, const Scope *s, Node *object) {
  Node *arguments[] = {put_carrier(&b->at), long_constant(b, (int64_t)(uintptr_t)s->chain),
                       int_constant(&b->at, s->bci), object};
  put_leaf(&b->at, TYPE_VOID, (LeafCall){.function = events_count_object_at}, arguments,
           COUNT_OF(arguments));
}

void put_object_count(Builder *b, Node *object) { /* `replaced` is the intrinsic being built */
  if (!b->replaced || b->replaced->plan->rule.allocation == ALLOCATES_NOTHING ||
      b->replaced->is_muted)
    return;
  const Scope *s = allocating_scope(b);
  const Class *class = constant_class(object->inputs[0]);
  if (!class) {
    count_object_by_call(b, s, object);
    return;
  }
  CounterSlot slot = plan_event_slot(s->chain->plan, EVENT_ALLOCATION, (Bci){s->bci}, class);
  put_count_of_one(b, s, slot);
  put_count(b, s->chain, slot + 1, size_of_new(b, object));
}

/* ---- Intrinsics ---- */

void undo_intrinsic_count(Builder *b, const Invocation *call) {
  put_call_counts(b, b->replaced, call->arguments, -1);
}
