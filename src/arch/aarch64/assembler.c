/* Encodes AArch64's instructions, constants and addresses, and completes its branches. */
#include "arch/aarch64/assembler.h"

typedef enum FixupKind { FIXUP_NEAR, FIXUP_FAR, FIXUP_WORD } FixupKind; /* b.cond, b, data */

enum {
  IMMEDIATE_LIMIT = 1 << 12,
  IMMEDIATE_IS_SHIFTED = 1 << 22,
  UNSCALED_LIMIT = 256,
  MODE_UNSCALED = 0x38000000,
  MODE_SCALED = 0x39000000,
  MODE_INDEXED = 0x38206800,
  INDEX_IS_SCALED = 1 << 12,
};

static void emit_word(Masm *m, uint32_t word) {
  memcpy(masm_reserve(m, sizeof word), &word, sizeof word);
  m->section.next += sizeof word;
}

uint32_t a64_encode(A64Op op, bool is_wide, uint32_t operands) {
  static const uint32_t encodings[][2] = {
#define X(name, bits, wide_bits, syntax) {bits, (bits) ^ (wide_bits)},
      A64_INSTRUCTIONS(X)
#undef X
  };
  return encodings[op][is_wide] | operands;
}

void a64_emit(Masm *m, A64Op op, bool is_wide, uint32_t operands) {
  emit_word(m, a64_encode(op, is_wide, operands));
}

void a64_emit_to(Masm *m, A64Op op, bool is_wide, uint32_t operands, Label label) {
  masm_fix_label(m, op == A64_b ? FIXUP_FAR : FIXUP_NEAR, label);
  a64_emit(m, op, is_wide, operands);
}

void a64_emit_out(Masm *m, A64Op op, const void *code) {
  masm_fix_address(m, FIXUP_FAR, code);
  a64_emit(m, op, false, 0);
}

void a64_label_word(Masm *m, Label label) {
  masm_fix_label(m, FIXUP_WORD, label);
  emit_word(m, 0);
}

void target_apply_fixup(uint8_t kind, uint8_t *instruction, const uint8_t *destination) {
  uint32_t word = meta_ref(destination);
  if (kind != FIXUP_WORD) {
    int64_t distance = destination - instruction;
    int64_t reach = kind == FIXUP_FAR ? FAR_REACH_BYTES : NEAR_REACH_BYTES;
    ASSERT(distance >= -reach && distance < reach, "a branch of %lld bytes", (long long)distance);
    memcpy(&word, instruction, sizeof word);
    word |= (kind == FIXUP_FAR ? field_far : field_near)(distance / INSTRUCTION_BYTES);
  }
  memcpy(instruction, &word, sizeof word);
}

/* ---- Constants ---- */

bool a64_immediate(uint64_t value, uint32_t *field) { /* encodes it for add or sub, if it fits */
  bool is_shifted = value >= IMMEDIATE_LIMIT && value % IMMEDIATE_LIMIT == 0;
  if (is_shifted) value /= IMMEDIATE_LIMIT;
  *field = field_amount((uint32_t)value) | (is_shifted ? IMMEDIATE_IS_SHIFTED : 0);
  return value < IMMEDIATE_LIMIT;
}

static uint64_t rotate_right(uint64_t value, uint32_t count) {
  return value >> count % 64 | value << -count % 64;
}

bool a64_mask(uint64_t value, bool is_wide, uint32_t *field) { /* encodes it for and, orr or eor */
  if (!is_wide) value = (uint32_t)value | value << 32;
  if (value == 0 || value == UINT64_MAX) return false;
  /* Turned so that a run starts at bit 0, it has one period's ones below and its zeros on top. */
  uint32_t start = (uint32_t)__builtin_ctzll(value & ~rotate_right(value, 63));
  uint64_t turned = rotate_right(value, start);
  uint32_t ones = (uint32_t)__builtin_ctzll(~turned);
  uint32_t period = ones + (uint32_t)__builtin_clzll(turned);
  if (rotate_right(value, period) != value) return false;
  /* The period is in unary: bit 22 for 64, and else the ones that lead the run's length. */
  *field = (period == 64 ? 1U << 22 : 0) | field_rotation(-start % period) |
           field_amount((-2 * period | (ones - 1)) % 64);
  return true;
}

static uint32_t count_nonzero_halves(uint64_t value) {
  uint32_t count = 0;
  for (; value; value >>= 16) count += (uint16_t)value != 0;
  return count;
}

void a64_move_immediate(Masm *m, bool is_wide, Reg to, uint64_t value) {
  if (!is_wide) value = (uint32_t)value;
  is_wide = value > UINT32_MAX;
  uint64_t inverse = is_wide ? ~value : (uint32_t)~value;
  bool is_inverted = count_nonzero_halves(inverse) < count_nonzero_halves(value);
  uint64_t missing = is_inverted ? inverse : value;
  uint32_t mask = 0;
  if (count_nonzero_halves(missing) > 1 && a64_mask(value, is_wide, &mask)) {
    a64_emit(m, A64_orr_imm, is_wide, field_d(to) | field_n(ZR) | mask);
    return;
  }
  uint32_t shift = missing ? (uint32_t)__builtin_ctzll(missing) / 16 * 16 : 0;
  a64_emit(m, is_inverted ? A64_movn : A64_movz, is_wide, field_d(to) | field_half(missing, shift));
  for (shift += 16; shift < 64; shift += 16) {
    if ((uint16_t)(missing >> shift))
      a64_emit(m, A64_movk, is_wide, field_d(to) | field_half(value, shift));
  }
}

