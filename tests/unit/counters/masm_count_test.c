/* Runs the counter operation with its amounts in every combination of registers, and checks every
 * register, the flags and every slot afterwards. tests/cross/unit runs it on the other targets. */
#include "base/cpu/cpu.h"
#include "base/options.h"
#include "base/os/os.h"
#include "jit/asm/convention.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

enum { MAX_REGS = FIRST_FLOAT_REG, MAX_BUMPS = MAX_REGS + 8 };

/* What the generated code loads before the operation, and stores after it. */
typedef struct Machine {
  uint64_t before[MAX_REGS], after[MAX_REGS];
  uint64_t flags_before, flags_after;
  uint64_t sp_before, sp_after, fp;
  uint64_t *bank;
} Machine;

#define MACHINE ((Machine *)address_space.metadata.start)
#define BANK_BYTES ((UINT32_MAX + (size_t)1) * sizeof(uint64_t))

static uint64_t *bank;
static uint64_t random_state = 1;

#if defined(__x86_64__)
#include "arch/x86_64/assembler.h"

enum { PUSHF = 0x9c, POPF = 0x9d, FLAGS_MASK = 0x8d5 /* OF SF ZF AF PF CF */ };
enum { MAX_COMBINED_REGS = 15 };

static Address in_machine(const uint64_t *word) { return at_fixed(word); }
static RegSet usable_regs(void) { return (reg_bit(R15 + 1) - 1) & ~reg_bit(RSP); }
static RegSet scratch_regs(void) { return reg_bit(SCRATCH); }

static void emit_byte(Masm *m, uint8_t byte) {
  *masm_reserve(m, 1) = byte;
  m->section.next++;
}

static void load_flags(Masm *m) {
  masm_move(m, TYPE_WORD, RAX, in_memory(at_fixed(&MACHINE->flags_before)));
  x86_push(m, RAX);
  emit_byte(m, POPF);
}

static void store_flags(Masm *m) {
  emit_byte(m, PUSHF);
  x86_pop(m, RAX);
  masm_store(m, TYPE_WORD, at_fixed(&MACHINE->flags_after), in_reg(RAX));
}
#else
/* A fixed address would take a scratch register, so the thread's register points at the Machine. */
static Address in_machine(const uint64_t *word) {
  return at(target.thread, (const char *)word - (const char *)MACHINE);
}

enum { MAX_COMBINED_REGS = 8 };

#if defined(__sparc__)
#include "arch/sparcv9/assembler.h"

/* wr %o0, %ccr and rd %ccr, %o0 */
enum { FLAGS_REG = O(0), WRITE_FLAGS = 0x85820000, READ_FLAGS = 0x91408000, FLAGS_MASK = 0xff };

static RegSet scratch_regs(void) { return reg_bit(ADDRESS) | reg_bit(LEFT) | reg_bit(RIGHT); }
#else
#include "arch/aarch64/assembler.h"

/* msr nzcv, x0 and mrs x0, nzcv */
enum { FLAGS_REG = 0, WRITE_FLAGS = 0xd51b4200, READ_FLAGS = 0xd53b4200, FLAGS_MASK = 0xf0000000 };

static RegSet scratch_regs(void) {
  return reg_bit(ADDRESS_SCRATCH) | reg_bit(SCRATCH) | reg_bit(SECOND_SCRATCH);
}
#endif

static RegSet usable_regs(void) {
  return (convention_free_regs() & (reg_bit(FIRST_FLOAT_REG) - 1)) | scratch_regs();
}

static void emit_word(Masm *m, uint32_t word) {
  memcpy(masm_reserve(m, sizeof word), &word, sizeof word);
  m->section.next += sizeof word;
}

static void load_flags(Masm *m) {
  masm_move(m, TYPE_WORD, FLAGS_REG, in_memory(in_machine(&MACHINE->flags_before)));
  emit_word(m, WRITE_FLAGS);
}

static void store_flags(Masm *m) {
  emit_word(m, READ_FLAGS);
  masm_store(m, TYPE_WORD, in_machine(&MACHINE->flags_after), in_reg(FLAGS_REG));
}
#endif

static uint64_t next_random(void) {
  random_state ^= random_state << 13;
  random_state ^= random_state >> 7;
  return random_state ^= random_state << 17;
}

typedef struct Trial {
  Operand bank;
  bool keeps_flags;
  uint32_t count;
  CounterBump bumps[MAX_BUMPS];
  Position patches[MAX_BUMPS];
} Trial;

static void add_bump(Trial *trial, uint32_t slot, Operand amount, bool is_patched) {
  trial->bumps[trial->count] =
      (CounterBump){slot, amount, is_patched ? &trial->patches[trial->count] : NULL};
  trial->count++;
}

