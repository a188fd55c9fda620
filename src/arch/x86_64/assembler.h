/* The x86-64 assembler: the registers, and tables of the instructions (Intel SDM volume 2, chapter
 * 2). It only writes to a Masm's buffer. A unit test checks the tables against binutils. */
#pragma once

#include "jit/asm/buffer.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };
#define XMM(n) (FIRST_FLOAT_REG + (n))

/* The macro assembler's scratch registers, which shared code never sees. */
enum { SCRATCH = R11, FLOAT_SCRATCH = XMM(15) };

/* In the order of their encodings. */
#define X86_CONDITIONS(X) \
  X(o) X(no) X(b) X(ae) X(e) X(ne) X(be) X(a) X(s) X(ns) X(p) X(np) X(l) X(ge) X(le) X(g)

typedef enum X86Condition {
#define X(name) CC_##name,
  X86_CONDITIONS(X)
#undef X
} X86Condition;

/* An instruction's operands. R is a general register and X a vector one; M is a general register or
 * memory and W a vector register or memory; I is an immediate. */
typedef enum X86Form {
  FORM_RM,
  FORM_MR,
  FORM_M,
  FORM_M_CL,
  FORM_MI,     /* the immediate is as wide as the operand, up to 32 bits */
  FORM_MI_ALU, /* the same, or a sign-extended byte with opcode 0x83 */
  FORM_MI8,
  FORM_RMI,
  FORM_R_M8, /* from a narrower operand */
  FORM_R_M16,
  FORM_R_M32,
  FORM_XW,
  FORM_WX,
  FORM_XM,
  FORM_MX,
  FORM_RW,
} X86Form;

/* Sets of operand sizes, with a bit for each size in bytes. A byte operand clears opcode bit 0. */
enum { SIZES_ALL = 1 | 2 | 4 | 8, SIZES_WIDE = 4 | 8 };

/* Instructions with a ModRM byte. `opcode` includes its 0x0f escape; `digit` extends it where there
 * is no register operand.
 *
 *  name, mnemonic, form, sizes, prefix, opcode, digit */
