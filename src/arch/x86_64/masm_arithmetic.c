/* The macro assembler on x86-64: arithmetic and conversions. */
#include "arch/x86_64/operands.h"

static bool is_commutative(Arithmetic op) {
  return op == ARITH_ADD || op == ARITH_MULTIPLY || op >= ARITH_AND; /* and, or, xor */
}

/* `to = left OP right` with an instruction that overwrites its left operand. */
static void two_address(Masm *m, X86Op instruction, bool commutes, Type type, Reg to, Reg left,
                        Operand right) {
  if (to != left && operand_uses(right, to)) {
    if (commutes && right.kind == OPERAND_REG) {
      right = in_reg(left);
      left = to;
    } else {
      right = in_scratch(m, type, right);
    }
  }
  masm_move(m, type, to, in_reg(left));
  x86_binary(m, instruction, type_is_floating(type) ? 4 : size_of(type), to, right);
}

void x86_floating(Masm *m, X86Op op, bool commutes, Type type, Reg to, Reg left, Operand right) {
  right = not_constant(m, type, right);
  if (MAY_USE(m, AVX)) { /* in optimized code, if the processor has it */
    x86_avx(m, op, 4, to, left, right);
  } else {
    two_address(m, op, commutes, type, to, left, right);
  }
}

static void floating_arithmetic(Masm *m, Arithmetic op, Type type, Reg to, Reg left,
                                Operand right) {
  static const X86Op instructions[][2] = {[ARITH_ADD] = {X86_addss, X86_addsd},
                                          [ARITH_SUBTRACT] = {X86_subss, X86_subsd},
                                          [ARITH_MULTIPLY] = {X86_mulss, X86_mulsd},
                                          [ARITH_DIVIDE] = {X86_divss, X86_divsd}};
  x86_floating(m, instructions[op][type == TYPE_DOUBLE], is_commutative(op), type, to, left, right);
}

/* Before Ice Lake, dividing 64 bits takes three times as long as 32, which are often enough. */
static void divide_if_narrow(Masm *m, Operand divisor, Label done) {
  Label is_wide = masm_near_label(m);
  masm_arithmetic(m, ARITH_OR, TYPE_LONG, RDX, RAX, divisor);
  x86_immediate(m, X86_shr_imm, 8, in_reg(RDX), 32);
  x86_branch(m, CC_ne, is_wide);
  x86_unary(m, X86_div, 4, divisor);
  x86_jump(m, done);
  masm_bind(m, is_wide);
}

/* idiv works in rax and rdx, and traps on MIN_VALUE / -1, where Java wraps. */
static void divide(Masm *m, Arithmetic op, Type type, Reg to, Reg left, Operand right) {
  uint32_t size = size_of(type);
  bool may_overflow = right.kind != OPERAND_CONSTANT || right.constant == -1;
  Operand divisor = in_scratch(m, type, right);
  if (must_save(m, RAX, to)) x86_push(m, RAX); /* if it is live, and is not the result */
  if (must_save(m, RDX, to)) x86_push(m, RDX);
  masm_move(m, type, RAX, in_reg(left));
  Label done = masm_near_label(m);
  if (size == 8 && m->is_tuned_for_cpu) divide_if_narrow(m, divisor, done); /* in optimized code */
  if (may_overflow) {
    Label ordinary = masm_near_label(m);
    masm_branch(m, IF_NOT_EQUAL, type, divisor, constant(-1), ordinary);
    x86_unary(m, X86_neg, size, in_reg(RAX)); /* x / -1 is -x / 1 */
    x86_unary(m, X86_neg, size, divisor);
    masm_bind(m, ordinary);
  }
  x86_plain(m, size == 8 ? X86_cqo : X86_cdq);
  x86_unary(m, X86_idiv, size, divisor);
  masm_bind(m, done);
  masm_move(m, type, to, in_reg(op == ARITH_DIVIDE ? RAX : RDX));
  if (must_save(m, RDX, to)) x86_pop(m, RDX);
  if (must_save(m, RAX, to)) x86_pop(m, RAX);
}

void x86_shift_by_cl(Masm *m, X86Op op, Type type, Reg to, Reg left, Operand count) {
  bool saves_rcx = count.reg != RCX && must_save(m, RCX, to);
  Operand value = to == left && to != RCX ? in_reg(to) : in_scratch(m, type, in_reg(left));
  if (saves_rcx) masm_move(m, TYPE_WORD, FLOAT_SCRATCH, in_reg(RCX));
  masm_move(m, TYPE_INT, RCX, count);
  x86_unary(m, op, size_of(type), value);
  if (saves_rcx) masm_move(m, TYPE_WORD, RCX, in_reg(FLOAT_SCRATCH));
  masm_move(m, type, to, value);
}

