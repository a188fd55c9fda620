/* Replaces the range checks of a counted loop by checks of its first and last index before it. An
 * index must be a linear function of the loop's variable. The ends are computed as longs: if both
 * are in range, then no int in between has wrapped. */
#include "jit/opt/loops/loops.h"

enum { MAX_TERMS = 3, MAX_SCALE = 1 << 20 };

#define MIN_TRIPS 3.0F /* the iterations, for each entry, that make a loop worth it */

/* scale * variable + constant + the sum of invariant terms, each times its factor. */
typedef struct Linear {
  int64_t scale, constant;
  uint32_t term_count;
  Node *terms[MAX_TERMS];
  int64_t factors[MAX_TERMS];
} Linear;

typedef struct Predicator {
  Preheader preheader;
  const Loop *loop;
  CountedLoop counted;
  Node *first, *last; /* values of the variable, as longs, once they are needed */
} Predicator;

/* Adds `factor` times `node`. */
static bool add_linear(const Predicator *p, Linear *sum, Node *node, int64_t factor,
                       uint32_t depth) {
  if (factor > MAX_SCALE || factor < -MAX_SCALE || depth > 2 * MAX_TERMS) return false;
  if (node == p->counted.variable) {
    sum->scale += factor;
  } else if (ir_is_constant(node)) {
    sum->constant += factor * node->bits;
  } else if (loop_is_invariant(p->loop, node)) {
    if (sum->term_count == MAX_TERMS) return false;
    sum->terms[sum->term_count] = node;
    sum->factors[sum->term_count++] = factor;
  } else if (node->op == IR_ADD || node->op == IR_SUBTRACT) {
    return add_linear(p, sum, ir_input(node, 0), factor, depth + 1) &&
           add_linear(p, sum, ir_input(node, 1), node->op == IR_ADD ? factor : -factor, depth + 1);
  } else if ((node->op == IR_MULTIPLY || node->op == IR_SHIFT_LEFT) &&
             ir_is_constant(ir_input(node, 1))) {
    int64_t bits = node->inputs[1]->bits;
    return add_linear(p, sum, ir_input(node, 0),
                      factor * (node->op == IR_MULTIPLY ? bits : 1LL << (bits & 31)), depth + 1);
  } else {
    return false;
  }
  return true;
}

static Node *widen(Cursor *at, Node *value) { return put_unary(at, IR_CONVERT, TYPE_LONG, value); }

static Node *evaluate(Cursor *at, const Linear *index, Node *variable) {
  Node *sum = put_with_constant(at, IR_MULTIPLY, variable, index->scale);
  for (uint32_t i = 0; i < index->term_count; i++) {
    sum = put_binary(
        at, IR_ADD, sum,
        put_with_constant(at, IR_MULTIPLY, widen(at, index->terms[i]), index->factors[i]));
  }
  return put_with_constant(at, IR_ADD, sum, index->constant);
}

/* Also checks that the variable can't wrap. */
static void find_ends(Predicator *p, DeoptCause cause) {
  Cursor *at = &p->preheader.at;
  int64_t stride = p->counted.stride;
  Comparison is_before = stride > 0 ? IF_LESS_OR_EQUAL : IF_GREATER_OR_EQUAL;
  p->first = widen(at, ir_input(p->counted.variable, 0));
  p->last = counted_loop_bound(at, &p->counted);
  if (p->counted.tests_next) /* it tests the stepped variable, so the first iteration always runs */
    p->last = put_select(at, predicate(p->first, is_before, p->last), p->last, p->first);
  Node *furthest = ir_constant(at->graph, TYPE_LONG, (stride > 0 ? INT32_MAX : INT32_MIN) - stride);
  preheader_check(&p->preheader, predicate(p->last, is_before, furthest), cause);
  if (stride != 1 && stride != -1) {
    Node *span = put_binary(at, IR_SUBTRACT, p->last, p->first);
    bool is_power = stride > 0 && !(stride & (stride - 1));
    p->last = put_binary(at, IR_SUBTRACT, p->last,
                         is_power ? put_with_constant(at, IR_AND, span, stride - 1)
                                  : put_with_constant(at, IR_REMAINDER, span, stride));
  }
}

static void predicate_check(Predicator *p, Node *guard) {
  Predicate check = predicate_of(guard);
  if (check.comparison == IF_ABOVE) check = predicate_mirror(check);
  Linear index = {0};
  DeoptCause cause = guard->test.cause;
  bool is_two_sided = check.comparison == IF_BELOW; /* unsigned */
  bool has_low_side = is_two_sided || check.comparison == IF_GREATER_OR_EQUAL;
  bool has_high_side = is_two_sided || check.comparison == IF_LESS;
  if (guard == p->counted.test || check.left->type != TYPE_INT ||
      !(has_low_side || has_high_side) || !loop_is_invariant(p->loop, check.right) ||
      !may_check_early(cause) || !add_linear(p, &index, check.left, 1, 0) || index.scale == 0)
    return;
  Cursor *at = &p->preheader.at;
  if (!p->first) find_ends(p, cause);
  bool rises = (index.scale > 0) == (p->counted.stride > 0);
  Node *low = evaluate(at, &index, rises ? p->first : p->last),
       *high = evaluate(at, &index, rises ? p->last : p->first);
  Node *bound = widen(at, check.right);
  Node *floor =
      has_high_side ? ir_constant(at->graph, TYPE_LONG, is_two_sided ? 0 : INT32_MIN) : bound;
  Node *ceiling = has_high_side ? bound : ir_constant(at->graph, TYPE_LONG, INT32_MAX + 1LL);
  preheader_check(&p->preheader, predicate(low, IF_GREATER_OR_EQUAL, floor), cause);
  preheader_check(&p->preheader, predicate(high, IF_LESS, ceiling), cause);
  ir_remove(guard);
}

static void predicate_loop(Graph *graph, const Loop *loop) {
  Predicator p = {.preheader = preheader_of(graph, loop), .loop = loop};
  if (loop_trips(loop) < MIN_TRIPS || !loop_is_counted(loop, &p.counted)) return;
  const Node *test = p.counted.test;
  for (uint32_t i = loop->header->id; i <= loop->last->id; i++) {
    IrBlock *block = graph->blocks.items[i];
    if (block->frequency < 0.1F * loop->header->frequency) continue; /* too rare to judge by */
    bool is_covered = /* the variable is within its ends here */
        p.counted.tests_next || (block != test->block && ir_dominates(test->block, block));
    FOR_EACH_NODE(node, block) {
      is_covered |= node == test;
      if (is_covered && node->op == IR_GUARD) predicate_check(&p, node);
    }
  }
}

void predicate_range_checks(Graph *graph) {
  facts_forget(graph);
  for (uint32_t i = graph->loops.count; i-- > 0;) predicate_loop(graph, graph->loops.items[i]);
}
