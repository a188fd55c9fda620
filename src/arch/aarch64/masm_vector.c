/* The macro assembler on AArch64: vectors of Advanced SIMD, which every processor has. */
#include "jit/asm/masm_vector.h"

#include "arch/aarch64/operands.h"

enum { VECTOR_BYTES = 16 };

#define UP_TO_INTS(op) [TYPE_BYTE] = (op), [TYPE_SHORT] = (op), [TYPE_INT] = (op)
#define INTEGERS(op) UP_TO_INTS(op), [TYPE_LONG] = (op)
#define FLOATING(op) [TYPE_FLOAT] = (op), [TYPE_DOUBLE] = (op)
#define SHIFTS(op) [TYPE_BYTE] = op##_8, [TYPE_SHORT] = op##_16, [TYPE_INT] = op, [TYPE_LONG] = op
#define WIDENINGS(op) [TYPE_SHORT] = op##_8, [TYPE_INT] = op##_16, [TYPE_LONG] = op##_32

_Static_assert(A64_add == 0, "add is no vector instruction, so 0 in the table means none");

static const uint8_t instructions[LANE_OPERATION_COUNT][TYPE_LONG + 1] = {
    [ARITH_ADD] = {INTEGERS(A64_vadd), FLOATING(A64_vfadd)},
    [ARITH_SUBTRACT] = {INTEGERS(A64_vsub), FLOATING(A64_vfsub)},
    [ARITH_MULTIPLY] = {UP_TO_INTS(A64_vmul), FLOATING(A64_vfmul)},
    [ARITH_DIVIDE] = {FLOATING(A64_vfdiv)},
    [ARITH_SHIFT_LEFT] = {SHIFTS(A64_vshl)},
    [ARITH_SHIFT_RIGHT] = {SHIFTS(A64_vsshr)},
    [ARITH_SHIFT_RIGHT_UNSIGNED] = {SHIFTS(A64_vushr)},
    [ARITH_AND] = {INTEGERS(A64_vand)},
    [ARITH_OR] = {INTEGERS(A64_vorr)},
    [ARITH_XOR] = {INTEGERS(A64_veor)},
    [LANES_MIN] = {UP_TO_INTS(A64_vsmin), FLOATING(A64_vfmin)},
    [LANES_MAX] = {UP_TO_INTS(A64_vsmax), FLOATING(A64_vfmax)},
    [LANES_SQRT] = {FLOATING(A64_vfsqrt)},
    [LANES_SHIFT_LEFT] = {INTEGERS(A64_vushl)},
    [LANES_SHIFT_RIGHT] = {INTEGERS(A64_vsshl)},
    [LANES_SHIFT_RIGHT_UNSIGNED] = {INTEGERS(A64_vushl)},
    [LANES_ABS] = {INTEGERS(A64_vabs)},
    [LANES_MIN_UNSIGNED] = {UP_TO_INTS(A64_vumin)},
    [LANES_MAX_UNSIGNED] = {UP_TO_INTS(A64_vumax)},
    [LANES_ADD_SATURATING] = {INTEGERS(A64_vsqadd)},
    [LANES_SUBTRACT_SATURATING] = {INTEGERS(A64_vsqsub)},
    [LANES_ADD_SATURATING_UNSIGNED] = {INTEGERS(A64_vuqadd)},
    [LANES_SUBTRACT_SATURATING_UNSIGNED] = {INTEGERS(A64_vuqsub)},
    [LANES_EQUAL] = {INTEGERS(A64_vcmeq), FLOATING(A64_vfcmeq)},
    [LANES_GREATER] = {INTEGERS(A64_vcmgt), FLOATING(A64_vfcmgt)},
    [LANES_AT_LEAST] = {FLOATING(A64_vfcmge)},
    [LANES_LOOK_UP] = {[TYPE_BYTE] = A64_tbl},
    [LANES_SLIDE] = {[TYPE_BYTE] = A64_ext},
    [LANES_WIDEN] = {WIDENINGS(A64_sxtl)}, /* from the next narrower type */
    [LANES_WIDEN_UNSIGNED] = {WIDENINGS(A64_uxtl)},
    [LANES_ROUND] = {FLOATING(A64_vfrintm)},
    [LANES_FIRST] = {[TYPE_INT] = A64_fmov_out, [TYPE_LONG] = A64_fmov_out, FLOATING(A64_fmov)},
};