#define X86_INSTRUCTIONS(X)                                      \
  X(add, "add", RM, SIZES_ALL, 0, 0x03, 0)                       \
  X(or, "or", RM, SIZES_ALL, 0, 0x0b, 0)                         \
  X(and, "and", RM, SIZES_ALL, 0, 0x23, 0)                       \
  X(sub, "sub", RM, SIZES_ALL, 0, 0x2b, 0)                       \
  X(xor, "xor", RM, SIZES_ALL, 0, 0x33, 0)                       \
  X(cmp, "cmp", RM, SIZES_ALL, 0, 0x3b, 0)                       \
  X(add_memory, "add", MR, SIZES_ALL, 0, 0x01, 0)                \
  X(cmp_memory, "cmp", MR, SIZES_ALL, 0, 0x39, 0)                \
  X(test, "test", MR, SIZES_ALL, 0, 0x85, 0)                     \
  X(load, "mov", RM, SIZES_ALL, 0, 0x8b, 0)                      \
  X(store, "mov", MR, SIZES_ALL, 0, 0x89, 0)                     \
  X(lea, "lea", RM, SIZES_WIDE, 0, 0x8d, 0)                      \
  X(imul, "imul", RM, SIZES_WIDE, 0, 0x0faf, 0)                  \
  X(cmpxchg, "lock cmpxchg", MR, SIZES_WIDE, 0xf0, 0x0fb1, 0)    \
  X(movzx8, "movzx", R_M8, SIZES_WIDE, 0, 0x0fb6, 0)             \
  X(movsx8, "movsx", R_M8, SIZES_WIDE, 0, 0x0fbe, 0)             \
  X(movzx16, "movzx", R_M16, SIZES_WIDE, 0, 0x0fb7, 0)           \
  X(movsx16, "movsx", R_M16, SIZES_WIDE, 0, 0x0fbf, 0)           \
  X(movsxd, "movsxd", R_M32, 8, 0, 0x63, 0)                      \
  X(add_imm, "add", MI_ALU, SIZES_ALL, 0, 0x81, 0)               \
  X(or_imm, "or", MI_ALU, SIZES_ALL, 0, 0x81, 1)                 \
  X(sbb_imm, "sbb", MI_ALU, SIZES_ALL, 0, 0x81, 3)               \
  X(and_imm, "and", MI_ALU, SIZES_ALL, 0, 0x81, 4)               \
  X(sub_imm, "sub", MI_ALU, SIZES_ALL, 0, 0x81, 5)               \
  X(xor_imm, "xor", MI_ALU, SIZES_ALL, 0, 0x81, 6)               \
  X(cmp_imm, "cmp", MI_ALU, SIZES_ALL, 0, 0x81, 7)               \
  X(lock_add_imm, "lock add", MI_ALU, SIZES_WIDE, 0xf0, 0x81, 0) \
  X(test_imm, "test", MI, SIZES_ALL, 0, 0xf7, 0)                 \
  X(store_imm, "mov", MI, SIZES_ALL, 0, 0xc7, 0)                 \
  X(imul_imm, "imul", RMI, SIZES_WIDE, 0, 0x69, 0)               \
  X(shl_imm, "shl", MI8, SIZES_WIDE, 0, 0xc1, 4)                 \
  X(shr_imm, "shr", MI8, SIZES_WIDE, 0, 0xc1, 5)                 \
  X(sar_imm, "sar", MI8, SIZES_WIDE, 0, 0xc1, 7)                 \
  X(shl, "shl", M_CL, SIZES_WIDE, 0, 0xd3, 4)                    \
  X(shr, "shr", M_CL, SIZES_WIDE, 0, 0xd3, 5)                    \
  X(sar, "sar", M_CL, SIZES_WIDE, 0, 0xd3, 7)                    \
  X(inc, "inc", M, SIZES_ALL, 0, 0xff, 0)                        \
  X(prefetcht1, "prefetcht1", M, 4, 0, 0x0f18, 2)                \
  X(not, "not", M, SIZES_WIDE, 0, 0xf7, 2)                       \
  X(neg, "neg", M, SIZES_WIDE, 0, 0xf7, 3)                       \
  X(idiv, "idiv", M, SIZES_WIDE, 0, 0xf7, 7)                     \
  X(movaps, "movaps", XW, 4, 0, 0x0f28, 0)                       \
  X(xorps, "xorps", XW, 4, 0, 0x0f57, 0)                         \
  X(movss, "movss", XW, 4, 0xf3, 0x0f10, 0)                      \
  X(movsd, "movsd", XW, 4, 0xf2, 0x0f10, 0)                      \
  X(movss_store, "movss", WX, 4, 0xf3, 0x0f11, 0)                \
  X(movsd_store, "movsd", WX, 4, 0xf2, 0x0f11, 0)                \
  X(addss, "addss", XW, 4, 0xf3, 0x0f58, 0)                      \
  X(addsd, "addsd", XW, 4, 0xf2, 0x0f58, 0)                      \
  X(subss, "subss", XW, 4, 0xf3, 0x0f5c, 0)                      \
  X(subsd, "subsd", XW, 4, 0xf2, 0x0f5c, 0)                      \
  X(mulss, "mulss", XW, 4, 0xf3, 0x0f59, 0)                      \
  X(mulsd, "mulsd", XW, 4, 0xf2, 0x0f59, 0)                      \
  X(divss, "divss", XW, 4, 0xf3, 0x0f5e, 0)                      \
  X(divsd, "divsd", XW, 4, 0xf2, 0x0f5e, 0)                      \
  X(ucomiss, "ucomiss", XW, 4, 0, 0x0f2e, 0)                     \
  X(ucomisd, "ucomisd", XW, 4, 0x66, 0x0f2e, 0)                  \
  X(cvtss2sd, "cvtss2sd", XW, 4, 0xf3, 0x0f5a, 0)                \
  X(cvtsd2ss, "cvtsd2ss", XW, 4, 0xf2, 0x0f5a, 0)                \
  X(cvtsi2ss, "cvtsi2ss", XM, SIZES_WIDE, 0xf3, 0x0f2a, 0)       \
  X(cvtsi2sd, "cvtsi2sd", XM, SIZES_WIDE, 0xf2, 0x0f2a, 0)       \
  X(cvttss2si, "cvttss2si", RW, SIZES_WIDE, 0xf3, 0x0f2c, 0)     \
  X(cvttsd2si, "cvttsd2si", RW, SIZES_WIDE, 0xf2, 0x0f2c, 0)     \
  X(movd_to_vector, "movd", XM, SIZES_WIDE, 0x66, 0x0f6e, 0)     \
  X(imul_wide, "imul", M, SIZES_WIDE, 0, 0xf7, 5)                \
  X(div, "div", M, SIZES_WIDE, 0, 0xf7, 6)                       \
  X(ror_imm, "ror", MI8, SIZES_WIDE, 0, 0xc1, 1)                 \
  X(ror, "ror", M_CL, SIZES_WIDE, 0, 0xd3, 1)                    \
  X(popcnt, "popcnt", RM, SIZES_WIDE, 0xf3, 0x0fb8, 0)           \
  X(tzcnt, "tzcnt", RM, SIZES_WIDE, 0xf3, 0x0fbc, 0)             \
  X(lzcnt, "lzcnt", RM, SIZES_WIDE, 0xf3, 0x0fbd, 0)             \
  X(xadd, "lock xadd", MR, SIZES_WIDE, 0xf0, 0x0fc1, 0)          \
  X(xchg, "xchg", MR, SIZES_WIDE, 0, 0x87, 0)                    \
  X(andps, "andps", XW, 4, 0, 0x0f54, 0)                         \
  X(orps, "orps", XW, 4, 0, 0x0f56, 0)                           \
  X(sqrtss, "sqrtss", XW, 4, 0xf3, 0x0f51, 0)                    \
  X(sqrtsd, "sqrtsd", XW, 4, 0xf2, 0x0f51, 0)                    \
  X(minss, "minss", XW, 4, 0xf3, 0x0f5d, 0)                      \
  X(minsd, "minsd", XW, 4, 0xf2, 0x0f5d, 0)                      \
  X(maxss, "maxss", XW, 4, 0xf3, 0x0f5f, 0)                      \
  X(maxsd, "maxsd", XW, 4, 0xf2, 0x0f5f, 0)                      \
  X(movd_from_vector, "movd", MX, SIZES_WIDE, 0x66, 0x0f7e, 0)

