/* SPARC V9 instruction encodings (The SPARC Architecture Manual, Version 9, appendix A), with no
 * later extension.
 *
 * Java frames are flat: all that run between two C frames share one register window, which
 * masm_enter_from_c opens. The system still wants room at %sp, which travels with it, just below
 * what shared code knows as sp:
 *
 *     %sp + 2047 + 176   sp: a call's first argument in memory, for Java as for C
 *     %sp + 2047 + 128   six words that belong to the callee, and that no signal disturbs
 *     %sp + 2047         where the window may be written at any moment
 *
 * An int is always sign-extended in its register. A float is in the even half of a double one. */
#pragma once

#include "jit/asm/masm_optional.h"

#define G(n) (n)
#define O(n) (8 + (n))
#define L(n) (16 + (n))
#define I(n) (24 + (n))
#define F(n) (FIRST_FLOAT_REG + (n))

enum { ZERO = G(0), SP = O(6), LINK = O(7), FP = I(5), THREAD = L(0) };
/* The macro assembler's scratch registers. */
enum { ADDRESS = G(1), LEFT = G(4), RIGHT = G(5), FLOAT_SCRATCH = F(30) };

enum { INSTRUCTION_BYTES = 4, STACK_BIAS = 2047, SP_OFFSET = STACK_BIAS + 176 };
/* %o7 holds the address of the call, which is this far before the return address. */
enum { CALL_BYTES = 2 * INSTRUCTION_BYTES };

#define ALU(op3) (2U << 30 | (op3) << 19)
#define SHIFT_64(op3) (ALU(op3) | 1 << 12)
#define MEMORY(op3) (3U << 30 | (op3) << 19)
#define PRIMARY_SPACE(op3) (MEMORY(op3) | 0x80 << 5)
#define FLOATING(op3, opf) (ALU(op3) | (opf) << 5)

/* The instructions of format 3. In the syntax, `$d`, `$1` and `$2` are general registers in the
 * fields rd, rs1 and rs2, `#` marks a floating one, and `$i` is rs2 or an immediate.
 *
 *  name, syntax, bits */
