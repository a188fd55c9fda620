/* The algebraic fold rules. Each keeps the type and gives something strictly simpler, so folding
 * ends. Constants move to the right and outward, where they meet. NULL means no change. */
#include "jit/opt/fold/cursor.h"

#include <math.h>

static uint32_t width_of(const Node *node) { return 8U << type_size_shift(node->type); }

/* Whether `node` is `op` with a constant on the right. */
static bool has_constant(const Node *node, Operation op) {
  return node->op == op && ir_is_constant(node->inputs[1]);
}

static bool is_power_of_two(uint64_t value) { return value && !(value & (value - 1)); }

static bool is_within(const Cursor *at, const Node *node, Fact range) {
  Fact fact = facts_at(at->block, node);
  return fact.min >= range.min && fact.max <= range.max;
}

/* (x + a) << b, so that the addresses of an unrolled loop differ only by constants. The sum may be
 * an int that has been widened, if it did not wrap. */
static Node *scaled_sum(Cursor *at, Node *index, int64_t count) {
  Node *sum = index->op == IR_CONVERT ? index->inputs[0] : index;
  if (!has_constant(sum, IR_ADD) || type_is_floating(sum->type)) return NULL;
  Node *rest = sum->inputs[0];
  int64_t addend = sum->inputs[1]->bits;
  if (sum != index) {
    if (!is_within(at, rest, (Fact){.min = INT32_MIN - addend, .max = INT32_MAX - addend}))
      return NULL;
    rest = put_unary(at, IR_CONVERT, TYPE_LONG, rest);
  }
  return put_with_constant(at, IR_ADD, put_with_constant(at, IR_SHIFT_LEFT, rest, count),
                           (int64_t)((uint64_t)addend << count));
}

static Node *shift_by_constant(Cursor *at, Node *node, Node *value, int64_t count) {
  uint32_t width = width_of(node);
  if (count != (count & (width - 1)))
    return put_with_constant(at, node->op, value, count & (width - 1));
  if (count == 0) return value;
  /* (x << a) << b */
  if (has_constant(value, node->op) && value->inputs[1]->bits + count < width)
    return put_with_constant(at, node->op, value->inputs[0], value->inputs[1]->bits + count);
  bool scales_index = at->graph->is_lowered && node->op == IR_SHIFT_LEFT &&
                      node->type == TYPE_LONG && count <= type_size_shift(TYPE_LONG);
  if (scales_index) return scaled_sum(at, value, count);
  /* (x << a) >> a, where no bit was lost */
  if (node->op == IR_SHIFT_RIGHT && value->op == IR_SHIFT_LEFT &&
      ir_is_value(value->inputs[1], count)) {
    Fact all = fact_of_type(node->type);
    if (is_within(at, value->inputs[0], (Fact){.min = all.min >> count, .max = all.max >> count}))
      return value->inputs[0];
  }
  return NULL;
}

static Node *with_constant(Cursor *at, Node *node, Node *left, Node *right) {
  int64_t value = right->bits;
  /* (x op a) op b */
  if (ir_is(node, IR_COMMUTES) && node->op != IR_MULTIPLY_HIGH && has_constant(left, node->op)) {
    return put_binary(at, node->op, left->inputs[0],
                      put_binary(at, node->op, left->inputs[1], right));
  }
  switch (node->op) {
  case IR_ADD:
  case IR_XOR: return value == 0 ? left : NULL;
  case IR_SUBTRACT: return put_with_constant(at, IR_ADD, left, (int64_t) - (uint64_t)value);
  case IR_MULTIPLY:
    if (value == 0) return right;
    if (value == -1) return put_unary(at, IR_NEGATE, node->type, left);
    if (!is_power_of_two((uint64_t)value)) return NULL;
    return put_with_constant(at, IR_SHIFT_LEFT, left, __builtin_ctzll((uint64_t)value));
  case IR_DIVIDE:
  case IR_REMAINDER: return fold_division(at, node);
  case IR_SHIFT_LEFT ... IR_SHIFT_RIGHT_UNSIGNED:
  case IR_ROTATE_RIGHT: return shift_by_constant(at, node, left, value);
  case IR_AND:
    if (value == 0 || value == -1) return value ? left : right;
    /* (x | a) & b, where b has none of a's bits */
    if (has_constant(left, IR_OR) && !(left->inputs[1]->bits & value))
      return put_binary(at, IR_AND, left->inputs[0], right);
    bool keeps_all = value > 0 && is_power_of_two((uint64_t)value + 1) &&
                     is_within(at, left, (Fact){.min = 0, .max = value});
    return keeps_all ? left : NULL;
  case IR_OR: return value == 0 ? left : value == -1 ? right : NULL;
  default: return NULL;
  }
}

/* Whether two shift counts add up to the width. */
static bool are_complements(const Node *a, const Node *b, uint32_t width) {
  if (ir_is_constant(a) && ir_is_constant(b)) return a->bits + b->bits == width;
  return (a->op == IR_NEGATE && a->inputs[0] == b) ||
         (a->op == IR_SUBTRACT && ir_is_value(a->inputs[0], width) && a->inputs[1] == b);
}

