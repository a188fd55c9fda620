/* Records facts (a value's range, class or order against another) as the optimizer learns them from
 * tests, and decides later tests by them. A fact holds in the blocks that its `from` dominates. */
#include "jit/opt/ir/facts.h"

#include "jit/opt/ir/locations.h"

/* Two unequal integers are in one of four orders, signed and unsigned. */
enum {
  EQUAL = 1,
  LESS_BELOW = 2,
  LESS_ABOVE = 4,
  GREATER_BELOW = 8,
  GREATER_ABOVE = 16,
  LESS = LESS_BELOW | LESS_ABOVE,
  GREATER = GREATER_BELOW | GREATER_ABOVE,
  BELOW = LESS_BELOW | GREATER_BELOW,
  ABOVE = LESS_ABOVE | GREATER_ABOVE,
  ANY_OUTCOME = EQUAL | LESS | GREATER,
};

/* The outcomes for which each Comparison holds. */
static const uint8_t outcomes_of[] = {EQUAL,   LESS | GREATER, LESS,  GREATER | EQUAL,
                                      GREATER, LESS | EQUAL,   BELOW, ABOVE | EQUAL,
                                      ABOVE,   BELOW | EQUAL};

Predicate predicate_mirror(Predicate p) {
  return (Predicate){p.right, p.left, comparison_mirror(p.comparison), p.holds_if_unordered};
}

Node *facts_object_of_class(const Node *node) {
  bool is_class = node->op == IR_LOAD && node->access.location == LOCATION_CLASS;
  return is_class ? ir_resolve(node->inputs[0]) : NULL;
}

/* ---- Combining facts ---- */

Fact fact_of_type(Type type) {
  switch (type) {
  case TYPE_BOOLEAN: return (Fact){.min = 0, .max = 1};
  case TYPE_BYTE: return (Fact){.min = INT8_MIN, .max = INT8_MAX};
  case TYPE_CHAR: return (Fact){.min = 0, .max = UINT16_MAX};
  case TYPE_SHORT: return (Fact){.min = INT16_MIN, .max = INT16_MAX};
  case TYPE_INT: return (Fact){.min = INT32_MIN, .max = INT32_MAX};
  case TYPE_LONG: return (Fact){.min = INT64_MIN, .max = INT64_MAX};
  default: return (Fact){0};
  }
}

static Class *common_class(Class *a, Class *b) {
  if (!a || !b) return NULL;
  while (a && !class_is_subtype(b, a)) a = a->super;
  return a;
}

/* The constant null is the only reference that is exact but has no class. */
static bool is_null(Fact fact) { return fact.is_exact && !fact.class; }

Fact fact_either(Type type, Fact a, Fact b) {
  if (type != TYPE_REFERENCE) return (Fact){.min = MIN(a.min, b.min), .max = MAX(a.max, b.max)};
  if (is_null(a) || is_null(b)) {
    Fact other = is_null(a) ? b : a;
    return (Fact){.class = other.class, .is_exact = other.is_exact};
  }
  return (Fact){.class = common_class(a.class, b.class),
                .is_exact = a.is_exact && b.is_exact && a.class == b.class,
                .is_not_null = a.is_not_null && b.is_not_null};
}

/* Returns whether `more` said anything new. Facts that contradict can meet only in dead code. */
static bool refine(Type type, Fact *known, const Fact *more) {
  if (type != TYPE_REFERENCE) {
    int64_t min = MAX(known->min, more->min), max = MIN(known->max, more->max);
    if (min > max || (min == known->min && max == known->max)) return false;
    known->min = min;
    known->max = max;
    return true;
  }
  bool is_new =
      (more->is_not_null && !known->is_not_null) || more->stable_depth > known->stable_depth;
  known->is_not_null |= more->is_not_null;
  known->stable_depth = MAX(known->stable_depth, more->stable_depth);
  if (!more->class || known->is_exact) return is_new;
  if (!more->is_exact && known->class && class_is_subtype(known->class, more->class)) return is_new;
  known->class = more->class;
  known->is_exact = more->is_exact || class_is_leaf(more->class);
  return true;
}

/* ---- The lists ----
 *
 * The newest fact is first, and includes all that was known where it was added. */

