/* The operations that move values between lanes, or between lanes and scalars. A register has one
 * or two groups of bytes (masm_vector.h), and few instructions cross from one to the other. */
#include "jit/opt/lanes/lanes.h"

enum { PICK_LOW_GROUP = 0x44, PICK_HIGH_GROUP = 0xee };
enum { MAX_COMPRESSED_LANES = 8 };

/* Fills both groups with one of them. */
static Node *spread_group(Lanes l, Node *vector, bool is_high) {
  return lanes_unary(lanes_of(l, TYPE_LONG), LANES_PICK, vector,
                     is_high ? PICK_HIGH_GROUP : PICK_LOW_GROUP);
}

/* Brings the lanes from `index` to the end of its group down to the first ones. */
static Node *slide(Lanes l, Node *vector, uint32_t index) {
  uint32_t offset = index * lane_bytes(l);
  if (offset >= LANE_GROUP_BYTES) vector = spread_group(l, vector, true);
  offset %= LANE_GROUP_BYTES;
  return offset ? lanes_unary(lanes_of(l, TYPE_BYTE), LANES_SLIDE, vector, offset) : vector;
}

/* ---- Scalars ---- */

Node *lanes_extract(Lanes l, Node *vector, uint32_t index) {
  Node *first =
      lanes_unary(lanes_of(l, type_on_stack(l.type)), LANES_FIRST, slide(l, vector, index), 0);
  return first ? put_narrow(l.at, l.type, first) : NULL;
}

Node *lanes_insert(Lanes l, Node *vector, uint32_t index, Node *scalar) {
  return lanes_blend(l, vector, lanes_broadcast(l, scalar), lanes_between(l, index, index + 1));
}

Node *lanes_one_by_one(Lanes l, Operation op, Type type, Node *left, Node *right) {
  if (!left || (!right && op != IR_CONVERT)) return NULL;
  Node *result = left;
  for (uint32_t i = 0; i < l.count; i++) {
    Node *lane = lanes_extract(l, left, i);
    lane = right ? put_binary(l.at, op, lane, lanes_extract(l, right, i))
                 : put_unary(l.at, op, type, lane);
    result = lanes_insert(lanes_of(l, type), result, i, lane);
  }
  return result;
}

static int64_t floating_bits(Lanes l, float value) {
  return l.type == TYPE_FLOAT ? (Value){.f = value}.i : (Value){.d = value}.j;
}

int64_t lanes_identity(Lanes l, uint32_t op) {
  bool is_floating = type_is_floating(l.type);
  switch (op) {
  case ARITH_MULTIPLY: return is_floating ? floating_bits(l, 1) : 1;
  case ARITH_AND: return -1;
  case LANES_MIN:
    return is_floating ? floating_bits(l, __builtin_inff()) : fact_of_type(l.type).max;
  case LANES_MAX:
    return is_floating ? floating_bits(l, -__builtin_inff()) : fact_of_type(l.type).min;
  default: return 0;
  }
}

/* The API allows any order, but this one rounds as its Java code does, so every tier agrees. */
static Node *reduce_in_order(Lanes l, Arithmetic op, Node *vector) {
  Node *total = ir_constant(l.at->graph, l.type, lanes_identity(l, op));
  for (uint32_t i = 0; i < l.count && total; i++) {
    Node *lane = lanes_extract(l, vector, i);
    total = lane ? put_binary(l.at, IR_ADD + op, total, lane) : NULL;
  }
  return total;
}

Node *lanes_reduce(Lanes l, uint32_t op, Node *vector, Node *mask) {
  if (mask) vector = lanes_blend(l, lanes_constant(l, lanes_identity(l, op)), vector, mask);
  if (type_is_floating(l.type) && (op == ARITH_ADD || op == ARITH_MULTIPLY))
    return reduce_in_order(l, op, vector);
  for (uint32_t half = l.count / 2; half > 0; half /= 2)
    vector = lanes_binary(l, op, vector, slide(l, vector, half));
  return lanes_extract(l, vector, 0);
}

/* ---- Rearranging. The indices are in range. ---- */

static Node *rearrange_bytes(Lanes l, Node *vector, Node *indices) {
  if (l.count <= LANE_GROUP_BYTES) return lanes_primitive(l, LANES_LOOK_UP, vector, indices);
  Node *within = lanes_bitwise(l, ARITH_AND, indices, lanes_constant(l, LANE_GROUP_BYTES - 1));
  Node *low = lanes_primitive(l, LANES_LOOK_UP, spread_group(l, vector, false), within);
  Node *high = lanes_primitive(l, LANES_LOOK_UP, spread_group(l, vector, true), within);
  return lanes_blend(l, low, high, lanes_compare(l, IF_GREATER, indices, within));
}

/* Turns each index i into the two of half its size, 2i and 2i + 1. */
static Node *split_indices(Lanes l, Node *indices) {
  uint32_t half_bits = lane_bits(l) / 2;
  Node *even = lanes_binary(l, ARITH_ADD, indices, indices);
  Node *both = lanes_bitwise(l, ARITH_OR, even,
                             lanes_shift(l, ARITH_SHIFT_LEFT, even, int_constant(l.at, half_bits)));
  return lanes_bitwise(l, ARITH_OR, both, lanes_constant(l, (int64_t)1 << half_bits));
}

