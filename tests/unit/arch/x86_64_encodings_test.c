/* Every row of the assembler's tables, in each size, against binutils. A new row needs nothing
 * here. */
#include "arch/x86_64/assembler.h"
#include "oracle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { REGISTERS = 16, VECTOR = 16 /* as an operand's size */, NO_SIZE = 0 };

static const Binutils binutils = {
    "x86_64-linux-gnu", "-msyntax=intel -mnaked-reg -mindex-reg -mmnemonic=intel", "-Mintel"};

typedef struct Row {
  X86Op op;
  const char *mnemonic;
  X86Form form;
  uint32_t sizes;
} Row;

#define X(name, mnemonic, form, sizes, ...) {X86_##name, mnemonic, FORM_##form, sizes},
static const Row rows[] = {X86_INSTRUCTIONS(X)};
#undef X

#define X(name) #name,
static const char *const conditions[] = {X86_CONDITIONS(X)};
#undef X

/* On both sides of each limit of an immediate or a displacement. */
static const int32_t values[] = {0, 127, 128, -128, -129, 32767, INT32_MAX, INT32_MIN};

/* ---- Operands, in Intel's syntax ---- */

static const char *reg_text(Oracle *o, Reg reg, uint32_t size) {
  static const char *const legacy[][8] = {
      [1] = {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
      [2] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
      [4] = {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
      [8] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"}};
  static const char *const suffixes[] = {[1] = "b", [2] = "w", [4] = "d", [8] = ""};
  if (reg_is_float(reg)) return arena_format(&o->arena, "xmm%d", reg - FIRST_FLOAT_REG);
  return reg < R8 ? legacy[size][reg] : arena_format(&o->arena, "r%d%s", reg, suffixes[size]);
}

static const char *operand_text(Oracle *o, Operand operand, uint32_t size) {
  static const char *const pointers[] = {[NO_SIZE] = "",    [1] = "byte ptr",  [2] = "word ptr",
                                         [4] = "dword ptr", [8] = "qword ptr", [VECTOR] = ""};
  if (operand.kind == OPERAND_REG) return reg_text(o, operand.reg, size);
  Address address = operand.address;
  /* The index that stands for none gives the address 32 bits. */
  if (address_offset(address) > INT32_MAX)
    return arena_format(&o->arena, "%s [eiz*1+%u]", pointers[size], (uint32_t)address.offset);
  const char *base = address.base == NO_REG ? "0" : reg_text(o, address.base, 8);
  const char *index =
      address.index == NO_REG
          ? "0"
          : arena_format(&o->arena, "%s*%d", reg_text(o, address.index, 8), 1 << address.shift);
  return arena_format(&o->arena, "%s [%s+%s%+d]", pointers[size], base, index, address.offset);
}

static Reg nth_reg(uint32_t n, uint32_t size) {
  return size == VECTOR ? XMM(n % REGISTERS) : n % REGISTERS;
}

/* Numbers from 0 to REGISTERS stand for every base and every index, with the last for none. */
static Operand nth_memory(uint32_t base, uint32_t index, uint32_t variant) {
  bool has_index = index != REGISTERS && index != RSP;
  return in_memory(at_indexed(base == REGISTERS ? NO_REG : base, has_index ? index : NO_REG,
                              has_index ? variant % 4 : 0, values[variant % COUNT_OF(values)]));
}

/* ---- The table ---- */

static bool has_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* xchg takes registers too, but binutils has its own order for them. */
static bool needs_memory(const Row *row) {
  return row->op == X86_lea || has_prefix(row->mnemonic, "lock") ||
         has_prefix(row->mnemonic, "prefetch") || has_prefix(row->mnemonic, "xchg");
}

static uint32_t reg_size(const Row *row, uint32_t size) {
  X86Form form = row->form;
  return form == FORM_XW || form == FORM_WX || form == FORM_XM || form == FORM_MX ? VECTOR : size;
}

static uint32_t rm_size(const Row *row, uint32_t size) {
  if (row->op == X86_lea || has_prefix(row->mnemonic, "prefetch")) return NO_SIZE;
  switch (row->form) {
  case FORM_R_M8: return 1;
  case FORM_R_M16: return 2;
  case FORM_R_M32: return 4;
  case FORM_XW:
  case FORM_WX:
  case FORM_RW: return VECTOR;
  default: return size;
  }
}

static int32_t immediate(const Row *row, uint32_t size, uint32_t variant) {
  int32_t value = values[variant % COUNT_OF(values)];
  if (row->form == FORM_MI8) return 2 + (int32_t)variant % 30; /* 1 has a form of its own */
  return size == 1 ? (int8_t)value : size == 2 ? (int16_t)value : value;
}

static void try_row(Oracle *o, const Row *row, uint32_t size, Reg reg, Operand rm,
                    uint32_t variant) {
  const char *name = row->mnemonic, *r = reg_text(o, reg, size);
  const char *m = operand_text(o, rm, rm_size(row, size));
  int32_t value = immediate(row, size, variant);
  switch (row->form) {
  case FORM_M:
  case FORM_M_CL:
    x86_unary(&o->masm, row->op, size, rm);
    oracle_expect(o, "%s %s%s", name, m, row->form == FORM_M_CL ? ", cl" : "");
    break;
  case FORM_MI:
  case FORM_MI_ALU:
  case FORM_MI8:
    x86_immediate(&o->masm, row->op, size, rm, value);
    oracle_expect(o, "%s %s, %d", name, m, value);
    break;
  case FORM_RMI:
    x86_binary_immediate(&o->masm, row->op, size, reg, rm, value);
    oracle_expect(o, "%s %s, %s, %d", name, r, m, value);
    break;
  case FORM_MR:
  case FORM_WX:
  case FORM_MX:
    x86_binary(&o->masm, row->op, size, reg, rm);
    oracle_expect(o, "%s %s, %s", name, m, r);
    break;
  default: x86_binary(&o->masm, row->op, size, reg, rm); oracle_expect(o, "%s %s, %s", name, r, m);
  }
}

/* Every pair of registers, and every register with every base. */
static void try_operands(Oracle *o, const Row *row, uint32_t size) {
  for (uint32_t i = 0; i < REGISTERS; i++) {
    Reg reg = nth_reg(i, reg_size(row, size));
    for (uint32_t j = 0; j <= REGISTERS; j++) {
      try_row(o, row, size, reg, nth_memory(j, (3 * i + j) % (REGISTERS + 1), i), i + j);
      if (j < REGISTERS && !needs_memory(row))
        try_row(o, row, size, reg, in_reg(nth_reg(j, rm_size(row, size))), i + j);
    }
  }
}

static void instructions(void **state) {
  for (const Row *row = rows; row < rows + COUNT_OF(rows); row++)
    for (uint32_t size = 1; size <= 8; size *= 2)
      if (row->sizes & size) try_operands(*state, row, size);
  oracle_check(*state, &binutils);
}

static void addresses(void **state) {
  for (uint32_t base = 0; base <= REGISTERS; base++)
    for (uint32_t index = 0; index <= REGISTERS; index++)
      for (uint32_t variant = 0; variant < COUNT_OF(values); variant++)
        try_row(*state, &rows[X86_load], 8, RCX, nth_memory(base, index, variant), 0);
  oracle_check(*state, &binutils);
}

/* ---- VEX ---- */

typedef enum VexForm { VEX_RMR, VEX_RMI, VEX_XXW, VEX_XXWI } VexForm;

typedef struct VexRow {
  X86VexOp op;
  const char *mnemonic;
  VexForm form;
} VexRow;

/* The table has no forms, so each row needs one here. In XXW the size adds the last letter. */
#define FORM_OF_shlx VEX_RMR
#define FORM_OF_sarx VEX_RMR
#define FORM_OF_shrx VEX_RMR
#define FORM_OF_rorx VEX_RMI
#define FORM_OF_vroundss VEX_XXWI
#define FORM_OF_vroundsd VEX_XXWI
#define FORM_OF_vfmadd213s VEX_XXW
#define FORM_OF_vfmadd231s VEX_XXW

#define X(name, ...) {X86_##name, #name, FORM_OF_##name},
static const VexRow vex_rows[] = {X86_VEX_INSTRUCTIONS(X)};
#undef X

enum { VEX_VARIANTS = 4 * REGISTERS * REGISTERS };

/* The first half of the variants are registers, and the rest memory. */
static Operand vex_rm(uint32_t variant, uint32_t size) {
  uint32_t n = variant / REGISTERS;
  if (variant < VEX_VARIANTS / 2) return in_reg(nth_reg(n, size));
  return nth_memory(n % (REGISTERS + 1), variant % (REGISTERS + 1), variant);
}

static void try_vex_row(Oracle *o, const VexRow *row, uint32_t size, uint32_t variant) {
  enum { IMMEDIATE = 3 };
  uint32_t kind = row->form == VEX_RMR || row->form == VEX_RMI ? size : VECTOR;
  Reg reg = nth_reg(variant, kind), other = nth_reg(variant / 3, kind);
  Operand rm = vex_rm(variant, kind);
  x86_vex(&o->masm, row->op, size, reg, row->form == VEX_RMI ? NO_REG : other, rm);
  if (row->form == VEX_RMI || row->form == VEX_XXWI) x86_byte(&o->masm, IMMEDIATE);
  const char *name = row->mnemonic, *r = reg_text(o, reg, size), *v = reg_text(o, other, size);
  const char *m = operand_text(o, rm, kind);
  switch (row->form) {
  case VEX_RMR: oracle_expect(o, "%s %s, %s, %s", name, r, m, v); break;
  case VEX_RMI: oracle_expect(o, "%s %s, %s, %d", name, r, m, IMMEDIATE); break;
  case VEX_XXW: oracle_expect(o, "%s%c %s, %s, %s", name, size == 4 ? 's' : 'd', r, v, m); break;
  case VEX_XXWI: oracle_expect(o, "%s %s, %s, %s, %d", name, r, v, m, IMMEDIATE); break;
  }
}

static void vex_instructions(void **state) {
  Oracle *o = *state;
  for (uint32_t variant = 0; variant < VEX_VARIANTS; variant++) {
    for (size_t i = 0; i < COUNT_OF(vex_rows); i++)
      try_vex_row(o, &vex_rows[i], variant / 5 % 2 ? 4 : 8, variant);

    /* One SSE instruction for each prefix. */
    static const X86Op promoted[] = {X86_xorps, X86_addss, X86_divsd};
    X86Op op = promoted[variant % COUNT_OF(promoted)];
    Reg reg = nth_reg(variant, VECTOR), other = nth_reg(variant / 3, VECTOR);
    x86_avx(&o->masm, op, 4, reg, other, vex_rm(variant, VECTOR));
    oracle_expect(o, "v%s %s, %s, %s", rows[op].mnemonic, reg_text(o, reg, VECTOR),
                  reg_text(o, other, VECTOR), operand_text(o, vex_rm(variant, VECTOR), VECTOR));
  }
  oracle_check(o, &binutils);
}

/* ---- The instructions with functions of their own ---- */

static void plain_instructions(void **state) {
  Oracle *o = *state;
#define X(name, mnemonic, bytes)   \
  x86_plain(&o->masm, X86_##name); \
  oracle_expect(o, "%s", mnemonic);
  X86_PLAIN_INSTRUCTIONS(X)
#undef X
  oracle_check(o, &binutils);
}

static void one_operand(void **state) {
  Oracle *o = *state;
  for (uint32_t reg = 0; reg < REGISTERS; reg++) {
    x86_push(&o->masm, reg);
    x86_pop(&o->masm, reg);
    oracle_expect(o, "push %1$s; pop %1$s", reg_text(o, reg, 8));
    for (uint32_t size = 4; size <= 8; size += 4) {
      x86_bswap(&o->masm, size, reg);
      oracle_expect(o, "bswap %s", reg_text(o, reg, size));
    }
    const Operand destinations[] = {in_reg(reg), nth_memory(reg, REGISTERS - reg, reg)};
    for (size_t i = 0; i < COUNT_OF(destinations); i++) {
      x86_call(&o->masm, destinations[i]);
      x86_jump_to(&o->masm, destinations[i]);
      oracle_expect(o, "call %1$s; jmp %1$s", operand_text(o, destinations[i], 8));
    }
  }
  oracle_check(o, &binutils);
}

static void constants(void **state) {
  static const int64_t wide[] = {0,
                                 -1,
                                 INT32_MAX,
                                 INT32_MIN,
                                 UINT32_MAX,
                                 (int64_t)UINT32_MAX + 1,
                                 (int64_t)INT32_MIN - 1,
                                 INT64_MAX,
                                 INT64_MIN};
  Oracle *o = *state;
  for (uint32_t reg = 0; reg < REGISTERS; reg++) {
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
      x86_move_immediate(&o->masm, reg, wide[i]);
      uint32_t size = wide[i] >= 0 && wide[i] <= UINT32_MAX ? 4 : 8;
      oracle_expect(o, "mov %s, %lld", reg_text(o, reg, size), (long long)wide[i]);
    }
  }
  oracle_check(o, &binutils);
}

static void conditionals(void **state) {
  Oracle *o = *state;
  for (uint32_t condition = 0; condition < COUNT_OF(conditions); condition++) {
    for (uint32_t reg = 0; reg < REGISTERS; reg++) {
      x86_set(&o->masm, condition, reg);
      oracle_expect(o, "set%s %s", conditions[condition], reg_text(o, reg, 1));
      uint32_t size = condition % 2 ? 4 : 8;
      Operand from = reg % 2 ? in_reg(condition) : nth_memory(condition, reg, reg);
      x86_cmov(&o->masm, condition, size, reg, from);
      oracle_expect(o, "cmov%s %s, %s", conditions[condition], reg_text(o, reg, size),
                    operand_text(o, from, size));
    }
  }
  oracle_check(o, &binutils);
}

static void fill(Oracle *o, uint32_t size_bytes) {
  for (uint32_t i = 0; i < size_bytes; i++) x86_plain(&o->masm, X86_ret);
  oracle_expect(o, ".rept %u; ret; .endr", size_bytes);
}

/* A condition past the last stands for none. */
static void jump(Oracle *o, uint32_t condition, Label label, const char *prefix) {
  bool always = condition == COUNT_OF(conditions);
  if (always)
    x86_jump(&o->masm, label);
  else
    x86_branch(&o->masm, condition, label);
  oracle_expect(o, "%s j%s .L%u", prefix, always ? "mp" : conditions[condition],
                (unsigned)label.index);
}

static void place(Oracle *o, Label label) {
  masm_bind(&o->masm, label);
  oracle_expect(o, ".L%u:", (unsigned)label.index);
}

/* Backward on both sides of a short jump's reach; forward, short only to a near label. */
static void jumps(void **state) {
  Oracle *o = *state;
  for (uint32_t condition = 0; condition <= COUNT_OF(conditions); condition++) {
    for (uint32_t distance = 126; distance <= 127; distance++) {
      Label behind = masm_label(&o->masm);
      place(o, behind);
      fill(o, distance);
      jump(o, condition, behind, "");
      Label ahead = distance == 127 ? masm_near_label(&o->masm) : masm_label(&o->masm);
      jump(o, condition, ahead, ahead.is_near ? "" : "{disp32}");
      fill(o, distance);
      place(o, ahead);
    }
  }
  oracle_check(o, &binutils);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, oracle_set_up, oracle_tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(instructions), TEST(addresses), TEST(vex_instructions), TEST(plain_instructions),
      TEST(one_operand),  TEST(constants), TEST(conditionals),     TEST(jumps)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
