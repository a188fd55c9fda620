/* What the files of AArch64's macro assembler share: helpers that fit an Operand to what an
 * instruction takes. They may clobber the scratch registers of assembler.h, and no others. */
#pragma once

#include "arch/aarch64/assembler.h"
#include "jit/asm/masm_optional.h"

/* A reference is a full pointer here. */
static inline bool is_wide(Type type) {
  return type == TYPE_REFERENCE || type_size_shift(type) == 3;
}

static inline uint32_t width_bits(Type type) { return is_wide(type) ? 64 : 32; }

static inline bool is_zero(Operand operand) {
  return operand.kind == OPERAND_CONSTANT && operand.constant == 0;
}

/* Sign-extended, whichever way it was given. */
static inline int64_t constant_of(Type type, Operand operand) {
  return is_wide(type) ? operand.constant : (int32_t)operand.constant;
}

/* A register that holds the operand, for a field in which 31 is zero. */
static inline Reg in_register(Masm *m, Type type, Operand operand, Reg scratch) {
  if (operand.kind == OPERAND_REG && operand.reg != SP) return operand.reg;
  if (is_zero(operand) && !reg_is_float(scratch)) return ZR;
  masm_move(m, type, scratch, operand);
  return scratch;
}

static inline Reg right_register(Masm *m, Type type, Operand operand) {
  return in_register(m, type, operand, type_is_floating(type) ? FLOAT_SCRATCH : SCRATCH);
}

/* `to = left OP right` */
static inline void a64_binary(Masm *m, A64Op op, Type type, Reg to, Reg left, Operand right) {
  a64_emit(m, op, is_wide(type), fields(to, left, right_register(m, type, right)));
}

static inline void a64_unary(Masm *m, A64Op op, Type type, Reg to, Reg from) {
  a64_emit(m, op, is_wide(type), field_d(to) | field_n(from));
}

/* Emits csel, csinc or csneg. */
static inline void a64_choose(Masm *m, A64Op op, Type type, A64Condition condition, Reg to,
                              Reg if_true, Reg if_false) {
  a64_emit(m, op, is_wide(type), fields(to, if_true, if_false) | field_condition(condition));
}

/* `op` is and, orr, eor or ands. */
void a64_logical(Masm *m, A64Op op, Type type, Reg to, Reg left, Operand right);
/* Sets the flags, and returns the condition that then means `comparison`. */
A64Condition a64_compare(Masm *m, Comparison comparison, Type type, Operand left, Operand right);
void a64_compare_floating(Masm *m, Type type, Reg left, Operand right);
void a64_branch(Masm *m, A64Condition condition, Label to);