static void emit_trial(Masm *m, const Trial *trial) {
  Machine *machine = MACHINE;
  masm_enter_from_c(m, C_ENTRY_SAVE_BYTES);
  masm_move(m, TYPE_WORD, target.thread, meta_constant(machine));
  masm_store(m, TYPE_WORD, in_machine(&machine->fp), in_reg(target.fp));
  masm_store(m, TYPE_WORD, in_machine(&machine->sp_before), in_reg(target.sp));
  load_flags(m);
  for (RegSet set = usable_regs(); set; set &= set - 1) {
    masm_move(m, TYPE_WORD, reg_set_first(set),
              in_memory(in_machine(&machine->before[reg_set_first(set)])));
  }
  masm_count(m, trial->bank, trial->bumps, trial->count, trial->keeps_flags);
  for (RegSet set = usable_regs(); set; set &= set - 1) {
    masm_store(m, TYPE_WORD, in_machine(&machine->after[reg_set_first(set)]),
               in_reg(reg_set_first(set)));
  }
  store_flags(m);
  masm_store(m, TYPE_WORD, in_machine(&machine->sp_after), in_reg(target.sp));
  masm_move(m, TYPE_WORD, target.fp, in_memory(in_machine(&machine->fp)));
  masm_return_to_c(m);
}

/* The processor takes its time over code that is rewritten where it has just run. */
static uint8_t *place_trial(const Trial *trial) {
  static size_t placed;
  uint8_t *code = (uint8_t *)address_space.code.start + placed++ % 1024 * 4 * KB;
  Arena arena = {0};
  Masm m;
  masm_init(&m, &arena, 2 * KB);
  emit_trial(&m, trial);
  assert_in_range(masm_size_bytes(&m), 1, 4 * KB);
  masm_place(&m, code);
  for (const CounterBump *bump = trial->bumps; bump < trial->bumps + trial->count; bump++) {
    if (bump->patch)
      masm_patch_count(code + masm_offset(&m, *bump->patch).value, (uint32_t)bump->amount.constant);
  }
  cpu_flush_code(code, masm_size_bytes(&m));
  arena_free(&arena);
  return code;
}

static void prepare_machine(const Trial *trial) {
  Machine *machine = MACHINE;
  for (size_t i = 0; i < MAX_REGS; i++) machine->before[i] = next_random();
  machine->flags_before = next_random() & FLAGS_MASK;
  machine->bank = bank;
  if (trial->bank.kind == OPERAND_REG) {
    machine->before[trial->bank.reg] = (uintptr_t)bank;
  } else {
    machine->before[trial->bank.address.base] = (uintptr_t)machine;
  }
}

static void check_registers(const Trial *trial, RegSet amounts) {
  const Machine *machine = MACHINE;
  RegSet kept = trial->keeps_flags ? usable_regs() : (usable_regs() & ~scratch_regs()) | amounts;
  for (; kept; kept &= kept - 1) {
    Reg reg = reg_set_first(kept);
    if (machine->after[reg] != machine->before[reg]) {
      fail_msg("register %u changed, with amounts in %#llx", reg, (unsigned long long)amounts);
    }
  }
  assert_int_equal(machine->sp_after, machine->sp_before);
  if (trial->keeps_flags)
    assert_int_equal(machine->flags_after & FLAGS_MASK, machine->flags_before);
}

/* Each slot starts at a random value, between two that must stay zero. */
static void run_trial(const Trial *trial) {
  uint8_t *code = place_trial(trial);
  prepare_machine(trial);
  uint64_t expected[MAX_BUMPS];
  RegSet amounts = 0;
  for (uint32_t i = 0; i < trial->count; i++) {
    Operand amount = trial->bumps[i].amount;
    expected[i] = bank[trial->bumps[i].slot] = next_random();
    expected[i] +=
        amount.kind == OPERAND_REG ? MACHINE->before[amount.reg] : (uint64_t)amount.constant;
    if (amount.kind == OPERAND_REG) amounts |= reg_bit(amount.reg);
  }
  ((void (*)(void))code)();
  check_registers(trial, amounts);
  for (uint32_t i = 0; i < trial->count; i++) {
    uint64_t *slot = &bank[trial->bumps[i].slot];
    assert_int_equal(*slot, expected[i]);
    assert_int_equal(slot[-1] | slot[1], 0);
    *slot = 0;
  }
}

static Reg nth_reg(uint32_t index) {
  RegSet set = usable_regs();
  for (index %= (uint32_t)__builtin_popcountll(set); index > 0; index--) set &= set - 1;
  return reg_set_first(set);
}

/* The bank is in, or behind, each register in turn. */
static Trial new_trial(bool keeps_flags) {
  static uint32_t made;
  Reg reg = nth_reg((uint32_t)next_random());
  return (Trial){.bank = made++ % 3 ? in_memory(at(reg, offsetof(Machine, bank))) : in_reg(reg),
                 .keeps_flags = keeps_flags};
}

