/* The target's SIMD operations. Vectors are kept in floating registers, and a Type is that of the
 * lanes. An operation works on a whole register, so a shorter vector has junk in the lanes above
 * it. A mask is a vector whose lanes have all their bits set, or none. Having a unit is optional.
 */
#pragma once

#include "jit/asm/masm.h"

/* The type of a whole vector, in the optimizer's graph and its records. */
#define TYPE_VECTOR ((Type)(TYPE_VOID + 1))

static inline bool needs_float_reg(Type type) {
  return type_is_floating(type) || type == TYPE_VECTOR;
}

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
  /* These give a scalar: the first lane, as an int at least; a bit for each lane's sign. */ \
  X(FIRST)                                                                                   \
  X(SIGN_BITS)                                                                               \
  /* The rest have functions of their own. */                                                \
  X(BROADCAST)                                                                               \
  X(LITERAL)                                                                                 \
  X(CONVERT)                                                                                 \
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

/* For lanes of several types and vectors of several sizes. Ints or floats beside longs or doubles
 * lie in the low half of their register. */
typedef struct MixedLanes {
  bool (*converts)(Type to, Type from);
  void (*convert)(Masm *m, Type to_type, Reg to, Type from_type, Reg from);
  /* Loads or stores a register's lowest bytes. Their number is a power of two. */
  void (*transfer)(Masm *m, bool is_load, uint32_t size_bytes, Reg reg, Address address);
  /* Stores the low bits of each int, as an `element`. */
  void (*store_narrowed)(Masm *m, Type element, Address to, Reg from);
} MixedLanes;

/* What a target adds so that vectors can be values of the graph. It needs MixedLanes too. */
typedef struct VectorValues {
  const char *features; /* of the processor, by the names that the JDK knows */
  /* Not both are in memory. */
  void (*move)(Masm *m, Operand to, Operand from);
  void (*blend)(Masm *m, Reg to, Reg if_clear, Reg if_set, Reg mask);
  /* These two touch no memory where the mask is clear, and load zeros there. */
  void (*transfer_masked)(Masm *m, bool is_load, Type type, Reg reg, Address address, Reg mask);
  /* The address's index is a vector of ints. `to` is none of the other registers. */
  void (*gather)(Masm *m, Type type, Reg to, Address from, Reg mask);
} VectorValues;

typedef struct VectorUnit {
  uint32_t size_bytes;
  /* `op` is an Arithmetic or a LaneOperation. */
  bool (*has)(uint32_t op, Type type);
  /* `right` is the operation's constant, or a register. With VectorValues, it may be memory. */
  void (*compute)(Masm *m, uint32_t op, Type type, Reg to, Reg left, Operand right);
  /* At any alignment. Where `element` is smaller than an int `type`, each is extended. */
  void (*load)(Masm *m, Type type, Reg to, Type element, Address from);
  void (*store)(Masm *m, Address to, Reg from);
  /* Fills every lane from a scalar, which is in a register of its own kind or anywhere else. */
  void (*broadcast)(Masm *m, Type type, Reg to, Operand from);
  /* Combines the int or long lanes of `vector`, which is lost, into the general register `to`. */
  void (*reduce)(Masm *m, uint32_t op, Type type, Reg to, Reg vector);
  /* Comes before code that knows nothing of vectors. It keeps only the scalars in registers. */
  void (*finish)(Masm *m);
  /* These three may be NULL. The first is used only if the target has the scalar operation. */
  void (*multiply_add)(Masm *m, Type type, Reg to, Reg left, Reg right, Reg addend);
  const MixedLanes *mixed;
  const VectorValues *values;
} VectorUnit;

/* NULL if the target uses no vectors on this processor. */
const VectorUnit *masm_vector_unit(void);
