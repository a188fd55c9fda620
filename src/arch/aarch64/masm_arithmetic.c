/* The macro assembler on AArch64: computing. Division, shifts, conversions from floating point, and
 * fmin and fmax all have Java's meaning as they are. */
#include "arch/aarch64/operands.h"

static void add_or_subtract(Masm *m, bool subtracts, Type type, Reg to, Reg left, Operand right) {
  if (right.kind == OPERAND_CONSTANT) {
    uint64_t amount = (uint64_t)constant_of(type, right);
    a64_add_immediate(m, is_wide(type), to, left, (int64_t)(subtracts ? -amount : amount));
  } else if (to == SP || left == SP) {
    a64_binary(m, subtracts ? A64_sub_sp : A64_add_sp, type, to, left, right);
  } else {
    a64_binary(m, subtracts ? A64_sub : A64_add, type, to, left, right);
  }
}

void a64_logical(Masm *m, A64Op op, Type type, Reg to, Reg left, Operand right) {
  _Static_assert(A64_ands_imm - A64_and_imm == A64_ands - A64_and, "in the same order");
  uint32_t mask = 0;
  if (right.kind == OPERAND_CONSTANT && a64_mask((uint64_t)right.constant, is_wide(type), &mask)) {
    a64_emit(m, op - A64_and + A64_and_imm, is_wide(type), field_d(to) | field_n(left) | mask);
  } else {
    a64_binary(m, op, type, to, left, right);
  }
}

/* Takes the bits of `from` up to `top`, and rotates them right. */
static void move_bits(Masm *m, bool is_signed, Type type, Reg to, Reg from, uint32_t rotation,
                      uint32_t top) {
  a64_emit(m, is_signed ? A64_sbfm : A64_ubfm, is_wide(type),
           field_d(to) | field_n(from) | field_rotation(rotation) | field_amount(top));
}

static void shift(Masm *m, A64Op op, Type type, Reg to, Reg left, Operand count) {
  if (count.kind != OPERAND_CONSTANT) {
    a64_emit(m, op, is_wide(type), fields(to, left, right_register(m, TYPE_INT, count)));
    return;
  }
  uint32_t top = width_bits(type) - 1;
  uint32_t bits = (uint32_t)count.constant & top;
  if (op == A64_rorv) {
    a64_emit(m, A64_extr, is_wide(type), fields(to, left, left) | field_amount(bits));
  } else if (op == A64_lslv) {
    move_bits(m, false, type, to, left, -bits & top, top - bits);
  } else {
    move_bits(m, op == A64_asrv, type, to, left, bits, top);
  }
}

static void take_remainder(Masm *m, Type type, Reg to, Reg left, Operand right) {
  Reg divisor = right_register(m, type, right);
  Reg quotient = SECOND_SCRATCH;
  a64_emit(m, A64_sdiv, is_wide(type), fields(quotient, left, divisor));
  a64_emit(m, A64_msub, is_wide(type), fields(to, quotient, divisor) | field_a(left));
}

void masm_arithmetic(Masm *m, Arithmetic op, Type type, Reg to, Reg left, Operand right) {
  if (type_is_floating(type)) {
    static const A64Op floating[] = {[ARITH_ADD] = A64_fadd,
                                     [ARITH_SUBTRACT] = A64_fsub,
                                     [ARITH_MULTIPLY] = A64_fmul,
                                     [ARITH_DIVIDE] = A64_fdiv};
    ASSERT(op < COUNT_OF(floating), "operation %d on %s", op, type_name(type));
    a64_binary(m, floating[op], type, to, left, right);
    return;
  }
  switch (op) {
  case ARITH_ADD: add_or_subtract(m, false, type, to, left, right); break;
  case ARITH_SUBTRACT: add_or_subtract(m, true, type, to, left, right); break;
  case ARITH_MULTIPLY: a64_binary(m, A64_mul, type, to, left, right); break;
  case ARITH_DIVIDE: a64_binary(m, A64_sdiv, type, to, left, right); break;
  case ARITH_REMAINDER: take_remainder(m, type, to, left, right); break;
  case ARITH_SHIFT_LEFT: shift(m, A64_lslv, type, to, left, right); break;
  case ARITH_SHIFT_RIGHT: shift(m, A64_asrv, type, to, left, right); break;
  case ARITH_SHIFT_RIGHT_UNSIGNED: shift(m, A64_lsrv, type, to, left, right); break;
  case ARITH_AND: a64_logical(m, A64_and, type, to, left, right); break;
  case ARITH_OR: a64_logical(m, A64_orr, type, to, left, right); break;
  case ARITH_XOR: a64_logical(m, A64_eor, type, to, left, right); break;
  }
}

void masm_add_to_memory(Masm *m, Type type, Address address, int32_t amount) {
  if (address.base == NO_REG) { /* an absolute address */
    masm_address_of(m, SECOND_SCRATCH, address);
    address = at(SECOND_SCRATCH, 0);
  }
  masm_move(m, type, SCRATCH, in_memory(address));
  a64_add_immediate(m, is_wide(type), SCRATCH, SCRATCH, amount);
  masm_store(m, type, address, in_reg(SCRATCH));
}

void masm_negate(Masm *m, Type type, Reg to, Reg from) {
  if (type_is_floating(type)) {
    a64_unary(m, A64_fneg, type, to, from);
  } else {
    a64_emit(m, A64_sub, is_wide(type), fields(to, ZR, from));
  }
}

static void convert_integer(Masm *m, Type to_type, Reg to, Type from_type, Reg from) {
  Type narrower = type_size_shift(from_type) < type_size_shift(to_type) ? from_type : to_type;
  bool is_signed = narrower != TYPE_BOOLEAN && narrower != TYPE_CHAR;
  move_bits(m, is_signed, to_type, to, from, 0, (8U << type_size_shift(narrower)) - 1);
}

