/* Looks a called method up in the list of intrinsics, and builds what its row says. */
#include "jit/opt/intrinsics/intrinsics.h"

#include "jit/routines/routines.h"
#include "runtime/arithmetic.h"
#include "runtime/known/intrinsics.h"

/* Calls a C function. If that declines the case, the code deoptimizes and the Java method runs. */
Node *put_declining_leaf(Builder *b, const Invocation *call, LeafCall leaf) {
  Node *result = put_leaf(&b->at, TYPE_INT, leaf, call->arguments, call->count);
  require(b, predicate(result, IF_NOT_EQUAL, int_constant(&b->at, ROUTINE_DECLINED)));
  return result;
}

/* ---- The optimizer's column of the list ---- */

typedef struct Replacement {
  enum { BY_NOTHING, BY_NODE, BY_BUILDER, BY_LIBM, BY_READER, BY_WRITER, BY_TARGET } kind;
  uint32_t number; /* an Operation or a TargetRoutine */
  const void *function;
} Replacement;

#define USUAL BY_NOTHING, 0, NULL
#define NODE(op) BY_NODE, IR_##op, NULL
#define BUILD(name) BY_BUILDER, 0, intrinsic_##name
#define LIBM(function) BY_LIBM, 0, function
#define READS(name) BY_READER, 0, routine_##name /* a C routine that writes no memory */
#define WRITES(name) BY_WRITER, 0, routine_##name
#define TARGET(name) BY_TARGET, ROUTINE_##name, NULL /* from SHA1 on, these write memory */
#define X(class, name, descriptor, jdks, counts, baseline, optimizer) {optimizer},

static Replacement replacement_of(const Method *method) {
  static const Replacement column[] = {INTRINSICS(X)};
  int32_t row = intrinsic_of(method);
  return row == NO_INTRINSIC ? (Replacement){USUAL} : column[row];
}

bool intrinsic_is_boxing(const Method *method) {
  return replacement_of(method).function == intrinsic_box;
}

static Node *call_routine(Builder *b, const Invocation *call, const void *routine, bool writes) {
  if (!routine || !may_guard(b)) return NULL; /* it has declined here before */
  return put_declining_leaf(b, call, (LeafCall){routine, writes, LOCATION_ANY});
}

static Node *replace_call(Builder *b, const Invocation *call) {
  Replacement r = replacement_of(call->method);
  switch (r.kind) {
  case BY_NODE: return intrinsic_node(b, call, r.number);
  case BY_BUILDER: return ((IntrinsicBuilder *)r.function)(b, call);
  case BY_LIBM: return intrinsic_libm(b, call, r.function);
  case BY_READER:
  case BY_WRITER: return call_routine(b, call, r.function, r.kind == BY_WRITER);
  case BY_TARGET: return call_routine(b, call, target_routine(r.number), r.number >= ROUTINE_SHA1);
  default: return NULL;
  }
}

/* ---- In a counting run ---- */

/* Adds to one of tally.jar's named counters, in the thread's flat bank: its array of the counters
 * that are not kept by call stack. The chain of inlined calls must not have switched that bank. */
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

/* Whether replacing the method would lose nothing that the baseline counts. */
static bool may_replace(const Builder *b, const CountPlan *plan) {
  if (plan->rule.variation != NO_VARIATION) return false; /* its calls have to be recorded */
  if (plan->rule.allocation != ALLOCATES_NOTHING) return allocating_scope(b) != NULL;
  return plan->rule.treatment == TREAT_OPAQUE || plan->code.length == 1; /* one call, or empty */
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
  if (result) put_call_counts(b, chain, call->arguments, 1);
  return result;
}

Node *build_intrinsic(Builder *b, const Invocation *call) {
  return b->scope->chain ? replace_counted_call(b, call) : replace_call(b, call);
}
