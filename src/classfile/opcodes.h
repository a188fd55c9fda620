/* The instruction set (JVMS 6), stated once, and the decoding of instructions. The decoders trust
 * the code: instruction_fits is the check for code from outside. */
#pragma once

#include "base/bytes.h"

enum {
  OPCODE_BRANCHES = 1 << 0,  /* has a branch_target */
  OPCODE_SWITCHES = 1 << 1,  /* see switch_decode */
  OPCODE_ENDS_FLOW = 1 << 2, /* does not fall through; what follows a jsr is reached by a ret */
  OPCODE_THROWS = 1 << 3,    /* a return does if locking was unbalanced */
  OPCODE_RETURNS = 1 << 4,
  OPCODE_INVOKES = 1 << 5,
  OPCODE_JSR = 1 << 6,
  OPCODE_READS = 1 << 7,     /* a local: see instruction_local */
  OPCODE_WRITES = 1 << 8,    /* a local */
  OPCODE_POOL = 1 << 9,      /* has an instruction_pool_index */
  OPCODE_VARIES = 1 << 10,   /* what it pops and pushes depends on its operands */
  OPCODE_SHUFFLES = 1 << 11, /* moves slots whatever they hold */
};

/* In the order of their codes. A length of 0 varies. What is popped and pushed has one character a
 * slot, deepest first: a descriptor's letter, A for a reference, R for a return address and _ for
 * the second half of a long or double. In a shuffle, a digit numbers a popped slot.
 *
 *  name, length, pops, pushes, flags */
