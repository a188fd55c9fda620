/* Every row of the assembler's table, and every other instruction that it makes, against binutils.
 * A new row needs nothing here. */
#include "arch/sparcv9/assembler.h"
#include "oracle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const Binutils binutils = {"sparc64-linux-gnu", "-64 -Av9", ""};

typedef struct Row {
  SparcOp op;
  const char *syntax;
} Row;

#define X(name, syntax, bits) {SPARC_##name, syntax},
static const Row rows[] = {SPARC_INSTRUCTIONS(X)};
#undef X

#define X(name) #name,
static const char *const integer_conditions[] = {SPARC_INTEGER_CONDITIONS(X)};
static const char *const floating_conditions[] = {SPARC_FLOATING_CONDITIONS(X)};
#undef X

static const char *reg_text(Oracle *o, Reg reg) {
  if (reg_is_float(reg)) return arena_format(&o->arena, "%%f%d", reg - FIRST_FLOAT_REG);
  return arena_format(&o->arena, "%%%c%d", "goli"[reg / 8], reg % 8);
}

/* ---- The table ---- */

/* A register for a field, of the kind that the syntax has there. ZERO if it has no such field. */
static Reg pick(const char *syntax, char field, uint32_t number) {
  if (strstr(syntax, (char[]){'#', field, '\0'})) return F(2 * number % 32);
  bool is_general =
      strstr(syntax, (char[]){'$', field, '\0'}) || (field == '2' && strstr(syntax, "$i"));
  return is_general ? number % 32 : ZERO;
}

static void expect_row(Oracle *o, const char *syntax, Reg rs1, const char *second, Reg rd) {
  const char *text = "";
  for (; *syntax; syntax++) {
    const char *part = (char[]){*syntax, '\0'};
    if (strchr("$#", *syntax) && strchr("12id", syntax[1])) {
      char field = *++syntax;
      part = field == '1' ? reg_text(o, rs1) : field == 'd' ? reg_text(o, rd) : second;
    }
    text = arena_format(&o->arena, "%s%s", text, part);
  }
  oracle_expect(o, "%s", text);
}

static int32_t nth_immediate(const Row *row, uint32_t n) {
  static const int32_t values[] = {-4096, -1, 1, 4095};
  bool is_shift = strncmp(row->syntax, "sl", 2) == 0 || strncmp(row->syntax, "sr", 2) == 0;
  if (!is_shift) return values[n % COUNT_OF(values)];
  return (int32_t)(row->syntax[3] == 'x' ? 2 * n + 1 : n);
}

static void instructions(void **state) {
  Oracle *o = *state;
  for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
    for (uint32_t n = 0; n < 32; n++) {
      Reg rs1 = pick(row->syntax, '1', n);
      Reg rs2 = pick(row->syntax, '2', n + 11);
      Reg rd = pick(row->syntax, 'd', n + 23);
      sparc_op(&o->masm, row->op, rs1, rs2, rd);
      expect_row(o, row->syntax, rs1, reg_text(o, rs2), rd);
      if (!strstr(row->syntax, "$i")) continue;
      sparc_immediate(&o->masm, row->op, rs1, nth_immediate(row, n), rd);
      expect_row(o, row->syntax, rs1, arena_format(&o->arena, "%d", nth_immediate(row, n)), rd);
    }
  }
  oracle_check(o, &binutils);
}

/* ---- The other formats ---- */

static void constants(void **state) {
  static const struct {
    int64_t value;
    const char *code;
  } cases[] = {
      {-4096, "mov -4096, %o0"},
      {4096, "sethi %hi(4096), %o0"},
      {UINT32_MAX, "sethi %hi(0xffffffff), %o0; or %o0, 0x3ff, %o0"},
      {-4097, "sethi %hi(4096), %o0; xor %o0, -1, %o0"},
      {INT64_MIN, "sethi %hi(0x7fffffff), %o0; xor %o0, -1024, %o0; sllx %o0, 32, %o0"},
      {0x1ab000cde,
       "mov 1, %o0; sllx %o0, 8, %o0; or %o0, 0xab, %o0; sllx %o0, 24, %o0; or %o0, 0xcde, %o0"},
  };
  Oracle *o = *state;
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    sparc_move_constant(&o->masm, TYPE_LONG, O(0), cases[i].value);
    oracle_expect(o, "%s", cases[i].code);
  }
  masm_trap(&o->masm);
  oracle_expect(o, "illtrap 0");
  oracle_check(o, &binutils);
}

