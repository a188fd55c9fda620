/* The macro assembler on x86-64: what only the optimizer uses. */
#include "jit/asm/masm_optional.h"

#include "arch/x86_64/operands.h"

/* The forms that the SDM recommends, under NOP. */
void masm_pad(Masm *m, uint32_t size_bytes) {
  static const char nops[][9] = {"",
                                 "\x90",
                                 "\x66\x90",
                                 "\x0f\x1f\x00",
                                 "\x0f\x1f\x40\x00",
                                 "\x0f\x1f\x44\x00\x00",
                                 "\x66\x0f\x1f\x44\x00\x00",
                                 "\x0f\x1f\x80\x00\x00\x00\x00",
                                 "\x0f\x1f\x84\x00\x00\x00\x00\x00"};
  while (size_bytes > 0) {
    uint32_t length = MIN(size_bytes, (uint32_t)COUNT_OF(nops) - 1);
    for (uint32_t i = 0; i < length; i++) x86_byte(m, (uint8_t)nops[length][i]);
    size_bytes -= length;
  }
}

void masm_spin_wait(Masm *m) { x86_plain(m, X86_pause); }

void masm_prefetch(Masm *m, Address address) {
  x86_unary(m, X86_prefetcht1, 4, in_memory(address));
}

bool masm_has(Extra op, Type type) {
  switch (op) {
  case EXTRA_MULTIPLY_HIGH: return type == TYPE_LONG;
  case EXTRA_FUSED_MULTIPLY_ADD: return CPU_FEATURE_ACTIVE(FMA);
  case EXTRA_FLOOR ... EXTRA_RINT: return CPU_FEATURE_ACTIVE(AVX);
  case EXTRA_BIT_COUNT: return CPU_FEATURE_ACTIVE(POPCNT);
  case EXTRA_LEADING_ZEROS: return CPU_FEATURE_ACTIVE(LZCNT);
  case EXTRA_TRAILING_ZEROS: return CPU_FEATURE_ACTIVE(BMI1);
  default: return true;
  }
}

static void rotate_right(Masm *m, Type type, Reg to, Reg left, Operand count) {
  uint32_t size = size_of(type);
  if (count.kind != OPERAND_CONSTANT) {
    x86_shift_by_cl(m, X86_ror, type, to, left, count);
    return;
  }
  uint8_t bits = (uint8_t)(count.constant & (8 * size - 1));
  if (to != left && MAY_USE(m, BMI2)) { /* if the processor has it */
    x86_vex(m, X86_rorx, size, to, NO_REG, in_reg(left));
    x86_byte(m, bits);
  } else {
    masm_move(m, type, to, in_reg(left));
    x86_immediate(m, X86_ror_imm, size, in_reg(to), bits);
  }
}

/* The instruction works in rax and rdx. */
static void multiply_high(Masm *m, Reg to, Reg left, Operand right) {
  Operand factor = in_scratch(m, TYPE_LONG, right);
  if (must_save(m, RAX, to)) x86_push(m, RAX); /* if it is live, and is not the result */
  if (must_save(m, RDX, to)) x86_push(m, RDX);
  masm_move(m, TYPE_LONG, RAX, in_reg(left));
  x86_unary(m, X86_imul_wide, 8, factor);
  masm_move(m, TYPE_LONG, to, in_reg(RDX));
  if (must_save(m, RDX, to)) x86_pop(m, RDX);
  if (must_save(m, RAX, to)) x86_pop(m, RAX);
}

