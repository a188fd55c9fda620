/* The Vector API's operations in which each lane of the result comes from the same lane of the
 * operands, and its reductions. */
#include "base/jdk_version.h"
#include "jit/opt/intrinsics/vector_call.h"

enum { NO_OPERATION = LANE_OPERATION_COUNT };

/* A lane outside the mask keeps the first operand's value. */
static Node *under_mask(const VectorCall *c, Node *result) {
  return c->mask ? lanes_blend(c->lanes, c->operands[0], result, c->mask) : result;
}

/* A mask's bits to broadcast are all set or all clear. In the second mode, each is a lane. */
Node *vector_from_bits(VectorCall *c) {
  const Node *mode = c->scalars[1];
  if (!mode || ir_is_value(mode, 0)) return lanes_broadcast(c->lanes, c->scalars[0]);
  return ir_is_value(mode, 1) ? lanes_mask_of_bits(c->lanes, c->scalars[0]) : NULL;
}

static Node *unary(Lanes l, VectorOperator opcode, Node *vector) {
  switch (opcode) {
  case VECTOR_ABS: return lanes_abs(l, vector);
  case VECTOR_NEG: return lanes_negate(l, vector);
  case VECTOR_SQRT: return lanes_unary(l, LANES_SQRT, vector, 0);
  case VECTOR_BIT_COUNT: return lanes_bit_count(l, vector);
  case VECTOR_TZ_COUNT: return lanes_trailing_zeros(l, vector);
  case VECTOR_LZ_COUNT: return lanes_leading_zeros(l, vector);
  case VECTOR_REVERSE: return lanes_reverse_bits(l, vector);
  case VECTOR_REVERSE_BYTES: return lanes_reverse_bytes(l, vector);
  default: return NULL;
  }
}

Node *vector_unary(VectorCall *c) {
  return under_mask(c, unary(c->lanes, c->opcode, c->operands[0]));
}

static uint32_t binary_operation(VectorOperator opcode) {
  switch (opcode) {
  case VECTOR_ADD ... VECTOR_DIV: return ARITH_ADD + (opcode - VECTOR_ADD);
  case VECTOR_MIN ... VECTOR_MAX: return LANES_MIN + (opcode - VECTOR_MIN);
  case VECTOR_AND ... VECTOR_XOR: return ARITH_AND + (opcode - VECTOR_AND);
  case VECTOR_SADD ... VECTOR_SUSUB: return LANES_ADD_SATURATING + (opcode - VECTOR_SADD);
  case VECTOR_UMIN ... VECTOR_UMAX: return LANES_MIN_UNSIGNED + (opcode - VECTOR_UMIN);
  default: return NO_OPERATION;
  }
}

/* The API has already cut each count down to the lanes' bits. */
static Node *shift(const VectorCall *c, Node *count) {
  switch (c->opcode) {
  case VECTOR_LSHIFT ... VECTOR_URSHIFT:
    return lanes_shift(c->lanes, ARITH_SHIFT_LEFT + (c->opcode - VECTOR_LSHIFT), c->operands[0],
                       count);
  case VECTOR_LROTATE ... VECTOR_RROTATE:
    return lanes_rotate(c->lanes, c->opcode == VECTOR_LROTATE, c->operands[0], count);
  default: return NULL;
  }
}

Node *vector_binary(VectorCall *c) {
  uint32_t op = binary_operation(c->opcode);
  return under_mask(c, op == NO_OPERATION
                           ? shift(c, c->operands[1])
                           : lanes_binary(c->lanes, op, c->operands[0], c->operands[1]));
}

Node *vector_shift(VectorCall *c) { return under_mask(c, shift(c, c->scalars[0])); }

Node *vector_ternary(VectorCall *c) {
  if (c->opcode != VECTOR_FMA) return NULL;
  return under_mask(c,
                    lanes_multiply_add(c->lanes, c->operands[0], c->operands[1], c->operands[2]));
}