/* clang-format off */
#define BYTECODES(X)                                                               \
  X(nop,             1, "",     "",       0)                                       \
  X(aconst_null,     1, "",     "A",      0)                                       \
  X(iconst_m1,       1, "",     "I",      0)                                       \
  X(iconst_0,        1, "",     "I",      0)                                       \
  X(iconst_1,        1, "",     "I",      0)                                       \
  X(iconst_2,        1, "",     "I",      0)                                       \
  X(iconst_3,        1, "",     "I",      0)                                       \
  X(iconst_4,        1, "",     "I",      0)                                       \
  X(iconst_5,        1, "",     "I",      0)                                       \
  X(lconst_0,        1, "",     "J_",     0)                                       \
  X(lconst_1,        1, "",     "J_",     0)                                       \
  X(fconst_0,        1, "",     "F",      0)                                       \
  X(fconst_1,        1, "",     "F",      0)                                       \
  X(fconst_2,        1, "",     "F",      0)                                       \
  X(dconst_0,        1, "",     "D_",     0)                                       \
  X(dconst_1,        1, "",     "D_",     0)                                       \
  X(bipush,          2, "",     "I",      0)                                       \
  X(sipush,          3, "",     "I",      0)                                       \
  X(ldc,             2, "",     "",       POOL | VARIES | THROWS)                  \
  X(ldc_w,           3, "",     "",       POOL | VARIES | THROWS)                  \
  X(ldc2_w,          3, "",     "",       POOL | VARIES | THROWS)                  \
  X(iload,           2, "",     "I",      READS)                                   \
  X(lload,           2, "",     "J_",     READS)                                   \
  X(fload,           2, "",     "F",      READS)                                   \
  X(dload,           2, "",     "D_",     READS)                                   \
  X(aload,           2, "",     "A",      READS)                                   \
  X(iload_0,         1, "",     "I",      READS)                                   \
  X(iload_1,         1, "",     "I",      READS)                                   \
  X(iload_2,         1, "",     "I",      READS)                                   \
  X(iload_3,         1, "",     "I",      READS)                                   \
  X(lload_0,         1, "",     "J_",     READS)                                   \
  X(lload_1,         1, "",     "J_",     READS)                                   \
  X(lload_2,         1, "",     "J_",     READS)                                   \
  X(lload_3,         1, "",     "J_",     READS)                                   \
  X(fload_0,         1, "",     "F",      READS)                                   \
  X(fload_1,         1, "",     "F",      READS)                                   \
  X(fload_2,         1, "",     "F",      READS)                                   \
  X(fload_3,         1, "",     "F",      READS)                                   \
  X(dload_0,         1, "",     "D_",     READS)                                   \
  X(dload_1,         1, "",     "D_",     READS)                                   \
  X(dload_2,         1, "",     "D_",     READS)                                   \
  X(dload_3,         1, "",     "D_",     READS)                                   \
  X(aload_0,         1, "",     "A",      READS)                                   \
  X(aload_1,         1, "",     "A",      READS)                                   \
  X(aload_2,         1, "",     "A",      READS)                                   \
  X(aload_3,         1, "",     "A",      READS)                                   \
  X(iaload,          1, "AI",   "I",      THROWS)                                  \
  X(laload,          1, "AI",   "J_",     THROWS)                                  \
  X(faload,          1, "AI",   "F",      THROWS)                                  \
  X(daload,          1, "AI",   "D_",     THROWS)                                  \
  X(aaload,          1, "AI",   "A",      THROWS)                                  \
  X(baload,          1, "AI",   "I",      THROWS)                                  \
  X(caload,          1, "AI",   "I",      THROWS)                                  \
  X(saload,          1, "AI",   "I",      THROWS)                                  \
  X(istore,          2, "I",    "",       WRITES)                                  \
  X(lstore,          2, "J_",   "",       WRITES)                                  \
  X(fstore,          2, "F",    "",       WRITES)                                  \
  X(dstore,          2, "D_",   "",       WRITES)                                  \
  X(astore,          2, "A",    "",       WRITES)                                  \
  X(istore_0,        1, "I",    "",       WRITES)                                  \
  X(istore_1,        1, "I",    "",       WRITES)                                  \
  X(istore_2,        1, "I",    "",       WRITES)                                  \
  X(istore_3,        1, "I",    "",       WRITES)                                  \
  X(lstore_0,        1, "J_",   "",       WRITES)                                  \
  X(lstore_1,        1, "J_",   "",       WRITES)                                  \
  X(lstore_2,        1, "J_",   "",       WRITES)                                  \
  X(lstore_3,        1, "J_",   "",       WRITES)                                  \
  X(fstore_0,        1, "F",    "",       WRITES)                                  \
  X(fstore_1,        1, "F",    "",       WRITES)                                  \
  X(fstore_2,        1, "F",    "",       WRITES)                                  \
  X(fstore_3,        1, "F",    "",       WRITES)                                  \
  X(dstore_0,        1, "D_",   "",       WRITES)                                  \
  X(dstore_1,        1, "D_",   "",       WRITES)                                  \
  X(dstore_2,        1, "D_",   "",       WRITES)                                  \
  X(dstore_3,        1, "D_",   "",       WRITES)                                  \
  X(astore_0,        1, "A",    "",       WRITES)                                  \
  X(astore_1,        1, "A",    "",       WRITES)                                  \
  X(astore_2,        1, "A",    "",       WRITES)                                  \
  X(astore_3,        1, "A",    "",       WRITES)                                  \
  X(iastore,         1, "AII",  "",       THROWS)                                  \
  X(lastore,         1, "AIJ_", "",       THROWS)                                  \
  X(fastore,         1, "AIF",  "",       THROWS)                                  \
  X(dastore,         1, "AID_", "",       THROWS)                                  \
  X(aastore,         1, "AIA",  "",       THROWS)                                  \
  X(bastore,         1, "AII",  "",       THROWS)                                  \
  X(castore,         1, "AII",  "",       THROWS)                                  \
  X(sastore,         1, "AII",  "",       THROWS)                                  \
  X(pop,             1, "0",    "",       SHUFFLES)                                \
  X(pop2,            1, "01",   "",       SHUFFLES)                                \
  X(dup,             1, "0",    "00",     SHUFFLES)                                \
  X(dup_x1,          1, "01",   "101",    SHUFFLES)                                \
  X(dup_x2,          1, "012",  "2012",   SHUFFLES)                                \
  X(dup2,            1, "01",   "0101",   SHUFFLES)                                \
  X(dup2_x1,         1, "012",  "12012",  SHUFFLES)                                \
  X(dup2_x2,         1, "0123", "230123", SHUFFLES)                                \
  X(swap,            1, "01",   "10",     SHUFFLES)                                \
  X(iadd,            1, "II",   "I",      0)                                       \
  X(ladd,            1, "J_J_", "J_",     0)                                       \
  X(fadd,            1, "FF",   "F",      0)                                       \
  X(dadd,            1, "D_D_", "D_",     0)                                       \
  X(isub,            1, "II",   "I",      0)                                       \
  X(lsub,            1, "J_J_", "J_",     0)                                       \
  X(fsub,            1, "FF",   "F",      0)                                       \
  X(dsub,            1, "D_D_", "D_",     0)                                       \
  X(imul,            1, "II",   "I",      0)                                       \
  X(lmul,            1, "J_J_", "J_",     0)                                       \
  X(fmul,            1, "FF",   "F",      0)                                       \
  X(dmul,            1, "D_D_", "D_",     0)                                       \
  X(idiv,            1, "II",   "I",      THROWS)                                  \
  X(ldiv,            1, "J_J_", "J_",     THROWS)                                  \
  X(fdiv,            1, "FF",   "F",      0)                                       \
  X(ddiv,            1, "D_D_", "D_",     0)                                       \
  X(irem,            1, "II",   "I",      THROWS)                                  \
  X(lrem,            1, "J_J_", "J_",     THROWS)                                  \
  X(frem,            1, "FF",   "F",      0)                                       \
  X(drem,            1, "D_D_", "D_",     0)                                       \
  X(ineg,            1, "I",    "I",      0)                                       \
  X(lneg,            1, "J_",   "J_",     0)                                       \
  X(fneg,            1, "F",    "F",      0)                                       \
  X(dneg,            1, "D_",   "D_",     0)                                       \
  X(ishl,            1, "II",   "I",      0)                                       \
  X(lshl,            1, "J_I",  "J_",     0)                                       \
  X(ishr,            1, "II",   "I",      0)                                       \
  X(lshr,            1, "J_I",  "J_",     0)                                       \
  X(iushr,           1, "II",   "I",      0)                                       \
  X(lushr,           1, "J_I",  "J_",     0)                                       \
  X(iand,            1, "II",   "I",      0)                                       \
  X(land,            1, "J_J_", "J_",     0)                                       \
  X(ior,             1, "II",   "I",      0)                                       \
  X(lor,             1, "J_J_", "J_",     0)                                       \
  X(ixor,            1, "II",   "I",      0)                                       \
  X(lxor,            1, "J_J_", "J_",     0)                                       \
  X(iinc,            3, "",     "",       READS | WRITES)                          \
  X(i2l,             1, "I",    "J_",     0)                                       \
  X(i2f,             1, "I",    "F",      0)                                       \
  X(i2d,             1, "I",    "D_",     0)                                       \
  X(l2i,             1, "J_",   "I",      0)                                       \
  X(l2f,             1, "J_",   "F",      0)                                       \
  X(l2d,             1, "J_",   "D_",     0)                                       \
  X(f2i,             1, "F",    "I",      0)                                       \
  X(f2l,             1, "F",    "J_",     0)                                       \
  X(f2d,             1, "F",    "D_",     0)                                       \
  X(d2i,             1, "D_",   "I",      0)                                       \
  X(d2l,             1, "D_",   "J_",     0)                                       \
  X(d2f,             1, "D_",   "F",      0)                                       \
  X(i2b,             1, "I",    "I",      0)                                       \
  X(i2c,             1, "I",    "I",      0)                                       \
  X(i2s,             1, "I",    "I",      0)                                       \
  X(lcmp,            1, "J_J_", "I",      0)                                       \
  X(fcmpl,           1, "FF",   "I",      0)                                       \
  X(fcmpg,           1, "FF",   "I",      0)                                       \
  X(dcmpl,           1, "D_D_", "I",      0)                                       \
  X(dcmpg,           1, "D_D_", "I",      0)                                       \
  X(ifeq,            3, "I",    "",       BRANCHES)                                \
  X(ifne,            3, "I",    "",       BRANCHES)                                \
  X(iflt,            3, "I",    "",       BRANCHES)                                \
  X(ifge,            3, "I",    "",       BRANCHES)                                \
  X(ifgt,            3, "I",    "",       BRANCHES)                                \
  X(ifle,            3, "I",    "",       BRANCHES)                                \
  X(if_icmpeq,       3, "II",   "",       BRANCHES)                                \
  X(if_icmpne,       3, "II",   "",       BRANCHES)                                \
  X(if_icmplt,       3, "II",   "",       BRANCHES)                                \
  X(if_icmpge,       3, "II",   "",       BRANCHES)                                \
  X(if_icmpgt,       3, "II",   "",       BRANCHES)                                \
  X(if_icmple,       3, "II",   "",       BRANCHES)                                \
  X(if_acmpeq,       3, "AA",   "",       BRANCHES)                                \
  X(if_acmpne,       3, "AA",   "",       BRANCHES)                                \
  X(goto,            3, "",     "",       BRANCHES | ENDS_FLOW)                    \
  X(jsr,             3, "",     "R",      BRANCHES | ENDS_FLOW | JSR)              \
  X(ret,             2, "",     "",       READS | ENDS_FLOW)                       \
  X(tableswitch,     0, "I",    "",       SWITCHES | ENDS_FLOW)                    \
  X(lookupswitch,    0, "I",    "",       SWITCHES | ENDS_FLOW)                    \
  X(ireturn,         1, "I",    "",       RETURNS | ENDS_FLOW | THROWS)            \
  X(lreturn,         1, "J_",   "",       RETURNS | ENDS_FLOW | THROWS)            \
  X(freturn,         1, "F",    "",       RETURNS | ENDS_FLOW | THROWS)            \
  X(dreturn,         1, "D_",   "",       RETURNS | ENDS_FLOW | THROWS)            \
  X(areturn,         1, "A",    "",       RETURNS | ENDS_FLOW | THROWS)            \
  X(return,          1, "",     "",       RETURNS | ENDS_FLOW | THROWS)            \
  X(getstatic,       3, "",     "",       POOL | VARIES | THROWS)                  \
  X(putstatic,       3, "",     "",       POOL | VARIES | THROWS)                  \
  X(getfield,        3, "",     "",       POOL | VARIES | THROWS)                  \
  X(putfield,        3, "",     "",       POOL | VARIES | THROWS)                  \
  X(invokevirtual,   3, "",     "",       POOL | VARIES | THROWS | INVOKES)        \
  X(invokespecial,   3, "",     "",       POOL | VARIES | THROWS | INVOKES)        \
  X(invokestatic,    3, "",     "",       POOL | VARIES | THROWS | INVOKES)        \
  X(invokeinterface, 5, "",     "",       POOL | VARIES | THROWS | INVOKES)        \
  X(invokedynamic,   5, "",     "",       POOL | VARIES | THROWS | INVOKES)        \
  X(new,             3, "",     "A",      POOL | THROWS)                           \
  X(newarray,        2, "I",    "A",      THROWS)                                  \
  X(anewarray,       3, "I",    "A",      POOL | THROWS)                           \
  X(arraylength,     1, "A",    "I",      THROWS)                                  \
  X(athrow,          1, "A",    "",       ENDS_FLOW | THROWS)                      \
  X(checkcast,       3, "A",    "A",      POOL | THROWS)                           \
  X(instanceof,      3, "A",    "I",      POOL | THROWS)                           \
  X(monitorenter,    1, "A",    "",       THROWS)                                  \
  X(monitorexit,     1, "A",    "",       THROWS)                                  \
  X(wide,            0, "",     "",       0)                                       \
  X(multianewarray,  4, "",     "",       POOL | VARIES | THROWS)                  \
  X(ifnull,          3, "A",    "",       BRANCHES)                                \
  X(ifnonnull,       3, "A",    "",       BRANCHES)                                \
  X(goto_w,          5, "",     "",       BRANCHES | ENDS_FLOW)                    \
  X(jsr_w,           5, "",     "R",      BRANCHES | ENDS_FLOW | JSR)
