/* The AArch64 assembler: the registers, and a table of the instructions of ARMv8.0 and the atomic
 * ones of 8.1. It only writes to a Masm's buffer, so it builds and is tested on any host. */
#pragma once

#include "jit/asm/buffer.h"

#define R(number) ((Reg)(number))
#define V(number) ((Reg)(FIRST_FLOAT_REG + (number)))

enum {
  /* The macro assembler's scratch registers. The first is lost whenever an address needs more than
   * one instruction; the others hold operands that did not come in registers. */
  ADDRESS_SCRATCH = 16,
  SCRATCH = 17,
  SECOND_SCRATCH = 18,
  FLOAT_SCRATCH = V(31),
  FP = 29,
  LR = 30,
  SP = 31, /* as a base, and where the syntax below has a P */
  ZR = 31, /* everywhere else */
};

enum { INSTRUCTION_BYTES = 4 };

/* clang-format off */
/* In pairs, so that the lowest bit negates. */
#define A64_CONDITIONS(C) \
  C(eq) C(ne) C(hs) C(lo) C(mi) C(pl) C(vs) C(vc) C(hi) C(ls) C(ge) C(lt) C(gt) C(le)

/* The bits that make an instruction work on 64 bits rather than 32. */
#define WIDE_INTEGER  0x80000000
#define WIDE_FLOAT    0x00400000
#define WIDE_BOTH     0x80400000
#define WIDE_MEMORY   0x40000000

/* In the syntax, <Rd> is the register in field d, which starts at bit 0; n is at 5, a at 10 and m at
 * 16. R is a general register of the instruction's width, P the same but that 31 is sp, F a
 * floating one of that width and G of the other, L a vector with lanes of that width. W, X, H and V
 * are as in assembly. The encodings test reads this column.
 *
 *   name         encoding    if wide       syntax */