/* The instructions ignore the sign of zero, and pass a NaN on from only one side. */
static void floating_extreme(Masm *m, bool is_min, Type type, Reg to, Reg left, Operand right) {
  static const X86Op instructions[2][2] = {{X86_maxss, X86_maxsd}, {X86_minss, X86_minsd}};
  Label is_ordinary = masm_near_label(m);
  Label is_nan = masm_near_label(m);
  Label done = masm_near_label(m);
  right = in_scratch(m, type, right);
  masm_move(m, type, to, in_reg(left));
  x86_compare_floating(m, type, to, right);
  x86_branch(m, CC_ne, is_ordinary);
  x86_branch(m, CC_p, is_nan);
  x86_binary(m, is_min ? X86_orps : X86_andps, 4, to, right);
  x86_jump(m, done);
  masm_bind(m, is_nan);
  masm_arithmetic(m, ARITH_ADD, type, to, to, right);
  x86_jump(m, done);
  masm_bind(m, is_ordinary);
  x86_binary(m, instructions[is_min][type == TYPE_DOUBLE], 4, to, right);
  masm_bind(m, done);
}

static void extreme(Masm *m, bool is_min, Type type, Reg to, Reg left, Operand right) {
  if (type_is_floating(type)) {
    floating_extreme(m, is_min, type, to, left, right);
    return;
  }
  masm_select(m, to,
              &(Choice){is_min ? IF_GREATER : IF_LESS, type, type, in_reg(left), right, right,
                        in_reg(left)});
}

static void absolute(Masm *m, Type type, Reg to, Reg from) {
  if (type_is_floating(type)) {
    x86_floating(m, X86_andps, true, type, to, from,
                 constant(type == TYPE_FLOAT ? INT32_MAX : INT64_MAX));
    return;
  }
  masm_negate(m, type, SCRATCH, from);
  masm_move(m, type, to, in_reg(from));
  x86_cmov(m, CC_ns, size_of(type), to, in_reg(SCRATCH));
}

static void round_to_integer(Masm *m, Extra op, Type type, Reg to, Reg from) {
  enum { NEAREST, DOWN, UP, QUIETLY = 8 };
  x86_vex(m, type == TYPE_FLOAT ? X86_vroundss : X86_vroundsd, 4, to, from, in_reg(from));
  x86_byte(m, QUIETLY | (op == EXTRA_FLOOR ? DOWN : op == EXTRA_CEIL ? UP : NEAREST));
}

/* Some processors wait for the old value of the destination. */
static void count_bits(Masm *m, X86Op op, Type type, Reg to, Reg from) {
  if (to != from) masm_move(m, TYPE_INT, to, constant(0));
  x86_binary(m, op, size_of(type), to, in_reg(from));
}

void masm_extra(Masm *m, Extra op, Type type, Reg to, Reg left, Operand right) {
  switch (op) {
  case EXTRA_ROTATE_RIGHT: rotate_right(m, type, to, left, right); break;
  case EXTRA_MULTIPLY_HIGH: multiply_high(m, to, left, right); break;
  case EXTRA_MIN ... EXTRA_MAX: extreme(m, op == EXTRA_MIN, type, to, left, right); break;
  case EXTRA_ABS: absolute(m, type, to, left); break;
  case EXTRA_SQRT:
    x86_floating(m, type == TYPE_FLOAT ? X86_sqrtss : X86_sqrtsd, false, type, to, left,
                 in_reg(left));
    break;
  case EXTRA_FLOOR ... EXTRA_RINT: round_to_integer(m, op, type, to, left); break;
  case EXTRA_BIT_COUNT: count_bits(m, X86_popcnt, type, to, left); break;
  case EXTRA_LEADING_ZEROS: count_bits(m, X86_lzcnt, type, to, left); break;
  case EXTRA_TRAILING_ZEROS: count_bits(m, X86_tzcnt, type, to, left); break;
  case EXTRA_REVERSE_BYTES:
    masm_move(m, type, to, in_reg(left));
    x86_bswap(m, size_of(type), to);
    break;
  default: UNREACHABLE("operation %d", op);
  }
}

void masm_fused_multiply_add(Masm *m, Type type, Reg to, Reg left, Reg right, Reg addend) {
  if (to != addend && (to == left || to == right)) {
    x86_vex(m, X86_vfmadd213s, size_of(type), to, to == left ? right : left, in_reg(addend));
  } else {
    masm_move(m, type, to, in_reg(addend));
    x86_vex(m, X86_vfmadd231s, size_of(type), to, left, in_reg(right));
  }
}