/* clang-format on */

typedef enum Opcode {
#define X(name, length, pops, pushes, flags) OP_##name,
  BYTECODES(X)
#undef X
} Opcode;

enum { OPCODE_COUNT = OP_jsr_w + 1 };

_Static_assert(OP_iinc == 132 && OP_goto == 167 && OP_jsr_w == 201, "the codes of JVMS 7");

/* A bytecode index: an instruction's offset in its method's code. An interface that also deals in
 * other indices takes this type, so that passing one of those fails to compile. */
typedef struct Bci {
  uint32_t value;
} Bci;

typedef struct OpcodeInfo {
  uint16_t flags;
  uint8_t length, pop_count, push_count;
  char pops[5], pushes[7];
} OpcodeInfo;

/* All zero for the codes that are no instruction. */
extern const OpcodeInfo opcode_table[256];

const char *opcode_name(Opcode opcode);
static inline uint32_t opcode_flags(Opcode opcode) { return opcode_table[opcode].flags; }

/* How many locals a load, store, iinc or ret covers. */
static inline uint32_t opcode_local_slots(Opcode opcode) {
  return opcode_table[opcode].pop_count == 2 || opcode_table[opcode].push_count == 2 ? 2 : 1;
}

/* The opcode at `bci`, or the one that `wide` modifies there. */
static inline Opcode instruction_opcode(const uint8_t *code, uint32_t bci) {
  return (Opcode)(code[bci] == OP_wide ? code[bci + 1] : code[bci]);
}

