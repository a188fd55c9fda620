/* Adds to the 64-bit counters of an array (the bank), on AArch64. As a rule the code is
 *
 *     ldr x16, [bank]
 *     ldr x17, [x16, 8 * slot]       for each counter
 *     add x17, x17, amount
 *     str x17, [x16, 8 * slot]
 *
 * which sets no flags. A load reaches 32 KB ahead and 256 bytes back. For a counter beyond that,
 * x16 moves, and those that follow are relative to its new place. An amount that is large or will
 * be patched goes through x18. The three are pushed first if an operand is in one, which is then
 * read from the stack, or with `keeps_flags`, by which the caller asks for the scratch registers to
 * be kept as well as the flags. */
#include "arch/aarch64/operands.h"

enum { BASE = ADDRESS_SCRATCH, SUM = SCRATCH, WIDE = SECOND_SCRATCH };
enum { WINDOW_BYTES = 32 * KB };

static bool is_borrowed(Operand operand) {
  return operand.kind == OPERAND_REG && operand.reg >= BASE && operand.reg <= WIDE;
}

static void push_borrowed(Masm *m) {
  a64_emit(m, A64_push_pair, true, field_d(WIDE) | field_a(ZR));
  a64_emit(m, A64_push_pair, true, field_d(BASE) | field_a(SUM));
}

static Operand pushed(Reg reg) { return in_memory(at(SP, (int64_t)WORD_BYTES * (reg - BASE))); }

static void pop_borrowed(Masm *m) {
  a64_emit(m, A64_pop_pair, true, field_d(BASE) | field_a(SUM));
  a64_emit(m, A64_pop_pair, true, field_d(WIDE) | field_a(ZR));
}

void masm_patch_count(uint8_t *place, uint32_t amount) {
  ASSERT(amount <= INT32_MAX, "an amount of %u", amount);
  const uint32_t words[] = {a64_encode(A64_movz, false, field_d(WIDE) | field_half(amount, 0)),
                            a64_encode(A64_movk, false, field_d(WIDE) | field_half(amount, 16))};
  memcpy(place, words, sizeof words);
}

static Operand leave_room_for_amount(Masm *m, Position *patch) {
  *patch = masm_position(m);
  masm_patch_count(masm_reserve(m, 2 * INSTRUCTION_BYTES), 0);
  m->section.next += (size_t)2 * INSTRUCTION_BYTES;
  return in_reg(WIDE);
}

/* Unlike masm_arithmetic, this spares BASE. */
static void add(Masm *m, Reg to, Reg from, Operand amount) {
  uint32_t field = 0;
  if (amount.kind == OPERAND_CONSTANT && (a64_immediate((uint64_t)amount.constant, &field) ||
                                          a64_immediate(-(uint64_t)amount.constant, &field))) {
    a64_add_immediate(m, true, to, from, amount.constant);
  } else {
    a64_emit(m, A64_add, true, fields(to, from, in_register(m, TYPE_WORD, amount, WIDE)));
  }
}

static Operand amount_of(Masm *m, const CounterBump *bump) {
  if (bump->patch) return leave_room_for_amount(m, bump->patch); /* masm_patch_count fills it in */
  return is_borrowed(bump->amount) ? pushed(bump->amount.reg) : bump->amount;
}

static void bump_all(Masm *m, Reg base, const CounterBump *bumps, uint32_t count) {
  int64_t origin = 0; /* of `base`, in the bank */
  for (const CounterBump *bump = bumps; bump < bumps + count; bump++) {
    int64_t displacement = (int64_t)bump->slot * WORD_BYTES;
    if (!a64_reaches(A64_ldr_x, displacement - origin)) {
      int64_t window = displacement - displacement % WINDOW_BYTES;
      add(m, BASE, base, constant(window - origin));
      base = BASE;
      origin = window;
    }
    Address counter = at(base, displacement - origin);
    a64_access(m, A64_ldr_x, SUM, counter);
    add(m, SUM, SUM, amount_of(m, bump));
    a64_access(m, A64_str_x, SUM, counter);
  }
}

void masm_count(Masm *m, Operand bank, const CounterBump *bumps, uint32_t count, bool keeps_flags) {
  bool pushes = keeps_flags || is_borrowed(bank);
  for (uint32_t i = 0; i < count; i++) pushes |= !bumps[i].patch && is_borrowed(bumps[i].amount);
  if (pushes) push_borrowed(m);
  bump_all(m, in_register(m, TYPE_WORD, is_borrowed(bank) ? pushed(bank.reg) : bank, BASE), bumps,
           count);
  if (pushes) pop_borrowed(m);
}