typedef enum X86Op {
#define X(name, mnemonic, form, sizes, prefix, opcode, digit) X86_##name,
  X86_INSTRUCTIONS(X)
#undef X
} X86Op;

/* Instructions that have only a VEX form. `map` is 1, 2 or 3 for the escapes 0f, 0f38 and 0f3a.
 *
 *  name, prefix, map, opcode */
#define X86_VEX_INSTRUCTIONS(X) \
  X(shlx, 0x66, 2, 0xf7)        \
  X(sarx, 0xf3, 2, 0xf7)        \
  X(shrx, 0xf2, 2, 0xf7)        \
  X(rorx, 0xf2, 3, 0xf0)        \
  X(vroundss, 0x66, 3, 0x0a)    \
  X(vroundsd, 0x66, 3, 0x0b)    \
  X(vfmadd213s, 0x66, 2, 0xa9)  \
  X(vfmadd231s, 0x66, 2, 0xb9)

typedef struct VexEncoding {
  uint8_t prefix, map, opcode;
} VexEncoding;

typedef enum X86VexOp {
#define X(name, prefix, map, opcode) X86_##name,
  X86_VEX_INSTRUCTIONS(X)
#undef X
} X86VexOp;

/* Instructions with no operands.
 *
 *  name, mnemonic, bytes */
#define X86_PLAIN_INSTRUCTIONS(X)             \
  X(ret, "ret", "\xc3")                       \
  X(leave, "leave", "\xc9")                   \
  X(cdq, "cdq", "\x99")                       \
  X(cqo, "cqo", "\x48\x99")                   \
  X(vzeroupper, "vzeroupper", "\xc5\xf8\x77") \
  X(pause, "pause", "\xf3\x90")               \
  X(ud2, "ud2", "\x0f\x0b")

typedef enum X86PlainOp {
#define X(name, mnemonic, bytes) X86_##name,
  X86_PLAIN_INSTRUCTIONS(X)
#undef X
} X86PlainOp;

static inline bool fits_int8(int64_t value) { return value == (int8_t)value; }
static inline bool fits_int32(int64_t value) { return value == (int32_t)value; }

/* `size` is the operand size in bytes, and 4 where the instruction has none. `rm` is a register or
 * memory, whichever side of the instruction it stands on. */
void x86_binary(Masm *m, X86Op op, uint32_t size, Reg reg, Operand rm);
void x86_unary(Masm *m, X86Op op, uint32_t size, Operand rm);
void x86_immediate(Masm *m, X86Op op, uint32_t size, Operand rm, int32_t value);
void x86_binary_immediate(Masm *m, X86Op op, uint32_t size, Reg reg, Operand rm, int32_t value);
void x86_plain(Masm *m, X86PlainOp op);

/* `other` is VEX's extra register, or NO_REG. In `size`, 8 sets the W bit, and 32 the L bit. */
void x86_vex(Masm *m, X86VexOp op, uint32_t size, Reg reg, Reg other, Operand rm);
void x86_encode_vex(Masm *m, VexEncoding encoding, uint32_t size, Reg reg, Reg other, Operand rm);
/* The AVX form of an SSE instruction. */
void x86_avx(Masm *m, X86Op op, uint32_t size, Reg reg, Reg other, Operand rm);
/* The immediate of the instruction just emitted. */
void x86_byte(Masm *m, uint8_t byte);
void x86_bswap(Masm *m, uint32_t size, Reg reg);

/* The shortest `mov` that gives the register these 64 bits. */
void x86_move_immediate(Masm *m, Reg to, int64_t value);
void x86_move_label(Masm *m, Reg to, Label label);
void x86_push(Masm *m, Reg reg);
void x86_pop(Masm *m, Reg reg);
void x86_cmov(Masm *m, X86Condition condition, uint32_t size, Reg to, Operand from);
void x86_set(Masm *m, X86Condition condition, Reg to);

enum { JUMP_LINE_BYTES = 32 };

void x86_pad_jump(Masm *m, Position start);

/* Pads so that the code from `start`, which ends in a jump, lies in one 32-byte fetch line. */
static inline void x86_avoid_jcc_erratum(Masm *m, Position start) {
  if (UNLIKELY(m->is_tuned_for_cpu)) x86_pad_jump(m, start);
}

void x86_jump(Masm *m, Label label);
void x86_branch(Masm *m, X86Condition condition, Label label);
/* A constant is an address in the code range. */
void x86_call(Masm *m, Operand destination);
void x86_jump_to(Masm *m, Operand destination);
/* Four bytes of data: the label's address. */
void x86_label_word(Masm *m, Label label);
