/* Every row of AArch64's instruction tables, and what the assembler makes of constants, addresses
 * and labels. */
#include "arch/aarch64/operands.h"
#include "oracle.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const Binutils binutils = {"aarch64-linux-gnu", "-march=armv8.1-a", ""};

typedef struct Row {
  const char *syntax;
  bool has_widths;
} Row;

#define OP_ROW(name, bits, wide_bits, syntax) {syntax, (wide_bits) != 0},
#define ACCESS_ROW(name, bits, syntax) syntax,
#define CONDITION_ROW(name) #name,
static const Row rows[] = {A64_INSTRUCTIONS(OP_ROW)};
static const char *const accesses[] = {A64_ACCESSES(ACCESS_ROW)};
static const char *const conditions[] = {A64_CONDITIONS(CONDITION_ROW)};

/* An operand, as we encode it and as assembly writes it. */
typedef struct Field {
  uint32_t bits;
  const char *text;
} Field;

#define FIELD(bits, ...) ((Field){bits, arena_format(&o->arena, __VA_ARGS__)})

static Field register_field(Oracle *o, const char *name, bool is_wide, uint32_t number) {
  /* They all differ, as some instructions demand. */
  uint32_t place = (uint32_t)strcspn("dnam", name + 1);
  Reg reg = (Reg)((number + 7 * place) % 32);
  uint32_t bits = (uint32_t[]){field_d(reg), field_n(reg), field_a(reg), field_m(reg)}[place];
  if (name[0] == 'L') return FIELD(bits, "v%u.%s", reg, is_wide ? "2d" : "4s");
  const char *kinds = "RPFGWXHV";
  char prefix = (is_wide ? "xxdswxhv" : "wwsdwxhv")[strchr(kinds, name[0]) - kinds];
  if (reg == SP && name[0] == 'P') return FIELD(bits, is_wide ? "sp" : "wsp");
  if (reg == ZR && strchr("wx", prefix)) return FIELD(bits, "%czr", prefix);
  return FIELD(bits, "%c%u", prefix, reg);
}

static Field constant_field(Oracle *o, bool is_mask, bool is_wide, uint32_t number) {
  uint64_t value = is_mask ? (uint64_t)3 << number % 30 : (uint64_t)number * 132 << number % 2 * 12;
  uint32_t bits = 0;
  assert_true(is_mask ? a64_mask(value, is_wide, &bits) : a64_immediate(value, &bits));
  return FIELD(bits, "%" PRIu64, value);
}

/* The value that the operand `name` has in trial `number`, of 32. */
static Field choose_field(Oracle *o, const char *name, bool is_wide, uint32_t number) {
  uint32_t amount = is_wide ? 2 * number + 1 : number;
  uint32_t condition = number % COUNT_OF(conditions);
  uint32_t shift = number % (is_wide ? 4 : 2) * 16;
  uint64_t half = 2111ULL * number + 1;
  int distance = ((int)number - 16) * 16383;
#define IS(text) (strcmp(name, text) == 0)
  if (IS("amount")) return FIELD(field_amount(amount), "%u", amount);
  if (IS("rotation")) return FIELD(field_rotation(amount ^ 21), "%u", amount ^ 21);
  if (IS("left")) return FIELD(field_rotation(amount), "%u", amount);
  if (IS("right")) return FIELD(field_rotation(amount), "%u", (is_wide ? 64 : 32) - amount);
  if (IS("scale")) return FIELD(field_amount(number % 5), "%u", number % 5);
  if (IS("immediate") || IS("mask")) return constant_field(o, IS("mask"), is_wide, number);
  if (IS("half"))
    return FIELD(field_half(half << shift, shift), "%" PRIu64 ", lsl %u", half, shift);
  if (IS("condition")) return FIELD(field_condition(condition), "%s", conditions[condition]);
  if (IS("if")) return FIELD(condition, "%s", conditions[condition]);
  if (IS("near")) return FIELD(field_near(distance), ". + %d", INSTRUCTION_BYTES * distance);
  if (IS("far")) return FIELD(field_far(128LL * distance), ". + %d", 512 * distance);
  if (IS("base")) return register_field(o, "Pn", true, number);
#undef IS
  return register_field(o, name, is_wide, number);
}

static void emit_row(Oracle *o, A64Op op, bool is_wide, uint32_t number) {
  const char *text = "";
  const char *rest = rows[op].syntax;
  uint32_t bits = 0;
  for (const char *open; (open = strchr(rest, '<')); rest = strchr(open, '>') + 1) {
    const char *name = arena_format(&o->arena, "%.*s", (int)strcspn(open + 1, ">"), open + 1);
    Field field = choose_field(o, name, is_wide, number);
    bits |= field.bits;
    text = arena_format(&o->arena, "%s%.*s%s", text, (int)(open - rest), rest, field.text);
  }
  a64_emit(&o->masm, op, is_wide, bits);
  oracle_expect(o, "%s%s", text, rest);
}