_Static_assert(A64_vfrintn - A64_vfrintm == EXTRA_RINT - EXTRA_FLOOR, "in the order of Extra");

/* By the type of the result, and then of the operand: one instruction or two. */
static const uint8_t conversions[TYPE_LONG + 1][TYPE_LONG + 1][2] = {
    [TYPE_INT] = {[TYPE_FLOAT] = {A64_vfcvtzs}, [TYPE_DOUBLE] = {A64_vfcvtzs, A64_sqxtn}},
    [TYPE_LONG] = {[TYPE_FLOAT] = {A64_fcvtl, A64_vfcvtzs}, [TYPE_DOUBLE] = {A64_vfcvtzs}},
    [TYPE_FLOAT] = {[TYPE_INT] = {A64_vscvtf}, [TYPE_DOUBLE] = {A64_fcvtn}},
    [TYPE_DOUBLE] = {[TYPE_INT] = {A64_sxtl_32, A64_vscvtf},
                     [TYPE_LONG] = {A64_vscvtf},
                     [TYPE_FLOAT] = {A64_fcvtl}},
};

static bool has(uint32_t op, Type type) { return instructions[op][type] != 0; }
static bool converts(Type to, Type from) { return conversions[to][from][0] != 0; }

static void emit_lanes(Masm *m, A64Op op, Type type, uint32_t operands) {
  bool is_floating = type_is_floating(type);
  a64_emit(m, op, is_floating && is_wide(type),
           operands | (is_floating ? 0 : field_size(type_size_shift(type))));
}

static void transfer(Masm *m, bool is_load, uint32_t size_bytes, Reg reg, Address address) {
  static const A64Access loads[] = {A64_ldr_b, A64_ldr_h, A64_ldr_s, A64_ldr_d, A64_ldr_q};
  static const A64Access stores[] = {A64_str_b, A64_str_h, A64_str_s, A64_str_d, A64_str_q};
  a64_access(m, (is_load ? loads : stores)[__builtin_ctz(size_bytes)], reg, address);
}

static void move(Masm *m, Operand to, Operand from) {
  if (to.kind == OPERAND_MEMORY && from.kind == OPERAND_MEMORY) {
    move(m, in_reg(FLOAT_SCRATCH), from);
    move(m, to, in_reg(FLOAT_SCRATCH));
  } else if (to.kind == OPERAND_MEMORY) {
    transfer(m, false, VECTOR_BYTES, from.reg, to.address);
  } else if (from.kind == OPERAND_MEMORY) {
    transfer(m, true, VECTOR_BYTES, to.reg, from.address);
  } else if (to.reg != from.reg) {
    a64_emit(m, A64_vorr, false, fields(to.reg, from.reg, from.reg));
  }
}

/* A right shift is encoded by what it leaves, and can't be of nothing. */
static void shift(Masm *m, Arithmetic op, Type type, Reg to, Reg from, uint32_t count) {
  if (count == 0) op = ARITH_SHIFT_LEFT;
  uint32_t amount = op == ARITH_SHIFT_LEFT ? count : (8U << type_size_shift(type)) - count;
  a64_emit(m, instructions[op][type], type == TYPE_LONG,
           fields(to, from, 0) | field_rotation(amount));
}

static void widen(Masm *m, uint32_t op, Type type, Reg to, Type from_type, Reg from) {
  for (Type next = from_type + 1; next <= type; next++, from = to)
    a64_emit(m, instructions[op][next], false, fields(to, from, 0));
}

