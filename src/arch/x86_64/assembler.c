#include "arch/x86_64/assembler.h"

#include <string.h>

enum { MAX_INSTRUCTION_BYTES = 16 };
enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };
enum { MOD_NO_OFFSET = 0x00, MOD_OFFSET8 = 0x40, MOD_OFFSET32 = 0x80, MOD_REGISTER = 0xc0 };

/* A fixup is at the field to fill, which for the relative ones ends the instruction. */
typedef enum FixupKind { FIXUP_RELATIVE8, FIXUP_RELATIVE32, FIXUP_ABSOLUTE32 } FixupKind;

typedef struct Encoding {
  uint8_t form, prefix, digit;
  uint16_t opcode;
} Encoding;

static const Encoding encodings[] = {
#define X(name, mnemonic, form, sizes, prefix, opcode, digit) {FORM_##form, prefix, digit, opcode},
    X86_INSTRUCTIONS(X)
#undef X
};

static uint8_t *put32(uint8_t *next, int32_t value) {
  memcpy(next, &value, sizeof value);
  return next + sizeof value;
}

static bool is_extended(Reg reg) { return reg != NO_REG && (reg & 8); }

/* Without a REX prefix, these numbers would mean ah, ch, dh and bh. */
static bool byte_needs_rex(Reg reg) { return reg >= RSP && reg <= RDI; }

static ALWAYS_INLINE uint8_t *put_address(uint8_t *next, uint8_t reg_field, Address address) {
  uint8_t index = address.index == NO_REG ? RSP : address.index & 7;
  uint8_t scaled_index = (uint8_t)(address.shift << 6 | index << 3);
  if (address.base == NO_REG) {
    *next++ = MOD_NO_OFFSET | reg_field | RSP;
    *next++ = scaled_index | RBP;
    return put32(next, address.offset);
  }
  uint8_t base = address.base & 7;
  uint8_t mod = address.offset == 0 && base != RBP ? MOD_NO_OFFSET
                : fits_int8(address.offset)        ? MOD_OFFSET8
                                                   : MOD_OFFSET32;
  if (address.index == NO_REG && base != RSP) {
    *next++ = mod | reg_field | base;
  } else {
    *next++ = mod | reg_field | RSP;
    *next++ = scaled_index | base;
  }
  if (mod == MOD_OFFSET8) *next++ = (uint8_t)address.offset;
  return mod == MOD_OFFSET32 ? put32(next, address.offset) : next;
}

static ALWAYS_INLINE uint8_t *put_operands(uint8_t *next, Reg reg, Operand rm) {
  uint8_t reg_field = (uint8_t)((reg & 7) << 3);
  if (rm.kind != OPERAND_REG) return put_address(next, reg_field, rm.address);
  *next++ = MOD_REGISTER | reg_field | (rm.reg & 7);
  return next;
}

/* Emits all of an instruction but its immediate, for which it leaves room. */
static ALWAYS_INLINE void encode(Masm *m, Encoding encoding, uint32_t size, Reg reg, Operand rm) {
  uint8_t *next = masm_reserve(m, MAX_INSTRUCTION_BYTES);
  if (size == 2) *next++ = 0x66;
  if (encoding.prefix) *next++ = encoding.prefix;

  uint8_t rex = (size == 8 ? REX | REX_W : 0) | (reg & 8 ? REX | REX_R : 0);
  if (size == 1 && encoding.form <= FORM_MR && byte_needs_rex(reg)) rex |= REX;
  if (rm.kind == OPERAND_REG) {
    if (rm.reg & 8) rex |= REX | REX_B;
    if ((size == 1 || encoding.form == FORM_R_M8) && byte_needs_rex(rm.reg)) rex |= REX;
  } else {
    if (is_extended(rm.address.base)) rex |= REX | REX_B;
    if (is_extended(rm.address.index)) rex |= REX | REX_X;
  }
  if (rex) *next++ = rex;

  if (encoding.opcode > 0xff) *next++ = (uint8_t)(encoding.opcode >> 8);
  *next++ = (uint8_t)(size == 1 ? encoding.opcode & ~1 : encoding.opcode);

  m->section.next = put_operands(next, reg, rm);
}

