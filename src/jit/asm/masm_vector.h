/* The target's SIMD operations, for vectorized loops. Vectors are kept in floating registers, and
 * are never live at a safepoint. A Type is that of the lanes. Defining a unit is optional. */
#pragma once

#include "jit/asm/masm.h"

/* These continue the numbers of Arithmetic. All have Java's meaning; a shift is by a constant. */
typedef enum LaneOperation { LANES_MIN = ARITH_XOR + 1, LANES_MAX, LANES_SQRT } LaneOperation;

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
} VectorUnit;

/* NULL if the target uses no vectors on this processor. */
const VectorUnit *masm_vector_unit(void);