/* ---- Addresses ---- */

static void add_register(Masm *m, bool is_wide, Reg to, Reg base, Reg index, uint32_t shift) {
  a64_emit(m, to == SP || base == SP ? A64_add_sp : A64_add, is_wide,
           fields(to, base, index) | field_amount(shift));
}

void a64_add_immediate(Masm *m, bool is_wide, Reg to, Reg from, int64_t amount) {
  uint64_t size = amount < 0 ? -(uint64_t)amount : (uint64_t)amount;
  A64Op op = amount < 0 ? A64_sub_imm : A64_add_imm;
  uint32_t field = 0;
  if (a64_immediate(size, &field)) {
    a64_emit(m, op, is_wide, field_d(to) | field_n(from) | field);
  } else if (a64_immediate(align_down(size, IMMEDIATE_LIMIT), &field)) {
    Reg partial = to == SP ? ADDRESS_SCRATCH : to;
    a64_emit(m, op, is_wide, field_d(partial) | field_n(from) | field);
    a64_emit(m, op, is_wide, field_d(to) | field_n(partial) | field_amount(size % IMMEDIATE_LIMIT));
  } else {
    ASSERT(from != ADDRESS_SCRATCH, "no register is left to hold %lld", (long long)amount);
    a64_move_immediate(m, is_wide, ADDRESS_SCRATCH, (uint64_t)amount);
    add_register(m, is_wide, to, from, ADDRESS_SCRATCH, 0);
  }
}

/* Leaves out the index. */
static void add_offset(Masm *m, Reg to, Address address) {
  if (address.base == NO_REG) { /* an absolute address */
    a64_move_immediate(m, true, to, (uint64_t)address_offset(address));
  } else if (address.offset != 0 || to != address.base) {
    a64_add_immediate(m, true, to, address.base, address.offset);
  }
}

/* The same address, with a base and no offset. */
static Address without_offset(Masm *m, Address address) {
  if (address.base != NO_REG && address.offset == 0) return address;
  add_offset(m, ADDRESS_SCRATCH, address);
  return at_indexed(ADDRESS_SCRATCH, address.index, address.shift, 0);
}

void masm_address_of(Masm *m, Reg to, Address address) {
  if (address.index == NO_REG) {
    add_offset(m, to, address);
    return;
  }
  address = without_offset(m, address);
  add_register(m, true, to, address.base, address.index, address.shift);
}

static const uint32_t access_bits[] = {
#define X(name, bits, syntax) bits,
    A64_ACCESSES(X)
#undef X
};

static uint32_t size_shift(A64Access access) {
  return access == A64_ldr_q || access == A64_str_q ? 4 : access_bits[access] >> 30;
}

static bool fits_scaled(A64Access access, int64_t offset) {
  uint32_t shift = size_shift(access);
  return (uint64_t)offset >> shift < IMMEDIATE_LIMIT && offset % (1 << shift) == 0;
}

bool a64_reaches(A64Access access, int64_t offset) {
  return fits_scaled(access, offset) || (offset >= -UNSCALED_LIMIT && offset < UNSCALED_LIMIT);
}

/* Computes as little of the address as it must, to leave what one instruction takes. */
static Address simplify(Masm *m, A64Access access, Address address) {
  bool offset_fits = address.base != NO_REG && a64_reaches(access, address.offset);
  if (address.index == NO_REG) {
    if (offset_fits) return address;
    int32_t low = address.offset & ((IMMEDIATE_LIMIT - 1) << size_shift(access));
    address.offset -= low;
    return at(without_offset(m, address).base, low);
  }
  bool shift_fits = address.shift == 0 || address.shift == size_shift(access);
  if (shift_fits && (address.offset == 0 || !offset_fits)) return without_offset(m, address);
  int32_t kept = offset_fits ? address.offset : 0;
  address.offset -= kept;
  masm_address_of(m, ADDRESS_SCRATCH, address);
  return at(ADDRESS_SCRATCH, kept);
}

static uint32_t addressing_bits(A64Access access, Address address) {
  if (address.index != NO_REG)
    return MODE_INDEXED | field_m(address.index) | (address.shift ? INDEX_IS_SCALED : 0);
  if (fits_scaled(access, address.offset))
    return MODE_SCALED | field_amount((uint32_t)address.offset >> size_shift(access));
  return MODE_UNSCALED | (uint32_t)address.offset % (2 * UNSCALED_LIMIT) << 12;
}

void a64_access(Masm *m, A64Access access, Reg reg, Address address) {
  address = simplify(m, access, address);
  emit_word(m, access_bits[access] | addressing_bits(access, address) | field_n(address.base) |
                   field_d(reg));
}