/* The processor masks a count as Java does. */
static void shift(Masm *m, Arithmetic op, Type type, Reg to, Reg left, Operand count) {
  static const X86Op by_constant[] = {X86_shl_imm, X86_sar_imm, X86_shr_imm};
  static const X86Op by_cl[] = {X86_shl, X86_sar, X86_shr};
  static const X86VexOp by_any[] = {X86_shlx, X86_sarx, X86_shrx};
  uint32_t size = size_of(type);
  if (count.kind == OPERAND_CONSTANT) {
    masm_move(m, type, to, in_reg(left));
    x86_immediate(m, by_constant[op - ARITH_SHIFT_LEFT], size, in_reg(to),
                  (int32_t)(count.constant & (8 * size - 1)));
    return;
  }
  if (MAY_USE(m, BMI2)) {
    if (count.kind != OPERAND_REG) count = in_scratch(m, TYPE_INT, count);
    x86_vex(m, by_any[op - ARITH_SHIFT_LEFT], size, to, count.reg, in_reg(left));
  } else {
    x86_shift_by_cl(m, by_cl[op - ARITH_SHIFT_LEFT], type, to, left, count);
  }
}

static void simple_arithmetic(Masm *m, Arithmetic op, Type type, Reg to, Reg left, Operand right) {
  static const X86Op instructions[][2] = {
      [ARITH_ADD] = {X86_add, X86_add_imm},        [ARITH_SUBTRACT] = {X86_sub, X86_sub_imm},
      [ARITH_MULTIPLY] = {X86_imul, X86_imul_imm}, [ARITH_AND] = {X86_and, X86_and_imm},
      [ARITH_OR] = {X86_or, X86_or_imm},           [ARITH_XOR] = {X86_xor, X86_xor_imm}};
  uint32_t size = size_of(type);
  if (op == ARITH_AND && right.kind == OPERAND_CONSTANT && right.constant == UINT32_MAX) {
    x86_binary(m, X86_load, 4, to, in_reg(left));
  } else if (!is_immediate(right)) {
    right = not_constant(m, type, right);
    if (op == ARITH_ADD && right.kind == OPERAND_REG && to != left && to != right.reg) {
      x86_binary(m, X86_lea, size, to, in_memory(at_indexed(left, right.reg, 0, 0)));
    } else {
      two_address(m, instructions[op][0], is_commutative(op), type, to, left, right);
    }
  } else if (op == ARITH_MULTIPLY &&
             (right.constant == 3 || right.constant == 5 || right.constant == 9)) {
    uint32_t shift = (uint32_t)__builtin_ctzll((uint64_t)right.constant - 1);
    x86_binary(m, X86_lea, size, to, in_memory(at_indexed(left, left, shift, 0)));
  } else if (op == ARITH_AND && (right.constant == UINT8_MAX || right.constant == UINT16_MAX)) {
    x86_binary(m, right.constant == UINT8_MAX ? X86_movzx8 : X86_movzx16, 4, to, in_reg(left));
  } else if (op == ARITH_MULTIPLY) {
    x86_binary_immediate(m, X86_imul_imm, size, to, in_reg(left), (int32_t)right.constant);
  } else if (op == ARITH_ADD && to != left) {
    x86_binary(m, X86_lea, size, to, in_memory(at(left, right.constant)));
  } else {
    masm_move(m, type, to, in_reg(left));
    x86_immediate(m, instructions[op][1], size, in_reg(to), (int32_t)right.constant);
  }
}

void masm_arithmetic(Masm *m, Arithmetic op, Type type, Reg to, Reg left, Operand right) {
  if (type_is_floating(type)) {
    floating_arithmetic(m, op, type, to, left, right);
  } else if (op == ARITH_DIVIDE || op == ARITH_REMAINDER) {
    divide(m, op, type, to, left, right);
  } else if (op >= ARITH_SHIFT_LEFT && op <= ARITH_SHIFT_RIGHT_UNSIGNED) {
    shift(m, op, type, to, left, right);
  } else {
    simple_arithmetic(m, op, type, to, left, right);
  }
}

