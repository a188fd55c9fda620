/* The macro assembler on SPARC: comparing, choosing and branching. LEFT and RIGHT are scratch. */
#include "arch/sparcv9/operands.h"

static SparcCondition condition_of(Comparison comparison, Type type) {
  static const uint8_t tests[] = {ICC_e,  ICC_ne, ICC_l,  ICC_ge, ICC_g,
                                  ICC_le, ICC_cs, ICC_cc, ICC_gu, ICC_leu};
  return (SparcCondition){is_wide(type) ? CODES_XCC : CODES_ICC, tests[comparison]};
}

static SparcCondition floating_condition(Comparison comparison, bool if_unordered) {
  static const uint8_t tests[][2] = {{FCC_e, FCC_ue},   {FCC_lg, FCC_ne}, {FCC_l, FCC_ul},
                                     {FCC_ge, FCC_uge}, {FCC_g, FCC_ug},  {FCC_le, FCC_ule}};
  return (SparcCondition){CODES_FCC0, tests[comparison][if_unordered]};
}

/* Sets the condition codes, and returns the condition that then means `comparison`. */
static SparcCondition compare(Masm *m, Comparison comparison, Type type, Operand left,
                              Operand right) {
  bool is_mirrored = left.kind == OPERAND_CONSTANT;
  Reg first = sparc_register(m, type, is_mirrored ? right : left, LEFT);
  sparc_operand(m, SPARC_subcc, first, sparc_right_operand(m, type, is_mirrored ? left : right),
                ZERO);
  return condition_of(is_mirrored ? comparison_mirror(comparison) : comparison, type);
}

void sparc_compare_floating(Masm *m, Type type, Reg left, Operand right) {
  sparc_op(m, is_wide(type) ? SPARC_fcmpd : SPARC_fcmps, left, floating_operand(m, type, right),
           ZERO);
}

/* ---- Choosing ---- */

void masm_compare(Masm *m, Type type, Reg to, Reg left, Operand right, int unordered) {
  SparcCondition greater = condition_of(IF_GREATER, type);
  SparcCondition less = condition_of(IF_LESS, type);
  if (type_is_floating(type)) { /* `unordered` is the result for a NaN */
    sparc_compare_floating(m, type, left, right);
    greater = floating_condition(IF_GREATER, unordered > 0);
    less = floating_condition(IF_LESS, unordered < 0);
  } else {
    compare(m, IF_LESS, type, in_reg(left), right);
  }
  sparc_move_constant(m, TYPE_INT, to, 0);
  sparc_move_if(m, greater, constant(1), to);
  sparc_move_if(m, less, constant(-1), to);
}

void masm_select(Masm *m, Reg to, const Choice *choice) {
  SparcCondition holds =
      compare(m, choice->comparison, choice->compared_type, choice->left, choice->right);
  Reg if_true = sparc_register(m, choice->type, choice->if_true, LEFT);
  Reg if_false = sparc_register(m, choice->type, choice->if_false, RIGHT);
  if (to == if_true) {
    sparc_move_if(m, sparc_negate(holds), in_reg(if_false), to);
  } else {
    masm_move(m, TYPE_WORD, to, in_reg(if_false));
    sparc_move_if(m, holds, in_reg(if_true), to);
  }
}

void masm_move_if(Masm *m, Comparison comparison, Type type, Operand left, Operand right, Reg to,
                  Operand from) {
  SparcCondition holds = compare(m, comparison, type, left, right);
  Reg value = from.kind == OPERAND_MEMORY ? LEFT : sparc_register(m, TYPE_WORD, from, LEFT);
  if (from.kind == OPERAND_MEMORY) masm_load_unsigned(m, value, from.address);
  sparc_move_if(m, holds, in_reg(value), to);
}

/* ---- Branching ---- */

void masm_branch(Masm *m, Comparison comparison, Type type, Operand left, Operand right, Label to) {
  if (comparison <= IF_NOT_EQUAL && right.kind == OPERAND_CONSTANT && right.constant == 0) {
    sparc_branch_zero(m, comparison == IF_EQUAL, sparc_register(m, type, left, LEFT), to);
  } else {
    sparc_branch(m, compare(m, comparison, type, left, right), to);
  }
}

void masm_branch_bits(Masm *m, Comparison comparison, Type type, Operand value, int32_t mask,
                      Label to) {
  sparc_operand(m, SPARC_andcc, sparc_register(m, type, value, LEFT), constant(mask), ZERO);
  sparc_branch(m, condition_of(comparison, type), to);
}

bool masm_floating_branch_needs_temp(void) { return false; }

void masm_branch_floating(Masm *m, Comparison comparison, bool if_unordered, Type type, Reg left,
                          Operand right, UNUSED Reg temp, Label to) {
  sparc_compare_floating(m, type, left, right);
  sparc_branch(m, floating_condition(comparison, if_unordered), to);
}

void masm_jump_table(Masm *m, Reg index, const Label *labels, uint32_t count) {
  Label table = masm_label(m);
  masm_address_of_label(m, LEFT, table);
  masm_load_unsigned(m, LEFT, at_indexed(LEFT, index, 2, 0));
  masm_jump_out(m, in_reg(LEFT));
  masm_bind_data(m, table);
  for (uint32_t i = 0; i < count; i++) sparc_label_word(m, labels[i]);
}
