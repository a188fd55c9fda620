/* The macro assembler on x86-64: vectors of AVX2. */
#include "jit/asm/masm_vector.h"

#include "arch/x86_64/operands.h"

enum { VECTOR_BYTES = 32, HALF = 4 /* the size that x86_encode_vex takes for 16 bytes */ };

#define PACKED(map, opcode) \
  { 0x66, map, opcode }
#define MAP1(opcode) PACKED(1, opcode)
#define MAP2(opcode) PACKED(2, opcode)
#define FLOATING(opcode) [TYPE_FLOAT] = {0, 1, opcode}, [TYPE_DOUBLE] = PACKED(1, opcode)
#define BITWISE(opcode)                                              \
  [TYPE_BYTE] = PACKED(1, opcode), [TYPE_SHORT] = PACKED(1, opcode), \
  [TYPE_INT] = PACKED(1, opcode), [TYPE_LONG] = PACKED(1, opcode)
#define NARROW(of_bytes, of_shorts) [TYPE_BYTE] = of_bytes, [TYPE_SHORT] = of_shorts
#define WIDE(of_ints, of_longs) [TYPE_INT] = of_ints, [TYPE_LONG] = of_longs

/* The prefix, opcode map and opcode, by operation and type; all zero where there is none. */
static const VexEncoding instructions[LANE_OPERATION_COUNT][TYPE_LONG + 1] = {
    [ARITH_ADD] = {NARROW(MAP1(0xfc), MAP1(0xfd)), WIDE(MAP1(0xfe), MAP1(0xd4)), FLOATING(0x58)},
    [ARITH_SUBTRACT] = {NARROW(MAP1(0xf8), MAP1(0xf9)), WIDE(MAP1(0xfa), MAP1(0xfb)),
                        FLOATING(0x5c)},
    [ARITH_MULTIPLY] = {[TYPE_SHORT] = MAP1(0xd5), [TYPE_INT] = MAP2(0x40), FLOATING(0x59)},
    [ARITH_DIVIDE] = {FLOATING(0x5e)},
    [ARITH_SHIFT_LEFT] = {[TYPE_SHORT] = MAP1(0x71), WIDE(MAP1(0x72), MAP1(0x73))},
    [ARITH_SHIFT_RIGHT] = {[TYPE_SHORT] = MAP1(0x71), [TYPE_INT] = MAP1(0x72)},
    [ARITH_SHIFT_RIGHT_UNSIGNED] = {[TYPE_SHORT] = MAP1(0x71), WIDE(MAP1(0x72), MAP1(0x73))},
    [ARITH_AND] = {BITWISE(0xdb), FLOATING(0x54)},
    [ARITH_OR] = {BITWISE(0xeb), FLOATING(0x56)},
    [ARITH_XOR] = {BITWISE(0xef), FLOATING(0x57)},
    [LANES_MIN] = {[TYPE_BYTE] = MAP2(0x38),
                   [TYPE_SHORT] = MAP1(0xea),
                   [TYPE_INT] = MAP2(0x39),
                   FLOATING(0x5d)},
    [LANES_MAX] = {[TYPE_BYTE] = MAP2(0x3c),
                   [TYPE_SHORT] = MAP1(0xee),
                   [TYPE_INT] = MAP2(0x3d),
                   FLOATING(0x5f)},
    [LANES_SQRT] = {FLOATING(0x51)},
    [LANES_SHIFT_LEFT] = {WIDE(MAP2(0x47), MAP2(0x47))},
    [LANES_SHIFT_RIGHT] = {[TYPE_INT] = MAP2(0x46)},
    [LANES_SHIFT_RIGHT_UNSIGNED] = {WIDE(MAP2(0x45), MAP2(0x45))},
    [LANES_SHIFT_ALL_LEFT] = {[TYPE_SHORT] = MAP1(0xf1), WIDE(MAP1(0xf2), MAP1(0xf3))},
    [LANES_SHIFT_ALL_RIGHT] = {[TYPE_SHORT] = MAP1(0xe1), [TYPE_INT] = MAP1(0xe2)},
    [LANES_SHIFT_ALL_RIGHT_UNSIGNED] = {[TYPE_SHORT] = MAP1(0xd1), WIDE(MAP1(0xd2), MAP1(0xd3))},
    [LANES_ABS] = {[TYPE_BYTE] = MAP2(0x1c), [TYPE_SHORT] = MAP2(0x1d), [TYPE_INT] = MAP2(0x1e)},
    [LANES_MIN_UNSIGNED] = {NARROW(MAP1(0xda), MAP2(0x3a)), [TYPE_INT] = MAP2(0x3b)},
    [LANES_MAX_UNSIGNED] = {NARROW(MAP1(0xde), MAP2(0x3e)), [TYPE_INT] = MAP2(0x3f)},
    [LANES_ADD_SATURATING] = {NARROW(MAP1(0xec), MAP1(0xed))},
    [LANES_SUBTRACT_SATURATING] = {NARROW(MAP1(0xe8), MAP1(0xe9))},
    [LANES_ADD_SATURATING_UNSIGNED] = {NARROW(MAP1(0xdc), MAP1(0xdd))},
    [LANES_SUBTRACT_SATURATING_UNSIGNED] = {NARROW(MAP1(0xd8), MAP1(0xd9))},
    [LANES_MULTIPLY_HALVES] = {[TYPE_LONG] = MAP1(0xf4)},
    [LANES_EQUAL] = {NARROW(MAP1(0x74), MAP1(0x75)), WIDE(MAP1(0x76), MAP2(0x29)), FLOATING(0xc2)},
    [LANES_GREATER] = {[TYPE_BYTE] = MAP1(0x64),
                       [TYPE_SHORT] = MAP1(0x65),
                       WIDE(MAP1(0x66), MAP2(0x37)),
                       FLOATING(0xc2)},
    [LANES_AT_LEAST] = {FLOATING(0xc2)},
    [LANES_LOOK_UP] = {[TYPE_BYTE] = MAP2(0x00)},
    [LANES_PERMUTE] = {[TYPE_INT] = MAP2(0x36)},
    [LANES_PICK] = {[TYPE_LONG] = PACKED(3, 0x00)},
    [LANES_SLIDE] = {[TYPE_BYTE] = MAP1(0x73)},
    /* From the next narrower type. Each further step of width is another opcode: see `widen`. */
    [LANES_WIDEN] = {[TYPE_SHORT] = MAP2(0x20), WIDE(MAP2(0x23), MAP2(0x25))},
    [LANES_WIDEN_UNSIGNED] = {[TYPE_SHORT] = MAP2(0x30), WIDE(MAP2(0x33), MAP2(0x35))},
    [LANES_TRUNCATE] = {[TYPE_FLOAT] = {0xf3, 1, 0x5b}, [TYPE_DOUBLE] = MAP1(0xe6)},
    [LANES_ROUND] = {[TYPE_FLOAT] = PACKED(3, 0x08), [TYPE_DOUBLE] = PACKED(3, 0x09)},
    [LANES_FIRST] = {WIDE(MAP1(0x7e), MAP1(0x7e)), FLOATING(0x28)},
    [LANES_SIGN_BITS] =
        {[TYPE_BYTE] = MAP1(0xd7), [TYPE_INT] = {0, 1, 0x50}, [TYPE_LONG] = MAP1(0x50)},
    [LANES_MASKED_ACCESS] = {WIDE(MAP2(0x8c), MAP2(0x8c))}, /* the load; the store is 2 more */
    [LANES_GATHER] = {WIDE(MAP2(0x90), MAP2(0x90))},
};

