/* Arithmetic, comparisons and shifts of lanes. The compositions are those of Warren's "Hacker's
 * Delight", chapter 2. */
#include "jit/opt/lanes/lanes.h"

static int64_t sign_bit(Lanes l) { return (int64_t)(1ULL << (lane_bits(l) - 1)); }

Node *lanes_bitwise(Lanes l, Arithmetic op, Node *left, Node *right) {
  if (left && right && op == ARITH_AND) { /* a mask is often all set */
    if (left->op == IR_VECTOR && left->lanes.op == LANES_BROADCAST &&
        ir_is_value(left->inputs[0], -1))
      return right;
  }
  return lanes_primitive(lanes_have(l, op) ? l : integer_lanes(l), op, left, right);
}

static Node *with_bits(Lanes l, Arithmetic op, Node *vector, int64_t bits) {
  return lanes_bitwise(l, op, vector, lanes_constant(l, bits));
}

Node *lanes_not(Lanes l, Node *vector) { return with_bits(l, ARITH_XOR, vector, -1); }

Node *lanes_negate(Lanes l, Node *vector) {
  if (type_is_floating(l.type)) return with_bits(l, ARITH_XOR, vector, sign_bit(l));
  return lanes_primitive(l, ARITH_SUBTRACT, lanes_constant(l, 0), vector);
}

static Node *is_negative(Lanes l, Node *vector) {
  return lanes_compare(l, IF_LESS, vector, lanes_constant(l, 0));
}

Node *lanes_abs(Lanes l, Node *vector) {
  if (type_is_floating(l.type)) return with_bits(l, ARITH_AND, vector, ~sign_bit(l));
  if (lanes_have(l, LANES_ABS)) return lanes_unary(l, LANES_ABS, vector, 0);
  Node *sign = is_negative(l, vector);
  return lanes_primitive(l, ARITH_SUBTRACT, lanes_bitwise(l, ARITH_XOR, vector, sign), sign);
}

/* ---- Comparisons ---- */

Node *lanes_compare(Lanes l, Comparison comparison, Node *left, Node *right) {
  switch (comparison) {
  case IF_EQUAL: return lanes_primitive(l, LANES_EQUAL, left, right);
  case IF_GREATER: return lanes_primitive(l, LANES_GREATER, left, right);
  case IF_ABOVE:
    return lanes_compare(l, IF_GREATER, with_bits(l, ARITH_XOR, left, sign_bit(l)),
                         with_bits(l, ARITH_XOR, right, sign_bit(l)));
  case IF_LESS:
  case IF_LESS_OR_EQUAL:
  case IF_BELOW: return lanes_compare(l, comparison_mirror(comparison), right, left);
  default:
    if (comparison == IF_GREATER_OR_EQUAL && type_is_floating(l.type))
      return lanes_primitive(l, LANES_AT_LEAST, left, right);
    return lanes_not(l, lanes_compare(l, comparison_negate(comparison), left, right));
  }
}

/* ---- Shifts ---- */

static bool is_vector(const Node *node) { return node->type == TYPE_VECTOR; }

static Node *shift_by(Lanes l, Arithmetic op, Node *vector, uint32_t count) {
  return lanes_shift(l, op, vector, int_constant(l.at, count));
}

static Node *shift_directly(Lanes l, Arithmetic op, Node *vector, Node *count) {
  uint32_t kind = op - ARITH_SHIFT_LEFT;
  if (ir_is_constant(count)) return lanes_unary(l, op, vector, (uint32_t)count->bits);
  if (is_vector(count)) return lanes_primitive(l, LANES_SHIFT_LEFT + kind, vector, count);
  if (lanes_have(l, LANES_SHIFT_LEFT + kind))
    return shift_directly(l, op, vector, lanes_broadcast(l, count));
  Node *wide_count = put_unary(l.at, IR_CONVERT, TYPE_LONG, count);
  return lanes_primitive(l, LANES_SHIFT_ALL_LEFT + kind, vector,
                         lanes_broadcast(lanes_of(l, TYPE_LONG), wide_count));
}

/* One shift by a constant for each bit of the counts. */
static Node *shift_bit_by_bit(Lanes l, Arithmetic op, Node *vector, Node *counts) {
  for (uint32_t bit = 1; bit < lane_bits(l); bit *= 2) {
    Node *has_bit =
        lanes_compare(l, IF_EQUAL, with_bits(l, ARITH_AND, counts, bit), lanes_constant(l, bit));
    vector = lanes_blend(l, vector, shift_by(l, op, vector, bit), has_bit);
  }
  return vector;
}

/* Bytes are shifted in pairs, and lose the bits that came from their neighbours. */
static Node *shift_bytes(Lanes l, Arithmetic op, Node *vector, Node *count) {
  Node *kept = put_binary(l.at, IR_ADD + op, int_constant(l.at, UINT8_MAX), count);
  return lanes_bitwise(l, ARITH_AND, shift_directly(lanes_of(l, TYPE_SHORT), op, vector, count),
                       lanes_broadcast(l, kept));
}

