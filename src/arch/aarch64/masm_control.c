/* The macro assembler on AArch64: branches, calls and frames.
 *
 * A call leaves its return address in lr, and masm_enter stores that beside the caller's fp. From
 * then until masm_leave, lr holds nothing. */
#include "arch/aarch64/operands.h"
#include "jit/asm/convention.h"

/* `op` is b_if with a condition, or cbz or cbnz with a register. */
static void branch(Masm *m, A64Op op, bool is_wide, uint32_t operand, Label to) {
  if (masm_label_in_reach(m, to, NEAR_REACH_BYTES)) {
    a64_emit_to(m, op, is_wide, operand, to);
    masm_end_block(m); /* a branch ends a block, for counting machine instructions */
    return;
  }
  Label skip = masm_label(m);
  if (op == A64_b_if) {
    operand ^= 1; /* the opposite condition */
  } else {
    op = op == A64_cbz ? A64_cbnz : A64_cbz;
  }
  a64_emit_to(m, op, is_wide, operand, skip);
  masm_end_block(m);
  masm_jump(m, to);
  masm_bind(m, skip);
}

void a64_branch(Masm *m, A64Condition condition, Label to) {
  branch(m, A64_b_if, false, condition, to);
}

static void set_flags(Masm *m, Type type, Reg left, Operand right) {
  if (right.kind == OPERAND_CONSTANT) {
    int64_t value = constant_of(type, right);
    uint32_t field = 0;
    if (a64_immediate(value < 0 ? -(uint64_t)value : (uint64_t)value, &field)) {
      a64_emit(m, value < 0 ? A64_cmn_imm : A64_cmp_imm, is_wide(type), field_n(left) | field);
      return;
    }
  }
  a64_emit(m, left == SP ? A64_cmp_sp : A64_cmp, is_wide(type),
           field_n(left) | field_m(right_register(m, type, right)));
}

/* Unlike the right operand, this one stays in sp and is never the zero register. */
static Reg left_register(Masm *m, Type type, Operand left) {
  if (left.kind == OPERAND_REG) return left.reg;
  masm_move(m, type, SECOND_SCRATCH, left);
  return SECOND_SCRATCH;
}

A64Condition a64_compare(Masm *m, Comparison comparison, Type type, Operand left, Operand right) {
  static const A64Condition conditions[] = {CC_eq, CC_ne, CC_lt, CC_ge, CC_gt,
                                            CC_le, CC_lo, CC_hs, CC_hi, CC_ls};
  set_flags(m, type, left_register(m, type, left), right);
  return conditions[comparison];
}

void a64_compare_floating(Masm *m, Type type, Reg left, Operand right) {
  a64_emit(m, A64_fcmp, is_wide(type), field_n(left) | field_m(right_register(m, type, right)));
}

void masm_jump(Masm *m, Label label) { a64_emit_to(m, A64_b, false, 0, label); }

void masm_branch(Masm *m, Comparison comparison, Type type, Operand left, Operand right, Label to) {
  if (comparison <= IF_NOT_EQUAL && is_zero(right)) { /* == or != */
    branch(m, comparison == IF_EQUAL ? A64_cbz : A64_cbnz, is_wide(type),
           field_d(in_register(m, type, left, SCRATCH)), to);
  } else {
    a64_branch(m, a64_compare(m, comparison, type, left, right), to);
  }
}

void masm_branch_bits(Masm *m, Comparison comparison, Type type, Operand value, int32_t mask,
                      Label to) {
  a64_logical(m, A64_ands, type, ZR, in_register(m, type, value, SECOND_SCRATCH), constant(mask));
  a64_branch(m, comparison == IF_EQUAL ? CC_eq : CC_ne, to);
}

bool masm_floating_branch_needs_temp(void) { return false; }

/* `if_unordered` says whether to branch for a NaN, which sets only C and V. */
void masm_branch_floating(Masm *m, Comparison comparison, bool if_unordered, Type type, Reg left,
                          Operand right, UNUSED Reg temp, Label to) {
  static const A64Condition conditions[][6] = {[false] = {CC_eq, CC_mi, CC_mi, CC_ge, CC_gt, CC_ls},
                                               [true] = {CC_eq, CC_ne, CC_lt, CC_hs, CC_hi, CC_le}};
  a64_compare_floating(m, type, left, right);
  a64_branch(m, conditions[if_unordered][comparison], to);
  if (comparison == IF_EQUAL && if_unordered) a64_branch(m, CC_vs, to);
  if (comparison == IF_NOT_EQUAL && !if_unordered) a64_branch(m, CC_gt, to);
}

void masm_jump_table(Masm *m, Reg index, const Label *labels, uint32_t count) {
  Label table = masm_label(m);
  masm_address_of_label(m, SCRATCH, table);
  masm_load_unsigned(m, SCRATCH, at_indexed(SCRATCH, index, 2, 0));
  masm_jump_out(m, in_reg(SCRATCH));
  masm_bind_data(m, table);
  for (uint32_t i = 0; i < count; i++) a64_label_word(m, labels[i]);
}

size_t masm_call_reach_bytes(void) { return FAR_REACH_BYTES; }

static void go_out(Masm *m, A64Op direct, A64Op indirect, Operand destination) {
  if (destination.kind == OPERAND_CONSTANT) {
    a64_emit_out(m, direct, meta_address((MetaRef)destination.constant));
  } else {
    a64_emit(m, indirect, false, field_n(in_register(m, TYPE_WORD, destination, SCRATCH)));
  }
}

void masm_call(Masm *m, Operand destination) { go_out(m, A64_bl, A64_blr, destination); }
void masm_jump_out(Masm *m, Operand destination) { go_out(m, A64_b, A64_br, destination); }
void masm_trap(Masm *m) { a64_emit(m, A64_udf, false, 0); }

void masm_pad(Masm *m, uint32_t size_bytes) {
  for (uint32_t i = 0; i < size_bytes / INSTRUCTION_BYTES; i++) a64_emit(m, A64_nop, false, 0);
}

void masm_enter(Masm *m, uint32_t frame_bytes) {
  a64_emit(m, A64_push_pair, true, field_d(FP) | field_a(LR));
  masm_move(m, TYPE_WORD, FP, in_reg(SP));
  if (frame_bytes) a64_add_immediate(m, true, SP, SP, -(int64_t)frame_bytes);
}

void masm_leave(Masm *m) {
  masm_move(m, TYPE_WORD, SP, in_reg(FP));
  a64_emit(m, A64_pop_pair, true, field_d(FP) | field_a(LR));
}

void masm_return(Masm *m) { a64_emit(m, A64_ret, false, 0); }

/* x19 to x28, and the lower halves of v8 to v15. */
static void transfer_callee_saved(Masm *m, bool is_load) {
  Address slot = at(FP, 0);
  FOR_EACH_REG(reg, REG_RANGE(R(19), R(28)) | REG_RANGE(V(8), V(15))) {
    slot.offset -= WORD_BYTES;
    emit_transfer(m, is_load, TYPE_WORD, (Reg)reg, slot);
  }
}

void masm_enter_from_c(Masm *m, uint32_t frame_bytes) {
  masm_enter(m, frame_bytes);
  transfer_callee_saved(m, false);
}

void masm_return_to_c(Masm *m) {
  transfer_callee_saved(m, true);
  masm_leave(m);
  masm_return(m);
}
