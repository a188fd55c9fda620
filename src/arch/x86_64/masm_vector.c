/* The macro assembler on x86-64: vectors of AVX2. */
#include "jit/asm/masm_vector.h"

#include "arch/x86_64/operands.h"

enum { VECTOR_BYTES = 32, HALF = 4 /* the size that x86_encode_vex takes for 16 bytes */ };

#define PACKED(map, opcode) \
  { 0x66, map, opcode }
#define FLOATING(opcode) [TYPE_FLOAT] = {0, 1, opcode}, [TYPE_DOUBLE] = PACKED(1, opcode)
#define SHORTS(...) [TYPE_SHORT] = __VA_ARGS__, [TYPE_CHAR] = __VA_ARGS__
#define BITWISE(opcode)            \
  [TYPE_BYTE] = PACKED(1, opcode), \
  SHORTS(PACKED(1, opcode)), [TYPE_INT] = PACKED(1, opcode), [TYPE_LONG] = PACKED(1, opcode)

/* The prefix, opcode map and opcode, by operation and type; all zero where there is none. */
static const VexEncoding instructions[LANE_OPERATION_COUNT][TYPE_LONG + 1] = {
    [ARITH_ADD] = {[TYPE_BYTE] = PACKED(1, 0xfc),
                   SHORTS(PACKED(1, 0xfd)),
                   [TYPE_INT] = PACKED(1, 0xfe),
                   [TYPE_LONG] = PACKED(1, 0xd4),
                   FLOATING(0x58)},
    [ARITH_SUBTRACT] = {[TYPE_BYTE] = PACKED(1, 0xf8),
                        SHORTS(PACKED(1, 0xf9)),
                        [TYPE_INT] = PACKED(1, 0xfa),
                        [TYPE_LONG] = PACKED(1, 0xfb),
                        FLOATING(0x5c)},
    [ARITH_MULTIPLY] = {SHORTS(PACKED(1, 0xd5)), [TYPE_INT] = PACKED(2, 0x40), FLOATING(0x59)},
    [ARITH_DIVIDE] = {FLOATING(0x5e)},
    [ARITH_SHIFT_LEFT] =
        {SHORTS(PACKED(1, 0x71)), [TYPE_INT] = PACKED(1, 0x72), [TYPE_LONG] = PACKED(1, 0x73)},
    [ARITH_SHIFT_RIGHT] = {[TYPE_INT] = PACKED(1, 0x72)},
    [ARITH_SHIFT_RIGHT_UNSIGNED] = {[TYPE_INT] = PACKED(1, 0x72), [TYPE_LONG] = PACKED(1, 0x73)},
    [ARITH_AND] = {BITWISE(0xdb)},
    [ARITH_OR] = {BITWISE(0xeb)},
    [ARITH_XOR] = {BITWISE(0xef)},
    [LANES_MIN] = {[TYPE_INT] = PACKED(2, 0x39), FLOATING(0x5d)},
    [LANES_MAX] = {[TYPE_INT] = PACKED(2, 0x3d), FLOATING(0x5f)},
    [LANES_SQRT] = {FLOATING(0x51)},
    [LANES_SHIFT_LEFT] = {[TYPE_INT] = PACKED(2, 0x47)},
    [LANES_SHIFT_RIGHT] = {[TYPE_INT] = PACKED(2, 0x46)},
    [LANES_SHIFT_RIGHT_UNSIGNED] = {[TYPE_INT] = PACKED(2, 0x45)},
};

static const VexEncoding vmovups = {0, 1, 0x10}, vmovups_store = {0, 1, 0x11};
static const VexEncoding vextracti128 = PACKED(3, 0x39), vpshufd = PACKED(1, 0x70);

static bool has(uint32_t op, Type type) { return instructions[op][type].map != 0; }

static void encode(Masm *m, uint32_t op, Type type, Reg to, Reg left, Reg right) {
  x86_encode_vex(m, instructions[op][type], VECTOR_BYTES, to, left, in_reg(right));
}

