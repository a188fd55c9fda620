/* Splits an x86-64 instruction into its fields (Intel SDM volume 2, chapter 2 and appendix A). */
#ifndef FRAMECLEAR_X86_64_PARSE_H
#define FRAMECLEAR_X86_64_PARSE_H

#include "decode/effect.h"

enum { X86_NO_BASE = 0xff };

/* Added to the opcode byte. Instructions of the other maps matter only for their memory operand. */
enum { X86_MAP_0F = 0x100, X86_MAP_OTHER = 0x200 };

typedef struct {
  uint16_t opcode;
  uint8_t length;
  uint8_t rex;
  bool short_operand; /* the prefix 66 */
  uint8_t reg;        /* ModRM's reg field, with REX.R */
  uint8_t rm;         /* a register; with `in_memory` the base register or X86_NO_BASE */
  bool in_memory;     /* there is a memory operand */
  bool is_indexed;    /* and its address is not just base + displacement */
  bool is_rip_relative;
  int32_t displacement;
  int32_t immediate; /* of a 64-bit one, the low half */
} X86Instruction;

static inline bool x86_is_wide(const X86Instruction *instruction) { return instruction->rex & 8; }

/* Returns false if the bytes are no instruction. Reads up to DECODER_LOOKAHEAD of them. */
bool frameclear_x86_parse(const uint8_t *bytes, X86Instruction *instruction);

#endif