#define A64_INSTRUCTIONS(I)                                                              \
  I(add,          0x0b000000, WIDE_INTEGER, "add <Rd>, <Rn>, <Rm>, lsl <amount>")        \
  I(add_lsr,      0x0b400000, WIDE_INTEGER, "add <Rd>, <Rn>, <Rm>, lsr <amount>")        \
  I(sub,          0x4b000000, WIDE_INTEGER, "sub <Rd>, <Rn>, <Rm>, lsl <amount>")        \
  I(cmp,          0x6b00001f, WIDE_INTEGER, "cmp <Rn>, <Rm>")                            \
  I(add_sp,       0x8b206000, 0,            "add <Pd>, <Pn>, <Xm>, uxtx <scale>")        \
  I(sub_sp,       0xcb206000, 0,            "sub <Pd>, <Pn>, <Xm>, uxtx <scale>")        \
  I(cmp_sp,       0xeb20601f, 0,            "cmp <Pn>, <Xm>, uxtx")                      \
  I(add_imm,      0x11000000, WIDE_INTEGER, "add <Pd>, <Pn>, <immediate>")               \
  I(sub_imm,      0x51000000, WIDE_INTEGER, "sub <Pd>, <Pn>, <immediate>")               \
  I(cmn_imm,      0x3100001f, WIDE_INTEGER, "cmn <Pn>, <immediate>")                     \
  I(cmp_imm,      0x7100001f, WIDE_INTEGER, "cmp <Pn>, <immediate>")                     \
  I(and,          0x0a000000, WIDE_INTEGER, "and <Rd>, <Rn>, <Rm>")                      \
  I(orr,          0x2a000000, WIDE_INTEGER, "orr <Rd>, <Rn>, <Rm>")                      \
  I(eor,          0x4a000000, WIDE_INTEGER, "eor <Rd>, <Rn>, <Rm>")                      \
  I(ands,         0x6a000000, WIDE_INTEGER, "ands <Rd>, <Rn>, <Rm>")                     \
  I(and_imm,      0x12000000, WIDE_INTEGER, "and <Pd>, <Rn>, <mask>")                    \
  I(orr_imm,      0x32000000, WIDE_INTEGER, "orr <Pd>, <Rn>, <mask>")                    \
  I(eor_imm,      0x52000000, WIDE_INTEGER, "eor <Pd>, <Rn>, <mask>")                    \
  I(ands_imm,     0x72000000, WIDE_INTEGER, "ands <Rd>, <Rn>, <mask>")                   \
  I(movn,         0x12800000, WIDE_INTEGER, "movn <Rd>, <half>")                         \
  I(movz,         0x52800000, WIDE_INTEGER, "movz <Rd>, <half>")                         \
  I(movk,         0x72800000, WIDE_INTEGER, "movk <Rd>, <half>")                         \
  I(sbfm,         0x13000000, WIDE_BOTH,    "sbfm <Rd>, <Rn>, <rotation>, <amount>")     \
  I(ubfm,         0x53000000, WIDE_BOTH,    "ubfm <Rd>, <Rn>, <rotation>, <amount>")     \
  I(extr,         0x13800000, WIDE_BOTH,    "extr <Rd>, <Rn>, <Rm>, <amount>")           \
  I(lslv,         0x1ac02000, WIDE_INTEGER, "lslv <Rd>, <Rn>, <Rm>")                     \
  I(lsrv,         0x1ac02400, WIDE_INTEGER, "lsrv <Rd>, <Rn>, <Rm>")                     \
  I(asrv,         0x1ac02800, WIDE_INTEGER, "asrv <Rd>, <Rn>, <Rm>")                     \
  I(rorv,         0x1ac02c00, WIDE_INTEGER, "rorv <Rd>, <Rn>, <Rm>")                     \
  I(mul,          0x1b007c00, WIDE_INTEGER, "mul <Rd>, <Rn>, <Rm>")                      \
  I(msub,         0x1b008000, WIDE_INTEGER, "msub <Rd>, <Rn>, <Rm>, <Ra>")               \
  I(smulh,        0x9b407c00, 0,            "smulh <Xd>, <Xn>, <Xm>")                    \
  I(sdiv,         0x1ac00c00, WIDE_INTEGER, "sdiv <Rd>, <Rn>, <Rm>")                     \
  I(rbit,         0x5ac00000, WIDE_INTEGER, "rbit <Rd>, <Rn>")                           \
  I(rev,          0x5ac00800, 0x80000400,   "rev <Rd>, <Rn>")                            \
  I(clz,          0x5ac01000, WIDE_INTEGER, "clz <Rd>, <Rn>")                            \
  I(csel,         0x1a800000, WIDE_INTEGER, "csel <Rd>, <Rn>, <Rm>, <condition>")        \
  I(csinc,        0x1a800400, WIDE_INTEGER, "csinc <Rd>, <Rn>, <Rm>, <condition>")       \
  I(csneg,        0x5a800400, WIDE_INTEGER, "csneg <Rd>, <Rn>, <Rm>, <condition>")       \
  I(fadd,         0x1e202800, WIDE_FLOAT,   "fadd <Fd>, <Fn>, <Fm>")                     \
  I(fsub,         0x1e203800, WIDE_FLOAT,   "fsub <Fd>, <Fn>, <Fm>")                     \
  I(fmul,         0x1e200800, WIDE_FLOAT,   "fmul <Fd>, <Fn>, <Fm>")                     \
  I(fdiv,         0x1e201800, WIDE_FLOAT,   "fdiv <Fd>, <Fn>, <Fm>")                     \
  I(fmax,         0x1e204800, WIDE_FLOAT,   "fmax <Fd>, <Fn>, <Fm>")                     \
  I(fmin,         0x1e205800, WIDE_FLOAT,   "fmin <Fd>, <Fn>, <Fm>")                     \
  I(fmadd,        0x1f000000, WIDE_FLOAT,   "fmadd <Fd>, <Fn>, <Fm>, <Fa>")              \
  I(fcmp,         0x1e202000, WIDE_FLOAT,   "fcmp <Fn>, <Fm>")                           \
  I(fmov,         0x1e204000, WIDE_FLOAT,   "fmov <Fd>, <Fn>")                           \
  I(fabs,         0x1e20c000, WIDE_FLOAT,   "fabs <Fd>, <Fn>")                           \
  I(fneg,         0x1e214000, WIDE_FLOAT,   "fneg <Fd>, <Fn>")                           \
  I(fsqrt,        0x1e21c000, WIDE_FLOAT,   "fsqrt <Fd>, <Fn>")                          \
  I(frintn,       0x1e244000, WIDE_FLOAT,   "frintn <Fd>, <Fn>")                         \
  I(frintp,       0x1e24c000, WIDE_FLOAT,   "frintp <Fd>, <Fn>")                         \
  I(frintm,       0x1e254000, WIDE_FLOAT,   "frintm <Fd>, <Fn>")                         \
  I(fcvt,         0x1e22c000, 0x00408000,   "fcvt <Gd>, <Fn>")                           \
  I(fmov_out,     0x1e260000, WIDE_BOTH,    "fmov <Rd>, <Fn>")                           \
  I(fmov_in,      0x1e270000, WIDE_BOTH,    "fmov <Fd>, <Rn>")                           \
  I(scvtf_int,    0x1e220000, WIDE_FLOAT,   "scvtf <Fd>, <Wn>")                          \
  I(scvtf_long,   0x9e220000, WIDE_FLOAT,   "scvtf <Fd>, <Xn>")                          \
  I(fcvtzs_int,   0x1e380000, WIDE_FLOAT,   "fcvtzs <Wd>, <Fn>")                         \
  I(fcvtzs_long,  0x9e380000, WIDE_FLOAT,   "fcvtzs <Xd>, <Fn>")                         \
  I(cnt,          0x0e205800, 0,            "cnt <Vd>.8b, <Vn>.8b")                      \
  I(uaddlv,       0x2e303800, 0,            "uaddlv <Hd>, <Vn>.8b")                      \
  I(vadd,         0x4e208400, 0,            "add <Vd>.16b, <Vn>.16b, <Vm>.16b")          \
  I(vsub,         0x6e208400, 0,            "sub <Vd>.16b, <Vn>.16b, <Vm>.16b")          \
  I(vmul,         0x4e209c00, 0,            "mul <Vd>.16b, <Vn>.16b, <Vm>.16b")          \
  I(vsmin,        0x4e206c00, 0,            "smin <Vd>.16b, <Vn>.16b, <Vm>.16b")         \
  I(vsmax,        0x4e206400, 0,            "smax <Vd>.16b, <Vn>.16b, <Vm>.16b")         \
  I(vumin,        0x6e206c00, 0,            "umin <Vd>.16b, <Vn>.16b, <Vm>.16b")         \
  I(vumax,        0x6e206400, 0,            "umax <Vd>.16b, <Vn>.16b, <Vm>.16b")         \
  I(vsqadd,       0x4e200c00, 0,            "sqadd <Vd>.16b, <Vn>.16b, <Vm>.16b")        \
  I(vsqsub,       0x4e202c00, 0,            "sqsub <Vd>.16b, <Vn>.16b, <Vm>.16b")        \
  I(vuqadd,       0x6e200c00, 0,            "uqadd <Vd>.16b, <Vn>.16b, <Vm>.16b")        \
  I(vuqsub,       0x6e202c00, 0,            "uqsub <Vd>.16b, <Vn>.16b, <Vm>.16b")        \
  I(vcmeq,        0x6e208c00, 0,            "cmeq <Vd>.16b, <Vn>.16b, <Vm>.16b")         \
  I(vcmgt,        0x4e203400, 0,            "cmgt <Vd>.16b, <Vn>.16b, <Vm>.16b")         \
  I(vsshl,        0x4e204400, 0,            "sshl <Vd>.16b, <Vn>.16b, <Vm>.16b")         \
  I(vushl,        0x6e204400, 0,            "ushl <Vd>.16b, <Vn>.16b, <Vm>.16b")         \
  I(vand,         0x4e201c00, 0,            "and <Vd>.16b, <Vn>.16b, <Vm>.16b")          \
  I(vorr,         0x4ea01c00, 0,            "orr <Vd>.16b, <Vn>.16b, <Vm>.16b")          \
  I(veor,         0x6e201c00, 0,            "eor <Vd>.16b, <Vn>.16b, <Vm>.16b")          \
  I(vbsl,         0x6e601c00, 0,            "bsl <Vd>.16b, <Vn>.16b, <Vm>.16b")          \
  I(vbit,         0x6ea01c00, 0,            "bit <Vd>.16b, <Vn>.16b, <Vm>.16b")          \
  I(vbif,         0x6ee01c00, 0,            "bif <Vd>.16b, <Vn>.16b, <Vm>.16b")          \
  I(vabs,         0x4e20b800, 0,            "abs <Vd>.16b, <Vn>.16b")                    \
  I(vneg,         0x6e20b800, 0,            "neg <Vd>.16b, <Vn>.16b")                    \
  I(tbl,          0x4e000000, 0,            "tbl <Vd>.16b, {<Vn>.16b}, <Vm>.16b")        \
  I(ext,          0x6e000000, 0,            "ext <Vd>.16b, <Vn>.16b, <Vm>.16b, 0")       \
  I(vfadd,        0x4e20d400, WIDE_FLOAT,   "fadd <Ld>, <Ln>, <Lm>")                     \
  I(vfsub,        0x4ea0d400, WIDE_FLOAT,   "fsub <Ld>, <Ln>, <Lm>")                     \
  I(vfmul,        0x6e20dc00, WIDE_FLOAT,   "fmul <Ld>, <Ln>, <Lm>")                     \
  I(vfdiv,        0x6e20fc00, WIDE_FLOAT,   "fdiv <Ld>, <Ln>, <Lm>")                     \
  I(vfmin,        0x4ea0f400, WIDE_FLOAT,   "fmin <Ld>, <Ln>, <Lm>")                     \
  I(vfmax,        0x4e20f400, WIDE_FLOAT,   "fmax <Ld>, <Ln>, <Lm>")                     \
  I(vfmla,        0x4e20cc00, WIDE_FLOAT,   "fmla <Ld>, <Ln>, <Lm>")                     \
  I(vfcmeq,       0x4e20e400, WIDE_FLOAT,   "fcmeq <Ld>, <Ln>, <Lm>")                    \
  I(vfcmgt,       0x6ea0e400, WIDE_FLOAT,   "fcmgt <Ld>, <Ln>, <Lm>")                    \
  I(vfcmge,       0x6e20e400, WIDE_FLOAT,   "fcmge <Ld>, <Ln>, <Lm>")                    \
  I(vfsqrt,       0x6ea1f800, WIDE_FLOAT,   "fsqrt <Ld>, <Ln>")                          \
  I(vfrintm,      0x4e219800, WIDE_FLOAT,   "frintm <Ld>, <Ln>")                         \
  I(vfrintp,      0x4ea18800, WIDE_FLOAT,   "frintp <Ld>, <Ln>")                         \
  I(vfrintn,      0x4e218800, WIDE_FLOAT,   "frintn <Ld>, <Ln>")                         \
  I(vscvtf,       0x4e21d800, WIDE_FLOAT,   "scvtf <Ld>, <Ln>")                          \
  I(vfcvtzs,      0x4ea1b800, WIDE_FLOAT,   "fcvtzs <Ld>, <Ln>")                         \
  I(fcvtl,        0x0e617800, 0,            "fcvtl <Vd>.2d, <Vn>.2s")                    \
  I(fcvtn,        0x0e616800, 0,            "fcvtn <Vd>.2s, <Vn>.2d")                    \
  I(sqxtn,        0x0ea14800, 0,            "sqxtn <Vd>.2s, <Vn>.2d")                    \
  I(vshl_8,       0x4f085400, 0,            "shl <Vd>.16b, <Vn>.16b, 0")                 \
  I(vshl_16,      0x4f105400, 0,            "shl <Vd>.8h, <Vn>.8h, 0")                   \
  I(vshl,         0x4f205400, 0x00600000,   "shl <Ld>, <Ln>, <left>")                    \
  I(vsshr_8,      0x4f080400, 0,            "sshr <Vd>.16b, <Vn>.16b, 8")                \
  I(vsshr_16,     0x4f100400, 0,            "sshr <Vd>.8h, <Vn>.8h, 16")                 \
  I(vsshr,        0x4f200400, 0x00600000,   "sshr <Ld>, <Ln>, <right>")                  \
  I(vushr_8,      0x6f080400, 0,            "ushr <Vd>.16b, <Vn>.16b, 8")                \
  I(vushr_16,     0x6f100400, 0,            "ushr <Vd>.8h, <Vn>.8h, 16")                 \
  I(vushr,        0x6f200400, 0x00600000,   "ushr <Ld>, <Ln>, <right>")                  \
  I(sxtl_8,       0x0f08a400, 0,            "sxtl <Vd>.8h, <Vn>.8b")                     \
  I(sxtl_16,      0x0f10a400, 0,            "sxtl <Vd>.4s, <Vn>.4h")                     \
  I(sxtl_32,      0x0f20a400, 0,            "sxtl <Vd>.2d, <Vn>.2s")                     \
  I(uxtl_8,       0x2f08a400, 0,            "uxtl <Vd>.8h, <Vn>.8b")                     \
  I(uxtl_16,      0x2f10a400, 0,            "uxtl <Vd>.4s, <Vn>.4h")                     \
  I(uxtl_32,      0x2f20a400, 0,            "uxtl <Vd>.2d, <Vn>.2s")                     \
  I(dup_8,        0x4e010c00, 0,            "dup <Vd>.16b, <Wn>")                        \
  I(dup_16,       0x4e020c00, 0,            "dup <Vd>.8h, <Wn>")                         \
  I(dup,          0x4e040c00, 0x000c0000,   "dup <Ld>, <Rn>")                            \
  I(push_pair,    0xa9bf03e0, 0,            "stp <Xd>, <Xa>, [sp, -16]!")                \
  I(pop_pair,     0xa8c103e0, 0,            "ldp <Xd>, <Xa>, [sp], 16")                  \
  I(ldaxr,        0x885ffc00, WIDE_MEMORY,  "ldaxr <Rd>, [<base>]")                      \
  I(stlxr,        0x8800fc00, WIDE_MEMORY,  "stlxr <Wm>, <Rd>, [<base>]")                \
  I(casal,        0x88e0fc00, WIDE_MEMORY,  "casal <Rm>, <Rd>, [<base>]")                \
  I(ldaddal,      0xb8e00000, WIDE_MEMORY,  "ldaddal <Rm>, <Rd>, [<base>]")              \
  I(swpal,        0xb8e08000, WIDE_MEMORY,  "swpal <Rm>, <Rd>, [<base>]")                \
  I(dmb_loads,    0xd50339bf, 0,            "dmb ishld")                                 \
  I(dmb_stores,   0xd5033abf, 0,            "dmb ishst")                                 \
  I(dmb,          0xd5033bbf, 0,            "dmb ish")                                   \
  I(b,            0x14000000, 0,            "b <far>")                                   \
  I(bl,           0x94000000, 0,            "bl <far>")                                  \
  I(b_if,         0x54000000, 0,            "b.<if> <near>")                             \
  I(cbz,          0x34000000, WIDE_INTEGER, "cbz <Rd>, <near>")                          \
  I(cbnz,         0x35000000, WIDE_INTEGER, "cbnz <Rd>, <near>")                         \
  I(adr,          0x10000000, 0,            "adr <Xd>, <near>")                          \
  I(br,           0xd61f0000, 0,            "br <Xn>")                                   \
  I(blr,          0xd63f0000, 0,            "blr <Xn>")                                  \
  I(ret,          0xd65f03c0, 0,            "ret")                                       \
  I(nop,          0xd503201f, 0,            "nop")                                       \
  I(udf,          0x00000000, 0,            "udf 0")

