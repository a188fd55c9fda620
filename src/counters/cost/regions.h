/* A method's loops and dominators, as far as the cost model needs them. The edges of exceptions are
 * left out, as an optimizer leaves out handlers that never run. A loop that can be entered at
 * several places is found only roughly, which costs accuracy and nothing else. */
#pragma once

#include "classfile/analysis/flow.h"

typedef struct NaturalLoop {
  const FlowBlock *header;
  struct NaturalLoop *outer;
  uint32_t index;       /* an inner loop's is below its outer one's */
  uint32_t depth;       /* 1 for an outermost loop */
  uint32_t block_count; /* with those of its inner loops */
} NaturalLoop;

typedef struct BlockRegion {
  NaturalLoop *loop; /* the innermost, or NULL */
  const FlowBlock *dominator;
  bool is_cold; /* only an exception leads here */
} BlockRegion;

typedef struct Regions {
  const Flow *flow;
  BlockRegion *blocks; /* by index */
  LIST(NaturalLoop *) loops;
} Regions;

Regions regions_find(Arena *arena, const Flow *flow);

/* Whether what is known at the end of `from` flows into its successor `to`. It does not along a
 * back edge, or from a handler back into the usual path. */
bool regions_inherits(const Regions *regions, const FlowBlock *from, const FlowBlock *to);
bool regions_dominates(const Regions *regions, const FlowBlock *dominator, const FlowBlock *block);
/* The innermost loop that holds both. Any of the three may be NULL, for no loop. */
const NaturalLoop *loop_around_both(const NaturalLoop *a, const NaturalLoop *b);

static inline const NaturalLoop *regions_loop_of(const Regions *regions, const FlowBlock *block) {
  return regions->blocks[block->index].loop;
}

static inline uint32_t loop_depth(const NaturalLoop *loop) { return loop ? loop->depth : 0; }

static inline bool loop_holds(const NaturalLoop *loop, const NaturalLoop *inner) {
  return loop_around_both(loop, inner) == loop;
}
