/* Replaces the range checks of a counted loop by checks of its first and last index before it. An
 * index must be a linear function of the loop's variable. The ends are computed as longs: if both
 * are in range, then no int in between has wrapped.
 *
 * Memory segments have long indices, and check their alignment too. A long index cannot wrap if it
 * starts in the lower half of the positive longs and moves less than that far. It stays aligned if
 * it starts so, and each iteration moves it by a multiple of the alignment. */
#include "jit/opt/loops/loops.h"

enum { MAX_TERMS = 3, MAX_SCALE = 1 << 20 };

#define MAX_LONG_VARIABLE (1LL << 40)
#define MAX_LONG_START (1LL << 62)
#define MIN_TRIPS 3.0F /* the iterations, for each entry, that make a loop worth it */

_Static_assert(2 * MAX_LONG_VARIABLE * MAX_SCALE < MAX_LONG_START, "a long index cannot wrap");

/* scale * variable + constant + the sum of invariant terms, each times its factor. */
typedef struct Linear {
  int64_t scale;
  uint64_t constant; /* unsigned, as the sum of longs may wrap */
  uint32_t term_count;
  Node *terms[MAX_TERMS];
  int64_t factors[MAX_TERMS];
  Node *widened; /* an int part of a long index. The sum is right only if that does not wrap. */
} Linear;

typedef struct Predicator {
  Preheader preheader;
  const Loop *loop;
  CountedLoop counted;
  Node *first, *last; /* values of the variable, as longs, once they are needed */
} Predicator;

static bool is_small(int64_t factor) { return factor >= -MAX_SCALE && factor <= MAX_SCALE; }

/* What the node multiplies its first input by, or 0 if that is not a small constant. */
static int64_t multiplier_of(Node *node) {
  if ((node->op != IR_MULTIPLY && node->op != IR_SHIFT_LEFT) || !ir_is_constant(ir_input(node, 1)))
    return 0;
  int64_t bits = node->inputs[1]->bits;
  if (node->op == IR_SHIFT_LEFT)
    bits = (int64_t)(1ULL << (bits & (node->type == TYPE_INT ? 31 : 63)));
  return is_small(bits) ? bits : 0;
}

/* How many times as fast as the loop's own a second variable moves, as `j` in `to[j++] = from[i]`.
 * 0 if it is no such variable. */
static int64_t pace_of(const Predicator *p, Node *node) {
  int32_t step = loop_step_of(p->loop, node);
  return step % p->counted.stride == 0 ? step / p->counted.stride : 0;
}

/* Adds `factor` times `node`. */
static bool add_linear(const Predicator *p, Linear *sum, Node *node, int64_t factor,
                       uint32_t depth) {
  if (!is_small(factor) || depth > 2 * MAX_TERMS) return false;
  bool converts = node->op == IR_CONVERT;
  if ((converts ? ir_input(node, 0) : node) == p->counted.variable) {
    sum->scale += factor;
  } else if (ir_is_constant(node)) {
    sum->constant += (uint64_t)factor * (uint64_t)node->bits;
  } else if (loop_is_invariant(p->loop, node)) {
    if (sum->term_count == MAX_TERMS) return false;
    sum->terms[sum->term_count] = node;
    sum->factors[sum->term_count++] = factor;
  } else if (pace_of(p, node)) {
    int64_t scale = factor * pace_of(p, node);
    sum->scale += scale;
    return add_linear(p, sum, ir_input(node, 0), factor, depth + 1) &&
           add_linear(p, sum, ir_input(p->counted.variable, 0), -scale, depth + 1);
  } else if (node->op == IR_ADD || node->op == IR_SUBTRACT) {
    return add_linear(p, sum, ir_input(node, 0), factor, depth + 1) &&
           add_linear(p, sum, ir_input(node, 1), node->op == IR_ADD ? factor : -factor, depth + 1);
  } else if (multiplier_of(node)) {
    return add_linear(p, sum, ir_input(node, 0), factor * multiplier_of(node), depth + 1);
  } else if (converts && ir_input(node, 0)->type == TYPE_INT && !sum->widened) {
    sum->widened = node->inputs[0];
    return add_linear(p, sum, sum->widened, factor, depth + 1);
  } else {
    return false;
  }
  return true;
}

static bool is_linear(const Predicator *p, Node *index, Linear *out) {
  *out = (Linear){0};
  return add_linear(p, out, index, 1, 0) && out->scale != 0 && is_small(out->scale);
}

static Node *long_constant(const Predicator *p, int64_t value) {
  return ir_constant(p->preheader.at.graph, TYPE_LONG, value);
}

static Node *evaluate(Cursor *at, const Linear *index, Node *variable) {
  Node *sum = put_with_constant(at, IR_MULTIPLY, variable, index->scale);
  for (uint32_t i = 0; i < index->term_count; i++) {
    sum = put_binary(
        at, IR_ADD, sum,
        put_with_constant(at, IR_MULTIPLY, put_widened(at, index->terms[i]), index->factors[i]));
  }
  return put_with_constant(at, IR_ADD, sum, (int64_t)index->constant);
}

static void check_long_variable(Predicator *p, Node *value, DeoptCause cause) {
  Node *shifted = put_with_constant(&p->preheader.at, IR_ADD, value, MAX_LONG_VARIABLE);
  preheader_check(&p->preheader,
                  predicate(shifted, IF_BELOW, long_constant(p, 2 * MAX_LONG_VARIABLE)), cause);
}

