/* The macro assembler on x86-64: branches, calls and frames. In optimized code, a jump that may be
 * hot is padded so that it crosses no 32-byte line, which some Intel processors decode slowly. */
#include "arch/x86_64/operands.h"
#include "jit/asm/convention.h"

X86Condition x86_compare(Masm *m, Comparison comparison, Type type, Operand left, Operand right) {
  static const X86Condition conditions[] = {CC_e,  CC_ne, CC_l,  CC_ge, CC_g,
                                            CC_le, CC_b,  CC_ae, CC_a,  CC_be};
  bool is_mirrored = left.kind == OPERAND_CONSTANT;
  if (is_mirrored) {
    Operand first = left;
    left = right;
    right = first;
  }
  uint32_t size = size_of(type);
  bool needs_scratch = right.kind == OPERAND_CONSTANT
                           ? !is_immediate(right)
                           : right.kind == OPERAND_MEMORY && left.kind == OPERAND_MEMORY;
  if (UNLIKELY(needs_scratch)) right = in_scratch(m, type, right);
  if (is_immediate(right) && right.constant == 0 && left.kind == OPERAND_REG) {
    x86_binary(m, X86_test, size, left.reg, left);
  } else if (is_immediate(right)) {
    x86_immediate(m, X86_cmp_imm, size, left, (int32_t)right.constant);
  } else if (left.kind == OPERAND_REG) {
    x86_binary(m, X86_cmp, size, left.reg, right);
  } else {
    x86_binary(m, X86_cmp_memory, size, right.reg, left);
  }
  return conditions[is_mirrored ? comparison_mirror(comparison) : comparison];
}

void masm_move_if(Masm *m, Comparison comparison, Type type, Operand left, Operand right, Reg to,
                  Operand from) {
  X86Condition condition = x86_compare(m, comparison, type, left, right);
  if (from.kind == OPERAND_CONSTANT) {
    x86_move_immediate(m, SCRATCH, (uint32_t)from.constant); /* unlike xor, it keeps the flags */
    from = in_reg(SCRATCH);
  }
  x86_cmov(m, condition, 4, to, from);
}

void masm_jump(Masm *m, Label label) {
  Position start = masm_position(m);
  x86_jump(m, label);
  x86_avoid_jcc_erratum(m, start);
}

FLATTEN void masm_branch(Masm *m, Comparison comparison, Type type, Operand left, Operand right,
                         Label to) {
  Position start = masm_position(m);
  x86_branch(m, x86_compare(m, comparison, type, left, right), to);
  x86_avoid_jcc_erratum(m, start);
}

void masm_branch_bits(Masm *m, Comparison comparison, Type type, Operand value, int32_t mask,
                      Label to) {
  Position start = masm_position(m);
  x86_immediate(m, X86_test_imm, mask == (uint8_t)mask ? 1 : size_of(type), value, mask);
  x86_branch(m, comparison == IF_EQUAL ? CC_e : CC_ne, to);
  x86_avoid_jcc_erratum(m, start);
}

void masm_jump_table(Masm *m, Reg index, const Label *labels, uint32_t count) {
  Label table = masm_label(m);
  x86_move_label(m, SCRATCH, table);
  masm_load_unsigned(m, SCRATCH, at_indexed(SCRATCH, index, 2, 0));
  Position start = masm_position(m);
  x86_jump_to(m, in_reg(SCRATCH));
  x86_avoid_jcc_erratum(m, start);
  /* Optimized code keeps its table out of the hot section, unless its instructions are counted. */
  bool moves_table = m->is_tuned_for_cpu && !m->is_cold && !m->instruction_counts;
  if (moves_table) masm_begin_cold(m);
  masm_bind_data(m, table);
  for (uint32_t i = 0; i < count; i++) x86_label_word(m, labels[i]);
  if (moves_table) masm_end_cold(m);
}

void masm_call(Masm *m, Operand destination) {
  Position start = masm_position(m);
  x86_call(m, destination);
  x86_avoid_jcc_erratum(m, start);
}
void masm_jump_out(Masm *m, Operand destination) { x86_jump_to(m, destination); }
void masm_trap(Masm *m) { x86_plain(m, X86_ud2); }

void masm_enter(Masm *m, uint32_t frame_bytes) {
  x86_push(m, RBP);
  masm_move(m, TYPE_WORD, RBP, in_reg(RSP));
  if (frame_bytes) x86_immediate(m, X86_sub_imm, 8, in_reg(RSP), (int32_t)frame_bytes);
}

void masm_leave(Masm *m) { x86_plain(m, X86_leave); }
void masm_return(Masm *m) {
  Position start = masm_position(m);
  x86_plain(m, X86_ret);
  x86_avoid_jcc_erratum(m, start);
}

static void transfer_callee_saved(Masm *m, bool is_load) {
  static const Reg saved[] = {RBX, R12, R13, R14, R15};
  for (uint32_t i = 0; i < COUNT_OF(saved); i++)
    emit_transfer(m, is_load, TYPE_WORD, saved[i], at(RBP, -WORD_BYTES * ((int64_t)i + 1)));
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
