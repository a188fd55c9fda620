/* Finds which instruction pushed each operand, its origin. null_message.c rebuilds an expression
 * from that. The analysis is approximate, and so is fit only for messages. */
#pragma once

#include "base/memory/arena.h"
#include "classfile/classfile.h"

/* No instruction starts here, as code is shorter than 65,536 bytes. */
enum { ORIGIN_UNKNOWN = UINT16_MAX };

/* The state before an instruction. */
typedef struct Origins {
  uint64_t written_locals; /* which of the first 64 have been stored to */
  uint32_t depth;
  uint16_t bcis[]; /* one a slot of the operand stack, deepest first */
} Origins;

/* Returns a state for each bci, or NULL for those that the search had not reached when it arrived
 * at `goal`. `code` must be verifiable. */
Origins **origins_find(Arena *arena, const Bytecode *code, uint32_t goal);