/* The instruction gives its second operand if either is a NaN or both are zeros. So it is run in
 * both orders. The bits of both results together are a NaN if either is, and else negative if
 * either zero is. For the maximum, subtracting the bits that differ then makes that zero positive.
 */
static void floating_extreme(Masm *m, uint32_t op, Type type, Reg to, Reg left, Reg right) {
  encode(m, op, type, FLOAT_SCRATCH, right, left);
  encode(m, op, type, to, left, right);
  if (op == LANES_MIN) {
    encode(m, ARITH_OR, TYPE_INT, to, to, FLOAT_SCRATCH);
    return;
  }
  encode(m, ARITH_XOR, TYPE_INT, to, to, FLOAT_SCRATCH);
  encode(m, ARITH_OR, TYPE_INT, FLOAT_SCRATCH, FLOAT_SCRATCH, to);
  encode(m, ARITH_SUBTRACT, type, to, FLOAT_SCRATCH, to);
}

static void compute(Masm *m, uint32_t op, Type type, Reg to, Reg left, Operand right) {
  static const uint8_t shift_digits[] = {6, 4, 2};
  VexEncoding encoding = instructions[op][type];
  if (op == LANES_SQRT) {
    x86_encode_vex(m, encoding, VECTOR_BYTES, to, NO_REG, in_reg(left));
  } else if (type_is_floating(type) && (op == LANES_MIN || op == LANES_MAX)) {
    floating_extreme(m, op, type, to, left, right.reg);
  } else if (right.kind == OPERAND_CONSTANT) { /* only a shift's count is constant */
    x86_encode_vex(m, encoding, VECTOR_BYTES, shift_digits[op - ARITH_SHIFT_LEFT], to,
                   in_reg(left));
    x86_byte(m, (uint8_t)right.constant);
  } else {
    x86_encode_vex(m, encoding, VECTOR_BYTES, to, left, right);
  }
}

static void load(Masm *m, Type type, Reg to, Type element, Address from) {
  static const VexEncoding extensions[] = {[TYPE_BOOLEAN] = PACKED(2, 0x31),
                                           [TYPE_BYTE] = PACKED(2, 0x21),
                                           [TYPE_CHAR] = PACKED(2, 0x33),
                                           [TYPE_SHORT] = PACKED(2, 0x23)};
  x86_encode_vex(m, size_of(element) < size_of(type) ? extensions[element] : vmovups, VECTOR_BYTES,
                 to, NO_REG, in_memory(from));
}

static void store(Masm *m, Address to, Reg from) {
  x86_encode_vex(m, vmovups_store, VECTOR_BYTES, from, NO_REG, in_memory(to));
}

/* Only VEX forms, as an SSE instruction among vectors can cost hundreds of cycles. */
static void broadcast(Masm *m, Type type, Reg to, Operand from) {
  static const VexEncoding by_size[] = {PACKED(2, 0x78), PACKED(2, 0x79), PACKED(2, 0x58),
                                        PACKED(2, 0x59)};
  if (from.kind == OPERAND_CONSTANT) from = in_scratch(m, TYPE_LONG, from);
  if (from.kind == OPERAND_REG && !reg_is_float(from.reg)) {
    x86_avx(m, X86_movd_to_vector, 8, to, NO_REG, from);
    from = in_reg(to);
  }
  x86_encode_vex(m, by_size[type_size_shift(type)], VECTOR_BYTES, to, NO_REG, from);
}

static void reduce(Masm *m, uint32_t op, Type type, Reg to, Reg vector) {
  enum { SWAP_LONGS = 0x4e, SWAP_INTS = 0xb1 };
  Operand other = in_reg(FLOAT_SCRATCH);
  x86_encode_vex(m, vextracti128, VECTOR_BYTES, vector, NO_REG, other);
  x86_byte(m, 1);
  x86_encode_vex(m, instructions[op][type], HALF, vector, vector, other);
  for (uint32_t size = 8; size >= size_of(type); size /= 2) {
    x86_encode_vex(m, vpshufd, HALF, other.reg, NO_REG, in_reg(vector));
    x86_byte(m, size == 8 ? SWAP_LONGS : SWAP_INTS);
    x86_encode_vex(m, instructions[op][type], HALF, vector, vector, other);
  }
  x86_avx(m, X86_movd_from_vector, size_of(type), vector, NO_REG, in_reg(to));
}

