/* The target's SIMD operations. Vectors are kept in floating registers, and a Type is that of the
 * lanes. An operation works on a whole register, so a shorter vector has junk in the lanes above
 * it. A mask is a vector whose lanes have all their bits set, or none. Having a unit is optional.
 */
#pragma once

#include "jit/asm/masm_optional.h"

/* The type of a whole vector, in the optimizer's graph and its records. */
#define TYPE_VECTOR ((Type)(TYPE_VOID + 1))

static inline bool needs_float_reg(Type type) {
  return type_is_floating(type) || type == TYPE_VECTOR;
}

static inline Type integer_of_size(uint32_t size_shift) { return (Type)(TYPE_BYTE + size_shift); }
static inline Type integer_like(Type type) { return integer_of_size(type_size_shift(type)); }

/* A lookup, and a slide, stays within each group of this many bytes. */
enum { LANE_GROUP_BYTES = 16, MAX_VECTOR_BYTES = 32 };

/* These continue the numbers of Arithmetic, whose shifts are by a constant. All have Java's
 * meaning, but that no count is masked. */
#define LANE_OPERATIONS(X)                                                                   \
  X(MIN)                                                                                     \
  X(MAX)                                                                                     \
  X(SQRT)                                                                                    \
  /* By a count in each lane. */                                                             \
  X(SHIFT_LEFT)                                                                              \
  X(SHIFT_RIGHT)                                                                             \
  X(SHIFT_RIGHT_UNSIGNED)                                                                    \
  /* By the first long on the right. */                                                      \
  X(SHIFT_ALL_LEFT)                                                                          \
  X(SHIFT_ALL_RIGHT)                                                                         \
  X(SHIFT_ALL_RIGHT_UNSIGNED)                                                                \
  X(ABS)                                                                                     \
  X(MIN_UNSIGNED)                                                                            \
  X(MAX_UNSIGNED)                                                                            \
  X(ADD_SATURATING)                                                                          \
  X(SUBTRACT_SATURATING)                                                                     \
  X(ADD_SATURATING_UNSIGNED)                                                                 \
  X(SUBTRACT_SATURATING_UNSIGNED)                                                            \
  /* The low halves of two longs, as unsigned. */                                            \
  X(MULTIPLY_HALVES)                                                                         \
  /* These give a mask. A NaN fails them. */                                                 \
  X(EQUAL)                                                                                   \
  X(GREATER)                                                                                 \
  X(AT_LEAST)                                                                                \
  /* The bytes on the left that those on the right number, within their group. */            \
  X(LOOK_UP)                                                                                 \
  /* The ints on the right that those on the left number. */                                 \
  X(PERMUTE)                                                                                 \
  /* The longs that a constant numbers, with two bits for each. */                           \
  X(PICK)                                                                                    \
  /* Drops a constant number of the lowest bytes. */                                         \
  X(SLIDE)                                                                                   \
  /* From the narrower integers of a constant Type. */                                       \
  X(WIDEN)                                                                                   \
  X(WIDEN_UNSIGNED)                                                                          \
  /* To ints. A NaN, or a value out of range, gives the least. */                            \
  X(TRUNCATE)                                                                                \
  /* From the lanes of a constant Type, as Java does, where the unit `converts`. */          \
  X(CONVERT)                                                                                 \
  /* To a whole number. The constant is EXTRA_FLOOR, EXTRA_CEIL or EXTRA_RINT. */            \
  X(ROUND)                                                                                   \
  /* These give a scalar: the first lane, as an int at least; a bit for each lane's sign. */ \
  X(FIRST)                                                                                   \
  X(SIGN_BITS)                                                                               \
  /* The rest have functions of their own. */                                                \
  X(BROADCAST)                                                                               \
  X(LITERAL)                                                                                 \
  X(MULTIPLY_ADD)                                                                            \
  X(BLEND)                                                                                   \
  X(MASKED_ACCESS)                                                                           \
  X(GATHER)

typedef enum LaneOperation {
  LANES_LAST_ARITHMETIC = ARITH_XOR,
#define X(name) LANES_##name,
  LANE_OPERATIONS(X)
#undef X
      LANE_OPERATION_COUNT,
} LaneOperation;

/* Lanes that become narrower gather at the low end of the register, and wider ones come from there.
 * A result may go to the register of any operand. */
typedef struct VectorUnit {
  uint32_t size_bytes;
  const char *features; /* of the processor, by the names that the JDK knows */
  /* `op` is an Arithmetic or a LaneOperation. */
  bool (*has)(uint32_t op, Type type);
  bool (*converts)(Type to, Type from);
  /* `right` is the operation's constant, a register or memory. */
  void (*compute)(Masm *m, uint32_t op, Type type, Reg to, Reg left, Operand right);
  /* This is used only if the target has the scalar operation. */
  void (*multiply_add)(Masm *m, Type type, Reg to, Reg left, Reg right, Reg addend);
  void (*blend)(Masm *m, Type type, Reg to, Reg if_clear, Reg if_set, Reg mask);
  /* Fills every lane from the low bits of a scalar, in a register of either kind or in memory. */
  void (*broadcast)(Masm *m, Type type, Reg to, Operand from);
  /* Of a whole vector, between registers and memory. */
  void (*move)(Masm *m, Operand to, Operand from);
  /* Loads or stores a register's lowest bytes, at any alignment. Their number is a power of two. */
  void (*transfer)(Masm *m, bool is_load, uint32_t size_bytes, Reg reg, Address address);
  /* Comes before code that knows nothing of vectors. It keeps only the scalars in registers. */
  void (*finish)(Masm *m);
  /* These two are for a unit that `has` them. They touch no memory where the mask is clear, and
   * load zeros there. A gather's index is a vector of ints, and its `to` is none of the operands.
   */
  void (*transfer_masked)(Masm *m, bool is_load, Type type, Reg reg, Address address, Reg mask);
  void (*gather)(Masm *m, Type type, Reg to, Address from, Reg mask);
} VectorUnit;

/* NULL if the target uses no vectors on this processor. */
const VectorUnit *masm_vector_unit(void);