static void instructions(void **state) {
  for (A64Op op = 0; op < COUNT_OF(rows); op++) {
    for (uint32_t number = 0; number < 32; number++) {
      emit_row(*state, op, true, number);
      if (rows[op].has_widths) emit_row(*state, op, false, number);
    }
  }
  oracle_check(*state, &binutils);
}

static uint64_t repeat_run(uint32_t period, uint32_t ones, uint32_t start) {
  uint64_t value = 0;
  for (uint32_t bit = 0; bit < 64; bit++) value |= (uint64_t)((bit - start) % period < ones) << bit;
  return value;
}

static void expect_mask(Oracle *o, uint64_t value, bool is_wide) {
  uint32_t mask = 0;
  assert_true(a64_mask(value, is_wide, &mask));
  a64_emit(&o->masm, A64_and_imm, is_wide, mask);
  oracle_expect(o, "and %s, %#" PRIx64, is_wide ? "x0, x0" : "w0, w0", value);
}

static void every_mask(void **state) {
  for (uint32_t period = 2; period <= 64; period *= 2) {
    for (uint32_t i = period; i < period * period; i++) {
      uint64_t value = repeat_run(period, i / period, i % period);
      expect_mask(*state, value, true);
      if (period < 64) expect_mask(*state, (uint32_t)value, false);
    }
  }
  const uint64_t others[] = {0, UINT64_MAX, 5, 0x0101, 0x0f0000000e, 0x9249249249249249};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    assert_false(a64_mask(others[i], true, &(uint32_t){0}));
  oracle_check(*state, &binutils);
}

static void constants(void **state) {
  Oracle *o = *state;
  static const struct {
    uint64_t value;
    const char *expected;
  } cases[] = {
      {0, "movz w1, 0"},
      {0x50000000, "movz w1, 0x5000, lsl 16"},
      {0x20001234, "movz w1, 0x1234; movk w1, 0x2000, lsl 16"},
      {0xfffffffe, "movn w1, 1"},
      {UINT64_MAX, "movn x1, 0"},
      {0xffff1234ffff5678, "movn x1, 0xa987; movk x1, 0x1234, lsl 32"},
      {0x00ff00ff00ff00ff, "orr x1, xzr, 0x00ff00ff00ff00ff"},
      {0x1234000056780000, "movz x1, 0x5678, lsl 16; movk x1, 0x1234, lsl 48"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    a64_move_immediate(&o->masm, true, R(1), cases[i].value);
    oracle_expect(o, "%s", cases[i].expected);
  }
  oracle_check(o, &binutils);
}

static void loads_and_stores(void **state) {
  Oracle *o = *state;
  for (A64Access access = 0; access < COUNT_OF(accesses); access++) {
    const char *syntax = accesses[access];
    char letter = strrchr(syntax, ' ')[-1], kind = strrchr(syntax, ' ')[1];
    int shift = letter == 'b' || kind == 'b'   ? 0
                : letter == 'h' || kind == 'h' ? 1
                : strchr("ws", kind)           ? 2
                : kind == 'q'                  ? 4
                                               : 3;
    const int offsets[] = {-256, -1, 0, 1, 255, 4095 << shift};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
      a64_access(&o->masm, access, R(30), at(SP, offsets[i]));
      oracle_expect(o, "%s30, [sp, %d]", syntax, offsets[i]);
    }
    a64_access(&o->masm, access, R(1), at_indexed(R(2), R(29), 0, 0));
    oracle_expect(o, "%s1, [x2, x29]", syntax);
    if (shift == 0) continue;
    a64_access(&o->masm, access, R(1), at_indexed(R(2), R(3), (uint32_t)shift, 0));
    oracle_expect(o, "%s1, [x2, x3, lsl %d]", syntax, shift);
  }
  oracle_check(o, &binutils);
}