/* SDM volume 2, section 2.3.5. The register bits are stored inverted. */
void x86_encode_vex(Masm *m, VexEncoding encoding, uint32_t size, Reg reg, Reg other, Operand rm) {
  uint8_t *next = masm_reserve(m, MAX_INSTRUCTION_BYTES);
  bool is_memory = rm.kind == OPERAND_MEMORY;
  uint8_t rxb = (reg & 8 ? REX_R : 0) | (is_memory && is_extended(rm.address.index) ? REX_X : 0) |
                (is_extended(is_memory ? rm.address.base : rm.reg) ? REX_B : 0);
  uint8_t prefix = encoding.prefix == 0x66   ? 1
                   : encoding.prefix == 0xf3 ? 2
                   : encoding.prefix         ? 3
                                             : 0;
  uint8_t last = (uint8_t)((other == NO_REG ? 15 : ~other & 15) << 3 | (size == 32) << 2 | prefix);
  if (encoding.map == 1 && size != 8 && !(rxb & ~REX_R)) {
    *next++ = 0xc5;
    *next++ = (rxb ? 0 : 0x80) | last;
  } else {
    *next++ = 0xc4;
    *next++ = (uint8_t)((rxb ^ 7) << 5 | encoding.map);
    *next++ = (size == 8 ? 0x80 : 0) | last;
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

/* The host is little-endian here, so the low bytes come first. */
static void put_immediate(Masm *m, int64_t value, uint32_t size) {
  memcpy(masm_reserve(m, sizeof value), &value, sizeof value);
  m->section.next += size;
}

static void put_byte(Masm *m, uint32_t byte) { put_immediate(m, byte, 1); }

void x86_byte(Masm *m, uint8_t byte) { put_byte(m, byte); }

void x86_binary(Masm *m, X86Op op, uint32_t size, Reg reg, Operand rm) {
  encode(m, encodings[op], size, reg, rm);
}

void x86_unary(Masm *m, X86Op op, uint32_t size, Operand rm) {
  encode(m, encodings[op], size, encodings[op].digit, rm);
}

void x86_binary_immediate(Masm *m, X86Op op, uint32_t size, Reg reg, Operand rm, int32_t value) {
  Encoding encoding = encodings[op];
  uint32_t value_size = encoding.form == FORM_MI8 ? 1 : MIN(size, 4);
  bool has_short_form = encoding.form == FORM_MI_ALU || encoding.form == FORM_RMI;
  if (has_short_form && size > 1 && fits_int8(value)) {
    encoding.opcode |= 2;
    value_size = 1;
  }
  encode(m, encoding, size, reg, rm);
  put_immediate(m, value, value_size);
}

void x86_immediate(Masm *m, X86Op op, uint32_t size, Operand rm, int32_t value) {
  x86_binary_immediate(m, op, size, encodings[op].digit, rm, value);
}

void x86_plain(Masm *m, X86PlainOp op) {
  static const char *const plain[] = {
#define X(name, mnemonic, bytes) bytes,
      X86_PLAIN_INSTRUCTIONS(X)
#undef X
  };
  for (const char *byte = plain[op]; *byte; byte++) put_byte(m, (uint8_t)*byte);
}

/* An instruction whose opcode holds its register. */
static void encode_short(Masm *m, uint8_t opcode, uint32_t size, Reg reg) {
  uint8_t rex = (size == 8 ? REX | REX_W : 0) | (reg & 8 ? REX | REX_B : 0);
  if (rex) put_byte(m, rex);
  put_byte(m, opcode | (reg & 7));
}

void x86_move_immediate(Masm *m, Reg to, int64_t value) {
  if (value < 0 && fits_int32(value)) {
    x86_immediate(m, X86_store_imm, 8, in_reg(to), (int32_t)value);
    return;
  }
  uint32_t size = value == (uint32_t)value ? 4 : 8;
  encode_short(m, 0xb8, size, to);
  put_immediate(m, value, size);
}

void x86_label_word(Masm *m, Label label) {
  masm_fix_label(m, FIXUP_ABSOLUTE32, label);
  put_immediate(m, 0, 4);
}

void x86_move_label(Masm *m, Reg to, Label label) {
  encode_short(m, 0xb8, 4, to);
  x86_label_word(m, label);
}

void x86_bswap(Masm *m, uint32_t size, Reg reg) {
  if (size == 8 || (reg & 8)) put_byte(m, REX | (size == 8 ? REX_W : 0) | (reg & 8 ? REX_B : 0));
  put_byte(m, 0x0f);
  put_byte(m, 0xc8 | (reg & 7));
}

void x86_push(Masm *m, Reg reg) { encode_short(m, 0x50, 4, reg); }
void x86_pop(Masm *m, Reg reg) { encode_short(m, 0x58, 4, reg); }

void x86_cmov(Masm *m, X86Condition condition, uint32_t size, Reg to, Operand from) {
  encode(m, (Encoding){.form = FORM_RM, .opcode = 0x0f40 | condition}, size, to, from);
}

void x86_set(Masm *m, X86Condition condition, Reg to) {
  encode(m, (Encoding){.form = FORM_R_M8, .opcode = 0x0f90 | condition}, 4, 0, in_reg(to));
}

static void jump_to_label(Masm *m, uint8_t short_opcode, uint16_t long_opcode, Label label) {
  uint32_t distance = 0;
  bool is_behind = masm_label_behind(m, label, &distance);
  if (m->uses_extensions) distance += JUMP_LINE_BYTES;
  bool is_short = is_behind ? fits_int8(-(int64_t)distance - 2) : label.is_near;
  if (!is_short && long_opcode > 0xff) put_byte(m, long_opcode >> 8);
  put_byte(m, is_short ? short_opcode : long_opcode & 0xff);
  masm_fix_label(m, is_short ? FIXUP_RELATIVE8 : FIXUP_RELATIVE32, label);
  put_immediate(m, 0, is_short ? 1 : 4);
}

void x86_jump(Masm *m, Label label) { jump_to_label(m, 0xeb, 0xe9, label); }

void x86_branch(Masm *m, X86Condition condition, Label label) {
  jump_to_label(m, 0x70 | condition, 0x0f80 | condition, label);
  masm_end_block(m);
}

static void transfer(Masm *m, uint8_t direct_opcode, uint8_t indirect_digit, Operand destination) {
  if (destination.kind != OPERAND_CONSTANT) {
    encode(m, (Encoding){.form = FORM_M, .opcode = 0xff}, 4, indirect_digit, destination);
    return;
  }
  put_byte(m, direct_opcode);
  masm_fix_address(m, FIXUP_RELATIVE32, meta_address((MetaRef)destination.constant));
  put_immediate(m, 0, 4);
}

void x86_call(Masm *m, Operand destination) { transfer(m, 0xe8, 2, destination); }
void x86_jump_out(Masm *m, Operand destination) { transfer(m, 0xe9, 4, destination); }

void target_apply_fixup(uint8_t kind, uint8_t *instruction, const uint8_t *destination) {
  ptrdiff_t distance = destination - instruction;
  switch ((FixupKind)kind) {
  case FIXUP_RELATIVE8:
    ASSERT(fits_int8(distance - 1), "a near label is %td bytes away", distance);
    *instruction = (uint8_t)(distance - 1);
    break;
  case FIXUP_RELATIVE32: put32(instruction, (int32_t)(distance - 4)); break;
  case FIXUP_ABSOLUTE32: put32(instruction, (int32_t)meta_ref(destination)); break;
  }
}