static bool applies(const Fact *fact, const IrBlock *at) {
  return !fact->from || (at && ir_dominates(fact->from, at)); /* no `from`: everywhere */
}

Fact facts_at(const IrBlock *at, const Node *node) {
  if (ir_is_constant(node)) {
    if (node->type == TYPE_REFERENCE) return (Fact){.is_exact = true};
    return (Fact){.min = node->bits, .max = node->bits};
  }
  for (const Fact *fact = node->facts; fact; fact = fact->next) {
    if (!fact->other && applies(fact, at)) return *fact; /* `other` marks a relation */
  }
  return fact_of_type(node->type);
}

static void push(Graph *graph, const IrBlock *from, Node *node, Fact fact) {
  Fact **link = &node->facts;
  while (!from && *link && (*link)->from) link = &(*link)->next;
  fact.from = from;
  fact.next = *link;
  *link = ARENA_NEW(graph->arena, Fact, 1);
  **link = fact;
}

void facts_add(Graph *graph, const IrBlock *from, Node *node, Fact fact) {
  if (ir_is_constant(node) || type_is_floating(node->type) || node->type == TYPE_VOID) return;
  Fact known = facts_at(from, node);
  if (refine(node->type, &known, &fact)) push(graph, from, node, known);
}

static void forget(Node *node) {
  while (node->facts && node->facts->from) node->facts = node->facts->next;
}

void facts_forget(Graph *graph) { FOR_EACH_GRAPH_NODE(node, graph) forget(node); }

/* ---- Learning from tests ---- */

/* A relation is kept on the later of its nodes, which has the shorter list. It is never kept on a
 * constant, which is in no block and so would be missed by facts_forget. */
static Predicate with_owner_first(Predicate p) {
  bool is_swapped =
      ir_is(p.left, IR_NO_BLOCK) || (!ir_is(p.right, IR_NO_BLOCK) && p.right->id > p.left->id);
  return is_swapped ? predicate_mirror(p) : p;
}

static uint32_t related_outcomes(const IrBlock *at, Predicate p) {
  uint32_t outcomes = ANY_OUTCOME;
  for (const Fact *fact = p.left->facts; fact; fact = fact->next) {
    if (fact->other == p.right && applies(fact, at)) outcomes &= fact->outcomes;
  }
  return outcomes;
}

/* The range of the left side, given that of the right. */
static Fact bounded(Fact left, Comparison comparison, Fact right) {
  switch (comparison) {
  case IF_EQUAL: return right;
  case IF_NOT_EQUAL:
    if (right.min != right.max || left.min == left.max) return left;
    return (Fact){.min = left.min + (left.min == right.min),
                  .max = left.max - (left.max == right.min)};
  case IF_LESS: return (Fact){.min = left.min, .max = right.max - (right.max > INT64_MIN)};
  case IF_LESS_OR_EQUAL: return (Fact){.min = left.min, .max = right.max};
  case IF_GREATER: return (Fact){.min = right.min + (right.min < INT64_MAX), .max = left.max};
  case IF_GREATER_OR_EQUAL: return (Fact){.min = right.min, .max = left.max};
  case IF_BELOW:
  case IF_BELOW_OR_EQUAL:
    return right.min < 0 ? left : (Fact){.min = 0, .max = right.max - (comparison == IF_BELOW)};
  default:
    if (left.min < 0 || right.max < 0) return left;
    return bounded(left, comparison == IF_ABOVE ? IF_GREATER : IF_GREATER_OR_EQUAL, right);
  }
}

static void learn_class(Graph *graph, const IrBlock *from, Predicate p) {
  Node *object = facts_object_of_class(p.left);
  if (object && p.comparison == IF_EQUAL && ir_is_constant(p.right))
    facts_add(graph, from, object, (Fact){.class = constant_class(p.right), .is_exact = true});
  bool is_type_test = p.left->op == IR_IS_SUBTYPE || p.left->op == IR_IS_INSTANCE;
  if (!is_type_test || p.comparison != IF_NOT_EQUAL || !ir_is_value(p.right, 0)) return;
  object = ir_input(p.left, 0);
  if (p.left->op == IR_IS_SUBTYPE) object = facts_object_of_class(object);
  Fact fact = {.class = constant_class(ir_input(p.left, 1)), .is_not_null = !p.left->includes_null};
  if (object && object->op != IR_OBJECT) facts_add(graph, from, object, fact);
}