/* Since JDK 25, the API finds functions such as exp in a library of the JDK's own. */
Node *vector_library_call(VectorCall *c) {
  const Node *address = c->scalars[0];
  if (!ir_is_constant(address) || !address->bits || !c->operands[0]) return NULL;
  return put_leaf(c->lanes.at, TYPE_VECTOR, (LeafCall){.function = (const void *)address->bits},
                  c->operands, c->operands[1] ? 2 : 1);
}

static bool comparison_numbered(int32_t number, Comparison *out) {
  enum { EQ = 0, GT = 1, LT = 3, NE = 4, LE = 5, GE = 7, UNSIGNED = 16 };
  static const uint8_t numbers[] = {
      EQ, NE, LT, GE, GT, LE, UNSIGNED | LT, UNSIGNED | GE, UNSIGNED | GT, UNSIGNED | LE};
  for (*out = IF_EQUAL; *out < COUNT_OF(numbers); (*out)++) {
    if (numbers[*out] == number) return true;
  }
  return false;
}

Node *vector_compare(VectorCall *c) {
  Comparison comparison;
  if (!comparison_numbered(c->opcode, &comparison)) return NULL;
  Node *result = lanes_compare(c->lanes, comparison, c->operands[0], c->operands[1]);
  return c->mask ? lanes_bitwise(c->lanes, ARITH_AND, c->mask, result) : result;
}

Node *vector_blend(VectorCall *c) {
  return lanes_blend(c->lanes, c->operands[0], c->operands[1], c->mask);
}

Node *vector_add_index(VectorCall *c) {
  Lanes l = c->lanes, integers = type_is_floating(l.type) ? lanes_of(l, TYPE_INT) : l;
  Node *steps = lanes_convert(integers, l.type, lanes_numbered(integers)), *scale = c->scalars[0];
  if (!ir_is_value(scale, 1)) {
    if (type_on_stack(l.type) != TYPE_INT) scale = put_unary(l.at, IR_CONVERT, l.type, scale);
    steps = lanes_binary(l, ARITH_MULTIPLY, steps, lanes_broadcast(l, scale));
  }
  return lanes_binary(l, ARITH_ADD, c->operands[0], steps);
}

/* ---- Conversions ---- */

/* Until JDK 21, the indices that are out of range are left for the shuffle to make negative. */
static Node *to_old_shuffle(Lanes l, Node *vector) {
  if (type_on_stack(l.type) != TYPE_INT) {
    vector = lanes_convert(l, TYPE_INT, vector);
    l.type = TYPE_INT;
  }
  Node *wrapped = lanes_bitwise(l, ARITH_AND, vector, lanes_constant(l, l.count - 1));
  Node *marked = lanes_binary(l, ARITH_SUBTRACT, wrapped, lanes_constant(l, l.count));
  return lanes_convert(
      l, TYPE_BYTE, lanes_blend(l, marked, wrapped, lanes_compare(l, IF_EQUAL, wrapped, vector)));
}

/* A result drops the lanes that it has no room for, and fills those that it has over with zeros. */
Node *vector_convert(VectorCall *c) {
  Lanes from = c->lanes, to = {from.at, c->result.lane, c->result.lane_count};
  Node *vector = c->operands[0];
  if (c->opcode == VECTOR_REINTERPRET)
    return lanes_bytes(from) < lanes_bytes(to) ? lanes_padded(from, vector) : vector;
  if (c->result.kind == SPECIES_SHUFFLE && jdk_is(UNTIL_21)) return to_old_shuffle(from, vector);
  from.count = MIN(from.count, to.count);
  vector =
      (c->opcode == VECTOR_UCAST ? lanes_widen_unsigned : lanes_convert)(from, to.type, vector);
  return from.count < to.count ? lanes_padded(lanes_of(from, to.type), vector) : vector;
}

Node *vector_reduce(VectorCall *c) {
  if (c->opcode < VECTOR_ADD || c->opcode > VECTOR_XOR) return NULL;
  return lane_as_long(c->lanes.at,
                      lanes_reduce(c->lanes, binary_operation(c->opcode), c->operands[0], c->mask));
}
