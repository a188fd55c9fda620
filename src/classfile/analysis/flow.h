/* A method's control-flow graph: basic blocks, the edges between them, and their order. It is built
 * in the caller's arena from the bytecode alone, and does not change afterwards.
 *
 * A block ends at a branch, switch, return, athrow, jsr or ret, before the target of any of those
 * or of a handler, and wherever a handler's range starts or ends. Calls and other instructions that
 * can throw do not end one. So the same handlers cover all of a block, and each of them counts as
 * its successor, whether or not anything in it can throw. */
#pragma once

#include "base/memory/arena.h"
#include "classfile/classfile.h"

#define VERIFY_ERROR "java/lang/VerifyError"

typedef struct FlowBlock FlowBlock;

/* The edges to exception handlers. Listing them for each block would take blocks times handlers, so
 * blocks share them in groups. A block's handlers are those of its own group and of the groups
 * outside that. A chain has at most 18 groups, and a row of the exception table is in at most
 * 34. */
typedef struct HandlerGroup {
  struct HandlerGroup *outer;
  uint32_t index;          /* in `handler_groups`; above that of `outer` */
  LIST(uint16_t) handlers; /* rows of the exception table, ascending */
} HandlerGroup;

struct FlowBlock {
  uint32_t index;            /* in `blocks` */
  uint32_t start, last, end; /* bcis: the first instruction, the last one, and just past that */
  uint32_t rank;             /* in `order`, if it is reachable */
  bool is_reachable;
  bool is_handler;
  bool is_loop_header; /* has an edge, even an exception's, from the same or a later rank */

  /* Without the edges of exceptions. A block is listed once for each edge, so it can repeat.
   *
   *   if      the next block, then the target
   *   switch  the target of each case, then the default
   *   jsr     the subroutine, then the next block if there is one; a ret has no successors */
  uint32_t successor_count, predecessor_count;
  FlowBlock **successors;
  FlowBlock **predecessors;    /* only the reachable ones, by rank */
  HandlerGroup *handler_group; /* NULL if no handler covers it */
};

typedef struct Flow {
  Bytecode code;
  uint32_t block_count, reachable_count, handler_group_count;
  FlowBlock *blocks; /* in the order of the bytecode; the first is the entry */
  FlowBlock **order; /* the reachable ones, in reverse postorder */
  HandlerGroup **handler_groups;
  bool has_loops, has_subroutines;
  uint16_t *block_indices; /* by bci */
} Flow;

/* Safe on any code of a parsed class. Returns NULL and fills `error` if an instruction is malformed
 * or names a local past max_locals, or a branch or handler points at no instruction. */
Flow *flow_build(Arena *arena, const Bytecode *code, ClassFileError *error);

/* The block that holds `bci`. */
static inline FlowBlock *flow_block_at(const Flow *flow, uint32_t bci) {
  return &flow->blocks[flow->block_indices[bci]];
}

/* Where a row of the exception table leads. */
static inline FlowBlock *flow_handler_block(const Flow *flow, uint32_t row) {
  return flow_block_at(flow, bytecode_handler(&flow->code, row).target);
}

static inline Opcode flow_last_opcode(const Flow *flow, const FlowBlock *block) {
  return instruction_opcode(flow->code.bytes, block->last);
}

/* Writes the rows of the exception table that cover `block`, in the order in which they are tried,
 * and returns how many. `rows` has room for the whole table. */
uint32_t flow_handlers(const FlowBlock *block, uint16_t *rows);

/* Fills `error` with a VerifyError that names the instruction, and returns false. */
bool flow_fail(const Bytecode *code, uint32_t bci, ClassFileError *error, const char *cause);
