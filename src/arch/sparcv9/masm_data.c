/* The macro assembler on SPARC: moving data, and ordering it between threads. */
#include "arch/sparcv9/operands.h"
#include "heap/object.h"

/* Plain V9 has no move between general and floating registers, so bits pass through this word. It
 * is one of six free words that the ABI keeps below sp, under the two that masm_enter writes. */
static Address transfer_slot(void) { return at(SP, -3 * WORD_BYTES); }

static SparcOp load_op(Type type, Reg to) {
  if (reg_is_float(to)) return is_wide(type) ? SPARC_lddf : SPARC_ldf;
  switch (type) {
  case TYPE_BOOLEAN: return SPARC_ldub;
  case TYPE_BYTE: return SPARC_ldsb;
  case TYPE_CHAR: return SPARC_lduh;
  case TYPE_SHORT: return SPARC_ldsh;
  default: return is_wide(type) ? SPARC_ldx : SPARC_ldsw;
  }
}

static void load(Masm *m, Type type, Reg to, Address from) {
  sparc_access(m, load_op(type, to), from, to);
}

void masm_load_unsigned(Masm *m, Reg to, Address from) { sparc_access(m, SPARC_lduw, from, to); }

static void store(Masm *m, Type type, Address to, Reg from) {
  static const SparcOp general[] = {SPARC_stb, SPARC_sth, SPARC_stw, SPARC_stx};
  SparcOp floating = is_wide(type) ? SPARC_stdf : SPARC_stf;
  sparc_access(m, reg_is_float(from) ? floating : general[size_shift_of(type)], to, from);
}

static void move_register(Masm *m, Type type, Reg to, Reg from) {
  if (reg_is_float(to) != reg_is_float(from)) {
    store(m, type, transfer_slot(), from);
    load(m, type, to, transfer_slot());
  } else if (reg_is_float(to)) {
    sparc_op(m, is_wide(type) ? SPARC_fmovd : SPARC_fmovs, ZERO, from, to);
  } else if (to == SP || from == SP) {
    masm_address_of(m, to, at(from, 0));
  } else {
    sparc_op(m, is_wide(type) ? SPARC_or : SPARC_sra, from, ZERO, to);
  }
}

void masm_address_of(Masm *m, Reg to, Address address) {
  if (to == SP) address.offset -= SP_OFFSET; /* %sp lies that far below the frame */
  sparc_access(m, SPARC_add, address, to);
}

Reg sparc_register(Masm *m, Type type, Operand operand, Reg scratch) {
  if (operand.kind == OPERAND_REG && operand.reg != SP) return operand.reg;
  if (operand.kind == OPERAND_CONSTANT && operand.constant == 0 && !reg_is_float(scratch))
    return ZERO;
  masm_move(m, type, scratch, operand);
  return scratch;
}

Operand sparc_right_operand(Masm *m, Type type, Operand operand) {
  if (operand.kind != OPERAND_CONSTANT) return in_reg(sparc_register(m, type, operand, RIGHT));
  return is_wide(type) ? operand : constant((int32_t)operand.constant);
}

void masm_move(Masm *m, Type type, Reg to, Operand from) {
  if (from.kind == OPERAND_REG) {
    if (to != from.reg) move_register(m, type, to, from.reg);
  } else if (to == SP || (reg_is_float(to) && from.kind == OPERAND_CONSTANT)) {
    move_register(m, type, to, sparc_register(m, type, from, RIGHT));
  } else if (from.kind == OPERAND_CONSTANT) {
    sparc_move_constant(m, type, to, from.constant);
  } else {
    load(m, type, to, from.address);
  }
}

void masm_store(Masm *m, Type type, Address to, Operand from) {
  store(m, type, to, sparc_register(m, type, from, LEFT));
}

void masm_load_ref(Masm *m, Reg to, Address from) {
  masm_load_unsigned(m, to, from);
  masm_arithmetic(m, ARITH_SHIFT_LEFT, TYPE_WORD, to, to, constant(ref_shift()));
}

void masm_store_ref(Masm *m, Address to, Operand from) {
  if (from.kind == OPERAND_REG) {
    masm_arithmetic(m, ARITH_SHIFT_RIGHT_UNSIGNED, TYPE_WORD, LEFT, from.reg,
                    constant(ref_shift()));
    from = in_reg(LEFT);
  }
  masm_store(m, TYPE_INT, to, from);
}

void masm_mark_card(Masm *m, Address slot) {
  Reg card = RIGHT;
  masm_address_of(m, card, slot);
  masm_arithmetic(m, ARITH_SHIFT_RIGHT_UNSIGNED, TYPE_WORD, card, card, constant(CARD_SHIFT));
  intptr_t bias = address_space.card_bias; /* added to a shifted address, it gives the card */
  if (bias > INT32_MAX) {
    sparc_move_constant(m, TYPE_WORD, LEFT, bias);
    sparc_op(m, SPARC_add, card, LEFT, card);
    bias = 0;
  }
  masm_store(m, TYPE_BYTE, at(card, bias), constant(CARD_DIRTY));
}

void masm_touch(Masm *m, Reg object) { load(m, TYPE_INT, LEFT, at(object, 0)); }

void masm_add_to_memory(Masm *m, Type type, Address address, int32_t amount) {
  address = sparc_reach(m, address);
  load(m, type, LEFT, address);
  /* The store drops the upper half, so an int needs no extending. */
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, LEFT, LEFT, constant(amount));
  store(m, type, address, LEFT);
}

/* Linux runs programs in total store order, where only a load may pass an earlier store, and
 * nothing passes an atomic instruction. */
bool masm_needs_fence(Fence fence) { return fence == FENCE_FULL; }

void masm_fence(Masm *m, Fence fence) {
  if (masm_needs_fence(fence)) sparc_emit(m, SPARC_membar_store_load);
}

void masm_compare_and_swap(Masm *m, Type type, Address address, Reg expected, Reg value,
                           Label failed) {
  masm_address_of(m, ADDRESS, address);
  masm_move(m, TYPE_WORD, LEFT, in_reg(value)); /* LEFT, RIGHT and ADDRESS are scratch registers */
  sparc_op(m, is_wide(type) ? SPARC_casx : SPARC_cas, ADDRESS, expected, LEFT);
  masm_branch(m, IF_NOT_EQUAL, type, in_reg(LEFT), in_reg(expected), failed);
}