static inline uint32_t instruction_pool_index(const uint8_t *code, uint32_t bci) {
  return code[bci] == OP_ldc ? code[bci + 1] : read_u16(code + bci + 1);
}

/* The local of a load, store, iinc or ret, in any of its forms. */
static inline uint32_t instruction_local(const uint8_t *code, uint32_t bci) {
  uint32_t opcode = code[bci];
  if (opcode == OP_wide) return read_u16(code + bci + 2);
  if (opcode_table[opcode].length > 1) return code[bci + 1];
  return (opcode - (opcode >= OP_istore_0 ? OP_istore_0 : OP_iload_0)) % 4;
}

/* What aconst_null to sipush push. A float or double is its bits. */
static inline int64_t instruction_constant(const uint8_t *code, uint32_t bci) {
  switch (code[bci]) {
  case OP_iconst_m1 ... OP_iconst_5: return code[bci] - OP_iconst_0;
  case OP_lconst_1: return 1;
  case OP_fconst_1: return 0x3f800000;
  case OP_fconst_2: return 0x40000000;
  case OP_dconst_1: return 0x3ff0000000000000;
  case OP_bipush: return (int8_t)code[bci + 1];
  case OP_sipush: return read_s16(code + bci + 1);
  default: return 0;
  }
}

/* What an iinc adds, wide or not. */
static inline int32_t instruction_increment(const uint8_t *code, uint32_t bci) {
  return code[bci] == OP_wide ? read_s16(code + bci + 4) : (int8_t)code[bci + 2];
}

