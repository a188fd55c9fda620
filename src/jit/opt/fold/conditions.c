/* Simplifies or decides the conditions of guards, branches and SELECTs, and subtype tests. */
#include "jit/opt/fold/cursor.h"

static bool holds_for(Cursor *at, Predicate p, Node *left) {
  p.left = left;
  return facts_decide(at->block, p) == VERDICT_HOLDS;
}

static bool is_equality(Predicate p) { return p.comparison <= IF_NOT_EQUAL; }

/* Looks through the left side of a test against a constant. False if it can't. */
static bool look_through(Cursor *at, Predicate *p) {
  Node *left = p->left;
  switch (left->op) {
  case IR_COMPARE: /* compare(a, b) < 0 */
    if (!ir_is_value(p->right, 0) || p->comparison >= IF_BELOW) return false; /* or unsigned */
    *p = (Predicate){ir_input(left, 0), ir_input(left, 1), p->comparison,
                     type_is_floating(left->inputs[0]->type) &&
                         holds_for(at, *p, int_constant(at, left->unordered))};
    return true;
  case IR_SELECT: {                                               /* (t ? 1 : 0) != 0 */
    Node *first = ir_input(left, 2), *second = ir_input(left, 3); /* IR_NO_BLOCK means a constant */
    if (!ir_is(first, IR_NO_BLOCK) || !ir_is(second, IR_NO_BLOCK)) return false;
    bool first_holds = holds_for(at, *p, first);
    if (first_holds == holds_for(at, *p, second)) return false;
    *p = first_holds ? predicate_of(left) : predicate_negate(predicate_of(left));
    return true;
  }
  case IR_CONVERT: /* (long)i < 5 */
    if (left->type != TYPE_LONG || left->inputs[0]->type != TYPE_INT ||
        p->right->bits != (int32_t)p->right->bits)
      return false;
    *p = predicate(ir_input(left, 0), p->comparison, int_constant(at, p->right->bits));
    return true;
  case IR_SUBTRACT:
  case IR_XOR: /* a - b == 0 */
    if (type_is_floating(left->type) || !is_equality(*p) || !ir_is_value(p->right, 0)) return false;
    *p = predicate(ir_input(left, 0), p->comparison, ir_input(left, 1));
    return true;
  default: return false;
  }
}

static bool is_length_less_one(const Node *node, const Node *length) {
  return node->op == IR_ADD && node->inputs[0] == length && ir_is_value(node->inputs[1], -1);
}

/* An index that was made to fit is in bounds unless the array is empty. */
static bool fits_by_construction(Cursor *at, Predicate p) {
  if (p.comparison != IF_BELOW || p.left->input_count != 2 || facts_at(at->block, p.right).min < 0)
    return false;
  Node *a = p.left->inputs[0], *b = p.left->inputs[1];
  if (p.left->op == IR_REMAINDER) return b == p.right && facts_at(at->block, a).min >= 0;
  return is_length_less_one(p.left, p.right) ||
         (p.left->op == IR_AND &&
          (is_length_less_one(a, p.right) || is_length_less_one(b, p.right)));
}

Verdict fold_predicate(Cursor *at, Predicate *p) {
  for (;;) {
    if (ir_is(p->left, IR_NO_BLOCK) && !ir_is_constant(p->right)) *p = predicate_mirror(*p);
    Verdict verdict = facts_decide(at->block, *p);
    if (verdict) return verdict; /* it is known to hold or to fail */
    if (fits_by_construction(at, *p) && facts_at(at->block, p->right).min > 0) return VERDICT_HOLDS;
    if (!ir_is_constant(p->right) || !look_through(at, p)) return VERDICT_UNKNOWN;
  }
}

/* a < b ? a : b */
static Node *extreme(Cursor *at, Predicate p, Node *first, Node *second) {
  if (first == p.right && second == p.left) p = predicate_mirror(p);
  if (first != p.left || second != p.right || is_equality(p) || p.comparison >= IF_BELOW ||
      type_is_floating(first->type))
    return NULL;
  Operation op = p.comparison == IF_LESS || p.comparison == IF_LESS_OR_EQUAL ? IR_MIN : IR_MAX;
  return ir_is_supported(op, first->type) ? put_binary(at, op, first, second) : NULL;
}

Node *fold_select(Cursor *at, Node *node) {
  Predicate p = predicate_of(node);
  Node *first = node->inputs[2], *second = node->inputs[3];
  Verdict verdict = first == second ? VERDICT_HOLDS : fold_predicate(at, &p);
  if (verdict) return verdict == VERDICT_HOLDS ? first : second;
  predicate_apply(p, node);
  return extreme(at, p, first, second);
}

static bool are_disjoint(const Class *a, const Class *b) {
  while (class_is_array(a) && class_is_array(b)) {
    a = a->component;
    b = b->component;
  }
  return !class_is_interface(a) && !class_is_interface(b) && !class_is_subtype(a, b) &&
         !class_is_subtype(b, a);
}

/* Whether `super` is the component of the array from which `object` was loaded. */
static bool is_own_component(const Node *object, const Node *super) {
  if (object->op != IR_LOAD || super->op != IR_LOAD ||
      super->access.offset != offsetof(Class, component))
    return false;
  return facts_object_of_class(super->inputs[0]) == object->inputs[0] && !object->access.is_raw;
}

/* Decides whether `object`, which is not null, is an instance of `class`. */
static Verdict decide_instance(const Cursor *at, const Node *object, const Node *class) {
  const Class *super = constant_class(class);
  if (!super) return is_own_component(object, class) ? VERDICT_HOLDS : VERDICT_UNKNOWN;
  Fact known = facts_at(at->block, object);
  if (super == known_class_now(KNOWN_Object)) return VERDICT_HOLDS;
  if (!known.class) return VERDICT_UNKNOWN;
  if (class_is_subtype(known.class, super)) return VERDICT_HOLDS;
  return known.is_exact || are_disjoint(known.class, super) ? VERDICT_FAILS : VERDICT_UNKNOWN;
}

Node *fold_subtype_test(Cursor *at, Node *node) {
  Node *sub = node->inputs[0], *super = node->inputs[1], *object = facts_object_of_class(sub);
  Verdict verdict = object ? decide_instance(at, object, super) : VERDICT_UNKNOWN;
  if (verdict || sub == super) return int_constant(at, verdict != VERDICT_FAILS);
  if (!constant_class(super)) return NULL;
  if (constant_class(sub))
    return int_constant(at, class_is_subtype(constant_class(sub), constant_class(super)));
  return class_is_leaf(constant_class(super)) ? put_boolean(at, predicate(sub, IF_EQUAL, super))
                                              : NULL;
}

Node *fold_instance_test(Cursor *at, Node *node) {
  Node *object = node->inputs[0], *class = node->inputs[1];
  if (facts_at(at->block, object).is_not_null)
    return put_binary(at, IR_IS_SUBTYPE, put_class_of(at, object), class);
  Node *for_null = int_constant(at, node->includes_null); /* the result for null */
  Verdict verdict = decide_instance(at, object, class);
  if (!verdict) return ir_is_constant(object) ? for_null : NULL;
  return put_select(at, predicate(object, IF_EQUAL, zero_constant(at, TYPE_REFERENCE)), for_null,
                    int_constant(at, verdict == VERDICT_HOLDS));
}