static const VexEncoding vmovups = {0, 1, 0x10}, vmovups_store = {0, 1, 0x11};

static bool has(uint32_t op, Type type) { return instructions[op][type].map != 0; }

/* By the type of the result, and then of the operand. Java's conversions to integers saturate. */
static const VexEncoding conversions[TYPE_LONG + 1][TYPE_LONG + 1] = {
    [TYPE_FLOAT] = {[TYPE_INT] = {0, 1, 0x5b}, [TYPE_DOUBLE] = PACKED(1, 0x5a)},
    [TYPE_DOUBLE] = {[TYPE_INT] = {0xf3, 1, 0xe6}, [TYPE_FLOAT] = {0, 1, 0x5a}},
};

static bool converts(Type to, Type from) { return conversions[to][from].map != 0; }

static void encode(Masm *m, uint32_t op, Type type, Reg to, Reg left, Reg right) {
  x86_encode_vex(m, instructions[op][type], VECTOR_BYTES, to, left, in_reg(right));
}

static void move(Masm *m, Operand to, Operand from) {
  if (to.kind == OPERAND_MEMORY && from.kind == OPERAND_MEMORY) {
    move(m, in_reg(FLOAT_SCRATCH), from);
    move(m, to, in_reg(FLOAT_SCRATCH));
  } else if (to.kind == OPERAND_MEMORY) {
    x86_encode_vex(m, vmovups_store, VECTOR_BYTES, from.reg, NO_REG, to);
  } else if (to.reg != from.reg) {
    x86_encode_vex(m, vmovups, VECTOR_BYTES, to.reg, NO_REG, from);
  }
}

