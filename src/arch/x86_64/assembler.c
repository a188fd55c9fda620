/* Encodes x86-64's instructions, which is much of the baseline compiler's time. Fields are written
 * whole or as a word, and only then kept, cut short or dropped, since a branch on a register's
 * number or an offset's size would often be mispredicted. The buffer has a margin for that. */
#include "arch/x86_64/assembler.h"

enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };
enum { ADDRESS_SIZE_PREFIX = 0x67 };
enum { MOD_NO_OFFSET, MOD_OFFSET8, MOD_OFFSET32, MOD_REGISTER };

/* A fixup is at the field to fill, which for the relative ones ends the instruction. */
typedef enum FixupKind { FIXUP_RELATIVE8, FIXUP_RELATIVE32, FIXUP_ABSOLUTE32 } FixupKind;

typedef struct Encoding {
  uint8_t form, prefix, digit; /* the form says which operands it has; `digit` is the SDM's /n */
  uint16_t opcode;
} Encoding;

static const Encoding encodings[] = {
#define X(name, mnemonic, form, sizes, prefix, opcode, digit) {FORM_##form, prefix, digit, opcode},
    X86_INSTRUCTIONS(X)
#undef X
};

static ALWAYS_INLINE uint8_t *begin_instruction(Masm *m) {
  return masm_reserve(m, SECTION_MARGIN_BYTES);
}