/* Also checks that the variable can't wrap. */
static void find_ends(Predicator *p, DeoptCause cause) {
  Cursor *at = &p->preheader.at;
  int64_t stride = p->counted.stride;
  Comparison is_before = stride > 0 ? IF_LESS_OR_EQUAL : IF_GREATER_OR_EQUAL;
  p->first = put_widened(at, ir_input(p->counted.variable, 0));
  p->last = counted_loop_bound(at, &p->counted);
  if (p->counted.tests_next) /* it tests the stepped variable, so the first iteration always runs */
    p->last = put_select(at, predicate(p->first, is_before, p->last), p->last, p->first);
  if (counted_loop_is_long(&p->counted)) {
    check_long_variable(p, p->first, cause);
    check_long_variable(p, p->last, cause);
  } else {
    Node *furthest = long_constant(p, (stride > 0 ? INT32_MAX : INT32_MIN) - stride);
    preheader_check(&p->preheader, predicate(p->last, is_before, furthest), cause);
  }
  if (stride != 1 && stride != -1) {
    Node *span = put_binary(at, IR_SUBTRACT, p->last, p->first);
    bool is_power = stride > 0 && !(stride & (stride - 1));
    p->last = put_binary(at, IR_SUBTRACT, p->last,
                         is_power ? put_with_constant(at, IR_AND, span, stride - 1)
                                  : put_with_constant(at, IR_REMAINDER, span, stride));
  }
}

/* Checks that no value of the index is below `floor`, or as high as `ceiling`. Returns the least.
 */
static Node *check_ends(Predicator *p, const Linear *index, Node *floor, Node *ceiling,
                        DeoptCause cause) {
  Cursor *at = &p->preheader.at;
  if (!p->first) find_ends(p, cause);
  bool rises = (index->scale > 0) == (p->counted.stride > 0);
  Node *low = evaluate(at, index, rises ? p->first : p->last),
       *high = evaluate(at, index, rises ? p->last : p->first);
  preheader_check(&p->preheader, predicate(low, IF_GREATER_OR_EQUAL, floor), cause);
  preheader_check(&p->preheader, predicate(high, IF_LESS, ceiling), cause);
  return low;
}

/* ---- The kinds of check. Each returns whether it has made the check before the loop. ---- */

static bool predicate_int_range(Predicator *p, Predicate check, DeoptCause cause) {
  bool is_two_sided = check.comparison == IF_BELOW; /* unsigned */
  bool has_low_side = is_two_sided || check.comparison == IF_GREATER_OR_EQUAL;
  bool has_high_side = is_two_sided || check.comparison == IF_LESS;
  Linear index;
  if (!(has_low_side || has_high_side) || !is_linear(p, check.left, &index)) return false;
  Node *bound = put_widened(&p->preheader.at, check.right);
  check_ends(p, &index, has_high_side ? long_constant(p, is_two_sided ? 0 : INT32_MIN) : bound,
             has_high_side ? bound : long_constant(p, INT32_MAX + 1LL), cause);
  return true;
}

static bool predicate_long_range(Predicator *p, Predicate check, DeoptCause cause) {
  Linear index, part;
  if (check.comparison != IF_BELOW || !is_linear(p, check.left, &index) ||
      (index.widened && !is_linear(p, index.widened, &part)))
    return false;
  if (index.widened)
    check_ends(p, &part, long_constant(p, INT32_MIN), long_constant(p, INT32_MAX + 1LL), cause);
  Node *low = check_ends(p, &index, long_constant(p, 0), check.right, cause);
  preheader_check(&p->preheader, predicate(low, IF_LESS, long_constant(p, MAX_LONG_START)), cause);
  return true;
}

/* `(address & mask) == 0`. Wrapping changes none of the low bits. */
static bool predicate_alignment(Predicator *p, Predicate check, DeoptCause cause) {
  if (check.comparison != IF_EQUAL || !ir_is_value(check.right, 0) || check.left->op != IR_AND ||
      !ir_is_constant(ir_input(check.left, 1)))
    return false;
  int64_t mask = check.left->inputs[1]->bits;
  Linear address;
  if (!is_small(mask) || (mask & (mask + 1)) || !is_linear(p, ir_input(check.left, 0), &address) ||
      (address.scale * p->counted.stride & mask))
    return false;
  Cursor *at = &p->preheader.at;
  Node *first = evaluate(at, &address, put_widened(at, ir_input(p->counted.variable, 0)));
  check.left = put_with_constant(at, IR_AND, first, mask);
  preheader_check(&p->preheader, check, cause);
  return true;
}

static void predicate_check(Predicator *p, Node *guard) {
  Predicate check = predicate_of(guard);
  if (check.comparison == IF_ABOVE) check = predicate_mirror(check);
  DeoptCause cause = guard->test.cause;
  Type type = check.left->type;
  if (guard == p->counted.test || !loop_is_invariant(p->loop, check.right) ||
      (type != TYPE_INT && type != TYPE_LONG) || !may_check_early(cause))
    return;
  bool has_moved = type == TYPE_INT ? predicate_int_range(p, check, cause)
                                    : predicate_long_range(p, check, cause) ||
                                          predicate_alignment(p, check, cause);
  if (has_moved) ir_remove(guard);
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