static void amounts_in_every_combination_of_registers(UNUSED void **state) {
  uint32_t reg_count = (uint32_t)__builtin_popcountll(usable_regs());
  for (uint32_t combination = 0; combination < 2U << MIN(reg_count, MAX_COMBINED_REGS);
       combination++) {
    Trial trial = new_trial(combination & 1);
    for (uint32_t i = 0; i < reg_count; i++) {
      if (combination >> 1 >> i % MAX_COMBINED_REGS & 1)
        add_bump(&trial, 2 * i + 1, in_reg(nth_reg(i)), false);
    }
    add_bump(&trial, 999, constant(7), false);
    run_trial(&trial);
  }
}

static const uint32_t slots[] = {1,    15,      511,           513,           4095,
                                 4097, 1 << 20, (1 << 28) - 1, (1 << 28) + 1, UINT32_MAX - 1};

static void any_amount_at_any_displacement(UNUSED void **state) {
  const int64_t amounts[] = {0,     1,         -1,        127,        128,       4095,     4096,
                             65536, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN};
  for (uint32_t i = 0; i < 2 * COUNT_OF(slots) * COUNT_OF(amounts); i++) {
    Trial trial = new_trial(i & 1);
    add_bump(&trial, slots[i / 2 % COUNT_OF(slots)], constant(amounts[i / 2 / COUNT_OF(slots)]),
             false);
    run_trial(&trial);
  }
  for (uint32_t i = 0; i < 2 * MAX_REGS; i++) {
    Trial trial = new_trial(i & 1);
    for (uint32_t k = 0; k < COUNT_OF(slots); k++)
      add_bump(&trial, slots[k], in_reg(nth_reg(i / 2 + k / 2)), false);
    run_trial(&trial);
  }
}

static void constants_are_patched_after_assembly(UNUSED void **state) {
  const int64_t amounts[] = {0, 1, 200, 70000, INT32_MAX};
  for (uint32_t i = 0; i < 2 * COUNT_OF(slots) * COUNT_OF(amounts); i++) {
    Trial trial = new_trial(i & 1);
    add_bump(&trial, 3, constant(amounts[i % COUNT_OF(amounts)]), true);
    add_bump(&trial, 5, in_reg(nth_reg(i)), false);
    add_bump(&trial, slots[i / 2 % COUNT_OF(slots)], constant(amounts[i / 2 / COUNT_OF(slots)]),
             true);
    run_trial(&trial);
  }
}

/* A constant, a register or a patched constant, on either side of the limits of an immediate. */
static void add_any_bump(Trial *trial, uint32_t slot, uint32_t kind) {
  static const int64_t amounts[] = {1, 4095, 4096, 4097, (1 << 24) + 1};
  int64_t amount = amounts[next_random() % COUNT_OF(amounts)];
  if (kind == 0) {
    add_bump(trial, slot, in_reg(nth_reg((uint32_t)next_random())), false);
  } else {
    add_bump(trial, slot, constant(kind == 1 ? -amount : amount), kind == 2);
  }
}

/* In slots: how far back and ahead an access reaches on SPARC and on AArch64, and the two together.
 */
static const uint32_t reaches[] = {512, 1024, 32, 4096, 4096 + 32};

static void steps_on_either_side_of_each_limit(UNUSED void **state) {
  enum { STEPS = 4, KINDS = 4, FAR_SLOT = 1 << 20 };
  for (uint32_t i = 0; i < COUNT_OF(reaches) * 3 * KINDS; i++) {
    uint32_t distance = reaches[i / KINDS / 3] + i / KINDS % 3 - 1;
    Trial ascending = new_trial(false), descending = new_trial(false), swinging = new_trial(true);
    for (uint32_t step = 1; step <= STEPS; step++) {
      add_any_bump(&ascending, step * distance, i % KINDS);
      add_any_bump(&descending, FAR_SLOT - step * distance, i % KINDS);
      add_any_bump(&swinging, FAR_SLOT + (step & 1 ? step : -step) * distance, (i + step) % KINDS);
    }
    run_trial(&ascending);
    run_trial(&descending);
    run_trial(&swinging);
  }
}

/* In pieces, as qemu for SPARC drops MAP_NORESERVE, and the kernel refuses so much at once. */
static void reserve_bank(void) {
  bank = mmap(NULL, BANK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  for (size_t done = 0; done < BANK_BYTES; done += 256 * MB)
    assert_int_equal(mprotect((char *)bank + done, 256 * MB, PROT_READ | PROT_WRITE), 0);
}

int main(void) {
#ifndef __SANITIZE_ADDRESS__     /* which takes these for its shadow memory */
  options.high_addresses = true; /* the fixed addresses that take the most care */
#endif
  address_space_reserve(0, 0);
  if (!range_commit(&address_space.metadata, MB) || !range_commit(&address_space.code, 4 * MB))
    return 1;
  reserve_bank();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(amounts_in_every_combination_of_registers),
      cmocka_unit_test(any_amount_at_any_displacement),
      cmocka_unit_test(steps_on_either_side_of_each_limit),
      cmocka_unit_test(constants_are_patched_after_assembly),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
