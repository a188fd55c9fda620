/* Adds to the 64-bit counters of an array (the bank), on x86-64. As a rule the code is
 *
 *     mov r11, [bank]
 *     add [r11 + 8 * slot], amount       for each counter
 *
 * `add` changes the flags, and takes only 32 bits of a constant or a displacement. Where that won't
 * do, a counter is loaded, raised with `lea` and stored, in registers borrowed with push and pop.
 * No register is free if every one holds an amount. But each amount needs just its own, so the
 * counters whose amounts were in the borrowed registers get a second turn, with other ones. */
#include "arch/x86_64/operands.h"

/* A value that takes the long form of an immediate or a displacement. */
enum { PLACEHOLDER = INT32_MAX };

typedef struct Borrowed {
  Reg bank, sum, wide;
} Borrowed;

static int64_t displacement(const CounterBump *bump) { return (int64_t)bump->slot * WORD_BYTES; }

static Operand amount_of(const CounterBump *bump) {
  return bump->patch ? constant(PLACEHOLDER) : bump->amount; /* masm_patch_count replaces it */
}

/* The placeholder ends the instruction that was just emitted. */
static void note_patch(Masm *m, const CounterBump *bump) {
  if (!bump->patch) return;
  *bump->patch = masm_position(m);
  bump->patch->offset -= sizeof(int32_t);
}

void masm_patch_count(uint8_t *place, uint32_t amount) {
  ASSERT(amount <= INT32_MAX, "an amount of %u", amount);
  memcpy(place, &amount, sizeof amount);
}

static bool is_plain(const CounterBump *bump) {
  Operand amount = amount_of(bump);
  return fits_int32(displacement(bump)) &&
         (amount.kind == OPERAND_REG ? amount.reg != SCRATCH : is_immediate(amount));
}

static void count_by_adding(Masm *m, Operand bank, const CounterBump *bumps, uint32_t count) {
  Reg base = bank.kind == OPERAND_REG ? bank.reg : in_scratch(m, TYPE_WORD, bank).reg;
  for (const CounterBump *bump = bumps; bump < bumps + count; bump++) {
    Operand counter = in_memory(at(base, displacement(bump)));
    Operand amount = amount_of(bump);
    if (amount.kind == OPERAND_REG) {
      x86_binary(m, X86_add_memory, 8, amount.reg, counter);
    } else {
      x86_immediate(m, X86_add_imm, 8, counter, (int32_t)amount.constant);
      note_patch(m, bump);
    }
  }
}

/* Leaves the flags alone. */
static void count_by_loading(Masm *m, const CounterBump *bump, Borrowed regs) {
  Address counter = at(regs.bank, displacement(bump));
  if (!fits_int32(displacement(bump))) {
    x86_move_immediate(m, regs.wide, bump->slot);
    counter = at_indexed(regs.bank, regs.wide, 3, 0);
  }
  Operand amount = amount_of(bump);
  x86_binary(m, X86_load, 8, regs.sum, in_memory(counter));
  if (amount.kind == OPERAND_REG) {
    masm_address_of(m, regs.sum, at_indexed(regs.sum, amount.reg, 0, 0));
  } else if (is_immediate(amount)) {
    masm_address_of(m, regs.sum, at(regs.sum, amount.constant));
    note_patch(m, bump);
  } else {
    x86_push(m, regs.wide);
    x86_move_immediate(m, regs.wide, amount.constant);
    masm_address_of(m, regs.sum, at_indexed(regs.sum, regs.wide, 0, 0));
    x86_pop(m, regs.wide);
  }
  x86_binary(m, X86_store, 8, regs.sum, in_memory(counter));
}

static RegSet amount_regs(const CounterBump *bumps, uint32_t count) {
  RegSet set = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (amount_of(&bumps[i]).kind == OPERAND_REG) set |= reg_bit(bumps[i].amount.reg);
  }
  return set;
}

/* Takes a register from `allowed`, and if possible one that holds no amount. */
static Reg borrow(Masm *m, RegSet *allowed, RegSet amounts) {
  Reg reg = reg_set_first(*allowed & ~amounts ? *allowed & ~amounts : *allowed);
  *allowed &= ~reg_bit(reg);
  x86_push(m, reg);
  return reg;
}

/* One turn, for the counters whose amounts are in `wanted` and, if it is the first, the constants.
 * Returns the amounts that have to wait, as their registers were borrowed. */
static RegSet count_in_borrowed(Masm *m, Operand bank, const CounterBump *bumps, uint32_t count,
                                RegSet wanted, bool is_first) {
  RegSet general = (reg_bit(R15 + 1) - 1) & ~reg_bit(RSP);
  RegSet allowed = general;
  Borrowed regs;
  regs.bank = borrow(m, &allowed, wanted);
  regs.sum = borrow(m, &allowed, wanted);
  regs.wide = borrow(m, &allowed, wanted);
  x86_binary(m, X86_load, 8, regs.bank, bank);
  for (const CounterBump *bump = bumps; bump < bumps + count; bump++) {
    RegSet reg = amount_regs(bump, 1);
    if (reg ? (reg & wanted & allowed) != 0 : is_first) count_by_loading(m, bump, regs);
  }
  x86_pop(m, regs.wide);
  x86_pop(m, regs.sum);
  x86_pop(m, regs.bank);
  return wanted & ~allowed;
}

void masm_count(Masm *m, Operand bank, const CounterBump *bumps, uint32_t count, bool keeps_flags) {
  bool can_add = !keeps_flags && !operand_uses(bank, SCRATCH);
  for (uint32_t i = 0; i < count; i++) can_add &= is_plain(&bumps[i]);
  if (can_add) {
    count_by_adding(m, bank, bumps, count);
    return;
  }
  RegSet waiting = count_in_borrowed(m, bank, bumps, count, amount_regs(bumps, count), true);
  if (waiting) count_in_borrowed(m, bank, bumps, count, waiting, false);
}
