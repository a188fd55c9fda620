/* The macro assembler on x86-64: moving data, and ordering it between threads. */
#include "arch/x86_64/operands.h"
#include "heap/object.h"

static void move_constant(Masm *m, Type type, Reg to, int64_t value) {
  if (size_of(type) < 8) value = (uint32_t)value;
  if (value == 0) {
    x86_binary(m, reg_is_float(to) ? X86_xorps : X86_xor, 4, to, in_reg(to));
  } else if (reg_is_float(to)) {
    x86_move_immediate(m, SCRATCH, value);
    x86_binary(m, X86_movd_to_vector, size_of(type), to, in_reg(SCRATCH));
  } else {
    x86_move_immediate(m, to, value);
  }
}

static void move_register(Masm *m, Type type, Reg to, Reg from) {
  if (to == from) return;
  uint32_t size = MAX(size_of(type), 4);
  if (LIKELY(!reg_is_float(to) && !reg_is_float(from))) {
    x86_binary(m, X86_load, size, to, in_reg(from));
  } else if (!reg_is_float(to)) {
    x86_binary(m, X86_movd_from_vector, size, from, in_reg(to));
  } else {
    bool is_copy = reg_is_float(from);
    x86_binary(m, is_copy ? X86_movaps : X86_movd_to_vector, is_copy ? 4 : size, to, in_reg(from));
  }
}

static void load(Masm *m, Type type, Reg to, Operand from) {
  static const uint8_t extending[] = {[TYPE_BOOLEAN] = X86_movzx8,
                                      [TYPE_BYTE] = X86_movsx8,
                                      [TYPE_CHAR] = X86_movzx16,
                                      [TYPE_SHORT] = X86_movsx16};
  uint32_t size = size_of(type);
  if (LIKELY(size >= 4 && !reg_is_float(to))) {
    x86_binary(m, X86_load, size, to, from);
  } else {
    X86Op floating = size == 8 ? X86_movsd : X86_movss;
    x86_binary(m, reg_is_float(to) ? floating : extending[type], 4, to, from);
  }
}

FLATTEN void masm_move(Masm *m, Type type, Reg to, Operand from) {
  switch ((OperandKind)from.kind) {
  case OPERAND_REG: move_register(m, type, to, from.reg); break;
  case OPERAND_CONSTANT: move_constant(m, type, to, from.constant); break;
  case OPERAND_MEMORY: load(m, type, to, from); break;
  }
}

NOINLINE void x86_move_to_scratch(Masm *m, Type type, Reg scratch, Operand from) {
  masm_move(m, type, scratch, from);
}

FLATTEN void masm_store(Masm *m, Type type, Address to, Operand from) {
  uint32_t size = size_of(type);
  if (from.kind == OPERAND_CONSTANT && (size < 8 || fits_int32(from.constant))) {
    x86_immediate(m, X86_store_imm, size, in_memory(to), (int32_t)from.constant);
    return;
  }
  if (from.kind != OPERAND_REG) {
    x86_move_to_scratch(m, type, SCRATCH, from);
    from = in_reg(SCRATCH);
  }
  if (UNLIKELY(reg_is_float(from.reg))) {
    x86_binary(m, size == 8 ? X86_movsd_store : X86_movss_store, 4, from.reg, in_memory(to));
  } else {
    x86_binary(m, X86_store, size, from.reg, in_memory(to));
  }
}

void masm_load_unsigned(Masm *m, Reg to, Address from) {
  x86_binary(m, X86_load, 4, to, in_memory(from));
}

void masm_load_ref(Masm *m, Reg to, Address from) { /* a stored reference is compressed */
  masm_load_unsigned(m, to, from);
  x86_immediate(m, X86_shl_imm, 8, in_reg(to), ref_shift());
}

void masm_store_ref(Masm *m, Address to, Operand from) {
  if (from.kind != OPERAND_CONSTANT) { /* the only constant reference is null */
    masm_move(m, TYPE_WORD, SCRATCH, in_reg(from.reg));
    from = in_reg(SCRATCH);
    x86_immediate(m, X86_shr_imm, 8, from, ref_shift());
  }
  masm_store(m, TYPE_INT, to, from);
}

void masm_mark_card(Masm *m, Address slot) {
  masm_address_of(m, SCRATCH, slot);
  x86_immediate(m, X86_shr_imm, 8, in_reg(SCRATCH), CARD_SHIFT);
  intptr_t bias = address_space.card_bias; /* added to a shifted address, it gives the card */
  for (; UNLIKELY(!fits_int32(bias)); bias -= INT32_MAX)
    x86_immediate(m, X86_add_imm, 8, in_reg(SCRATCH), INT32_MAX);
  masm_store(m, TYPE_BYTE, at(SCRATCH, bias), constant(CARD_DIRTY));
}

void masm_address_of(Masm *m, Reg to, Address address) {
  x86_binary(m, X86_lea, 8, to, in_memory(address));
}

void masm_address_of_label(Masm *m, Reg to, Label label) { x86_move_label(m, to, label); }

void masm_touch(Masm *m, Reg object) { /* faults if it is null */
  x86_binary(m, X86_test, 4, object, in_memory(at(object, 0)));
}

/* x86 reorders nothing but a store with a later load. */
bool masm_needs_fence(Fence fence) { return fence == FENCE_FULL; }

/* A locked instruction is quicker than mfence. Below sp it delays no load of a live slot. */
void masm_fence(Masm *m, Fence fence) {
  if (masm_needs_fence(fence)) x86_immediate(m, X86_lock_add_imm, 4, in_memory(at(RSP, -64)), 0);
}

/* cmpxchg takes the expected value in rax, and overwrites it when it fails. */
void masm_compare_and_swap(Masm *m, Type type, Address address, Reg expected, Reg value,
                           Label failed) {
  masm_move(m, TYPE_WORD, SCRATCH, in_reg(RAX));
  if (address.base == RAX) address.base = SCRATCH;
  if (address.index == RAX) address.index = SCRATCH;
  masm_move(m, type, RAX, in_reg(expected));
  x86_binary(m, X86_cmpxchg, size_of(type), value == RAX ? SCRATCH : value, in_memory(address));
  masm_move(m, TYPE_WORD, RAX, in_reg(SCRATCH));
  x86_branch(m, CC_ne, failed);
}
