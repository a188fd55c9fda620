/* The macro assembler on AArch64: moving data. */
#include "arch/aarch64/operands.h"
#include "heap/object.h"

static void move_register(Masm *m, Type type, Reg to, Reg from) {
  if (to == from) return;
  if (reg_is_float(to)) {
    a64_unary(m, reg_is_float(from) ? A64_fmov : A64_fmov_in, type, to, from);
  } else if (reg_is_float(from)) {
    a64_unary(m, A64_fmov_out, type, to, from);
  } else if (to == SP || from == SP) {
    a64_add_immediate(m, true, to, from, 0);
  } else {
    a64_emit(m, A64_orr, is_wide(type), fields(to, ZR, from));
  }
}

static A64Access load_of(Type type, Reg to) {
  if (reg_is_float(to)) return is_wide(type) ? A64_ldr_d : A64_ldr_s;
  switch (type) {
  case TYPE_BOOLEAN: return A64_ldrb;
  case TYPE_BYTE: return A64_ldrsb;
  case TYPE_CHAR: return A64_ldrh;
  case TYPE_SHORT: return A64_ldrsh;
  default: return is_wide(type) ? A64_ldr_x : A64_ldr_w;
  }
}

static A64Access store_of(Type type, Reg from) {
  static const A64Access by_size[] = {A64_strb, A64_strh, A64_str_w};
  if (reg_is_float(from)) return is_wide(type) ? A64_str_d : A64_str_s;
  return is_wide(type) ? A64_str_x : by_size[type_size_shift(type)];
}

void masm_move(Masm *m, Type type, Reg to, Operand from) {
  if (from.kind == OPERAND_REG) {
    move_register(m, type, to, from.reg);
  } else if (to == SP) {
    masm_move(m, type, SCRATCH, from);
    move_register(m, type, SP, SCRATCH);
  } else if (from.kind == OPERAND_MEMORY) {
    a64_access(m, load_of(type, to), to, from.address);
  } else if (reg_is_float(to)) {
    a64_unary(m, A64_fmov_in, type, to, in_register(m, type, from, SCRATCH));
  } else {
    a64_move_immediate(m, is_wide(type), to, (uint64_t)from.constant);
  }
}

void masm_store(Masm *m, Type type, Address to, Operand from) {
  Reg value = in_register(m, type, from, SCRATCH);
  a64_access(m, store_of(type, value), value, to);
}

void masm_load_unsigned(Masm *m, Reg to, Address from) { a64_access(m, A64_ldr_w, to, from); }

void masm_load_ref(Masm *m, Reg to, Address from) { /* a stored reference is compressed */
  masm_load_unsigned(m, to, from);
  masm_arithmetic(m, ARITH_SHIFT_LEFT, TYPE_WORD, to, to, constant(ref_shift()));
}

void masm_store_ref(Masm *m, Address to, Operand from) {
  if (from.kind != OPERAND_CONSTANT) { /* the only constant reference is null */
    masm_arithmetic(m, ARITH_SHIFT_RIGHT_UNSIGNED, TYPE_WORD, SCRATCH,
                    in_register(m, TYPE_WORD, from, SCRATCH), constant(ref_shift()));
    from = in_reg(SCRATCH);
  }
  masm_store(m, TYPE_INT, to, from);
}

/* The write barrier. Cards are read only at a safepoint, so this needs no order with the store. */
void masm_mark_card(Masm *m, Address slot) {
  Reg card = SECOND_SCRATCH;
  masm_address_of(m, card, slot);
  a64_move_immediate(m, true, SCRATCH, (uint64_t)address_space.card_bias);
  a64_emit(m, A64_add_lsr, true, fields(card, SCRATCH, card) | field_amount(CARD_SHIFT));
  masm_store(m, TYPE_BYTE, at(card, 0), constant(CARD_DIRTY));
}

void masm_address_of_label(Masm *m, Reg to, Label label) {
  a64_emit_to(m, A64_adr, false, field_d(to), label);
}

void masm_touch(Masm *m, Reg object) { a64_access(m, A64_ldr_w, ZR, at(object, 0)); }
