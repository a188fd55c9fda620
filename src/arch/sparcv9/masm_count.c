/* The counter operation on SPARC, which adds to 64-bit counters. It loads the address of their
 * array (the bank), and then loads, adds to and stores each counter:
 *
 *     ldx  [%l0 + bank], %g1          the base, from the thread
 *     ldx  [%g1 + 4088], %g4          a counter that the 13-bit displacement reaches
 *     add  %g4, 1, %g4
 *     stx  %g4, [%g1 + 4088]
 *     add  %g1, 912, %g1              the next, at 5000, is out of reach, so the base moves
 *     ldx  [%g1 + 4088], %g4
 *     add  %g4, %o2, %g4              an amount in a register
 *     stx  %g4, [%g1 + 4088]
 *     ldx  [%g1 - 896], %g4           one at 16, relative to the new base
 *     add  %g4, 0, %g4                a patched amount: this position is recorded
 *     nop                             and these two are room for one beyond 13 bits
 *     nop
 *     stx  %g4, [%g1 - 896]
 *
 * No instruction sets the condition codes, and only scratch registers are written. Where their
 * values matter, they wait on the stack, and an amount that was in one is read from there. */
#include "arch/sparcv9/operands.h"

/* The scratch registers. masm_arithmetic also builds a constant beyond 13 bits in the last. */
enum { BASE = ADDRESS, SUM = LEFT, AMOUNT = RIGHT };
static const Reg scratch[] = {BASE, SUM, AMOUNT};

/* What a 13-bit signed displacement reaches, of aligned words. */
enum { MIN_DISPLACEMENT = -4096, MAX_DISPLACEMENT = 4096 - WORD_BYTES };
enum { SAVE_BYTES = 2 * FRAME_ALIGNMENT };
/* `sethi` and `or` make any 31-bit constant, and `add` adds it. */
enum { PATCH_BYTES = 3 * INSTRUCTION_BYTES };

/* ---- Keeping the scratch registers ---- */

static Address save_slot(uint32_t index) { return at(SP, (int64_t)index * WORD_BYTES); }

/* The amount, in its save slot if it comes from a scratch register. */
static Operand amount_of(const CounterBump *bump) {
  if (bump->patch) return constant(0); /* masm_patch_count fills in the amount later */
  for (uint32_t i = 0; i < COUNT_OF(scratch); i++) {
    if (bump->amount.reg == scratch[i]) return in_memory(save_slot(i));
  }
  return bump->amount;
}

static void save_scratch(Masm *m) {
  masm_address_of(m, SP, at(SP, -SAVE_BYTES));
  for (uint32_t i = 0; i < COUNT_OF(scratch); i++)
    sparc_access(m, SPARC_stx, save_slot(i), scratch[i]);
}

static void restore_scratch(Masm *m) {
  for (uint32_t i = 0; i < COUNT_OF(scratch); i++)
    sparc_access(m, SPARC_ldx, save_slot(i), scratch[i]);
  masm_address_of(m, SP, at(SP, SAVE_BYTES));
}

/* ---- Reaching the counters ---- */

/* A register that points `offset` bytes into the bank. */
typedef struct Base {
  Reg reg;
  int64_t offset;
} Base;

static int64_t offset_of(const CounterBump *bump) { return (int64_t)bump->slot * WORD_BYTES; }

/* Where the base should be for `bump`. If it has to move, it goes where it also reaches as many as
 * possible of the counters that come next, and no further than that takes. So moves are as few and
 * as short as can be, in whatever order the counters are. */
static int64_t best_offset(Base base, const CounterBump *bump, const CounterBump *end) {
  int64_t lowest = offset_of(bump) - MAX_DISPLACEMENT;
  int64_t highest = offset_of(bump) - MIN_DISPLACEMENT;
  if (base.offset >= lowest && base.offset <= highest) return base.offset;
  while (++bump < end) {
    int64_t low = MAX(lowest, offset_of(bump) - MAX_DISPLACEMENT);
    int64_t high = MIN(highest, offset_of(bump) - MIN_DISPLACEMENT);
    if (low > high) break;
    lowest = low;
    highest = high;
  }
  return base.offset < lowest ? lowest : highest;
}

static Base move_base(Masm *m, Base base, int64_t offset) {
  if (offset == base.offset) return base;
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, BASE, base.reg, constant(offset - base.offset));
  return (Base){BASE, offset};
}

/* A bank in a register of the caller's is used where it is. */
static Base load_bank(Masm *m, Operand bank) {
  if (bank.kind == OPERAND_REG && bank.reg != SUM && bank.reg != AMOUNT) return (Base){bank.reg, 0};
  masm_move(m, TYPE_WORD, BASE, bank);
  return (Base){BASE, 0};
}

/* ---- Adding ---- */

static void add_patchable(Masm *m, uint32_t amount) {
  uint32_t end = masm_position(m).offset + PATCH_BYTES;
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, SUM, SUM, constant(amount));
  masm_pad(m, end - masm_position(m).offset);
}

/* Assembles the addition again, in place. For a small amount only its immediate changes. */
void masm_patch_count(uint8_t *place, uint32_t amount) {
  ASSERT(amount <= INT32_MAX, "an amount of %u", amount);
  add_patchable(&(Masm){.section = {place, place, place + PATCH_BYTES}}, amount);
}

static void bump_counter(Masm *m, Address counter, const CounterBump *bump) {
  sparc_access(m, SPARC_ldx, counter, SUM);
  if (bump->patch) {
    *bump->patch = masm_position(m);
    add_patchable(m, 0);
  } else {
    masm_arithmetic(m, ARITH_ADD, TYPE_WORD, SUM, SUM, amount_of(bump));
  }
  sparc_access(m, SPARC_stx, counter, SUM);
}

void masm_count(Masm *m, Operand bank, const CounterBump *bumps, uint32_t count, bool keeps_flags) {
  bool keeps_scratch = keeps_flags; /* which asks for the scratch registers to be kept too */
  for (uint32_t i = 0; i < count; i++) keeps_scratch |= amount_of(&bumps[i]).kind == OPERAND_MEMORY;

  if (keeps_scratch) save_scratch(m);
  Base base = load_bank(m, bank);
  for (const CounterBump *bump = bumps; bump < bumps + count; bump++) {
    base = move_base(m, base, best_offset(base, bump, bumps + count));
    bump_counter(m, at(base.reg, offset_of(bump) - base.offset), bump);
  }
  if (keeps_scratch) restore_scratch(m);
}
