/* The macro assembler on SPARC: computing, converting and comparing. An int is kept sign-extended
 * to 64 bits. LEFT and RIGHT are scratch registers. Section numbers are the V9 manual's. */
#include "arch/sparcv9/operands.h"

static void sign_extend(Masm *m, Reg to, Reg from) { sparc_op(m, SPARC_sra, from, ZERO, to); }

/* ---- Arithmetic ---- */

static void floating_arithmetic(Masm *m, Arithmetic op, Type type, Reg to, Reg left,
                                Operand right) {
  static const SparcOp ops[][2] = {[ARITH_ADD] = {SPARC_fadds, SPARC_faddd},
                                   [ARITH_SUBTRACT] = {SPARC_fsubs, SPARC_fsubd},
                                   [ARITH_MULTIPLY] = {SPARC_fmuls, SPARC_fmuld},
                                   [ARITH_DIVIDE] = {SPARC_fdivs, SPARC_fdivd}};
  sparc_op(m, ops[op][is_wide(type)], left, floating_operand(m, type, right), to);
}

/* The instructions mask a count in a register as Java does. */
static void shift(Masm *m, Arithmetic op, Type type, Reg to, Reg left, Operand count) {
  static const SparcOp ops[][2] = {
      {SPARC_sll, SPARC_sllx}, {SPARC_sra, SPARC_srax}, {SPARC_srl, SPARC_srlx}};
  count = sparc_right_operand(m, TYPE_INT, count);
  if (count.kind == OPERAND_CONSTANT) count.constant &= is_wide(type) ? 63 : 31;
  sparc_operand(m, ops[op - ARITH_SHIFT_LEFT][is_wide(type)], left, count, to);
  bool clears_sign =
      op == ARITH_SHIFT_RIGHT_UNSIGNED && count.kind == OPERAND_CONSTANT && count.constant > 0;
  if (!is_wide(type) && op != ARITH_SHIFT_RIGHT && !clears_sign) sign_extend(m, to, to);
}

/* The least long divided by -1 is itself, without a trap (A.37). */
static void remainder_of(Masm *m, Reg to, Reg left, Operand right) {
  Reg divisor = sparc_register(m, TYPE_WORD, right, RIGHT);
  sparc_op(m, SPARC_sdivx, left, divisor, LEFT);
  sparc_op(m, SPARC_mulx, LEFT, divisor, LEFT);
  sparc_op(m, SPARC_sub, left, LEFT, to);
}

void masm_arithmetic(Masm *m, Arithmetic op, Type type, Reg to, Reg left, Operand right) {
  static const SparcOp ops[] = {
      [ARITH_ADD] = SPARC_add,      [ARITH_SUBTRACT] = SPARC_sub, [ARITH_MULTIPLY] = SPARC_mulx,
      [ARITH_DIVIDE] = SPARC_sdivx, [ARITH_AND] = SPARC_and,      [ARITH_OR] = SPARC_or,
      [ARITH_XOR] = SPARC_xor};
  ASSERT((to == SP) == (left == SP), "sp is biased");
  if (type_is_floating(type)) {
    floating_arithmetic(m, op, type, to, left, right);
  } else if (op >= ARITH_SHIFT_LEFT && op <= ARITH_SHIFT_RIGHT_UNSIGNED) {
    shift(m, op, type, to, left, right);
  } else if (op == ARITH_REMAINDER) {
    remainder_of(m, to, left, sparc_right_operand(m, type, right));
  } else {
    sparc_operand(m, ops[op], left, sparc_right_operand(m, type, right), to);
    if (!is_wide(type) && op <= ARITH_DIVIDE) sign_extend(m, to, to); /* + - * / may overflow */
  }
}

void masm_negate(Masm *m, Type type, Reg to, Reg from) {
  if (type_is_floating(type)) {
    sparc_op(m, is_wide(type) ? SPARC_fnegd : SPARC_fnegs, ZERO, from, to);
  } else {
    masm_arithmetic(m, ARITH_SUBTRACT, type, to, ZERO, in_reg(from));
  }
}

static void min_or_max(Masm *m, Extra op, Type type, Reg to, Reg left, Operand right) {
  Comparison keeps_left = op == EXTRA_MIN ? IF_LESS : IF_GREATER;
  right = sparc_right_operand(m, type, right);
  masm_select(m, to, &(Choice){keeps_left, type, type, in_reg(left), right, in_reg(left), right});
}

bool masm_has(Extra op, Type type) {
  return type_is_floating(type) ? op == EXTRA_ABS || op == EXTRA_SQRT
                                : op == EXTRA_MIN || op == EXTRA_MAX;
}

void masm_extra(Masm *m, Extra op, Type type, Reg to, Reg left, Operand right) {
  if (op == EXTRA_ABS) {
    sparc_op(m, is_wide(type) ? SPARC_fabsd : SPARC_fabss, ZERO, left, to);
  } else if (op == EXTRA_SQRT) {
    sparc_op(m, is_wide(type) ? SPARC_fsqrtd : SPARC_fsqrts, ZERO, left, to);
  } else {
    min_or_max(m, op, type, to, left, right);
  }
}

/* ---- Converting ---- */

static void convert_integer(Masm *m, Type to_type, Reg to, Type from_type, Reg from) {
  Type narrower = size_shift_of(to_type) < size_shift_of(from_type) ? to_type : from_type;
  if (type_on_stack(narrower) == narrower) {
    sign_extend(m, to, from);
    return;
  }
  int32_t unused_bits = 64 - (8 << size_shift_of(narrower));
  bool is_signed = narrower == TYPE_BYTE || narrower == TYPE_SHORT;
  sparc_immediate(m, SPARC_sllx, from, unused_bits, to);
  sparc_immediate(m, is_signed ? SPARC_srax : SPARC_srlx, to, unused_bits, to);
}

/* The instructions saturate as Java does (B.5), but a NaN has to become 0. */
static void truncate_floating(Masm *m, Type to_type, Reg to, Type from_type, Reg from) {
  static const SparcOp ops[][2] = {{SPARC_fstoi, SPARC_fstox}, {SPARC_fdtoi, SPARC_fdtox}};
  sparc_op(m, ops[is_wide(from_type)][is_wide(to_type)], ZERO, from, FLOAT_SCRATCH);
  masm_move(m, to_type, to, in_reg(FLOAT_SCRATCH));
  sparc_compare_floating(m, from_type, from, in_reg(from));
  sparc_move_if(m, (SparcCondition){CODES_FCC0, FCC_u}, constant(0), to);
}

void masm_convert(Masm *m, Type to_type, Reg to, Type from_type, Reg from) {
  static const SparcOp from_integer[][2] = {{SPARC_fitos, SPARC_fitod}, {SPARC_fxtos, SPARC_fxtod}};
  if (!type_is_floating(to_type)) {
    (type_is_floating(from_type) ? truncate_floating : convert_integer)(m, to_type, to, from_type,
                                                                        from);
  } else if (type_is_floating(from_type)) {
    sparc_op(m, is_wide(to_type) ? SPARC_fstod : SPARC_fdtos, ZERO, from, to);
  } else {
    masm_move(m, from_type, to, in_reg(from));
    sparc_op(m, from_integer[is_wide(from_type)][is_wide(to_type)], ZERO, to, to);
  }
}
