/* Counts and reverses the bits of lanes, by looking up each half of a byte in a table (Muła, Kurz
 * and Lemire, "Faster population counts using AVX2 instructions"). */
#include "jit/opt/lanes/lanes.h"

static Lanes all_bytes(Lanes l) { return (Lanes){l.at, TYPE_BYTE, masm_vector_unit()->size_bytes}; }

static Node *shift_right(Lanes l, Node *vector, uint32_t count) {
  return lanes_shift(l, ARITH_SHIFT_RIGHT_UNSIGNED, vector, int_constant(l.at, count));
}

/* Each nibble's entry in the table, shifted left. */
static Node *look_up(Lanes l, const uint8_t table[static 16], uint32_t shift, Node *nibbles) {
  int64_t entries[MAX_VECTOR_BYTES];
  for (uint32_t i = 0; i < COUNT_OF(entries); i++) entries[i] = table[i % 16] << shift;
  return lanes_primitive(all_bytes(l), LANES_LOOK_UP, lanes_literal(all_bytes(l), entries),
                         nibbles);
}

/* The sum of the entries for each byte's two nibbles, of which the low one's is shifted left. */
static Node *map_nibbles(Lanes l, const uint8_t table[static 16], uint32_t shift, Node *vector) {
  Lanes bytes = all_bytes(l);
  Node *low =
      look_up(l, table, shift, lanes_bitwise(l, ARITH_AND, vector, lanes_constant(bytes, 15)));
  return lanes_binary(bytes, ARITH_ADD, low, look_up(l, table, 0, shift_right(bytes, vector, 4)));
}

Node *lanes_bit_count(Lanes l, Node *vector) {
  static const uint8_t counts[] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  Node *sums = map_nibbles(l, counts, 0, vector);
  if (l.type == TYPE_BYTE) return sums;
  for (uint32_t width = 8; width < lane_bits(l); width *= 2)
    sums = lanes_binary(l, ARITH_ADD, sums, shift_right(l, sums, width));
  return lanes_bitwise(l, ARITH_AND, sums, lanes_constant(l, UINT8_MAX));
}

Node *lanes_leading_zeros(Lanes l, Node *vector) {
  for (uint32_t width = 1; width < lane_bits(l); width *= 2)
    vector = lanes_bitwise(l, ARITH_OR, vector, shift_right(l, vector, width));
  return lanes_bit_count(l, lanes_not(l, vector));
}

Node *lanes_trailing_zeros(Lanes l, Node *vector) {
  Node *less = lanes_binary(l, ARITH_ADD, vector, lanes_constant(l, -1));
  return lanes_bit_count(l, lanes_bitwise(l, ARITH_AND, less, lanes_not(l, vector)));
}

Node *lanes_reverse_bytes(Lanes l, Node *vector) {
  if (l.type == TYPE_BYTE) return vector;
  int64_t sources[MAX_VECTOR_BYTES];
  for (uint32_t i = 0; i < COUNT_OF(sources); i++)
    sources[i] = (i % LANE_GROUP_BYTES) ^ (lane_bytes(l) - 1);
  return lanes_primitive(all_bytes(l), LANES_LOOK_UP, vector, lanes_literal(all_bytes(l), sources));
}

Node *lanes_reverse_bits(Lanes l, Node *vector) {
  static const uint8_t reversed[] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
  return lanes_reverse_bytes(l, map_nibbles(l, reversed, 4, vector));
}
