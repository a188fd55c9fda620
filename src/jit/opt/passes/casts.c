/* Makes a cast cheaper by what its block goes on to guard. The cast of an object that is then used
 * needs no branch for null, and that of a receiver with one expected class needs only the test for
 * that class. The later guards are repeated before the cast, and then fold away where they were. */
#include "jit/opt/passes/casts.h"

/* How many nodes after the cast are searched. */
enum { REACH = 16 };

/* A guard that has failed may have been blamed for a failure of the cast itself. */
static bool may_come_earlier(const Node *guard, DeoptReason reason) {
  DeoptCause cause = guard->test.cause;
  return cause.reason == reason && !speculation_has_failed(method_state(meta_address(cause.method)),
                                                           (Bci){cause.bci}, reason);
}

static bool guards_not_null(Node *guard, const Node *object) {
  Predicate p = predicate_of(guard);
  return p.left == object && p.comparison == IF_NOT_EQUAL && ir_is_constant(p.right) &&
         may_come_earlier(guard, DEOPT_NULL_CHECK);
}

static bool guards_class(Node *guard, const Node *object, const Class *super) {
  Predicate p = predicate_of(guard);
  return facts_object_of_class(p.left) == object && p.comparison == IF_EQUAL &&
         ir_is_constant(p.right) && class_is_subtype(constant_class(p.right), super) &&
         may_come_earlier(guard, DEOPT_RECEIVER);
}

static void repeat(Cursor *at, const Node *later, Node *left, const Node *cast) {
  Predicate p = predicate(left, later->test.comparison, later->inputs[1]);
  if (!fold_predicate(at, &p)) put_guard(at, p, later->test.cause, cast->state);
}

void strengthen_cast(Cursor *at, Node *cast) {
  Node *test = cast->inputs[0];
  if (cast->test.cause.reason != DEOPT_CAST ||
      (test->op != IR_IS_INSTANCE && test->op != IR_IS_SUBTYPE))
    return;
  Node *object = ir_input(test, 0), *super = ir_input(test, 1), *later = cast->next;
  if (test->op == IR_IS_SUBTYPE) object = facts_object_of_class(object);
  if (!object || !ir_is_constant(super)) return;
  bool has_changed = false;
  for (uint32_t count = 0; later && count < REACH; later = later->next, count++) {
    if (later->op != IR_GUARD) continue;
    if (guards_not_null(later, object)) {
      repeat(at, later, object, cast);
      has_changed = true;
    } else if (facts_at(at->block, object).is_not_null &&
               guards_class(later, object, constant_class(super))) {
      repeat(at, later, put_class_of(at, object), cast);
      has_changed = true;
    }
  }
  if (has_changed) cast->inputs[0] = put_is_instance(at, object, super, test->includes_null);
}