#define SPARC_INSTRUCTIONS(X)                                                   \
  X(add, "add $1, $i, $d", ALU(0x00))                                           \
  X(and, "and $1, $i, $d", ALU(0x01))                                           \
  X(or, "or $1, $i, $d", ALU(0x02))                                             \
  X(xor, "xor $1, $i, $d", ALU(0x03))                                           \
  X(sub, "sub $1, $i, $d", ALU(0x04))                                           \
  X(mulx, "mulx $1, $i, $d", ALU(0x09))                                         \
  X(andcc, "andcc $1, $i, $d", ALU(0x11))                                       \
  X(subcc, "subcc $1, $i, $d", ALU(0x14))                                       \
  X(sdivx, "sdivx $1, $i, $d", ALU(0x2d))                                       \
  X(jmpl, "jmpl $1 + $i, $d", ALU(0x38))                                        \
  X(save, "save $1, $i, $d", ALU(0x3c))                                         \
  X(restore, "restore $1, $i, $d", ALU(0x3d))                                   \
  X(sll, "sll $1, $i, $d", ALU(0x25))                                           \
  X(srl, "srl $1, $i, $d", ALU(0x26))                                           \
  X(sra, "sra $1, $i, $d", ALU(0x27))                                           \
  X(sllx, "sllx $1, $i, $d", SHIFT_64(0x25))                                    \
  X(srlx, "srlx $1, $i, $d", SHIFT_64(0x26))                                    \
  X(srax, "srax $1, $i, $d", SHIFT_64(0x27))                                    \
  X(lduw, "lduw [$1 + $i], $d", MEMORY(0x00))                                   \
  X(ldub, "ldub [$1 + $i], $d", MEMORY(0x01))                                   \
  X(lduh, "lduh [$1 + $i], $d", MEMORY(0x02))                                   \
  X(ldsw, "ldsw [$1 + $i], $d", MEMORY(0x08))                                   \
  X(ldsb, "ldsb [$1 + $i], $d", MEMORY(0x09))                                   \
  X(ldsh, "ldsh [$1 + $i], $d", MEMORY(0x0a))                                   \
  X(ldx, "ldx [$1 + $i], $d", MEMORY(0x0b))                                     \
  X(ldf, "ld [$1 + $i], #d", MEMORY(0x20))                                      \
  X(lddf, "ldd [$1 + $i], #d", MEMORY(0x23))                                    \
  X(stw, "stw $d, [$1 + $i]", MEMORY(0x04))                                     \
  X(stb, "stb $d, [$1 + $i]", MEMORY(0x05))                                     \
  X(sth, "sth $d, [$1 + $i]", MEMORY(0x06))                                     \
  X(stx, "stx $d, [$1 + $i]", MEMORY(0x0e))                                     \
  X(stf, "st #d, [$1 + $i]", MEMORY(0x24))                                      \
  X(stdf, "std #d, [$1 + $i]", MEMORY(0x27))                                    \
  X(cas, "cas [$1], $2, $d", PRIMARY_SPACE(0x3c))                               \
  X(casx, "casx [$1], $2, $d", PRIMARY_SPACE(0x3e))                             \
  X(membar_store_load, "membar #StoreLoad", ALU(0x28) | 15 << 14 | 1 << 13 | 2) \
  X(fmovs, "fmovs #2, #d", FLOATING(0x34, 0x01))                                \
  X(fmovd, "fmovd #2, #d", FLOATING(0x34, 0x02))                                \
  X(fnegs, "fnegs #2, #d", FLOATING(0x34, 0x05))                                \
  X(fnegd, "fnegd #2, #d", FLOATING(0x34, 0x06))                                \
  X(fabss, "fabss #2, #d", FLOATING(0x34, 0x09))                                \
  X(fabsd, "fabsd #2, #d", FLOATING(0x34, 0x0a))                                \
  X(fsqrts, "fsqrts #2, #d", FLOATING(0x34, 0x29))                              \
  X(fsqrtd, "fsqrtd #2, #d", FLOATING(0x34, 0x2a))                              \
  X(fadds, "fadds #1, #2, #d", FLOATING(0x34, 0x41))                            \
  X(faddd, "faddd #1, #2, #d", FLOATING(0x34, 0x42))                            \
  X(fsubs, "fsubs #1, #2, #d", FLOATING(0x34, 0x45))                            \
  X(fsubd, "fsubd #1, #2, #d", FLOATING(0x34, 0x46))                            \
  X(fmuls, "fmuls #1, #2, #d", FLOATING(0x34, 0x49))                            \
  X(fmuld, "fmuld #1, #2, #d", FLOATING(0x34, 0x4a))                            \
  X(fdivs, "fdivs #1, #2, #d", FLOATING(0x34, 0x4d))                            \
  X(fdivd, "fdivd #1, #2, #d", FLOATING(0x34, 0x4e))                            \
  X(fstox, "fstox #2, #d", FLOATING(0x34, 0x81))                                \
  X(fdtox, "fdtox #2, #d", FLOATING(0x34, 0x82))                                \
  X(fxtos, "fxtos #2, #d", FLOATING(0x34, 0x84))                                \
  X(fxtod, "fxtod #2, #d", FLOATING(0x34, 0x88))                                \
  X(fitos, "fitos #2, #d", FLOATING(0x34, 0xc4))                                \
  X(fdtos, "fdtos #2, #d", FLOATING(0x34, 0xc6))                                \
  X(fitod, "fitod #2, #d", FLOATING(0x34, 0xc8))                                \
  X(fstod, "fstod #2, #d", FLOATING(0x34, 0xc9))                                \
  X(fstoi, "fstoi #2, #d", FLOATING(0x34, 0xd1))                                \
  X(fdtoi, "fdtoi #2, #d", FLOATING(0x34, 0xd2))                                \
  X(fcmps, "fcmps %fcc0, #1, #2", FLOATING(0x35, 0x51))                         \
  X(fcmpd, "fcmpd %fcc0, #1, #2", FLOATING(0x35, 0x52))

typedef enum SparcOp {
#define X(name, syntax, bits) SPARC_##name = (bits),
  SPARC_INSTRUCTIONS(X)
#undef X
} SparcOp;

/* In the order of their encodings, where 8 negates. */
#define SPARC_INTEGER_CONDITIONS(X) \
  X(n) X(e) X(le) X(l) X(leu) X(cs) X(neg) X(vs) X(a) X(ne) X(g) X(ge) X(gu) X(cc) X(pos) X(vc)