static void addresses_beyond_one_instruction(void **state) {
  Oracle *o = *state;
  const struct {
    Address address;
    const char *expected;
  } cases[] = {
      {at(R(2), 32768), "add x16, x2, 32768; ldr x1, [x16]"},
      {at(R(2), 257), "add x16, x2, 1; ldr x1, [x16, 256]"},
      {at(FP, -264), "sub x16, x29, 32768; ldr x1, [x16, 32504]"},
      {at(SP, 0x1000008), "movz w16, 0x100, lsl 16; add x16, sp, x16; ldr x1, [x16, 8]"},
      {at(NO_REG, 0x20000010), "movz w16, 0x2000, lsl 16; ldr x1, [x16, 16]"},
      {at_indexed(R(2), R(3), 3, 16), "add x16, x2, x3, lsl 3; ldr x1, [x16, 16]"},
      {at_indexed(SP, R(3), 1, 0), "add x16, sp, x3, lsl 1; ldr x1, [x16]"},
      {at_indexed(R(2), R(3), 3, -512), "sub x16, x2, 512; ldr x1, [x16, x3, lsl 3]"},
      {at_indexed(NO_REG, R(3), 2, 23), "movz w16, 23; add x16, x16, x3, lsl 2; ldr x1, [x16]"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    a64_access(&o->masm, A64_ldr_x, R(1), cases[i].address);
    oracle_expect(o, "%s", cases[i].expected);
  }
  masm_address_of(&o->masm, SP, at(FP, -4112));
  oracle_expect(o, "sub x16, x29, 4096; sub sp, x16, 16");
  oracle_check(o, &binutils);
}

/* Code that may outgrow a conditional branch's reach goes forward by an unconditional one. */
static void branches(void **state) {
  Oracle *o = *state;
  Masm *m = &o->masm;
  Label behind = masm_label(m);
  Label ahead = masm_label(m);
  masm_bind(m, behind);
  masm_branch(m, IF_BELOW, TYPE_WORD, in_reg(SP), in_reg(R(1)), ahead);
  masm_address_of_label(m, R(1), behind);
  oracle_expect(o, "1: cmp sp, x1; b.lo 2f; adr x1, 1b");
  m->expected_bytes = MB;
  masm_branch(m, IF_EQUAL, TYPE_INT, in_reg(R(1)), constant(0), behind);
  masm_branch(m, IF_EQUAL, TYPE_INT, in_reg(R(1)), constant(0), ahead);
  masm_branch(m, IF_LESS, TYPE_INT, in_reg(R(1)), constant(-1), ahead);
  masm_bind(m, ahead);
  oracle_expect(o, "cbz w1, 1b; cbnz w1, . + 8; b 2f; cmn w1, 1; b.ge . + 8; b 2f; 2:");
  oracle_check(o, &binutils);
}

static bool keep_classes(uint32_t classes, void *context) {
  *(uint32_t *)context = classes;
  return true;
}

static bool starts_with_any(const char *syntax, const char *prefixes) {
  for (size_t length = 0; *prefixes; prefixes += length + 1) {
    length = strcspn(prefixes, ",");
    if (strncmp(syntax, prefixes, length) == 0) return true;
  }
  return false;
}

static void check_last_classes(const Masm *m, const char *syntax) {
  uint32_t classes = 0;
  target_classify(m->section.next - INSTRUCTION_BYTES, INSTRUCTION_BYTES, keep_classes, &classes);
  uint32_t expected = starts_with_any(syntax, "ld,cas,swp,") * INSTRUCTION_LOAD |
                      starts_with_any(syntax, "st,cas,swp,ldadd,") * INSTRUCTION_STORE |
                      starts_with_any(syntax, "b ,b.,bl,br,cb,ret,") * INSTRUCTION_BRANCH |
                      starts_with_any(syntax, "b ,br,ret,udf,") * INSTRUCTION_ENDS_FLOW |
                      starts_with_any(syntax, "nop,") * INSTRUCTION_NOP;
  if (classes != expected) fail_msg("%s is of classes %#x, not %#x", syntax, classes, expected);
}

static void classes_agree_with_mnemonics(void **state) {
  Oracle *o = *state;
  for (uint32_t i = 0; i < 32 * COUNT_OF(rows); i++) {
    emit_row(o, i / 32, i % 2, i % 32);
    check_last_classes(&o->masm, rows[i / 32].syntax);
  }
  const Address modes[] = {at(R(1), 0), at(R(1), -1), at_indexed(R(1), R(2), 0, 0)};
  for (uint32_t i = 0; i < COUNT_OF(modes) * COUNT_OF(accesses); i++) {
    a64_access(&o->masm, i / COUNT_OF(modes), R(0), modes[i % COUNT_OF(modes)]);
    check_last_classes(&o->masm, accesses[i / COUNT_OF(modes)]);
  }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, oracle_set_up, oracle_tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {TEST(instructions),
                                     TEST(every_mask),
                                     TEST(constants),
                                     TEST(loads_and_stores),
                                     TEST(addresses_beyond_one_instruction),
                                     TEST(branches),
                                     TEST(classes_agree_with_mnemonics)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