static void finish(Masm *m) { x86_plain(m, X86_vzeroupper); }

/* This form adds to its first operand. The W bit chooses doubles. */
static void multiply_add(Masm *m, Type type, Reg to, Reg left, Reg right, Reg addend) {
  static const VexEncoding vfmadd231 = PACKED(2, 0xb8);
  x86_encode_vex(m, vmovups, VECTOR_BYTES, FLOAT_SCRATCH, NO_REG, in_reg(addend));
  x86_encode_vex(m, vfmadd231, VECTOR_BYTES | (type == TYPE_DOUBLE ? 8 : 0), FLOAT_SCRATCH, left,
                 in_reg(right));
  x86_encode_vex(m, vmovups, VECTOR_BYTES, to, NO_REG, in_reg(FLOAT_SCRATCH));
}

/* ---- Lanes of several types ---- */

/* By the type of the result, and then of the operand. Java's conversions to integers saturate. */
static const VexEncoding conversions[TYPE_LONG + 1][TYPE_LONG + 1] = {
    [TYPE_FLOAT] = {[TYPE_INT] = {0, 1, 0x5b}, [TYPE_DOUBLE] = PACKED(1, 0x5a)},
    [TYPE_DOUBLE] = {[TYPE_INT] = {0xf3, 1, 0xe6}, [TYPE_FLOAT] = {0, 1, 0x5a}},
    [TYPE_LONG] = {[TYPE_INT] = PACKED(2, 0x25)},
};

static bool converts(Type to, Type from) { return conversions[to][from].map != 0; }

static void convert(Masm *m, Type to_type, Reg to, Type from_type, Reg from) {
  x86_encode_vex(m, conversions[to_type][from_type], VECTOR_BYTES, to, NO_REG, in_reg(from));
}

static void transfer_half(Masm *m, bool is_load, Reg reg, Address address) {
  x86_encode_vex(m, is_load ? vmovups : vmovups_store, HALF, reg, NO_REG, in_memory(address));
}

/* Packing saturates, so each int is first made to fit. It works within the halves of a register. */
static void store_narrowed(Masm *m, Type element, Address to, Reg from) {
  static const VexEncoding vpackssdw = PACKED(1, 0x6b), vpacksswb = PACKED(1, 0x63);
  static const VexEncoding vpermq = PACKED(3, 0x00), vmovq_store = PACKED(1, 0xd6);
  enum { EVEN_LONGS = 0x08 };
  Operand packed = in_reg(FLOAT_SCRATCH), dropped_bits = constant(32 - 8 * size_of(element));
  compute(m, ARITH_SHIFT_LEFT, TYPE_INT, packed.reg, from, dropped_bits);
  compute(m, ARITH_SHIFT_RIGHT, TYPE_INT, packed.reg, packed.reg, dropped_bits);
  x86_encode_vex(m, vpackssdw, VECTOR_BYTES, packed.reg, packed.reg, packed);
  x86_encode_vex(m, vpermq, VECTOR_BYTES | 8, packed.reg, NO_REG, packed);
  x86_byte(m, EVEN_LONGS);
  if (size_of(element) == 1) x86_encode_vex(m, vpacksswb, HALF, packed.reg, packed.reg, packed);
  x86_encode_vex(m, size_of(element) == 1 ? vmovq_store : vmovups_store, HALF, packed.reg, NO_REG,
                 in_memory(to));
}

const VectorUnit *masm_vector_unit(void) {
  static const MixedLanes mixed = {converts, convert, transfer_half, store_narrowed};
  static const VectorUnit avx2 = {VECTOR_BYTES, has,    compute, load,         store,
                                  broadcast,    reduce, finish,  multiply_add, &mixed};
  return CPU_FEATURE_ACTIVE(AVX2) ? &avx2 : NULL;
}