static void conditionals(void **state) {
  static const char *const codes[] = {
      [CODES_FCC0] = "fcc0", [CODES_ICC] = "icc", [CODES_XCC] = "xcc"};
  Oracle *o = *state;
  Masm *m = &o->masm;
  Label behind = masm_label(m);
  Label ahead = masm_label(m);
  masm_bind(m, behind);
  oracle_expect(o, "1:");
  for (uint32_t i = 0; i < 3 * 16; i++) {
    SparcCondition condition = {(SparcCodes[]){CODES_FCC0, CODES_ICC, CODES_XCC}[i / 16], i % 16};
    const char *name = (i < 16 ? floating_conditions : integer_conditions)[condition.test];
    const char *set = codes[condition.codes];
    sparc_move_if(m, condition, in_reg(i % 32), I(1));
    sparc_move_if(m, condition, constant(i & 1 ? -1024 : 1023), O(2));
    sparc_branch(m, condition, behind);
    sparc_branch(m, condition, ahead);
    oracle_expect(o, "mov%s %%%s, %s, %%i1", name, set, reg_text(o, i % 32));
    oracle_expect(o, "mov%s %%%s, %d, %%o2", name, set, i & 1 ? -1024 : 1023);
    oracle_expect(o, "%sb%s,pt %%%s, 1b; nop", i < 16 ? "f" : "", name, set);
    oracle_expect(o, "%sb%s,pn %%%s, 2f; nop", i < 16 ? "f" : "", name, set);
  }
  sparc_branch_zero(m, true, L(3), behind);
  sparc_branch_zero(m, false, I(4), ahead);
  masm_jump(m, behind);
  masm_jump(m, ahead);
  masm_bind(m, ahead);
  oracle_expect(o, "brz,pt %%l3, 1b; nop; brnz,pn %%i4, 2f; nop; ba,a 1b; ba,a 2f; 2:");
  oracle_check(o, &binutils);
}

/* The oracle's code is nowhere near the code range, so this one is completed by hand. */
static void calls(void **state) {
  Oracle *o = *state;
  Masm *m = &o->masm;
  sparc_call(m, (const void *)PREFERRED_CODE_BASE);
  target_apply_fixup(m->fixups.items[0].kind, m->section.start, m->section.start + 2 * WORD_BYTES);
  m->fixups.count = 0;
  masm_pad(m, WORD_BYTES);
  oracle_expect(o, "call . + 16; nop; nop; nop");
  oracle_check(o, &binutils);
}

/* ---- Delay slots ---- */

static void add_one(Masm *m, Reg reg) {
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, reg, reg, constant(1));
}

static Label begin_loop(Oracle *o) {
  Label loop = masm_label(&o->masm);
  masm_bind(&o->masm, loop);
  oracle_expect(o, "1:");
  return loop;
}

static void slots_take_what_the_branch_does_not_need(void **state) {
  Oracle *o = *state;
  Masm *m = &o->masm;
  Label loop = begin_loop(o);
  add_one(m, O(1));
  add_one(m, O(2));
  masm_branch(m, IF_LESS, TYPE_WORD, in_reg(O(2)), in_memory(at(THREAD, 8)), loop);
  oracle_expect(o, "inc %%o2; ldx [%%l0 + 8], %%g5; cmp %%o2, %%g5; bl,pt %%xcc, 1b; inc %%o1");
  masm_store(m, TYPE_WORD, at(FP, -8), in_reg(O(1)));
  masm_call(m, in_memory(at(NO_REG, 64)));
  oracle_expect(o, "ldx [%%g0 + 64], %%g4; jmpl %%g4 + 0, %%o7; stx %%o1, [%%i5 - 8]");
  oracle_check(o, &binutils);
}

static void slots_keep_dependences(void **state) {
  Oracle *o = *state;
  Masm *m = &o->masm;
  Label loop = begin_loop(o);
  add_one(m, O(1));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(O(1)), constant(0), loop);
  oracle_expect(o, "inc %%o1; brz,pt %%o1, 1b; nop");
  masm_store(m, TYPE_WORD, at(FP, -8), in_reg(O(1)));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_memory(at(FP, -8)), constant(0), loop);
  oracle_expect(o, "stx %%o1, [%%i5 - 8]; ldx [%%i5 - 8], %%g4; brz,pt %%g4, 1b; nop");
  masm_move(m, TYPE_WORD, O(1), in_reg(LINK));
  masm_call(m, in_reg(G(2)));
  oracle_expect(o, "or %%o7, %%g0, %%o1; jmpl %%g2 + 0, %%o7; nop");
  oracle_check(o, &binutils);
}