Node *lanes_shift(Lanes l, Arithmetic op, Node *vector, Node *count) {
  if (!vector || !count || type_is_floating(l.type)) return NULL;
  if (ir_is_value(count, 0)) return vector;
  Node *shifted = shift_directly(l, op, vector, count);
  if (shifted) return shifted;
  if (op == ARITH_SHIFT_RIGHT) {
    Node *sign = is_negative(l, vector), *magnitude = lanes_bitwise(l, ARITH_XOR, vector, sign);
    return lanes_bitwise(l, ARITH_XOR, lanes_shift(l, ARITH_SHIFT_RIGHT_UNSIGNED, magnitude, count),
                         sign);
  }
  if (is_vector(count)) return shift_bit_by_bit(l, op, vector, count);
  return l.type == TYPE_BYTE ? shift_bytes(l, op, vector, count) : NULL;
}

Node *lanes_rotate(Lanes l, bool is_left, Node *vector, Node *count) {
  if (!count) return NULL;
  Node *rest = is_vector(count)
                   ? with_bits(l, ARITH_AND, lanes_negate(l, count), lane_bits(l) - 1)
                   : put_with_constant(l.at, IR_AND, put_unary(l.at, IR_NEGATE, TYPE_INT, count),
                                       lane_bits(l) - 1);
  Node *high = lanes_shift(l, ARITH_SHIFT_LEFT, vector, is_left ? count : rest);
  Node *low = lanes_shift(l, ARITH_SHIFT_RIGHT_UNSIGNED, vector, is_left ? rest : count);
  return lanes_bitwise(l, ARITH_OR, high, low);
}

/* ---- Products and sums ---- */

/* The even bytes and the odd ones are multiplied apart, as shorts. */
static Node *multiply_bytes(Lanes l, Node *left, Node *right) {
  Lanes pairs = lanes_of(l, TYPE_SHORT);
  Node *even = lanes_primitive(pairs, ARITH_MULTIPLY, left, right);
  Node *odd_left = shift_by(pairs, ARITH_SHIFT_RIGHT_UNSIGNED, left, 8);
  Node *odd =
      lanes_primitive(pairs, ARITH_MULTIPLY, odd_left, with_bits(pairs, ARITH_AND, right, 0xff00));
  return lanes_bitwise(l, ARITH_OR, with_bits(pairs, ARITH_AND, even, 0x00ff), odd);
}

static Node *high_times_low(Lanes l, Node *left, Node *right) {
  return lanes_primitive(l, LANES_MULTIPLY_HALVES,
                         shift_by(l, ARITH_SHIFT_RIGHT_UNSIGNED, left, 32), right);
}

static Node *multiply_longs(Lanes l, Node *left, Node *right) {
  if (!lanes_have(l, LANES_MULTIPLY_HALVES))
    return lanes_one_by_one(l, IR_MULTIPLY, l.type, left, right);
  Node *first = high_times_low(l, left, right);
  Node *middle = lanes_primitive(l, ARITH_ADD, first, high_times_low(l, right, left));
  Node *low = lanes_primitive(l, LANES_MULTIPLY_HALVES, left, right);
  return lanes_primitive(l, ARITH_ADD, low, shift_by(l, ARITH_SHIFT_LEFT, middle, 32));
}

/* A result has overflowed if it is on the wrong side of `left`. */
static Node *saturate(Lanes l, Arithmetic op, Node *left, Node *right) {
  Node *result = lanes_primitive(l, op, left, right);
  Node *has_fallen = lanes_compare(l, op == ARITH_ADD ? IF_LESS : IF_GREATER, result, left);
  Node *overflows = lanes_bitwise(l, ARITH_XOR, has_fallen, is_negative(l, right));
  Node *limit = with_bits(l, ARITH_XOR, is_negative(l, result), sign_bit(l));
  return lanes_blend(l, result, limit, overflows);
}

static Node *choose(Lanes l, Comparison right_wins, Node *left, Node *right) {
  return lanes_blend(l, left, right, lanes_compare(l, right_wins, left, right));
}

Node *lanes_binary(Lanes l, uint32_t op, Node *left, Node *right) {
  if (type_is_floating(l.type)) return lanes_primitive(l, op, left, right);
  if (op >= ARITH_AND && op <= ARITH_XOR) return lanes_bitwise(l, op, left, right);
  if (lanes_have(l, op)) return lanes_primitive(l, op, left, right);
  switch (op) {
  case ARITH_MULTIPLY:
    return (l.type == TYPE_BYTE ? multiply_bytes : multiply_longs)(l, left, right);
  case ARITH_DIVIDE: return lanes_one_by_one(l, IR_DIVIDE, l.type, left, right);
  case LANES_MIN: return choose(l, IF_GREATER, left, right);
  case LANES_MAX: return choose(l, IF_LESS, left, right);
  case LANES_MIN_UNSIGNED: return choose(l, IF_ABOVE, left, right);
  case LANES_MAX_UNSIGNED: return choose(l, IF_BELOW, left, right);
  case LANES_ADD_SATURATING: return saturate(l, ARITH_ADD, left, right);
  case LANES_SUBTRACT_SATURATING: return saturate(l, ARITH_SUBTRACT, left, right);
  case LANES_ADD_SATURATING_UNSIGNED:
    return lanes_binary(l, ARITH_ADD, left,
                        lanes_binary(l, LANES_MIN_UNSIGNED, lanes_not(l, left), right));
  case LANES_SUBTRACT_SATURATING_UNSIGNED:
    return lanes_binary(l, ARITH_SUBTRACT, left, lanes_binary(l, LANES_MIN_UNSIGNED, left, right));
  default: return NULL;
  }
}