/* The instruction gives its second operand if either is a NaN or both are zeros. So it is run in
 * both orders. The bits of both results together are a NaN if either is, and else negative if
 * either zero is. For the maximum, subtracting the bits that differ then makes that zero positive.
 */
static void floating_extreme(Masm *m, uint32_t op, Type type, Reg to, Reg left, Operand right) {
  if (right.kind == OPERAND_MEMORY) move(m, in_reg(FLOAT_SCRATCH), right);
  encode(m, op, type, FLOAT_SCRATCH, right.kind == OPERAND_REG ? right.reg : FLOAT_SCRATCH, left);
  x86_encode_vex(m, instructions[op][type], VECTOR_BYTES, to, left, right);
  if (op == LANES_MIN) {
    encode(m, ARITH_OR, type, to, to, FLOAT_SCRATCH);
    return;
  }
  encode(m, ARITH_XOR, type, to, to, FLOAT_SCRATCH);
  encode(m, ARITH_OR, type, FLOAT_SCRATCH, FLOAT_SCRATCH, to);
  encode(m, ARITH_SUBTRACT, type, to, FLOAT_SCRATCH, to);
}

/* The size of an instruction whose W bit chooses lanes of eight bytes. */
static uint32_t size_with_width(Type type) { return VECTOR_BYTES | (size_of(type) & 8); }

static void widen(Masm *m, VexEncoding encoding, Type type, Reg to, Type from_type, Reg from) {
  if (from_type == TYPE_BYTE)
    encoding.opcode = (encoding.opcode & 0xf0) + type_size_shift(type) - 1;
  if (from_type == TYPE_SHORT && type == TYPE_LONG) encoding.opcode--;
  x86_encode_vex(m, encoding, VECTOR_BYTES, to, NO_REG, in_reg(from));
}

static void take_first(Masm *m, VexEncoding encoding, Type type, Reg to, Reg from) {
  if (!type_is_floating(type)) {
    x86_encode_vex(m, encoding, size_of(type), from, NO_REG, in_reg(to));
  } else if (to != from) {
    x86_encode_vex(m, encoding, HALF, to, NO_REG, in_reg(from));
  }
}

/* A shift by a constant has a digit where the other instructions have their result. */
static void shift(Masm *m, VexEncoding encoding, uint8_t digit, Reg to, Reg from, int64_t count) {
  x86_encode_vex(m, encoding, VECTOR_BYTES, digit, to, in_reg(from));
  x86_byte(m, (uint8_t)count);
}

static void compute(Masm *m, uint32_t op, Type type, Reg to, Reg left, Operand right) {
  static const uint8_t shift_digits[] = {6, 4, 2}, slide_digit = 3;
  static const uint8_t predicates[] = {0x00, 0x1e, 0x1d}; /* the SDM's EQ_OQ, GT_OQ and GE_OQ */
  static const uint8_t roundings[] = {0x09, 0x0a, 0x08};  /* down, up and to even, with no trap */
  VexEncoding encoding = instructions[op][type];
  switch (op) {
  case ARITH_SHIFT_LEFT ... ARITH_SHIFT_RIGHT_UNSIGNED:
    shift(m, encoding, shift_digits[op - ARITH_SHIFT_LEFT], to, left, right.constant);
    break;
  case LANES_SLIDE: shift(m, encoding, slide_digit, to, left, right.constant); break;
  case LANES_SHIFT_LEFT ... LANES_SHIFT_RIGHT_UNSIGNED:
    x86_encode_vex(m, encoding, size_with_width(type), to, left, right);
    break;
  case LANES_SQRT:
  case LANES_ABS:
  case LANES_TRUNCATE:
  case LANES_SIGN_BITS: x86_encode_vex(m, encoding, VECTOR_BYTES, to, NO_REG, in_reg(left)); break;
  case LANES_PICK:
    x86_encode_vex(m, encoding, size_with_width(type), to, NO_REG, in_reg(left));
    x86_byte(m, (uint8_t)right.constant);
    break;
  case LANES_WIDEN:
  case LANES_WIDEN_UNSIGNED: widen(m, encoding, type, to, (Type)right.constant, left); break;
  case LANES_CONVERT:
    x86_encode_vex(m, conversions[type][right.constant], VECTOR_BYTES, to, NO_REG, in_reg(left));
    break;
  case LANES_ROUND:
    x86_encode_vex(m, encoding, VECTOR_BYTES, to, NO_REG, in_reg(left));
    x86_byte(m, roundings[right.constant - EXTRA_FLOOR]);
    break;
  case LANES_FIRST: take_first(m, encoding, type, to, left); break;
  case LANES_EQUAL ... LANES_AT_LEAST:
    x86_encode_vex(m, encoding, VECTOR_BYTES, to, left, right);
    if (type_is_floating(type)) x86_byte(m, predicates[op - LANES_EQUAL]);
    break;
  default:
    if (type_is_floating(type) && (op == LANES_MIN || op == LANES_MAX)) {
      floating_extreme(m, op, type, to, left, right);
    } else {
      x86_encode_vex(m, encoding, VECTOR_BYTES, to, left, right);
    }
  }
}