#define SPARC_FLOATING_CONDITIONS(X) \
  X(n) X(ne) X(lg) X(ul) X(l) X(ug) X(g) X(u) X(a) X(e) X(ue) X(ge) X(uge) X(le) X(ule) X(o)

#define X(name) ICC_##name,
enum { SPARC_INTEGER_CONDITIONS(X) };
#undef X
#define X(name) FCC_##name,
enum { SPARC_FLOATING_CONDITIONS(X) };
#undef X

/* A set of condition codes, as MOVcc names it. */
typedef enum SparcCodes { CODES_FCC0 = 0, CODES_ICC = 4, CODES_XCC = 6 } SparcCodes;

typedef struct SparcCondition {
  SparcCodes codes;
  uint32_t test; /* an ICC_ or FCC_ value */
} SparcCondition;

static inline SparcCondition sparc_negate(SparcCondition condition) {
  return (SparcCondition){condition.codes, condition.test ^ 8};
}

/* The fields that tell instructions apart. */
enum { OP_BRANCH = 0, OP_CALL = 1, OP_ALU = 2, OP_MEMORY = 3 };
enum { OP2_ILLTRAP = 0, OP2_BPCC = 1, OP2_BICC = 2, OP2_BPR = 3, OP2_SETHI = 4, OP2_FBPFCC = 5 };
enum { NOP = OP2_SETHI << 22, ILLTRAP = OP2_ILLTRAP << 22 };
enum { IMMEDIATE = 1 << 13 };

static inline uint32_t sparc_op2(uint32_t instruction) { return instruction >> 22 & 7; }
/* `instruction` must be one that accesses memory. */
static inline bool sparc_is_store(uint32_t instruction) { return instruction >> 21 & 1; }

/* Compares the fields op and op3. */
static inline bool sparc_has_opcode(uint32_t instruction, uint32_t op) {
  return ((instruction ^ op) & MEMORY(0x3f)) == 0;
}

/* log2 of a value's size in memory, where a reference is a full pointer. */
static inline uint32_t size_shift_of(Type type) {
  return type == TYPE_REFERENCE ? 3 : type_size_shift(type);
}

static inline bool is_wide(Type type) { return size_shift_of(type) == 3; }

static inline bool fits_signed(int64_t value, uint32_t bits) {
  return value >= -((int64_t)1 << (bits - 1)) && value < (int64_t)1 << (bits - 1);
}

static inline bool fits_simm13(int64_t value) { return fits_signed(value, 13); }

void sparc_emit(Masm *m, uint32_t instruction);
/* The operands are in the order of the assembly language. A field that is not used is ZERO. */
void sparc_op(Masm *m, SparcOp op, Reg rs1, Reg rs2, Reg rd);
void sparc_immediate(Masm *m, SparcOp op, Reg rs1, int32_t simm13, Reg rd);
/* Any register or constant. A large one goes through RIGHT. */
void sparc_operand(Masm *m, SparcOp op, Reg rs1, Operand right, Reg rd);
/* Without the help of another register. */
void sparc_move_constant(Masm *m, Type type, Reg to, int64_t value);
/* The same place, in a form that one instruction can access. */
Address sparc_reach(Masm *m, Address address);
/* An instruction whose rs1 and rs2, or immediate, add up to `address`. */
void sparc_access(Masm *m, SparcOp op, Address address, Reg rd);
/* `from` is a register, or a constant of 11 bits. */
void sparc_move_if(Masm *m, SparcCondition condition, Operand from, Reg rd);

/* Removes a recent instruction that can as well run in the delay slot of `transfer`, which comes
 * next, and returns it. NOP if there is none. */
uint32_t sparc_take_slot(Masm *m, uint32_t transfer);

/* These fill their delay slots. A branch reaches 8 MB. */
void sparc_branch(Masm *m, SparcCondition condition, Label to);
void sparc_branch_zero(Masm *m, bool if_zero, Reg value, Label to);
void sparc_call(Masm *m, const void *code);
void sparc_jump_and_link(Masm *m, Address destination, Reg link);
/* 32 bits that hold a label's address. */
void sparc_label_word(Masm *m, Label label);
