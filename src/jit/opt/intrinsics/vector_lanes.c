/* The Vector API's operations that pick lanes out or move them, and its questions about masks. */
#include "jit/opt/intrinsics/vector_call.h"

static bool is_lane_number(Lanes l, const Node *index) {
  return ir_is_constant(index) && (uint64_t)index->bits < l.count;
}

Node *vector_extract(VectorCall *c) {
  Lanes l = c->lanes;
  Node *index = c->scalars[0];
  if (c->species.kind == SPECIES_MASK) {
    Node *bits = lanes_mask_bits(l, c->operands[0]);
    return bits ? put_with_constant(l.at, IR_AND, put_binary(l.at, IR_SHIFT_RIGHT, bits, index), 1)
                : NULL;
  }
  if (!is_lane_number(l, index)) return NULL;
  return lane_as_long(l.at, lanes_extract(l, c->operands[0], (uint32_t)index->bits));
}

Node *vector_insert(VectorCall *c) {
  if (!is_lane_number(c->lanes, c->scalars[0])) return NULL;
  return lanes_insert(c->lanes, c->operands[0], (uint32_t)c->scalars[0]->bits, c->scalars[1]);
}

/* ---- Rearranging ---- */

/* A lane outside the mask is zero. */
static Node *rearrange(const VectorCall *c, Node *vector, Type index_type, Node *indices) {
  Lanes l = c->lanes;
  indices = lanes_convert(lanes_of(l, index_type), integer_like(l.type), indices);
  Node *result = lanes_rearrange(l, vector, indices);
  return c->mask ? lanes_bitwise(l, ARITH_AND, c->mask, result) : result;
}

Node *vector_rearrange(VectorCall *c) {
  return rearrange(c, c->operands[0], c->index.lane, c->indices);
}

Node *vector_select(VectorCall *c) {
  return rearrange(c, c->operands[1], c->lanes.type, c->operands[0]);
}

/* The first operand's lanes, as ints, number those of the other two together. */
Node *vector_select_of_two(VectorCall *c) {
  Lanes l = integer_lanes(c->lanes);
  Node *indices = c->operands[0];
  if (type_is_floating(c->lanes.type))
    indices =
        lanes_convert(lanes_of(l, TYPE_INT), l.type, lanes_convert(c->lanes, TYPE_INT, indices));
  Node *first = lanes_rearrange(l, c->operands[1], indices);
  Node *second = lanes_rearrange(l, c->operands[2], indices), *bit = lanes_constant(l, l.count);
  return lanes_blend(l, first, second,
                     lanes_compare(l, IF_EQUAL, lanes_bitwise(l, ARITH_AND, indices, bit), bit));
}

/* Until JDK 21. Its scalars are a start, a step, and whether the indices wrap. */
Node *vector_iota_shuffle(VectorCall *c) {
  Lanes l = c->lanes;
  if (!ir_is_value(c->scalars[2], 1)) return NULL;
  Node *steps =
      lanes_binary(l, ARITH_MULTIPLY, lanes_numbered(l), lanes_broadcast(l, c->scalars[1]));
  Node *indices = lanes_binary(l, ARITH_ADD, steps, lanes_broadcast(l, c->scalars[0]));
  return lanes_bitwise(l, ARITH_AND, indices, lanes_constant(l, l.count - 1));
}

/* ---- Masks ---- */

static Node *first_lanes(Lanes l, Node *count) {
  l = integer_lanes(l);
  return lanes_compare(l, IF_LESS, lanes_numbered(l), lanes_broadcast(l, count));
}

/* The number of a long's bits that `op` counts, as a long. */
static Node *count_bits(Cursor *at, Operation op, Node *bits) {
  if (!bits || !ir_is_supported(op, TYPE_LONG)) return NULL;
  return lane_as_long(at, put_unary(at, op, TYPE_INT, bits));
}

Node *vector_compress(VectorCall *c) {
  Lanes l = c->lanes;
  if (c->opcode == VECTOR_MASK_COMPRESS)
    return first_lanes(l, count_bits(l.at, IR_BIT_COUNT, lanes_mask_bits(l, c->mask)));
  return lanes_compress(l, c->opcode == VECTOR_EXPAND, c->operands[0], c->mask);
}

/* Its scalars are an offset and a limit, which is less than a vector further. */
Node *vector_upper_range(VectorCall *c) {
  return first_lanes(c->lanes, put_binary(c->lanes.at, IR_SUBTRACT, c->scalars[1], c->scalars[0]));
}

Node *vector_test(VectorCall *c) {
  enum { ALL_TRUE = 2, ANY_TRUE = 4 };
  Lanes bytes = lanes_viewed_as(c->lanes, TYPE_BYTE);
  Node *bits = lanes_mask_bits(bytes, c->operands[0]);
  if (!bits || (c->opcode != ALL_TRUE && c->opcode != ANY_TRUE)) return NULL;
  bool wants_all = c->opcode == ALL_TRUE;
  Node *bound =
      ir_constant(c->b->graph, TYPE_LONG, wants_all ? ((int64_t)1 << bytes.count) - 1 : 0);
  return put_boolean(bytes.at, predicate(bits, wants_all ? IF_EQUAL : IF_NOT_EQUAL, bound));
}

Node *vector_reduce_mask(VectorCall *c) {
  Cursor *at = c->lanes.at;
  Node *bits = lanes_mask_bits(c->lanes, c->operands[0]);
  if (!bits) return NULL;
  switch (c->opcode) {
  case VECTOR_TO_LONG: return bits;
  case VECTOR_TRUE_COUNT: return count_bits(at, IR_BIT_COUNT, bits);
  case VECTOR_FIRST_TRUE:
    return count_bits(at, IR_TRAILING_ZEROS,
                      put_with_constant(at, IR_OR, bits, (int64_t)1 << c->lanes.count));
  case VECTOR_LAST_TRUE:
    bits = count_bits(at, IR_LEADING_ZEROS, bits);
    return bits ? put_binary(at, IR_SUBTRACT, ir_constant(at->graph, TYPE_LONG, 63), bits) : NULL;
  default: return NULL;
  }
}