bool masm_adds_shifted(uint32_t shift) { return shift <= 3; }

void masm_add_shifted(Masm *m, Type type, Reg to, Reg left, Reg right, uint32_t shift) {
  x86_binary(m, X86_lea, size_of(type), to, in_memory(at_indexed(left, right, shift, 0)));
}

bool masm_floating_branch_needs_temp(void) { return false; }

/* A NaN sets the flags of "below" and "equal" at once, and parity. So an order takes one branch,
 * with its operands whichever way round makes that the right answer. */
void masm_branch_floating(Masm *m, Comparison comparison, bool if_unordered, Type type, Reg left,
                          Operand right, UNUSED Reg temp, Label to) {
  right = not_constant(m, type, right);
  if (comparison > IF_NOT_EQUAL) { /* an order; `if_unordered` says whether a NaN branches */
    bool is_less = comparison == IF_LESS || comparison == IF_LESS_OR_EQUAL;
    bool is_strict = comparison == IF_LESS || comparison == IF_GREATER;
    if (is_less == if_unordered) {
      x86_compare_floating(m, type, left, right);
    } else {
      x86_compare_floating(m, type,
                           (right.kind == OPERAND_REG ? right : in_scratch(m, type, right)).reg,
                           in_reg(left));
    }
    x86_branch(m, if_unordered ? (is_strict ? CC_b : CC_be) : (is_strict ? CC_a : CC_ae), to);
    return;
  }
  Label not_taken = masm_near_label(m);
  x86_compare_floating(m, type, left, right);
  if (if_unordered != (comparison == IF_EQUAL)) x86_branch(m, CC_p, if_unordered ? to : not_taken);
  x86_branch(m, comparison == IF_EQUAL ? CC_e : CC_ne, to);
  masm_bind(m, not_taken);
}

/* Unlike masm_move, which clears by xor. */
static void move_keeping_flags(Masm *m, Type type, Reg to, Operand from) {
  if (from.kind == OPERAND_CONSTANT) {
    x86_move_immediate(m, to, type == TYPE_INT ? (uint32_t)from.constant : from.constant);
  } else {
    masm_move(m, type, to, from);
  }
}

static bool is_value(Operand operand, int64_t value) {
  return operand.kind == OPERAND_CONSTANT && operand.constant == value;
}

void masm_select(Masm *m, Reg to, const Choice *choice) {
  X86Condition condition =
      x86_compare(m, choice->comparison, choice->compared_type, choice->left, choice->right);
  Operand taken = choice->if_true;
  Operand otherwise = choice->if_false;
  if (taken.reg == to ||
      (taken.kind == OPERAND_CONSTANT && otherwise.reg != to && !is_value(taken, 1))) {
    condition ^= 1; /* the opposite */
    taken = choice->if_false;
    otherwise = choice->if_true;
  }
  if (is_value(taken, 1) && is_value(otherwise, 0)) {
    x86_set(m, condition, to);
    x86_binary(m, X86_movzx8, 4, to, in_reg(to));
    return;
  }
  if (taken.kind == OPERAND_CONSTANT) {
    move_keeping_flags(m, choice->type, SCRATCH, taken);
    taken = in_reg(SCRATCH);
  }
  move_keeping_flags(m, choice->type, to, otherwise);
  x86_cmov(m, condition, size_of(choice->type), to, taken);
}

void masm_atomic_add(Masm *m, Type type, Reg to, Address address, Reg amount, UNUSED Reg temp) {
  masm_move(m, type, to, in_reg(amount));
  x86_binary(m, X86_xadd, size_of(type), to, in_memory(address));
}

void masm_atomic_swap(Masm *m, Type type, Reg to, Address address, Reg value) {
  masm_move(m, type, to, in_reg(value));
  x86_binary(m, X86_xchg, size_of(type), to, in_memory(address));
}