/* The target of an if, goto or jsr. In bad code the sum wraps to past the method's end. */
static inline uint32_t branch_target(const uint8_t *code, uint32_t bci) {
  bool is_wide = code[bci] >= OP_goto_w;
  return bci + (is_wide ? read_u32(code + bci + 1) : (uint32_t)read_s16(code + bci + 1));
}

typedef struct Switch {
  uint32_t count; /* of cases, without the default */
  uint32_t default_target;
  bool is_table;
  int32_t low; /* a table's first key */
  uint32_t bci;
  const uint8_t *cases;
} Switch;

static inline Switch switch_decode(const uint8_t *code, uint32_t bci) {
  const uint8_t *at = code + align_up(bci + 1, 4);
  uint32_t default_target = bci + read_u32(at);
  if (code[bci] == OP_lookupswitch)
    return (Switch){read_u32(at + 4), default_target, false, 0, bci, at + 8};
  uint32_t count = read_u32(at + 8) - read_u32(at + 4) + 1;
  return (Switch){count, default_target, true, read_s32(at + 4), bci, at + 12};
}

static inline int32_t switch_key(const Switch *cases, uint32_t i) {
  return cases->is_table ? cases->low + (int32_t)i : read_s32(cases->cases + (size_t)8 * i);
}

static inline uint32_t switch_target(const Switch *cases, uint32_t i) {
  return cases->bci + read_u32(cases->cases + (cases->is_table ? 4 * i : 8 * i + 4));
}

static inline uint32_t instruction_length(const uint8_t *code, uint32_t bci) {
  uint32_t length = opcode_table[code[bci]].length;
  if (LIKELY(length)) return length;
  if (code[bci] == OP_wide) return code[bci + 1] == OP_iinc ? 6 : 4;
  Switch cases = switch_decode(code, bci);
  return (uint32_t)(cases.cases - code) - bci + cases.count * (cases.is_table ? 4 : 8);
}

/* Whether a well-formed instruction starts at `bci` and ends within the code. */
bool instruction_fits(const uint8_t *code, uint32_t code_length, uint32_t bci);