/* The host is little-endian here, so the low bytes come first. */
static ALWAYS_INLINE uint8_t *put(uint8_t *next, uint64_t value, uint32_t size) {
  if (size == 1 && __builtin_constant_p(size)) {
    *next = (uint8_t)value;
  } else if (size <= 4) {
    memcpy(next, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
  } else {
    memcpy(next, &value, sizeof value);
  }
  return next + size;
}

static ALWAYS_INLINE uint8_t *put_if(uint8_t *next, bool is_needed, uint32_t byte) {
  *next = (uint8_t)byte;
  return next + is_needed;
}

/* ModRM and SIB bytes have the same three fields. */
static ALWAYS_INLINE uint8_t *put_fields(uint8_t *next, uint32_t top, Reg middle, Reg low) {
  return put(next, top << 6 | (middle & 7) << 3 | (low & 7), 1);
}

static ALWAYS_INLINE bool is_extended(Reg reg) { return (reg & 0x88) == 8; }

/* Without a REX prefix, these numbers would mean ah, ch, dh and bh. */
static ALWAYS_INLINE bool byte_needs_rex(Reg reg) { return reg >= RSP && reg <= RDI; }

/* The bits of REX or VEX that extend the registers' numbers. */
static ALWAYS_INLINE uint32_t extensions(Reg reg, Operand rm) {
  uint32_t bits = reg >> 1 & REX_R;
  if (rm.kind == OPERAND_REG) return bits | (rm.reg >> 3 & REX_B);
  return bits | is_extended(rm.address.index) * REX_X | is_extended(rm.address.base) * REX_B;
}

static ALWAYS_INLINE uint8_t *put_address(uint8_t *next, Reg reg, Address address) {
  Reg index = address.index == NO_REG ? RSP : address.index;
  if (address.base == NO_REG) {
    next = put_fields(put_fields(next, MOD_NO_OFFSET, reg, RSP), address.shift, index, RBP);
    return put(next, (uint32_t)address.offset, 4);
  }
  bool has_offset = (address.offset != 0) | ((address.base & 7) == RBP);
  uint32_t mod = has_offset + !fits_int8(address.offset);
  if (address.index == NO_REG && (address.base & 7) != RSP) {
    next = put_fields(next, mod, reg, address.base);
  } else {
    next = put_fields(put_fields(next, mod, reg, RSP), address.shift, index, address.base);
  }
  put(next, (uint32_t)address.offset, 4);
  return next + (size_t)(mod * mod); /* 0, 1 or 4 bytes */
}

static ALWAYS_INLINE uint8_t *put_operands(uint8_t *next, Reg reg, Operand rm) {
  return rm.kind == OPERAND_REG ? put_fields(next, MOD_REGISTER, reg, rm.reg)
                                : put_address(next, reg, rm.address);
}

static ALWAYS_INLINE uint8_t *put_opcode(uint8_t *next, uint32_t opcode) {
  return put(put_if(next, opcode > 0xff, opcode >> 8), opcode, 1);
}

/* A displacement is sign-extended, unless a prefix cuts the address to 32 bits. */
static ALWAYS_INLINE uint8_t *begin_with_operand(Masm *m, Operand rm) {
  uint8_t *next = begin_instruction(m);
  if (UNLIKELY(rm.kind == OPERAND_MEMORY && address_offset(rm.address) > INT32_MAX))
    *next++ = ADDRESS_SIZE_PREFIX;
  return next;
}

/* Writes all of an instruction but its immediate, and returns where that goes. */
static ALWAYS_INLINE uint8_t *encode(Masm *m, Encoding encoding, uint32_t size, Reg reg,
                                     Operand rm) {
  uint8_t *next = begin_with_operand(m, rm);
  uint32_t rex = (size == 8) * REX_W | extensions(reg, rm);
  if (UNLIKELY(size <= 2 || encoding.form == FORM_R_M8)) {
    next = put_if(next, size == 2, 0x66);
    if (size == 1 && encoding.form <= FORM_MR && byte_needs_rex(reg)) rex |= REX;
    if (size != 2 && rm.kind == OPERAND_REG && byte_needs_rex(rm.reg)) rex |= REX;
    if (size == 1) encoding.opcode &= ~1; /* the byte form */
  }
  next = put_if(next, encoding.prefix, encoding.prefix);
  next = put_if(next, rex, REX | rex);
  return put_operands(put_opcode(next, encoding.opcode), reg, rm);
}

/* SDM volume 2, section 2.3.5. The register bits are stored inverted. */
void x86_encode_vex(Masm *m, VexEncoding encoding, uint32_t size, Reg reg, Reg other, Operand rm) {
  uint8_t *next = begin_with_operand(m, rm);
  uint32_t rxb = extensions(reg, rm);
  uint8_t prefix = encoding.prefix == 0x66   ? 1
                   : encoding.prefix == 0xf3 ? 2
                   : encoding.prefix         ? 3
                                             : 0;
  uint8_t last = (uint8_t)((other == NO_REG ? 15 : ~other & 15) << 3 | (size & 32) >> 3 | prefix);
  if (encoding.map == 1 && !(size & 8) && !(rxb & ~REX_R)) {
    *next++ = 0xc5;
    *next++ = (rxb ? 0 : 0x80) | last;
  } else {
    *next++ = 0xc4;
    *next++ = (uint8_t)((rxb ^ 7) << 5 | encoding.map);
    *next++ = (size & 8 ? 0x80 : 0) | last;
  }
  *next++ = encoding.opcode;
  m->section.next = put_operands(next, reg, rm);
}

void x86_vex(Masm *m, X86VexOp op, uint32_t size, Reg reg, Reg other, Operand rm) {
  static const VexEncoding vex_encodings[] = {
#define X(name, prefix, map, opcode) {prefix, map, opcode},
      X86_VEX_INSTRUCTIONS(X)
#undef X
  };
  x86_encode_vex(m, vex_encodings[op], size, reg, other, rm);
}

void x86_avx(Masm *m, X86Op op, uint32_t size, Reg reg, Reg other, Operand rm) {
  x86_encode_vex(m, (VexEncoding){encodings[op].prefix, 1, (uint8_t)encodings[op].opcode}, size,
                 reg, other, rm);
}

void x86_byte(Masm *m, uint8_t byte) { m->section.next = put(begin_instruction(m), byte, 1); }

/* On Intel's processors, an SSE instruction among vectors can cost hundreds of cycles. */
static NOINLINE void encode_as_avx(Masm *m, X86Op op, uint32_t size, Reg reg, Operand rm) {
  bool is_move = op == X86_movaps || (op >= X86_movss && op <= X86_movsd_store) ||
                 op == X86_movd_to_vector || op == X86_movd_from_vector;
  bool has_one_source =
      is_move || op == X86_ucomiss || op == X86_ucomisd || encodings[op].form == FORM_RW;
  x86_avx(m, op, size, reg, has_one_source ? NO_REG : reg, rm);
}

void x86_binary(Masm *m, X86Op op, uint32_t size, Reg reg, Operand rm) {
  if (encodings[op].form >= FORM_XW && UNLIKELY(m->has_vectors)) {
    encode_as_avx(m, op, size, reg, rm);
  } else {
    m->section.next = encode(m, encodings[op], size, reg, rm);
  }
}

void x86_unary(Masm *m, X86Op op, uint32_t size, Operand rm) {
  x86_binary(m, op, size, encodings[op].digit, rm);
}

void x86_binary_immediate(Masm *m, X86Op op, uint32_t size, Reg reg, Operand rm, int32_t value) {
  Encoding encoding = encodings[op];
  uint32_t value_size = encoding.form == FORM_MI8 ? 1 : MIN(size, 4);
  bool has_short_form = encoding.form == FORM_MI_ALU || encoding.form == FORM_RMI;
  if (has_short_form && size > 1 && fits_int8(value)) {
    encoding.opcode |= 2; /* the form with a sign-extended byte */
    value_size = 1;
  }
  m->section.next = put(encode(m, encoding, size, reg, rm), (uint32_t)value, value_size);
}

void x86_immediate(Masm *m, X86Op op, uint32_t size, Operand rm, int32_t value) {
  x86_binary_immediate(m, op, size, encodings[op].digit, rm, value);
}

void x86_plain(Masm *m, X86PlainOp op) {
  static const char plain[][sizeof(uint32_t)] = {
#define X(name, mnemonic, bytes) bytes,
      X86_PLAIN_INSTRUCTIONS(X)
#undef X
  };
  uint8_t *next = begin_instruction(m);
  memcpy(next, plain[op], sizeof plain[op]);
  m->section.next = next + strlen(plain[op]);
}

/* An instruction whose opcode holds its register. */
static ALWAYS_INLINE uint8_t *encode_short(Masm *m, uint32_t opcode, uint32_t size, Reg reg) {
  uint32_t rex = (size == 8) * REX_W | extensions(0, in_reg(reg));
  return put_opcode(put_if(begin_instruction(m), rex, REX | rex), opcode | (reg & 7));
}

void x86_move_immediate(Masm *m, Reg to, int64_t value) {
  if (value == (uint32_t)value) {
    m->section.next = put(encode_short(m, 0xb8, 4, to), (uint64_t)value, 4);
  } else if (fits_int32(value)) {
    x86_immediate(m, X86_store_imm, 8, in_reg(to), (int32_t)value);
  } else {
    m->section.next = put(encode_short(m, 0xb8, 8, to), (uint64_t)value, 8);
  }
}

/* Ends an instruction with a field that refers to `label`. */
static ALWAYS_INLINE void end_with_label(Masm *m, uint8_t *field, FixupKind kind, Label label) {
  m->section.next = field;
  masm_fix_label(m, kind, label);
  m->section.next = field + (kind == FIXUP_RELATIVE8 ? 1 : 4);
}

void x86_label_word(Masm *m, Label label) {
  end_with_label(m, begin_instruction(m), FIXUP_ABSOLUTE32, label);
}

void x86_move_label(Masm *m, Reg to, Label label) {
  end_with_label(m, encode_short(m, 0xb8, 4, to), FIXUP_ABSOLUTE32, label);
}

void x86_bswap(Masm *m, uint32_t size, Reg reg) {
  m->section.next = encode_short(m, 0x0fc8, size, reg);
}

void x86_push(Masm *m, Reg reg) { m->section.next = encode_short(m, 0x50, 4, reg); }
void x86_pop(Masm *m, Reg reg) { m->section.next = encode_short(m, 0x58, 4, reg); }

void x86_cmov(Masm *m, X86Condition condition, uint32_t size, Reg to, Operand from) {
  Encoding encoding = {.form = FORM_RM, .opcode = 0x0f40 | condition};
  m->section.next = encode(m, encoding, size, to, from);
}

void x86_set(Masm *m, X86Condition condition, Reg to) {
  Encoding encoding = {.form = FORM_R_M8, .opcode = 0x0f90 | condition};
  m->section.next = encode(m, encoding, 4, 0, in_reg(to));
}

static ALWAYS_INLINE void jump_to_label(Masm *m, uint32_t short_opcode, uint32_t long_opcode,
                                        Label label) {
  uint32_t distance = 0;
  bool is_short = label.is_near; /* its maker has promised that a byte reaches it */
  if (UNLIKELY(masm_label_behind(m, label, &distance))) /* optimized code may yet pad the jump */
    is_short = distance + (m->is_tuned_for_cpu ? JUMP_LINE_BYTES : 0) + 2 <= -INT8_MIN;
  uint8_t *next = begin_instruction(m);
  next = is_short ? put(next, short_opcode, 1) : put_opcode(next, long_opcode);
  end_with_label(m, next, is_short ? FIXUP_RELATIVE8 : FIXUP_RELATIVE32, label);
}

FLATTEN void x86_jump(Masm *m, Label label) { jump_to_label(m, 0xeb, 0xe9, label); }

FLATTEN void x86_branch(Masm *m, X86Condition condition, Label label) {
  jump_to_label(m, 0x70 | condition, 0x0f80 | condition, label);
  masm_end_block(m); /* a branch ends a block, for counting machine instructions */
}

static void transfer(Masm *m, uint8_t direct_opcode, uint8_t indirect_digit, Operand destination) {
  if (destination.kind != OPERAND_CONSTANT) {
    Encoding encoding = {.form = FORM_M, .opcode = 0xff};
    m->section.next = encode(m, encoding, 4, indirect_digit, destination);
    return;
  }
  x86_byte(m, direct_opcode);
  masm_fix_address(m, FIXUP_RELATIVE32, meta_address((MetaRef)destination.constant));
  m->section.next += 4;
}

void x86_call(Masm *m, Operand destination) { transfer(m, 0xe8, 2, destination); }
void x86_jump_to(Masm *m, Operand destination) { transfer(m, 0xe9, 4, destination); }

void target_apply_fixup(uint8_t kind, uint8_t *instruction, const uint8_t *destination) {
  ptrdiff_t distance = destination - instruction;
  switch ((FixupKind)kind) {
  case FIXUP_RELATIVE8:
    ASSERT(fits_int8(distance - 1), "a near label is %td bytes away", distance);
    *instruction = (uint8_t)(distance - 1);
    break;
  case FIXUP_RELATIVE32: put(instruction, (uint64_t)(distance - 4), 4); break;
  case FIXUP_ABSOLUTE32: put(instruction, meta_ref(destination), 4); break;
  }
}
