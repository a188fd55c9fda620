/* 32-bit PowerPC prologues (Power ISA, book I):
 *
 *   stwu r1,-N(r1); mflr r0; stmw r28,N-16(r1); stw r0,N+4(r1)         saves at positive offsets
 *   mflr r0; stmw r28,-16(r1); stw r0,4(r1); stwu r1,-N(r1)            saves at negative offsets
 *   lis r0,-N; ori r0,r0,M; stwux r1,r1,r0                             32 KiB and more
 *   add r0,r1,r0; 1: stwu r12,-4096(r1); cmpw r1,r0; bne 1b            probed
 *
 * The hook runs before all of these, so wherever the saves go, they land on cleared memory. */
#include "decode/effect.h"

enum { SP = 1, FP = 31, TRAP = 0x7fe00008, GET_PC = 0x429f0005 /* bcl 20,31,.+4 */ };

static unsigned rt(uint32_t word) { return field(word, 21, 5); }
static unsigned ra(uint32_t word) { return field(word, 16, 5); }
static unsigned rb(uint32_t word) { return field(word, 11, 5); }
static unsigned ra_or_zero(uint32_t word) { return ra(word) == 0 ? OPERAND_ZERO : ra(word); }
static unsigned extended_opcode(uint32_t word) { return field(word, 1, 10); }
static bool links(uint32_t word) { return word & 1; }
static bool is_unconditional(uint32_t word) { return (rt(word) & 0x14) == 0x14; }

static void register_form(uint32_t word, Effect *effect) {
  switch (extended_opcode(word)) {
  case 0: /* cmpw, cmplw */
  case 32: effect_compute(effect, OP_COMPARE, 0, ra(word), rb(word)); break;
  case 40: effect_compute(effect, OP_SUB, rt(word), rb(word), ra(word)); break;  /* subf */
  case 183: effect_compute(effect, OP_ADD, ra(word), ra(word), rb(word)); break; /* stwux */
  case 266: effect_compute(effect, OP_ADD, rt(word), ra(word), rb(word)); break; /* add */
  case 444:                                                                      /* or, mr */
    effect_compute(effect, OP_OR, ra(word), rt(word),
                   rb(word) == rt(word) ? OPERAND_ZERO : rb(word));
    break;
  case 19: /* mfcr, mflr */
  case 339: effect_clobber(effect, rt(word)); break;
  case 144: /* mtcrf, stwx, mtlr */
  case 151:
  case 467: break;
  default: /* either field may be the destination; no compiler sets r1 with the rest */
    effect->clobbers = (1U << rt(word) | 1U << ra(word)) & ~(1U << SP);
  }
}

static void branch(uint32_t word, Effect *effect, bool always, int32_t target) {
  if (links(word))
    effect->flow = word == GET_PC ? FLOW_NEXT : FLOW_CALL;
  else if (field(word, 1, 1)) /* an absolute address */
    effect->flow = FLOW_UNKNOWN;
  else
    effect_transfer(effect, always ? FLOW_JUMP : FLOW_BRANCH, target);
}

static void branch_to_register(uint32_t word, Effect *effect) {
  enum { BCLR = 16, BCCTR = 528 };
  unsigned opcode = extended_opcode(word);
  if (opcode != BCLR && opcode != BCCTR) return;
  if (links(word))
    effect->flow = FLOW_CALL;
  else if (opcode == BCCTR)
    effect->flow = is_unconditional(word) ? FLOW_INDIRECT : FLOW_UNKNOWN;
  else
    effect_transfer(effect, is_unconditional(word) ? FLOW_STOP : FLOW_BRANCH, 4);
}

/* Opcodes 32 to 55. The odd ones, stwu among them, write the address back; stmw does not. */
static void load_or_store(uint32_t word, Effect *effect) {
  enum { LBZU = 35, LHZ = 40, LHAU = 43, LMW = 46, STMW = 47 };
  unsigned opcode = word >> 26;
  if (opcode == LMW) effect->clobbers = UINT32_MAX << rt(word);
  if (opcode <= LBZU || (opcode >= LHZ && opcode <= LHAU)) effect_clobber(effect, rt(word));
  if (opcode % 2 == 1 && opcode != STMW)
    effect_compute_immediate(effect, OP_ADD, ra(word), ra(word), signed_field(word, 0, 16));
}

static void decode(const uint8_t *bytes, Effect *effect) {
  uint32_t word = load_big(bytes);
  int64_t immediate = signed_field(word, 0, 16);
  effect->length = 4;
  switch (word >> 26) {
  case 0 ... 2:
  case 5 ... 6: effect->flow = FLOW_UNKNOWN; break;
  case 7 ... 8: /* mulli, subfic, addic */
  case 12 ... 13: effect_clobber(effect, rt(word)); break;
  case 14: /* addi, li */
    effect_compute_immediate(effect, OP_ADD, rt(word), ra_or_zero(word), immediate);
    break;
  case 15: /* addis, lis */
    effect_compute_immediate(effect, OP_ADD, rt(word), ra_or_zero(word), immediate * 65536);
    break;
  case 16: branch(word, effect, is_unconditional(word), 4 * signed_field(word, 2, 14)); break;
  case 18: branch(word, effect, true, 4 * signed_field(word, 2, 24)); break;
  case 19: branch_to_register(word, effect); break;
  case 24: /* ori */
    effect_compute_immediate(effect, OP_OR, ra(word), rt(word), field(word, 0, 16));
    break;
  case 20 ... 23: /* rotations and the other logical immediates */
  case 25 ... 29: effect_clobber(effect, ra(word)); break;
  case 31:
    if (word == TRAP)
      effect->flow = FLOW_STOP;
    else
      register_form(word, effect);
    break;
  case 32 ... 55: load_or_store(word, effect); break;
  default: break;
  }
}

/* GCC keeps a nested function's static chain in a small frame during the hook. */
static size_t hook_pop(const Code *code, int64_t *popped_bytes) {
  const uint8_t *bytes = code->bytes + code->entry;
  if (code->size - code->entry < 8) return 0;
  if (load_big(bytes) != 0x8161000c) return 0;     /* lwz r11,12(r1) */
  if (load_big(bytes + 4) != 0x38210010) return 0; /* addi r1,r1,16 */
  *popped_bytes = 16;
  return 8;
}

const Decoder frameclear_ppc32 = {
    .decode = decode, .hook_pop = hook_pop, .stack_pointer = SP, .frame_pointer = FP};
