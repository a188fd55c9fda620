/* Finding the intrinsic or the leaf for a method. */
#include "jit/opt/intrinsics/intrinsics.h"

#include "jit/routines/routines.h"
#include "runtime/classes/load/loader.h"

#include <string.h>

Node *put_declining_leaf(Builder *b, const Invocation *call, LeafCall leaf) {
  Node *result = put_leaf(&b->at, TYPE_INT, leaf, call->arguments, call->count);
  require(b, predicate(result, IF_NOT_EQUAL, int_constant(&b->at, LEAF_DECLINED)));
  return result;
}

static const Intrinsic *find(const Method *method) {
  static const Intrinsic *const lists[] = {intrinsics_objects, intrinsics_arrays,
                                           intrinsics_numbers};
  for (uint32_t i = 0; i < COUNT_OF(lists); i++) {
    for (const Intrinsic *entry = lists[i]; entry->name; entry++) {
      if (strcmp(entry->name, method->name->text) == 0 &&
          strcmp(entry->class, method->holder->name->text) == 0)
        return entry;
    }
  }
  return NULL;
}

/* The JDK does not mark Math's `min` and `max` of longs. */
static bool is_worth_looking_up(const Method *method) {
  return method->holder->loader == loader_boot() &&
         ((method->annotations & (ANNOTATION_INTRINSIC_CANDIDATE | ANNOTATION_FORCE_INLINE)) ||
          (method->access & ACC_NATIVE) || method->holder->name == SYMBOL("java/lang/Math"));
}

static Node *replace_call(Builder *b, const Invocation *call) {
  const Method *method = call->method;
  const Leaf *leaf = leaf_find(method);
  if (leaf) {
    LeafCall function = {leaf->function, leaf->writes_memory, LOCATION_ANY};
    return may_guard(b) ? put_declining_leaf(b, call, function) : NULL;
  }
  if (!is_worth_looking_up(method)) return NULL;
  const Intrinsic *intrinsic = find(method);
  if (intrinsic) return intrinsic->build(b, call, intrinsic->variant);
  bool is_unsafe = method->holder->name == SYMBOL("jdk/internal/misc/Unsafe");
  return is_unsafe ? build_unsafe_access(b, call) : NULL;
}

/* ---- In a counting run ---- */

/* A named counter is in the flat bank of the thread's account, which is at hand unless the chain
 * has changed that. */
static Node *add_to_named(Builder *b, const Invocation *call) {
  Cursor *at = &b->at;
  Node *bank = put_load(at, TYPE_WORD, put_thread(at), NULL,
                        access_of_metadata(TYPE_WORD, offsetof(Thread, flat_bank), LOCATION_ANY));
  Node *slot = put_with_constant(at, IR_AND, call->arguments[0], BANK_SLOTS - 1);
  Access access = access_of_metadata(TYPE_LONG, 0, LOCATION_ANY);
  access.shift = type_size_shift(TYPE_LONG);
  Node *sum =
      put_binary(at, IR_ADD, put_load(at, TYPE_LONG, bank, slot, access), call->arguments[1]);
  put_store(at, bank, slot, access, sum);
  return sum;
}

/* Nothing that the baseline would count may go missing with the body. */
static bool may_replace(const Builder *b, const CountPlan *plan) {
  if (plan->rule.variation != NO_VARIATION) return false;
  if (plan->rule.allocation != ALLOCATES_NOTHING) return allocating_scope(b) != NULL;
  return plan->rule.treatment == TREAT_OPAQUE || plan->code.length == 1;
}

/* The call is counted last, as the intrinsic's guards would make it again. */
static Node *replace_counted_call(Builder *b, const Invocation *call) {
  const Scope *s = b->scope;
  if (!s->chain->changes_bank_kind && rule_calls_named_add(s->method, s->bci))
    return add_to_named(b, call);
  CountPlan *plan = plan_for(call->method);
  if (!may_replace(b, plan)) return NULL;
  const CallChain *chain = b->replaced = chain_of_call(b, call->method);
  Node *result = replace_call(b, call);
  b->replaced = NULL;
  if (result) owe_calls(b, chain, call->arguments, 1);
  return result;
}

Node *build_intrinsic(Builder *b, const Invocation *call) {
  return b->scope->chain ? replace_counted_call(b, call) : replace_call(b, call);
}
