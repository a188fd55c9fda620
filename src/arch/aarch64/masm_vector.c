/* The macro assembler on AArch64: vectors of Advanced SIMD, which every processor has. */
#include "jit/asm/masm_vector.h"

#include "arch/aarch64/operands.h"

enum { VECTOR_BYTES = 16 };

#define SHORTS(op) [TYPE_SHORT] = (op), [TYPE_CHAR] = (op)
#define INTEGERS(op) [TYPE_INT] = (op), [TYPE_LONG] = (op)
#define FLOATING(op) [TYPE_FLOAT] = (op), [TYPE_DOUBLE] = (op)
#define BITWISE(op) [TYPE_BYTE] = (op), SHORTS(op), INTEGERS(op)

_Static_assert(A64_add == 0, "add is no vector instruction, so 0 in the table means none");

static const uint8_t instructions[LANE_OPERATION_COUNT][TYPE_LONG + 1] = {
    [ARITH_ADD] = {[TYPE_BYTE] = A64_vadd_8,
                   SHORTS(A64_vadd_16),
                   INTEGERS(A64_vadd),
                   FLOATING(A64_vfadd)},
    [ARITH_SUBTRACT] = {[TYPE_BYTE] = A64_vsub_8,
                        SHORTS(A64_vsub_16),
                        INTEGERS(A64_vsub),
                        FLOATING(A64_vfsub)},
    [ARITH_MULTIPLY] = {SHORTS(A64_vmul_16), [TYPE_INT] = A64_vmul, FLOATING(A64_vfmul)},
    [ARITH_DIVIDE] = {FLOATING(A64_vfdiv)},
    [ARITH_SHIFT_LEFT] = {INTEGERS(A64_vshl)},
    [ARITH_SHIFT_RIGHT] = {INTEGERS(A64_vsshr)},
    [ARITH_SHIFT_RIGHT_UNSIGNED] = {INTEGERS(A64_vushr)},
    [ARITH_AND] = {BITWISE(A64_vand)},
    [ARITH_OR] = {BITWISE(A64_vorr)},
    [ARITH_XOR] = {BITWISE(A64_veor)},
    [LANES_MIN] = {[TYPE_INT] = A64_vsmin},
    [LANES_MAX] = {[TYPE_INT] = A64_vsmax},
    [LANES_SQRT] = {FLOATING(A64_vfsqrt)},
};

static bool has(uint32_t op, Type type) { return instructions[op][type] != 0; }

/* A right shift is encoded by what it leaves, and can't be of nothing. */
static void shift(Masm *m, A64Op op, Type type, Reg to, Reg from, uint32_t count) {
  if (count == 0) op = A64_vshl;
  a64_emit(m, op, is_wide(type),
           field_d(to) | field_n(from) |
               field_rotation(op == A64_vshl ? count : width_bits(type) - count));
}

static void compute(Masm *m, uint32_t op, Type type, Reg to, Reg left, Operand right) {
  A64Op instruction = instructions[op][type];
  if (op == LANES_SQRT) {
    a64_unary(m, instruction, type, to, left);
  } else if (right.kind == OPERAND_CONSTANT) { /* only a shift's count is constant */
    shift(m, instruction, type, to, left, (uint32_t)right.constant % width_bits(type));
  } else {
    a64_binary(m, instruction, type, to, left, right);
  }
}

static void load(Masm *m, Type type, Reg to, Type element, Address from) {
  static const A64Access by_widenings[] = {A64_ldr_q, A64_ldr_d, A64_ldr_s};
  uint32_t widenings = type_size_shift(type) - type_size_shift(element);
  bool is_signed = element == TYPE_BYTE || element == TYPE_SHORT;
  a64_access(m, by_widenings[widenings], to, from);
  if (widenings > 1) a64_unary(m, is_signed ? A64_sxtl_8 : A64_uxtl_8, type, to, to);
  if (widenings > 0) a64_unary(m, is_signed ? A64_sxtl_16 : A64_uxtl_16, type, to, to);
}

static void store(Masm *m, Address to, Reg from) { a64_access(m, A64_str_q, from, to); }

static void broadcast(Masm *m, Type type, Reg to, Operand from) {
  static const A64Op by_size[] = {A64_dup_8, A64_dup_16, A64_dup, A64_dup};
  masm_move(m, type, SCRATCH, from);
  a64_unary(m, by_size[type_size_shift(type)], type, to, SCRATCH);
}

static void fold(Masm *m, uint32_t op, Type type, Reg vector, A64Op rotation) {
  a64_binary(m, rotation, type, FLOAT_SCRATCH, vector, in_reg(vector)); /* swaps its parts */
  compute(m, op, type, vector, vector, in_reg(FLOAT_SCRATCH));
}

static void reduce(Masm *m, uint32_t op, Type type, Reg to, Reg vector) {
  fold(m, op, type, vector, A64_ext_8);
  if (!is_wide(type)) fold(m, op, type, vector, A64_ext_4);
  masm_move(m, type, to, in_reg(vector));
}

static void finish(UNUSED Masm *m) {} /* nothing has to be reset after a vector loop */

const VectorUnit *masm_vector_unit(void) {
  static const VectorUnit unit = {VECTOR_BYTES, has,    compute, load, store, broadcast,
                                  reduce,       finish, NULL,    NULL, NULL};
  return &unit;
}