/* Loads and stores, which all have the same three ways to address.
 *
 *   name     bits        syntax, less the register's number */
#define A64_ACCESSES(A)                    \
  A(strb,     0x00000000, "strb w")        \
  A(strh,     0x40000000, "strh w")        \
  A(str_w,    0x80000000, "str w")         \
  A(str_x,    0xc0000000, "str x")         \
  A(str_b,    0x04000000, "str b")         \
  A(str_h,    0x44000000, "str h")         \
  A(str_s,    0x84000000, "str s")         \
  A(str_d,    0xc4000000, "str d")         \
  A(str_q,    0x04800000, "str q")         \
  A(ldrb,     0x00400000, "ldrb w")        \
  A(ldrh,     0x40400000, "ldrh w")        \
  A(ldrsb,    0x00c00000, "ldrsb w")       \
  A(ldrsh,    0x40c00000, "ldrsh w")       \
  A(ldr_w,    0x80400000, "ldr w")         \
  A(ldr_x,    0xc0400000, "ldr x")         \
  A(ldr_b,    0x04400000, "ldr b")         \
  A(ldr_h,    0x44400000, "ldr h")         \
  A(ldr_s,    0x84400000, "ldr s")         \
  A(ldr_d,    0xc4400000, "ldr d")         \
  A(ldr_q,    0x04c00000, "ldr q")
