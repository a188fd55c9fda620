/* The target's SIMD operations, for vectorized loops. Vectors are kept in floating registers, and
 * are never live at a safepoint. A Type is that of the lanes. Defining a unit is optional. */
#pragma once

#include "jit/asm/masm.h"

/* These continue the numbers of Arithmetic, whose shifts are by a constant. The shifts here take a
 * count from each lane. All have Java's meaning, but that no count is masked. */
typedef enum LaneOperation {
  LANES_MIN = ARITH_XOR + 1,
  LANES_MAX,
  LANES_SQRT,
  LANES_SHIFT_LEFT,
  LANES_SHIFT_RIGHT,
  LANES_SHIFT_RIGHT_UNSIGNED,
  LANE_OPERATION_COUNT,
} LaneOperation;

/* For loops whose values have several types. Ints or floats beside longs or doubles lie in the low
 * half of their register. */
typedef struct MixedLanes {
  bool (*converts)(Type to, Type from);
  void (*convert)(Masm *m, Type to_type, Reg to, Type from_type, Reg from);
  void (*transfer_half)(Masm *m, bool is_load, Reg reg, Address address);
  /* Stores the low bits of each int, as an `element`. */
  void (*store_narrowed)(Masm *m, Type element, Address to, Reg from);
} MixedLanes;

typedef struct VectorUnit {
  uint32_t size_bytes;
  /* `op` is an Arithmetic or a LaneOperation. */
  bool (*has)(uint32_t op, Type type);
  /* `right` is a register, or the count of a shift. */
  void (*compute)(Masm *m, uint32_t op, Type type, Reg to, Reg left, Operand right);
  /* At any alignment. Where `element` is smaller than an int `type`, each is extended. */
  void (*load)(Masm *m, Type type, Reg to, Type element, Address from);
  void (*store)(Masm *m, Address to, Reg from);
  /* Fills every lane from a scalar, which is in a register of its own kind or anywhere else. */
  void (*broadcast)(Masm *m, Type type, Reg to, Operand from);
  /* Combines the int or long lanes of `vector`, which is lost, into the general register `to`. */
  void (*reduce)(Masm *m, uint32_t op, Type type, Reg to, Reg vector);
  /* Comes after the last use of a vector. Scalars in floating registers are kept. */
  void (*finish)(Masm *m);
  /* These two may be NULL. The first is used only if the target has the scalar operation. */
  void (*multiply_add)(Masm *m, Type type, Reg to, Reg left, Reg right, Reg addend);
  const MixedLanes *mixed;
} VectorUnit;

/* NULL if the target uses no vectors on this processor. */
const VectorUnit *masm_vector_unit(void);