/* x << a | x >>> -a */
static Node *rotation(Cursor *at, Node *up, Node *down) {
  if (up->op != IR_SHIFT_LEFT || down->op != IR_SHIFT_RIGHT_UNSIGNED ||
      up->inputs[0] != down->inputs[0] || !ir_is_supported(IR_ROTATE_RIGHT, up->type))
    return NULL;
  bool rotates = are_complements(up->inputs[1], down->inputs[1], width_of(up)) ||
                 are_complements(down->inputs[1], up->inputs[1], width_of(up));
  return rotates ? put_binary(at, IR_ROTATE_RIGHT, up->inputs[0], down->inputs[1]) : NULL;
}

static Node *subtraction(Cursor *at, Node *left, Node *right) {
  if (left == right) return zero_constant(at, left->type);
  if (ir_is_value(left, 0)) return put_unary(at, IR_NEGATE, left->type, right);
  /* (a + b) - a */
  if (left->op == IR_ADD && left->inputs[0] == right) return left->inputs[1];
  if (left->op == IR_ADD && left->inputs[1] == right) return left->inputs[0];
  return NULL;
}

static Node *extreme(Cursor *at, const Node *node, Node *left, Node *right) {
  Verdict is_less = facts_decide(at->block, predicate(left, IF_LESS_OR_EQUAL, right));
  if (!is_less && facts_decide(at->block, predicate(left, IF_LESS, right)) == VERDICT_FAILS)
    is_less = VERDICT_FAILS;
  if (!is_less) return NULL;
  return (is_less == VERDICT_HOLDS) == (node->op == IR_MIN) ? left : right;
}

static Node *integer_binary(Cursor *at, Node *node, Node *left, Node *right) {
  if (node->op == IR_MIN || node->op == IR_MAX) return extreme(at, node, left, right);
  if (ir_is_constant(right)) return with_constant(at, node, left, right);
  switch (node->op) {
  case IR_ADD:
    /* a + (b + 1), in the last pass, so that an unrolled loop's indices differ by constants */
    if (at->graph->is_lowered && has_constant(right, IR_ADD) && right->block == at->block) {
      return put_binary(at, IR_ADD, put_binary(at, IR_ADD, left, right->inputs[0]),
                        right->inputs[1]);
    }
    /* a + -b, and a + (b - a) */
    if (right->op == IR_NEGATE) return put_binary(at, IR_SUBTRACT, left, right->inputs[0]);
    return right->op == IR_SUBTRACT && right->inputs[1] == left ? right->inputs[0] : NULL;
  case IR_SUBTRACT: return subtraction(at, left, right);
  case IR_SHIFT_LEFT ... IR_SHIFT_RIGHT_UNSIGNED:
    /* A shift masks its count anyway. */
    if (has_constant(right, IR_AND) && (~right->inputs[1]->bits & (width_of(node) - 1)) == 0)
      node->inputs[1] = right->inputs[0];
    return NULL;
  case IR_AND: return left == right ? left : NULL;
  case IR_OR: return left == right ? left : rotation(at, left, right) ?: rotation(at, right, left);
  case IR_XOR: return left == right ? zero_constant(at, node->type) : NULL;
  default: return NULL;
  }
}

/* Dividing by a power of two is multiplying by its exact inverse. */
static Node *floating_division(Cursor *at, Node *left, const Node *right) {
  bool is_float = left->type == TYPE_FLOAT;
  double divisor = ir_floating_value(right);
  int exponent = 0;
  if (fabs(frexp(divisor, &exponent)) != 0.5 || exponent < -100 || exponent > 100) return NULL;
  Value inverse = is_float ? (Value){.f = (float)(1 / divisor)} : (Value){.d = 1 / divisor};
  return put_with_constant(at, IR_MULTIPLY, left, is_float ? inverse.i : inverse.j);
}

static Node *unary(Cursor *at, const Node *node, Node *value) {
  bool undoes = value->op == node->op && value->inputs[0]->type == node->type;
  switch (node->op) {
  case IR_NEGATE:
  case IR_REVERSE_BYTES:
  case IR_REINTERPRET: return undoes ? value->inputs[0] : NULL;
  case IR_CONVERT:
    /* (int)(long)x, and the other way round for a small x */
    if (!undoes || type_is_floating(node->type) || type_is_floating(value->type)) return NULL;
    return is_within(at, value->inputs[0], fact_of_type(TYPE_INT)) ? value->inputs[0] : NULL;
  case IR_NARROW: return is_within(at, value, fact_of_type(node->small_type)) ? value : NULL;
  case IR_ABS:
    return !type_is_floating(node->type) && facts_at(at->block, value).min >= 0 ? value : NULL;
  default: return NULL;
  }
}

Node *fold_arithmetic(Cursor *at, Node *node) {
  if (node->input_count != 2)
    return node->input_count == 1 ? unary(at, node, node->inputs[0]) : NULL;
  Node *left = node->inputs[0], *right = node->inputs[1];
  bool is_floating = type_is_floating(left->type);
  if (ir_is(node, IR_COMMUTES) && !ir_is_constant(right) &&
      (ir_is_constant(left) || (!is_floating && left->id > right->id))) {
    node->inputs[0] = right;
    node->inputs[1] = left;
  }
  if (!is_floating) return integer_binary(at, node, node->inputs[0], node->inputs[1]);
  return node->op == IR_DIVIDE && ir_is_constant(right) ? floating_division(at, left, right) : NULL;
}