void facts_learn(Graph *graph, const IrBlock *from, Predicate p) {
  if (type_is_floating(p.left->type) || (ir_is(p.left, IR_NO_BLOCK) && ir_is(p.right, IR_NO_BLOCK)))
    return;
  p = with_owner_first(p);
  Fact left = facts_at(from, p.left), right = facts_at(from, p.right);
  bool is_summed_up = /* by a range, so that no relation need be kept */
      ir_is_constant(p.right) && p.comparison != IF_NOT_EQUAL && p.comparison < IF_BELOW;
  if (p.left->type != TYPE_REFERENCE) {
    facts_add(graph, from, p.left, bounded(left, p.comparison, right));
    facts_add(graph, from, p.right, bounded(right, predicate_mirror(p).comparison, left));
    learn_class(graph, from, p);
  } else if (p.comparison == IF_NOT_EQUAL && ir_is_constant(p.right)) {
    facts_add(graph, from, p.left, (Fact){.is_not_null = true});
    is_summed_up = true;
  } else {
    is_summed_up = false;
    if (p.comparison == IF_EQUAL && p.right->op == IR_OBJECT) facts_add(graph, from, p.left, right);
  }
  if (!is_summed_up)
    push(graph, from, p.left, (Fact){.other = p.right, .outcomes = outcomes_of[p.comparison]});
}

/* ---- Deciding tests ---- */

static uint32_t range_outcomes(Fact left, Fact right) {
  uint32_t outcomes = 0;
  if (left.min <= right.max && right.min <= left.max) outcomes |= EQUAL;
  if (left.min < right.max) {
    if (left.min < 0 && right.max >= 0) outcomes |= LESS_ABOVE;
    if ((left.max >= 0 && right.max > 0) || (left.min < 0 && right.min < 0)) outcomes |= LESS_BELOW;
  }
  if (left.max > right.min) {
    if (left.max >= 0 && right.min < 0) outcomes |= GREATER_BELOW;
    if ((right.max >= 0 && left.max > 0) || (left.min < 0 && right.min < 0))
      outcomes |= GREATER_ABOVE;
  }
  return outcomes;
}

static bool are_distinct(const Node *a, Fact of_a, const Node *b, Fact of_b) {
  if (ir_is_constant(b)) return of_a.is_not_null;
  if (ir_is_allocation(a) || a->op == IR_OBJECT) {
    if (ir_is_allocation(b) || b->op == IR_OBJECT) return true;
  }
  if (!of_a.is_not_null && !of_b.is_not_null) return false;
  return of_a.is_exact && of_a.class && of_b.class && !class_is_subtype(of_a.class, of_b.class);
}

static uint32_t possible_outcomes(const IrBlock *at, Predicate p) {
  if (p.left == p.right) return EQUAL;
  Fact left = facts_at(at, p.left), right = facts_at(at, p.right);
  if (p.left->type != TYPE_REFERENCE) return range_outcomes(left, right) & related_outcomes(at, p);
  if (are_distinct(p.left, left, p.right, right) || are_distinct(p.right, right, p.left, left))
    return LESS | GREATER;
  return related_outcomes(at, p);
}

static Verdict decide_floating(Predicate p) {
  if (!ir_is_constant(p.left) || !ir_is_constant(p.right)) return VERDICT_UNKNOWN;
  double left = ir_floating_value(p.left), right = ir_floating_value(p.right);
  uint32_t outcome = left < right ? LESS : left > right ? GREATER : left == right ? EQUAL : 0;
  bool holds = outcome ? outcome & outcomes_of[p.comparison] : p.holds_if_unordered;
  return holds ? VERDICT_HOLDS : VERDICT_FAILS;
}

Verdict facts_decide(const IrBlock *at, Predicate p) {
  if (type_is_floating(p.left->type)) return decide_floating(p);
  p = with_owner_first(p);
  uint32_t possible = possible_outcomes(at, p), wanted = outcomes_of[p.comparison];
  if (!(possible & wanted)) return VERDICT_FAILS;
  return possible & ~wanted ? VERDICT_UNKNOWN : VERDICT_HOLDS;
}
