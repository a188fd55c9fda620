/* What the files of x86-64's macro assembler share: helpers that fit an Operand to what an
 * instruction takes. They may clobber SCRATCH and FLOAT_SCRATCH, and no other register. */
#pragma once

#include "arch/x86_64/assembler.h"
#include "jit/asm/masm.h"

#include <sys/platform/x86.h>

/* Whether the code may use an extension, by glibc's name for it. */
#define MAY_USE(m, feature) ((m)->is_tuned_for_cpu && CPU_FEATURE_ACTIVE(feature))

/* The size of a value in memory, where a reference is a full pointer. */
static inline uint32_t size_of(Type type) {
  return type == TYPE_REFERENCE ? 8 : 1U << type_size_shift(type);
}

static inline bool is_immediate(Operand operand) {
  return operand.kind == OPERAND_CONSTANT && fits_int32(operand.constant);
}

static inline bool operand_uses(Operand operand, Reg reg) {
  return operand.kind == OPERAND_MEMORY
             ? operand.address.base == reg || operand.address.index == reg
             : operand.reg == reg;
}

/* masm_move, out of line as it is seldom needed. */
void x86_move_to_scratch(Masm *m, Type type, Reg scratch, Operand from);

/* Moves `operand` to the scratch register for its type. */
static inline Operand in_scratch(Masm *m, Type type, Operand operand) {
  Reg scratch = type_is_floating(type) ? FLOAT_SCRATCH : SCRATCH;
  x86_move_to_scratch(m, type, scratch, operand);
  return in_reg(scratch);
}

static inline Operand not_constant(Masm *m, Type type, Operand operand) {
  return operand.kind == OPERAND_CONSTANT ? in_scratch(m, type, operand) : operand;
}

static inline bool must_save(const Masm *m, Reg reg, Reg to) {
  return reg != to && (m->live & reg_bit(reg));
}

/* `to = left OP right`, by an SSE instruction or its AVX form. */
void x86_floating(Masm *m, X86Op op, bool commutes, Type type, Reg to, Reg left, Operand right);
/* A shift or rotation whose count is in a register or memory. */
void x86_shift_by_cl(Masm *m, X86Op op, Type type, Reg to, Reg left, Operand count);

/* Sets the flags, and returns the condition that then means `comparison`. */
X86Condition x86_compare(Masm *m, Comparison comparison, Type type, Operand left, Operand right);
void x86_compare_floating(Masm *m, Type type, Reg left, Operand right);
