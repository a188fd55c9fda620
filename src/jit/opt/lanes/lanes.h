/* Operations on vectors, as nodes of the graph. Each is one of the target's own if it has that, and
 * else is composed of others, so that their constants are shared and move out of loops.
 *
 * A function returns NULL if the target has no way, or if a vector that it is given is NULL. What
 * it has put by then is pure, and so disappears. */
#pragma once

#include "jit/opt/fold/cursor.h"

/* Where to put nodes, and the shape of their vectors. */
typedef struct Lanes {
  Cursor *at;
  Type type;
  uint32_t count;
} Lanes;

static inline uint32_t lane_bytes(Lanes l) { return 1U << type_size_shift(l.type); }
static inline uint32_t lane_bits(Lanes l) { return 8 * lane_bytes(l); }
static inline uint32_t lanes_bytes(Lanes l) { return l.count * lane_bytes(l); }
static inline bool lanes_have(Lanes l, uint32_t op) { return masm_vector_unit()->has(op, l.type); }
/* As many lanes of another type. */
static inline Lanes lanes_of(Lanes l, Type type) { return (Lanes){l.at, type, l.count}; }
static inline Lanes integer_lanes(Lanes l) { return lanes_of(l, integer_like(l.type)); }

/* The same bytes, as lanes of another type. */
static inline Lanes lanes_viewed_as(Lanes l, Type type) {
  return (Lanes){l.at, type, lanes_bytes(l) >> type_size_shift(type)};
}

/* ---- primitives.c: single nodes ---- */

/* One of the target's operations, with its constant, or with a second vector. */
Node *lanes_unary(Lanes l, uint32_t op, Node *vector, uint32_t operand);
Node *lanes_primitive(Lanes l, uint32_t op, Node *left, Node *right);
Node *lanes_multiply_add(Lanes l, Node *left, Node *right, Node *addend);
Node *lanes_blend(Lanes l, Node *if_clear, Node *if_set, Node *mask);
/* Each lane takes the scalar's low bits. */
Node *lanes_broadcast(Lanes l, Node *scalar);
Node *lanes_constant(Lanes l, int64_t bits);
/* A lasting copy of the bytes, which is shared with all equal ones. */
const void *lanes_table(const void *bytes, uint32_t size_bytes);
/* Has the low bits of a value for each lane, and zeros above them. */
Node *lanes_literal(Lanes l, const int64_t *values);
/* Each lane has its own number, as an integer. */
Node *lanes_numbered(Lanes l);
/* A mask of the lanes from `start` up to `end`. It is clear above them, to the register's end. */
Node *lanes_between(Lanes l, uint32_t start, uint32_t end);
/* Clears the junk above the vector. */
Node *lanes_padded(Lanes l, Node *vector);

/* ---- arithmetic.c ---- */

/* `op` is an Arithmetic other than a shift, or a LaneOperation from MIN to the saturating ones.
 * No divisor is zero. */
Node *lanes_binary(Lanes l, uint32_t op, Node *left, Node *right);
/* These work on the bits of lanes of any type. */
Node *lanes_bitwise(Lanes l, Arithmetic op, Node *left, Node *right);
Node *lanes_not(Lanes l, Node *vector);
Node *lanes_negate(Lanes l, Node *vector);
Node *lanes_abs(Lanes l, Node *vector);
Node *lanes_compare(Lanes l, Comparison comparison, Node *left, Node *right);
/* The count is an int or a vector, and is below the lanes' bits. */
Node *lanes_shift(Lanes l, Arithmetic op, Node *vector, Node *count);
Node *lanes_rotate(Lanes l, bool is_left, Node *vector, Node *count);

/* ---- bits.c ---- */

Node *lanes_bit_count(Lanes l, Node *vector);
Node *lanes_leading_zeros(Lanes l, Node *vector);
Node *lanes_trailing_zeros(Lanes l, Node *vector);
Node *lanes_reverse_bytes(Lanes l, Node *vector);
Node *lanes_reverse_bits(Lanes l, Node *vector);

/* ---- permutations.c: work across lanes ---- */

/* A scalar has the lanes' type as the stack holds it. */
Node *lanes_extract(Lanes l, Node *vector, uint32_t index);
Node *lanes_insert(Lanes l, Node *vector, uint32_t index, Node *scalar);
/* For what the target can't do with vectors: a scalar operation on each lane, whose result has
 * `type`. A conversion has no `right`. */
Node *lanes_one_by_one(Lanes l, Operation op, Type type, Node *left, Node *right);
/* The bits of the value that `op` leaves any other unchanged by. */
int64_t lanes_identity(Lanes l, uint32_t op);
/* `mask` may be NULL. Floating sums and products are taken in the order of the lanes. */
Node *lanes_reduce(Lanes l, uint32_t op, Node *vector, Node *mask);
/* The indices are integers of the lanes' size, and wrap around. */
Node *lanes_rearrange(Lanes l, Node *vector, Node *indices);
/* Moves the mask's lanes down to the first ones, or the first ones up to them. The rest are 0. */
Node *lanes_compress(Lanes l, bool expands, Node *vector, Node *mask);
/* These turn a mask into a long with a bit for each lane, and back. */
Node *lanes_mask_bits(Lanes l, Node *mask);
Node *lanes_mask_of_bits(Lanes l, Node *bits);

/* ---- conversions.c ---- */

/* As Java's casts do. The lanes of both types must fit in a register. */
Node *lanes_convert(Lanes l, Type to, Node *vector);
Node *lanes_widen_unsigned(Lanes l, Type to, Node *vector);