/* Only VEX forms, as an SSE instruction among vectors can cost hundreds of cycles. */
static void broadcast(Masm *m, Type type, Reg to, Operand from) {
  static const VexEncoding by_size[] = {PACKED(2, 0x78), PACKED(2, 0x79), PACKED(2, 0x58),
                                        PACKED(2, 0x59)};
  if (from.kind == OPERAND_REG && !reg_is_float(from.reg)) {
    x86_avx(m, X86_movd_to_vector, 8, to, NO_REG, from);
    from = in_reg(to);
  }
  x86_encode_vex(m, by_size[type_size_shift(type)], VECTOR_BYTES, to, NO_REG, from);
}

static void finish(Masm *m) { x86_plain(m, X86_vzeroupper); }

/* The result takes the place of the addend in the first form, and of a factor in the second. */
static void multiply_add(Masm *m, Type type, Reg to, Reg left, Reg right, Reg addend) {
  static const VexEncoding vfmadd231 = MAP2(0xb8), vfmadd213 = MAP2(0xa8);
  if (to == left || to == right) {
    x86_encode_vex(m, vfmadd213, size_with_width(type), to, to == left ? right : left,
                   in_reg(addend));
  } else {
    move(m, in_reg(to), in_reg(addend));
    x86_encode_vex(m, vfmadd231, size_with_width(type), to, left, in_reg(right));
  }
}

static void transfer(Masm *m, bool is_load, uint32_t size_bytes, Reg reg, Address address) {
  static const VexEncoding loads[] = {MAP2(0x78), MAP2(0x79), MAP1(0x6e), {0xf3, 1, 0x7e}};
  static const VexEncoding stores[] = {PACKED(3, 0x14), PACKED(3, 0x15), MAP1(0x7e), MAP1(0xd6)};
  VexEncoding encoding = is_load ? vmovups : vmovups_store;
  if (size_bytes <= WORD_BYTES) encoding = (is_load ? loads : stores)[__builtin_ctz(size_bytes)];
  x86_encode_vex(m, encoding, size_bytes == VECTOR_BYTES ? VECTOR_BYTES : HALF, reg, NO_REG,
                 in_memory(address));
  if (encoding.map == 3) x86_byte(m, 0); /* the lane to extract */
}

/* Some processors take a cycle to pass a value between their integer and floating units. */
static void blend(Masm *m, Type type, Reg to, Reg if_clear, Reg if_set, Reg mask) {
  static const VexEncoding vpblendvb = PACKED(3, 0x4c), vblendvps = PACKED(3, 0x4a);
  x86_encode_vex(m, type_is_floating(type) ? vblendvps : vpblendvb, VECTOR_BYTES, to, if_clear,
                 in_reg(if_set));
  x86_byte(m, (uint8_t)(mask << 4)); /* the fourth register */
}

static void transfer_masked(Masm *m, bool is_load, Type type, Reg reg, Address address, Reg mask) {
  VexEncoding encoding = instructions[LANES_MASKED_ACCESS][type];
  if (!is_load) encoding.opcode += 2;
  x86_encode_vex(m, encoding, size_with_width(type), reg, mask, in_memory(address));
}

/* The instruction clears its mask, and leaves the other lanes of its result as they were. */
static void gather(Masm *m, Type type, Reg to, Address from, Reg mask) {
  move(m, in_reg(FLOAT_SCRATCH), in_reg(mask));
  encode(m, ARITH_XOR, TYPE_INT, to, to, to);
  x86_encode_vex(m, instructions[LANES_GATHER][type], size_with_width(type), to, FLOAT_SCRATCH,
                 in_memory(from));
}

const VectorUnit *masm_vector_unit(void) {
  static const VectorUnit avx2 = {VECTOR_BYTES, "avx avx2",      has,       converts, compute,
                                  multiply_add, blend,           broadcast, move,     transfer,
                                  finish,       transfer_masked, gather};
  return CPU_FEATURE_ACTIVE(AVX2) ? &avx2 : NULL;
}