static void convert(Masm *m, Type type, Reg to, Type from_type, Reg from) {
  const uint8_t *ops = conversions[type][from_type];
  for (uint32_t i = 0; i < 2 && ops[i]; i++, from = to)
    a64_emit(m, ops[i], is_wide(type) || is_wide(from_type), fields(to, from, 0));
}

static void compute(Masm *m, uint32_t op, Type type, Reg to, Reg left, Operand right) {
  enum { EXT_INDEX_SHIFT = 11 };
  A64Op instruction = instructions[op][type];
  uint32_t operand = (uint32_t)right.constant;
  if (right.kind == OPERAND_MEMORY) {
    move(m, in_reg(FLOAT_SCRATCH), right);
    right = in_reg(FLOAT_SCRATCH);
  }
  switch (op) {
  case ARITH_SHIFT_LEFT ... ARITH_SHIFT_RIGHT_UNSIGNED:
    shift(m, op, type, to, left, operand);
    break;
  case ARITH_AND ... ARITH_XOR: a64_emit(m, instruction, false, fields(to, left, right.reg)); break;
  case LANES_SHIFT_RIGHT:
  case LANES_SHIFT_RIGHT_UNSIGNED: /* left, by a negative count */
    emit_lanes(m, A64_vneg, type, fields(FLOAT_SCRATCH, right.reg, 0));
    emit_lanes(m, instruction, type, fields(to, left, FLOAT_SCRATCH));
    break;
  case LANES_SLIDE:
    a64_emit(m, instruction, false, fields(to, left, left) | operand << EXT_INDEX_SHIFT);
    break;
  case LANES_WIDEN:
  case LANES_WIDEN_UNSIGNED: widen(m, op, type, to, operand, left); break;
  case LANES_CONVERT: convert(m, type, to, operand, left); break;
  case LANES_ROUND:
    emit_lanes(m, instruction + operand - EXTRA_FLOOR, type, fields(to, left, 0));
    break;
  case LANES_FIRST: masm_move(m, type, to, in_reg(left)); break;
  default:
    emit_lanes(m, instruction, type, fields(to, left, right.kind == OPERAND_REG ? right.reg : 0));
  }
}

/* The instruction adds to its result. */
static void multiply_add(Masm *m, Type type, Reg to, Reg left, Reg right, Reg addend) {
  Reg sum = to != addend && (to == left || to == right) ? FLOAT_SCRATCH : to;
  move(m, in_reg(sum), in_reg(addend));
  emit_lanes(m, A64_vfmla, type, fields(sum, left, right));
  move(m, in_reg(to), in_reg(sum));
}

/* Each of the three instructions overwrites another of its operands. */
static void blend(Masm *m, UNUSED Type type, Reg to, Reg if_clear, Reg if_set, Reg mask) {
  if (to == if_clear) {
    a64_emit(m, A64_vbit, false, fields(to, if_set, mask));
  } else if (to == if_set) {
    a64_emit(m, A64_vbif, false, fields(to, if_clear, mask));
  } else {
    move(m, in_reg(to), in_reg(mask));
    a64_emit(m, A64_vbsl, false, fields(to, if_set, if_clear));
  }
}

static void broadcast(Masm *m, Type type, Reg to, Operand from) {
  static const A64Op by_size[] = {A64_dup_8, A64_dup_16, A64_dup, A64_dup};
  masm_move(m, type_on_stack(type), SCRATCH, from);
  a64_unary(m, by_size[type_size_shift(type)], type, to, SCRATCH);
}

static void finish(UNUSED Masm *m) {} /* nothing has to be reset after vectors */

const VectorUnit *masm_vector_unit(void) {
  static const VectorUnit unit = {VECTOR_BYTES, "",    has,       converts, compute,
                                  multiply_add, blend, broadcast, move,     transfer,
                                  finish,       NULL,  NULL};
  return &unit;
}