/* clang-format on */

#define A64_NAME(name, ...) A64_##name,
#define CONDITION_NAME(name) CC_##name,
typedef enum A64Op { A64_INSTRUCTIONS(A64_NAME) } A64Op;
typedef enum A64Access { A64_ACCESSES(A64_NAME) } A64Access;
typedef enum A64Condition { A64_CONDITIONS(CONDITION_NAME) } A64Condition;
#undef A64_NAME
#undef CONDITION_NAME

static inline uint32_t field_d(Reg reg) { return reg % 32U; }
static inline uint32_t field_n(Reg reg) { return field_d(reg) << 5; }
static inline uint32_t field_a(Reg reg) { return field_d(reg) << 10; }
static inline uint32_t field_m(Reg reg) { return field_d(reg) << 16; }
static inline uint32_t fields(Reg d, Reg n, Reg m) { return field_d(d) | field_n(n) | field_m(m); }
static inline uint32_t field_amount(uint32_t amount) { return amount << 10; }
/* Of the lanes of an integer instruction, whose row has it for bytes. */
static inline uint32_t field_size(uint32_t size_shift) { return size_shift << 22; }
static inline uint32_t field_rotation(uint32_t rotation) { return rotation << 16; }
static inline uint32_t field_condition(A64Condition condition) { return (uint32_t)condition << 12; }