void masm_convert(Masm *m, Type to_type, Reg to, Type from_type, Reg from) {
  if (type_is_floating(from_type)) {
    A64Op truncation = is_wide(to_type) ? A64_fcvtzs_long : A64_fcvtzs_int;
    a64_unary(m, type_is_floating(to_type) ? A64_fcvt : truncation, from_type, to, from);
  } else if (type_is_floating(to_type)) {
    a64_unary(m, is_wide(from_type) ? A64_scvtf_long : A64_scvtf_int, to_type, to, from);
  } else {
    convert_integer(m, to_type, to, from_type, from);
  }
}

/* With a NaN, `lt` holds and `mi` does not. */
void masm_compare(Masm *m, Type type, Reg to, Reg left, Operand right, int unordered) {
  A64Condition is_less = CC_lt;
  if (type_is_floating(type)) {
    a64_compare_floating(m, type, left, right);
    if (unordered > 0) is_less = CC_mi; /* `unordered` is the result for a NaN */
  } else {
    a64_compare(m, IF_LESS, type, in_reg(left), right);
  }
  a64_choose(m, A64_csinc, TYPE_INT, CC_eq, to, ZR, ZR);       /* 0 if equal, else 1 */
  a64_choose(m, A64_csneg, TYPE_INT, is_less ^ 1, to, to, to); /* negated if less */
}

void masm_select(Masm *m, Reg to, const Choice *choice) {
  A64Condition condition =
      a64_compare(m, choice->comparison, choice->compared_type, choice->left, choice->right);
  Reg if_true = in_register(m, choice->type, choice->if_true, SCRATCH);
  Reg if_false = in_register(m, choice->type, choice->if_false, SECOND_SCRATCH);
  a64_choose(m, A64_csel, choice->type, condition, to, if_true, if_false);
}

void masm_move_if(Masm *m, Comparison comparison, Type type, Operand left, Operand right, Reg to,
                  Operand from) {
  masm_select(m, to, &(Choice){comparison, type, TYPE_INT, left, right, from, in_reg(to)});
}

/* ---- What not every processor has ---- */

bool masm_has(Extra op, Type type) { return op != EXTRA_MULTIPLY_HIGH || type == TYPE_LONG; }

static void take_extreme(Masm *m, bool is_least, Type type, Reg to, Reg left, Operand right) {
  if (type_is_floating(type)) {
    a64_binary(m, is_least ? A64_fmin : A64_fmax, type, to, left, right);
    return;
  }
  Reg other = right_register(m, type, right);
  a64_emit(m, A64_cmp, is_wide(type), field_n(left) | field_m(other));
  a64_choose(m, A64_csel, type, is_least ? CC_lt : CC_gt, to, left, other);
}

static void take_absolute(Masm *m, Type type, Reg to, Reg from) {
  if (type_is_floating(type)) {
    a64_unary(m, A64_fabs, type, to, from);
    return;
  }
  A64Condition stays = a64_compare(m, IF_GREATER_OR_EQUAL, type, in_reg(from), constant(0));
  a64_choose(m, A64_csneg, type, stays, to, from, from);
}

static void count_bits(Masm *m, Type type, Reg to, Reg from) {
  masm_move(m, type, FLOAT_SCRATCH, in_reg(from));
  a64_unary(m, A64_cnt, type, FLOAT_SCRATCH, FLOAT_SCRATCH);
  a64_unary(m, A64_uaddlv, type, FLOAT_SCRATCH, FLOAT_SCRATCH);
  masm_move(m, TYPE_INT, to, in_reg(FLOAT_SCRATCH));
}

void masm_extra(Masm *m, Extra op, Type type, Reg to, Reg left, Operand right) {
  switch (op) {
  case EXTRA_ROTATE_RIGHT: shift(m, A64_rorv, type, to, left, right); break;
  case EXTRA_MULTIPLY_HIGH: a64_binary(m, A64_smulh, type, to, left, right); break;
  case EXTRA_MIN:
  case EXTRA_MAX: take_extreme(m, op == EXTRA_MIN, type, to, left, right); break;
  case EXTRA_ABS: take_absolute(m, type, to, left); break;
  case EXTRA_SQRT: a64_unary(m, A64_fsqrt, type, to, left); break;
  case EXTRA_FLOOR: a64_unary(m, A64_frintm, type, to, left); break;
  case EXTRA_CEIL: a64_unary(m, A64_frintp, type, to, left); break;
  case EXTRA_RINT: a64_unary(m, A64_frintn, type, to, left); break;
  case EXTRA_BIT_COUNT: count_bits(m, type, to, left); break;
  case EXTRA_LEADING_ZEROS: a64_unary(m, A64_clz, type, to, left); break;
  case EXTRA_TRAILING_ZEROS:
    a64_unary(m, A64_rbit, type, to, left);
    a64_unary(m, A64_clz, type, to, to);
    break;
  case EXTRA_REVERSE_BYTES: a64_unary(m, A64_rev, type, to, left); break;
  default: UNREACHABLE("operation %d has no two operands", op);
  }
}

void masm_fused_multiply_add(Masm *m, Type type, Reg to, Reg left, Reg right, Reg addend) {
  a64_emit(m, A64_fmadd, is_wide(type), fields(to, left, right) | field_a(addend));
}

/* An int's shift counts modulo 32, and the caller does not say which type it has. */
bool masm_adds_shifted(uint32_t shift) { return shift < 32; }

void masm_add_shifted(Masm *m, Type type, Reg to, Reg left, Reg right, uint32_t shift) {
  a64_emit(m, A64_add, is_wide(type), fields(to, left, right) | field_amount(shift));
}