static void slots_take_nothing_across_a_label_or_an_access_to_an_object(void **state) {
  Oracle *o = *state;
  Masm *m = &o->masm;
  add_one(m, O(1));
  oracle_expect(o, "inc %%o1");
  Label loop = begin_loop(o);
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(O(2)), constant(0), loop);
  oracle_expect(o, "brz,pt %%o2, 1b; nop");
  add_one(m, O(1));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_memory(at(O(2), 8)), constant(0), loop);
  oracle_expect(o, "inc %%o1; ldx [%%o2 + 8], %%g4; brz,pt %%g4, 1b; nop");
  oracle_check(o, &binutils);
}

/* ---- What an emulator would not notice ---- */

static void only_a_full_fence_takes_an_instruction(void **state) {
  Oracle *o = *state;
  for (Fence fence = FENCE_ACQUIRE; fence <= FENCE_FULL; fence++) masm_fence(&o->masm, fence);
  oracle_expect(o, "membar #StoreLoad");
  oracle_check(o, &binutils);
}

static void expect_bump(Oracle *o, int displacement, const char *addition) {
  oracle_expect(o, "ldx [%%g1 + %1$d], %%g4; %2$s; stx %%g4, [%%g1 + %1$d]", displacement,
                addition);
}

static void counters_move_the_base_only_when_they_must(void **state) {
  Oracle *o = *state;
  Position small, large;
  const CounterBump bumps[] = {{511, constant(1), NULL}, {625, in_reg(O(2)), NULL},
                               {2, .patch = &small},     {3000, constant(4096), NULL},
                               {2000, .patch = &large},  {1000, constant(-4096), NULL}};
  masm_count(&o->masm, in_memory(at(THREAD, 64)), bumps, COUNT_OF(bumps), false);
  masm_patch_count(o->masm.section.start + small.offset, 4095);
  masm_patch_count(o->masm.section.start + large.offset, INT32_MAX);
  oracle_expect(o, "ldx [%%l0 + 64], %%g1");
  expect_bump(o, 4088, "add %g4, 1, %g4");
  oracle_expect(o, "add %%g1, 912, %%g1");
  expect_bump(o, 4088, "add %g4, %o2, %g4");
  expect_bump(o, -896, "add %g4, 4095, %g4; nop; nop");
  oracle_expect(o, "set 19000, %%g5; add %%g1, %%g5, %%g1");
  expect_bump(o, 4088, "set 4096, %g5; add %g4, %g5, %g4");
  expect_bump(o, -3912, "set 0x7fffffff, %g5; add %g4, %g5, %g4");
  oracle_expect(o, "sethi %%hi(7815), %%g5; xor %%g5, -648, %%g5; add %%g1, %%g5, %%g1");
  expect_bump(o, -4096, "add %g4, -4096, %g4");
  oracle_check(o, &binutils);
}

static bool take_classes(uint32_t classes, void *context) {
  const uint32_t **expected = context;
  assert_int_equal(classes, *(*expected)++);
  return true;
}

static void delay_slots_count_with_their_branches(void **state) {
  enum { BRANCH = INSTRUCTION_BRANCH, IDLE = INSTRUCTION_NOP, LEAVES = INSTRUCTION_ENDS_FLOW };
  enum { LOAD = INSTRUCTION_LOAD, STORE = INSTRUCTION_STORE };
  Masm *m = &((Oracle *)*state)->masm;
  Label label = masm_label(m);
  masm_add_to_memory(m, TYPE_INT, at(O(1), 8), 1);
  masm_compare_and_swap(m, TYPE_LONG, at(O(1), 0), O(2), O(3), label);
  masm_call(m, in_reg(G(2)));
  masm_jump(m, label);
  masm_return(m);
  masm_return_to_c(m);
  const uint32_t expected[] = {
      LOAD,
      0,
      STORE, /* the addition */
      0,
      0,
      LOAD | STORE,
      0,
      BRANCH,
      IDLE, /* the swap */
      BRANCH,
      IDLE,            /* the call */
      BRANCH | LEAVES, /* the jump, whose slot is annulled */
      BRANCH,
      IDLE | LEAVES,
      BRANCH,
      LEAVES, /* the returns */
  };
  const uint32_t *next = expected;
  target_classify(m->section.start, masm_size_bytes(m), take_classes, &next);
  assert_int_equal(next - expected, COUNT_OF(expected));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, oracle_set_up, oracle_tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(instructions),
      TEST(constants),
      TEST(conditionals),
      TEST(calls),
      TEST(slots_take_what_the_branch_does_not_need),
      TEST(slots_keep_dependences),
      TEST(slots_take_nothing_across_a_label_or_an_access_to_an_object),
      TEST(only_a_full_fence_takes_an_instruction),
      TEST(counters_move_the_base_only_when_they_must),
      TEST(delay_slots_count_with_their_branches)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
