/* Fitting the macro assembler's operands to what SPARC instructions take.
 *
 * ADDRESS belongs to sparc_reach, and LEFT and RIGHT take the operands that are not in registers.
 * Only a comparison sets the condition codes, so operands may be fetched between it and its use. */
#pragma once

#include "arch/sparcv9/assembler.h"

/* A register that holds `operand`: its own, ZERO or `scratch`. */
Reg sparc_register(Masm *m, Type type, Operand operand, Reg scratch);
/* `operand` as a constant, or in a register that may be RIGHT. */
Operand sparc_right_operand(Masm *m, Type type, Operand operand);

static inline Reg floating_operand(Masm *m, Type type, Operand operand) {
  return sparc_register(m, type, operand, FLOAT_SCRATCH);
}

/* Sets %fcc0. */
void sparc_compare_floating(Masm *m, Type type, Reg left, Operand right);
