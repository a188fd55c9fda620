/* What an instruction set provides: a translation of one instruction into its effect on the integer
 * registers and the flow of control, as far as prologues are concerned. */
#ifndef FRAMECLEAR_EFFECT_H
#define FRAMECLEAR_EFFECT_H

#include "decode/decode.h"

#include <stdbool.h>

/* Operands are register numbers below REGISTER_COUNT, or one of these. */
enum { REGISTER_COUNT = 32, OPERAND_ZERO = REGISTER_COUNT, OPERAND_IMMEDIATE };

/* A decoder may read this many bytes, whatever the instruction's length. */
enum { DECODER_LOOKAHEAD = 32 };

typedef enum {
  FLOW_NEXT,
  FLOW_BRANCH,   /* to `target`, or to the next instruction */
  FLOW_JUMP,     /* to `target` */
  FLOW_INDIRECT, /* through a register: a switch or a tail call */
  FLOW_CALL,
  FLOW_STOP,   /* a return or a trap */
  FLOW_UNKNOWN /* not an instruction that the decoder knows */
} Flow;

typedef enum {
  OP_NONE,
  OP_ADD, /* dest = left + right; the next four likewise */
  OP_SUB,
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_INSERT, /* the 16 bits of dest from bit number `left` = immediate */
  OP_PUSH,   /* OP_ADD to the stack pointer, which also fills the new space */
  OP_COMPARE /* left with right */
} Op;

typedef enum {
  ACCESS_NONE,
  ACCESS_AT,  /* memory at base + displacement */
  ACCESS_NEAR /* an array or address there, which may extend to either side */
} Access;

/* All zeroes but for the length describe an instruction that does nothing of interest. */
typedef struct {
  uint8_t length;
  uint8_t flow;
  uint8_t op, dest, left, right;
  uint8_t access, base; /* reported only where there is a red zone */
  int32_t displacement;
  int32_t target;    /* from the instruction's first byte */
  uint32_t clobbers; /* a bit for each register that gets some other value */
  int64_t immediate;
} Effect;

struct Decoder {
  void (*decode)(const uint8_t *bytes, Effect *effect); /* `effect` starts as zeroes */
  /* If the function starts by popping what was pushed around the hook, returns the length of that
   * code and gives the bytes popped; otherwise 0. May be NULL. */
  size_t (*hook_pop)(const Code *code, int64_t *popped_bytes);
  uint8_t stack_pointer;
  uint8_t frame_pointer;
  uint8_t red_zone_bytes; /* what a leaf may use below the stack pointer */
};

static inline void effect_compute(Effect *effect, Op op, unsigned dest, unsigned left,
                                  unsigned right) {
  effect->op = (uint8_t)op;
  effect->dest = (uint8_t)dest;
  effect->left = (uint8_t)left;
  effect->right = (uint8_t)right;
}

static inline void effect_compute_immediate(Effect *effect, Op op, unsigned dest, unsigned left,
                                            int64_t immediate) {
  effect_compute(effect, op, dest, left, OPERAND_IMMEDIATE);
  effect->immediate = immediate;
}

static inline void effect_clobber(Effect *effect, unsigned reg) { effect->clobbers |= 1U << reg; }

static inline void effect_transfer(Effect *effect, Flow flow, int32_t target) {
  effect->flow = (uint8_t)flow;
  effect->target = target;
}

/* The `width` bits of `word` from bit `low` up; `width` is below 32. */
static inline uint32_t field(uint32_t word, unsigned low, unsigned width) {
  return word >> low & ((1U << width) - 1);
}

static inline int32_t signed_field(uint32_t word, unsigned low, unsigned width) {
  uint32_t sign = 1U << (width - 1);
  return (int32_t)(field(word, low, width) ^ sign) - (int32_t)sign;
}

static inline uint32_t load_little(const uint8_t *bytes) {
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline uint32_t load_big(const uint8_t *bytes) {
  return bytes[3] | (uint32_t)bytes[2] << 8 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[0] << 24;
}

#endif
