/* Joins two branches that test whether an int lies between constants, as `c >= '0' && c <= '9'`
 * does, into one unsigned comparison. That hides the range from facts, so it comes after them. */
#include "jit/opt/ir/facts.h"
#include "jit/opt/passes/passes.h"

typedef struct Bounds {
  int64_t min, max;
} Bounds;

/* Narrows the range to the values that take that side of the branch. False if it can't. */
static bool narrow_to_side(Bounds *range, Node *branch, uint32_t side) {
  Predicate p = side == 0 ? predicate_of(branch) : predicate_negate(predicate_of(branch));
  if (p.left->type != TYPE_INT || !ir_is_constant(p.right)) return false;
  int64_t bound = p.right->bits;
  switch (p.comparison) {
  case IF_LESS: range->max = MIN(range->max, bound - 1); return true;
  case IF_LESS_OR_EQUAL: range->max = MIN(range->max, bound); return true;
  case IF_GREATER: range->min = MAX(range->min, bound + 1); return true;
  case IF_GREATER_OR_EQUAL: range->min = MAX(range->min, bound); return true;
  default: return false;
  }
}

/* Whether both blocks do nothing but jump to one place, with the same values for its phis. */
static bool are_alike(const IrBlock *a, const IrBlock *b) {
  if (a->first->op != IR_JUMP || b->first->op != IR_JUMP) return false;
  IrBlock *join = a->successors.items[0];
  if (join != b->successors.items[0]) return false;
  uint32_t from_a = ir_predecessor_index(join, a), from_b = ir_predecessor_index(join, b);
  FOR_EACH_PHI(phi, join) {
    if (ir_input(phi, from_a) != ir_input(phi, from_b)) return false;
  }
  return true;
}

static void test_range(Graph *graph, Node *branch, uint32_t inside, Bounds range) {
  Node *start = ir_constant(graph, TYPE_INT, (int32_t)-range.min);
  Node *offset = IR_NODE(graph, IR_ADD, TYPE_INT, branch->inputs[0], start);
  ir_insert_before(branch, offset);
  Node *last = ir_constant(graph, TYPE_INT, (int32_t)(range.max - range.min));
  predicate_apply(predicate(offset, inside == 0 ? IF_BELOW_OR_EQUAL : IF_ABOVE, last), branch);
}

/* The second branch takes over the test of the first, on whose `side` it lies. */
static bool join_with_next(Graph *graph, Node *first, uint32_t side) {
  IrBlock *block = first->block, *next = block->successors.items[side];
  IrBlock *outside = block->successors.items[!side];
  Node *second = next->first;
  if (second->op != IR_BRANCH || ir_input(second, 0) != ir_input(first, 0)) return false;
  uint32_t inside = are_alike(outside, next->successors.items[0]);
  IrBlock *other_outside = next->successors.items[!inside];
  Bounds range = {INT32_MIN, INT32_MAX};
  if (!are_alike(outside, other_outside) || !narrow_to_side(&range, first, side) ||
      !narrow_to_side(&range, second, inside) || range.min > range.max)
    return false;
  test_range(graph, second, inside, range);
  next->frequency = block->frequency;
  other_outside->frequency += outside->frequency;
  ir_remove_edge(outside, outside->successors.items[0]);
  ir_remove_edge(block, outside);
  ir_become(first, IR_JUMP);
  return true;
}

void join_range_tests(Graph *graph) {
  bool has_changed = false;
  for (uint32_t i = 0; i < graph->blocks.count; i++) {
    Node *end = graph->blocks.items[i]->last;
    if (end->op == IR_BRANCH)
      has_changed |= join_with_next(graph, end, 0) || join_with_next(graph, end, 1);
  }
  if (has_changed) order_blocks(graph);
}