void masm_add_to_memory(Masm *m, Type type, Address address, int32_t amount) {
  x86_immediate(m, X86_add_imm, size_of(type), in_memory(address), amount);
}

void masm_negate(Masm *m, Type type, Reg to, Reg from) {
  masm_move(m, type, to, in_reg(from));
  if (type_is_floating(type)) {
    Operand sign = constant(type == TYPE_FLOAT ? INT32_MIN : INT64_MIN);
    x86_binary(m, X86_xorps, 4, to, in_scratch(m, type, sign));
  } else {
    x86_unary(m, X86_neg, size_of(type), in_reg(to));
  }
}

void x86_compare_floating(Masm *m, Type type, Reg left, Operand right) {
  x86_binary(m, type == TYPE_FLOAT ? X86_ucomiss : X86_ucomisd, 4, left,
             not_constant(m, type, right));
}

/* The processor gives MIN_VALUE for all that is out of range. Java wants 0 for a NaN, and
 * MAX_VALUE for what is too large. */
static void truncate(Masm *m, Type to_type, Reg to, Type from_type, Reg from) {
  uint32_t size = size_of(to_type);
  Label done = masm_near_label(m);
  Label is_number = masm_near_label(m);
  x86_binary(m, from_type == TYPE_FLOAT ? X86_cvttss2si : X86_cvttsd2si, size, to, in_reg(from));
  x86_immediate(m, X86_cmp_imm, size, in_reg(to), 1); /* overflows only from MIN_VALUE */
  x86_branch(m, CC_no, done);
  x86_compare_floating(m, from_type, from, constant(0));
  x86_branch(m, CC_np, is_number);
  x86_move_immediate(m, to, 0);
  masm_bind(m, is_number);
  x86_branch(m, CC_b, done); /* taken for a NaN too */
  x86_unary(m, X86_not, size, in_reg(to));
  masm_bind(m, done);
}

static void convert_integer(Masm *m, Type to_type, Reg to, Type from_type, Reg from) {
  static const X86Op extensions[] = {[TYPE_BOOLEAN] = X86_movzx8,
                                     [TYPE_BYTE] = X86_movsx8,
                                     [TYPE_CHAR] = X86_movzx16,
                                     [TYPE_SHORT] = X86_movsx16};
  Type narrower = size_of(to_type) < size_of(from_type) ? to_type : from_type;
  if (size_of(narrower) < 4) {
    x86_binary(m, extensions[narrower], 4, to, in_reg(from));
  } else if (to_type == TYPE_LONG) {
    x86_binary(m, X86_movsxd, 8, to, in_reg(from));
  } else {
    x86_binary(m, X86_load, 4, to, in_reg(from));
  }
}

void masm_convert(Masm *m, Type to_type, Reg to, Type from_type, Reg from) {
  if (!type_is_floating(to_type)) {
    (type_is_floating(from_type) ? truncate : convert_integer)(m, to_type, to, from_type, from);
    return;
  }
  /* These write only the low lane, and would wait for whatever last wrote the others. */
  if (to != from) masm_move(m, to_type, to, constant(0));
  if (type_is_floating(from_type)) {
    x86_binary(m, to_type == TYPE_FLOAT ? X86_cvtsd2ss : X86_cvtss2sd, 4, to, in_reg(from));
  } else {
    x86_binary(m, to_type == TYPE_FLOAT ? X86_cvtsi2ss : X86_cvtsi2sd, size_of(from_type), to,
               in_reg(from));
  }
}

void masm_compare(Masm *m, Type type, Reg to, Reg left, Operand right, int unordered) {
  if (!type_is_floating(type)) {
    x86_compare(m, IF_LESS, type, in_reg(left), right);
    x86_set(m, CC_g, to);
    x86_set(m, CC_l, SCRATCH);
    x86_binary(m, X86_sub, 1, to, in_reg(SCRATCH));
    x86_binary(m, X86_movsx8, 4, to, in_reg(to));
    return;
  }
  /* A NaN sets the carry, as "below" does, and so comes out as -1. */
  Label done = masm_near_label(m);
  x86_compare_floating(m, type, left, right);
  if (unordered > 0) { /* a NaN is to give 1 */
    x86_move_immediate(m, to, 1);
    x86_branch(m, CC_p, done);
  }
  x86_set(m, CC_a, to);
  x86_binary(m, X86_movzx8, 4, to, in_reg(to));
  x86_immediate(m, X86_sbb_imm, 4, in_reg(to), 0);
  masm_bind(m, done);
}
