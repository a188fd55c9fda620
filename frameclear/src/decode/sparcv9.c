/* SPARC V9 prologues (The SPARC Architecture Manual, version 9, appendix E has the encodings):
 *
 *   save %sp,-N,%sp                                                up to 4 KiB
 *   save %sp,-4096,%sp; add %sp,-N,%sp                             up to 8 KiB
 *   sethi %hi(N),%g1; xor %g1,-M,%g1; save %sp,%g1,%sp             any size
 *   add %sp,-N,%sp                                                 a leaf, or -mflat
 *
 * A transfer of control and its delay slot are decoded together, as one effect. */
#include "decode/effect.h"

enum { G0 = 0, SP = 14, O7 = 15, FP = 30, I7 = 31 };
enum { FORMAT_BRANCH, FORMAT_CALL, FORMAT_ARITHMETIC, FORMAT_MEMORY };
enum { OP2_ILLTRAP, OP2_BPCC, OP2_BICC, OP2_BPR, OP2_SETHI, OP2_FBPFCC, OP2_FBFCC, OP2_RESERVED };
enum { CONDITION_ALWAYS = 8, BUILTIN_TRAP = 0x91d02005 /* ta 5 */ };
enum {
  OP3_ADD = 0x00,
  OP3_AND = 0x01,
  OP3_OR = 0x02,
  OP3_XOR = 0x03,
  OP3_SUB = 0x04,
  OP3_SUBCC = 0x14,
  OP3_WRITE_STATE = 0x30,
  OP3_IMPDEP2 = 0x37,
  OP3_JMPL = 0x38,
  OP3_RETURN = 0x39,
  OP3_TRAP = 0x3a,
  OP3_FLUSH = 0x3b,
  OP3_SAVE = 0x3c
};

static unsigned rd(uint32_t word) { return field(word, 25, 5); }
static unsigned rs1(uint32_t word) { return field(word, 14, 5); }
static unsigned op2(uint32_t word) { return field(word, 22, 3); }
static unsigned op3(uint32_t word) { return field(word, 19, 6); }
static unsigned or_zero(unsigned reg) { return reg == G0 ? OPERAND_ZERO : reg; }

static void compute(uint32_t word, Op op, Effect *effect) {
  unsigned right = field(word, 13, 1) ? OPERAND_IMMEDIATE : or_zero(field(word, 0, 5));
  effect_compute(effect, op, rd(word), or_zero(rs1(word)), right);
  effect->immediate = signed_field(word, 0, 13);
}

static void arithmetic(uint32_t word, Effect *effect) {
  switch (op3(word)) {
  case OP3_ADD: compute(word, OP_ADD, effect); break;
  case OP3_AND: compute(word, OP_AND, effect); break;
  case OP3_OR: compute(word, OP_OR, effect); break;
  case OP3_XOR: compute(word, OP_XOR, effect); break;
  case OP3_SUB: compute(word, OP_SUB, effect); break;
  case OP3_SUBCC:
    compute(word, OP_COMPARE, effect);
    effect_clobber(effect, rd(word));
    break;
  case OP3_SAVE: /* only the globals mean the same in the new window */
    compute(word, OP_ADD, effect);
    effect->clobbers = ~(0xffU | 1U << SP);
    break;
  case OP3_WRITE_STATE ... OP3_IMPDEP2: /* rd names no integer register */
  case OP3_TRAP:
  case OP3_FLUSH: break;
  default: effect_clobber(effect, rd(word));
  }
}

static bool loads_integer(uint32_t word) {
  enum { STX = 0x0e, CASA = 0x3c, CASXA = 0x3e };
  unsigned op = op3(word);
  if (op >= 0x20) return op == CASA || op == CASXA;
  return (op & 0x0c) != 0x04 && (op & 0x0f) != STX;
}

static void operate(uint32_t word, Effect *effect) {
  enum { OP3_RESTORE = 0x3d };
  unsigned format = word >> 30;
  if (format == FORMAT_BRANCH && op2(word) == OP2_SETHI)
    effect_compute_immediate(effect, OP_ADD, rd(word), OPERAND_ZERO, field(word, 0, 22) << 10);
  else if (format == FORMAT_ARITHMETIC && op3(word) == OP3_RESTORE)
    effect_clobber(effect, SP);
  else if (format == FORMAT_ARITHMETIC)
    arithmetic(word, effect);
  else if (format == FORMAT_MEMORY && loads_integer(word))
    effect_clobber(effect, rd(word));
}

static void branch(uint32_t word, Effect *effect) {
  Flow flow = field(word, 25, 4) == CONDITION_ALWAYS ? FLOW_JUMP : FLOW_BRANCH;
  uint32_t split_displacement = field(word, 20, 2) << 14 | field(word, 0, 14);
  switch (op2(word)) {
  case OP2_BPCC:
  case OP2_FBPFCC: effect_transfer(effect, flow, 4 * signed_field(word, 0, 19)); break;
  case OP2_BICC:
  case OP2_FBFCC: effect_transfer(effect, flow, 4 * signed_field(word, 0, 22)); break;
  case OP2_BPR:
    effect_transfer(effect, FLOW_BRANCH, 4 * signed_field(split_displacement, 0, 16));
    break;
  case OP2_ILLTRAP:
  case OP2_RESERVED: effect->flow = FLOW_UNKNOWN; break;
  default: break;
  }
}

static Flow jump_and_link(uint32_t word) {
  if (rd(word) != G0) return FLOW_CALL;
  return rs1(word) == O7 || rs1(word) == I7 ? FLOW_STOP : FLOW_INDIRECT;
}

static void decode(const uint8_t *bytes, Effect *effect) {
  uint32_t word = load_big(bytes);
  unsigned format = word >> 30;
  if (format == FORMAT_BRANCH) branch(word, effect);
  if (format == FORMAT_CALL) effect->flow = FLOW_CALL;
  if (format == FORMAT_ARITHMETIC && op3(word) == OP3_JMPL) effect->flow = jump_and_link(word);
  if (format == FORMAT_ARITHMETIC && op3(word) == OP3_RETURN) effect->flow = FLOW_STOP;

  effect->length = 4;
  if (word == BUILTIN_TRAP) {
    effect->flow = FLOW_STOP;
  } else if (effect->flow == FLOW_NEXT) {
    operate(word, effect);
  } else if (format != FORMAT_BRANCH || !field(word, 29, 1)) {
    effect->length = 8;
    operate(load_big(bytes + 4), effect);
  } else if (effect->flow == FLOW_BRANCH) {
    effect->length = 8; /* an annulled slot is passed over when the branch falls through */
  }
}

const Decoder frameclear_sparcv9 = {.decode = decode, .stack_pointer = SP, .frame_pointer = FP};