/* The 16 bits of `value` from `shift` up. */
static inline uint32_t field_half(uint64_t value, uint32_t shift) {
  return (uint32_t)(uint16_t)(value >> shift) << 5 | shift / 16 << 21;
}

/* Distances count instructions, from the one that holds them. */
static inline uint32_t field_near(int64_t distance) { return (uint32_t)(distance & 0x7ffff) << 5; }
static inline uint32_t field_far(int64_t distance) { return (uint32_t)(distance & 0x3ffffff); }

enum { NEAR_REACH_BYTES = MB, FAR_REACH_BYTES = 128 * MB };

/* These give the field for a constant, or false if none stands for it. An immediate has 12 bits,
 * which may be shifted by 12. A mask is a rotated run of ones, repeated to fill the width. */
bool a64_immediate(uint64_t value, uint32_t *field);
bool a64_mask(uint64_t value, bool is_wide, uint32_t *field);

uint32_t a64_encode(A64Op op, bool is_wide, uint32_t operands);
void a64_emit(Masm *m, A64Op op, bool is_wide, uint32_t operands);
/* For an instruction whose <near> or <far> is a label. */
void a64_emit_to(Masm *m, A64Op op, bool is_wide, uint32_t operands, Label label);
/* `b` or `bl`, to other code. */
void a64_emit_out(Masm *m, A64Op op, const void *code);
/* The label's address, as 32 bits of data. */
void a64_label_word(Masm *m, Label label);

/* The rest take as many instructions as they need, and leave the flags alone. */

void a64_move_immediate(Masm *m, bool is_wide, Reg to, uint64_t value);
/* Either register may be sp, which then changes only once. May use ADDRESS_SCRATCH, which `from`
 * then is not. */
void a64_add_immediate(Masm *m, bool is_wide, Reg to, Reg from, int64_t amount);
/* This may use ADDRESS_SCRATCH too, and so may masm_address_of. */
void a64_access(Masm *m, A64Access access, Reg reg, Address address);
/* Whether that is one instruction. */
bool a64_reaches(A64Access access, int64_t offset);
