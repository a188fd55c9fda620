/* A method's bytecode flow graph, annotated from its profile: which edges are worth compiling, how
 * likely they are, where the loops are, and in what order to parse the blocks. The running program
 * goes on changing the profile, so a compilation reads it once, into this. */
#pragma once

#include "classfile/refmap/liveness.h"
#include "jit/code/method_state.h"
#include "jit/code/opcode_types.h"
#include "jit/opt/ir/compilation.h"

typedef struct ProfiledBlock {
  const FlowBlock *flow;
  float *probabilities; /* by successor; 0 for an edge that is left out */
  /* The edges that remain, and then the handlers that have caught something. */
  LIST(struct ProfiledBlock *) targets;
  float weight; /* how often the profile saw it run; if `is_profiled`, also that of its edges */
  float entry_weight, back_weight; /* of the forward and the backward edges that lead to it */
  bool is_profiled, is_visited, is_header, has_liveness;
  uint32_t position;            /* on the path of the search for loops, from 1 */
  struct ProfiledBlock *header; /* of the innermost loop around it, other than its own */
  SlotSet assigned;             /* of a header: the locals that its loop writes */
} ProfiledBlock;

/* A Region is a block, or one copy of it, to be parsed. A loop that is entered elsewhere than at
 * its header (as by on-stack replacement, or by a coroutine that resumes) is peeled: what runs
 * until control reaches the header is a copy, so that the loop itself keeps one entry. */
typedef struct Region {
  ProfiledBlock *block;
  uint32_t peeled;        /* a bit for each such loop, by its depth */
  uint32_t rank;          /* its index in the ParseOrder */
  struct Region *sibling; /* of the same block */
} Region;

typedef struct ParseOrder {
  Region **by_block;
  LIST(Region *) regions; /* only the edges to a header go backward */
} ParseOrder;

typedef struct ProfiledFlow {
  Arena *arena;
  Method *method;
  MethodState *state;
  const Bytecode *code;
  Flow *flow;
  Liveness *liveness; /* NULL if there are subroutines: then `all_locals` count as live */
  SlotSet all_locals;
  LiveLocals *live;            /* by bci, for the blocks that have it */
  const uint32_t *cell_layout; /* by bci: the offset of an instruction's profile data (its cell) */
  ProfiledBlock *blocks;
  uint32_t reached_bytes; /* of bytecode, in the blocks that the remaining edges reach */
  bool has_loops;
  uint8_t bailout;  /* if it is set, nothing else is valid */
  ParseOrder order; /* from the method's entry */
} ProfiledFlow;

/* Makes the method's record, once in a compilation. The method must have a MethodState. */
ProfiledFlow *profiled_flow_of(Compilation *c, Method *method);
/* Orders the regions that can be reached from `entry_bci`. False if there would be too many. */
bool parse_order_build(Arena *arena, ProfiledFlow *profile, uint32_t entry_bci, ParseOrder *order);
/* The copy of block `to` that an edge from region `from` leads to. */
Region *region_after(const ParseOrder *order, const Region *from, const ProfiledBlock *to);
/* The locals that may still be read, and under a debugger those that it can name too. */
SlotSet live_locals_at(ProfiledFlow *profile, uint32_t bci);
/* The type that a live local is next read as. For one that only a debugger can read, its declared
 * type, or TYPE_VOID if the baseline frame may hold something else. */
Type local_type_at(Arena *arena, const ProfiledFlow *profile, uint32_t bci, uint32_t local);
/* How often a header runs each time that its loop is entered. */
float profiled_trips(const ProfiledBlock *header);

static inline ProfiledBlock *profiled_block_at(const ProfiledFlow *profile, uint32_t bci) {
  return &profile->blocks[profile->flow->block_indices[bci]];
}

static inline const void *profiled_cell_at(const ProfiledFlow *profile, uint32_t bci) {
  return (const char *)profile->state->cells + profile->cell_layout[bci];
}
