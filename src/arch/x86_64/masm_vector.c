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
static const VexEncoding instructions[LANES_SQRT + 1][TYPE_LONG + 1] = {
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
    [ARITH_SHIFT_LEFT] = {[TYPE_INT] = PACKED(1, 0x72), [TYPE_LONG] = PACKED(1, 0x73)},
    [ARITH_SHIFT_RIGHT] = {[TYPE_INT] = PACKED(1, 0x72)},
    [ARITH_SHIFT_RIGHT_UNSIGNED] = {[TYPE_INT] = PACKED(1, 0x72), [TYPE_LONG] = PACKED(1, 0x73)},
    [ARITH_AND] = {BITWISE(0xdb)},
    [ARITH_OR] = {BITWISE(0xeb)},
    [ARITH_XOR] = {BITWISE(0xef)},
    [LANES_MIN] = {[TYPE_INT] = PACKED(2, 0x39)},
    [LANES_MAX] = {[TYPE_INT] = PACKED(2, 0x3d)},
    [LANES_SQRT] = {FLOATING(0x51)},
};

static const VexEncoding vmovups = {0, 1, 0x10}, vmovups_store = {0, 1, 0x11};
static const VexEncoding vextracti128 = PACKED(3, 0x39), vpshufd = PACKED(1, 0x70);

static bool has(uint32_t op, Type type) { return instructions[op][type].map != 0; }

static void compute(Masm *m, uint32_t op, Type type, Reg to, Reg left, Operand right) {
  static const uint8_t shift_digits[] = {6, 4, 2};
  VexEncoding encoding = instructions[op][type];
  if (op == LANES_SQRT) {
    x86_encode_vex(m, encoding, VECTOR_BYTES, to, NO_REG, in_reg(left));
  } else if (right.kind == OPERAND_CONSTANT) { /* only a shift's count is constant */
    x86_encode_vex(m, encoding, VECTOR_BYTES, shift_digits[op - ARITH_SHIFT_LEFT], to,
                   in_reg(left));
    x86_byte(m, (uint8_t)(right.constant & (8 * size_of(type) - 1)));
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

const VectorUnit *masm_vector_unit(void) {
  static const VectorUnit avx2 = {VECTOR_BYTES, has,       compute, load,
                                  store,        broadcast, reduce,  finish};
  return CPU_FEATURE_ACTIVE(AVX2) ? &avx2 : NULL;
}
