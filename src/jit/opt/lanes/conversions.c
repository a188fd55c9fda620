/* Converts lanes from one type to another. Those that become narrower gather at the low end of the
 * register, and those that become wider come from there. */
#include "jit/opt/lanes/lanes.h"

enum { PICK_EVEN_LONGS = 0x08 };

/* Keeps the low half of each lane. */
static Node *halve(Lanes l, Node *vector) {
  Lanes bytes = lanes_viewed_as(l, TYPE_BYTE);
  uint32_t half = lane_bytes(l) / 2;
  int64_t sources[MAX_VECTOR_BYTES];
  for (uint32_t i = 0; i < COUNT_OF(sources); i++)
    sources[i] = (i / half * 2 * half + i % half) % LANE_GROUP_BYTES;
  vector = lanes_primitive(bytes, LANES_LOOK_UP, vector, lanes_literal(bytes, sources));
  if (bytes.count <= LANE_GROUP_BYTES) return vector;
  return lanes_unary(lanes_of(l, TYPE_LONG), LANES_PICK, vector, PICK_EVEN_LONGS);
}

static Node *resize(Lanes l, Type to, Node *vector) {
  if (to > l.type) return lanes_unary(lanes_of(l, to), LANES_WIDEN, vector, l.type);
  for (; l.type > to; l.type--) vector = halve(l, vector);
  return vector;
}

Node *lanes_widen_unsigned(Lanes l, Type to, Node *vector) {
  return lanes_unary(lanes_of(l, to), LANES_WIDEN_UNSIGNED, vector, l.type);
}

static Node *double_constant(Lanes l, double value) {
  return lanes_constant(l, (Value){.d = value}.j);
}

/* A NaN becomes zero beforehand. What is too large gives the least int, whose bits are inverted. */
static Node *to_ints(Lanes l, Node *vector) {
  Node *number = lanes_bitwise(l, ARITH_AND, vector, lanes_compare(l, IF_EQUAL, vector, vector));
  Node *limit = l.type == TYPE_FLOAT ? lanes_constant(l, (Value){.f = 0x1p31F}.i)
                                     : double_constant(l, 0x1p31);
  Node *is_large =
      resize(integer_lanes(l), TYPE_INT, lanes_compare(l, IF_GREATER_OR_EQUAL, vector, limit));
  return lanes_bitwise(l, ARITH_XOR, lanes_unary(l, LANES_TRUNCATE, number, 0), is_large);
}

/* Each half of a long is put in the fraction of a power of two. Taking the powers away again is
 * exact, so only the sum of the halves is rounded. */
static Node *longs_to_doubles(Lanes l, Node *vector) {
  Lanes doubles = lanes_of(l, TYPE_DOUBLE);
  Node *low = lanes_bitwise(l, ARITH_AND, vector, lanes_constant(l, UINT32_MAX));
  low = lanes_bitwise(l, ARITH_OR, low, double_constant(l, 0x1p52));
  Node *high = lanes_shift(l, ARITH_SHIFT_RIGHT_UNSIGNED, vector, int_constant(l.at, 32));
  high = lanes_bitwise(l, ARITH_XOR, high, double_constant(l, 0x1p84 + 0x1p63));
  high = lanes_binary(doubles, ARITH_SUBTRACT, high, double_constant(l, 0x1p84 + 0x1p63 + 0x1p52));
  return lanes_binary(doubles, ARITH_ADD, high, low);
}

Node *lanes_convert(Lanes l, Type to, Node *vector) {
  if (to == l.type) return vector;
  if (!type_is_floating(l.type) && !type_is_floating(to)) return resize(l, to, vector);
  if (masm_vector_unit()->converts(to, l.type))
    return lanes_unary(lanes_of(l, to), LANES_CONVERT, vector, l.type);
  if (l.type == TYPE_LONG && to == TYPE_DOUBLE) return longs_to_doubles(l, vector);
  if (l.type == TYPE_LONG || to == TYPE_LONG)
    return lanes_one_by_one(l, IR_CONVERT, to, vector, NULL);
  if (l.type == TYPE_INT || (type_is_floating(l.type) && type_is_floating(to))) return NULL;
  Node *ints = type_is_floating(l.type) ? to_ints(l, vector) : resize(l, TYPE_INT, vector);
  return lanes_convert(lanes_of(l, TYPE_INT), to, ints);
}