static Node *rearrange(Lanes l, Node *vector, Node *indices) {
  if (lanes_have(l, LANES_PERMUTE)) return lanes_primitive(l, LANES_PERMUTE, indices, vector);
  if (l.type == TYPE_BYTE) return rearrange_bytes(l, vector, indices);
  Lanes halves = lanes_viewed_as(l, integer_of_size(type_size_shift(l.type) - 1));
  return rearrange(halves, vector, split_indices(l, indices));
}

Node *lanes_rearrange(Lanes l, Node *vector, Node *indices) {
  l = integer_lanes(l);
  return rearrange(l, vector, lanes_bitwise(l, ARITH_AND, indices, lanes_constant(l, l.count - 1)));
}

/* For each mask, the source of each lane in a byte. It is -1 for a lane that has none. */
static const void *compression_table(bool expands) {
  int8_t table[1 << MAX_COMPRESSED_LANES][MAX_COMPRESSED_LANES];
  memset(table, -1, sizeof table);
  for (uint32_t mask = 0; mask < COUNT_OF(table); mask++) {
    for (uint32_t lane = 0, packed = 0; lane < MAX_COMPRESSED_LANES; lane++) {
      if (!(mask >> lane & 1)) continue;
      table[mask][expands ? lane : packed] = (int8_t)(expands ? packed : lane);
      packed++;
    }
  }
  return lanes_table(table, sizeof table);
}

Node *lanes_compress(Lanes l, bool expands, Node *vector, Node *mask) {
  l = integer_lanes(l);
  Node *bits = l.count <= MAX_COMPRESSED_LANES ? lanes_mask_bits(l, mask) : NULL;
  if (!bits) return NULL;
  Access access = access_of_metadata(TYPE_VECTOR, 0, LOCATION_ANY);
  access.shift = access.vector_shift = __builtin_ctz(MAX_COMPRESSED_LANES);
  access.is_raw = true;
  Node *row =
      put_load(l.at, TYPE_VECTOR, ir_word(l.at->graph, compression_table(expands)), bits, access);
  Node *indices = lanes_convert(lanes_of(l, TYPE_BYTE), l.type, row);
  Node *has_source = lanes_compare(l, IF_GREATER, indices, lanes_constant(l, -1));
  return lanes_bitwise(l, ARITH_AND, lanes_rearrange(l, vector, indices), has_source);
}

/* ---- Masks ---- */

/* Each byte keeps a bit of its own, and a product then adds up those of a long in its top byte. */
static Node *gather_bits(Lanes bytes, Node *mask) {
  Cursor *at = bytes.at;
  int64_t own_bits[MAX_VECTOR_BYTES];
  for (uint32_t i = 0; i < COUNT_OF(own_bits); i++) own_bits[i] = 1 << i % 8;
  Node *kept = lanes_bitwise(bytes, ARITH_AND, mask, lanes_literal(bytes, own_bits));
  Node *bits = zero_constant(at, TYPE_LONG);
  for (uint32_t i = 0; kept && i < bytes.count; i += 8) {
    Node *part = lanes_extract(lanes_of(bytes, TYPE_LONG), kept, i / 8);
    part = put_with_constant(at, IR_MULTIPLY, part, 0x0101010101010101);
    part = put_with_constant(at, IR_SHIFT_RIGHT_UNSIGNED, part, 56);
    bits = put_binary(at, IR_OR, bits, put_with_constant(at, IR_SHIFT_LEFT, part, i));
  }
  return kept ? bits : NULL;
}

Node *lanes_mask_bits(Lanes l, Node *mask) {
  l = integer_lanes(l);
  if (!lanes_have(l, LANES_SIGN_BITS)) {
    mask = lanes_convert(l, TYPE_BYTE, mask);
    l = lanes_of(l, TYPE_BYTE);
  }
  if (!lanes_have(l, LANES_SIGN_BITS)) return gather_bits(l, mask);
  Node *bits = lanes_unary(l, LANES_SIGN_BITS, mask, 0);
  if (!bits) return NULL;
  return put_with_constant(l.at, IR_AND, put_unary(l.at, IR_CONVERT, TYPE_LONG, bits),
                           ((int64_t)1 << l.count) - 1);
}

/* Each lane gets the part of the bits that has its own, and tests that. */
Node *lanes_mask_of_bits(Lanes l, Node *bits) {
  l = integer_lanes(l);
  int64_t parts[MAX_VECTOR_BYTES], own_bits[MAX_VECTOR_BYTES];
  for (uint32_t i = 0; i < COUNT_OF(parts); i++) {
    parts[i] = i / lane_bits(l);
    own_bits[i] = (int64_t)1 << i % lane_bits(l);
  }
  Node *spread = l.type != TYPE_BYTE ? lanes_broadcast(l, bits)
                                     : lanes_primitive(l, LANES_LOOK_UP,
                                                       lanes_broadcast(lanes_of(l, TYPE_INT), bits),
                                                       lanes_literal(l, parts));
  Node *own = lanes_literal(l, own_bits);
  return lanes_compare(l, IF_EQUAL, lanes_bitwise(l, ARITH_AND, spread, own), own);
}
