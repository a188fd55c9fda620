/* Chooses the old blocks that a full collection evacuates, which means copying their objects out.
 * It takes the sparsest, going by what the last marking found in them. The world is stopped.
 *
 * It chooses among chains. A chain is a row of blocks that objects tie together, so that none of
 * them is free until all are: one block as a rule, but also a large object's run, or packed
 * blocks. */
#pragma once

#include "heap/trace/collection.h"

/* The choice: all chains whose density, in 32nds, is below `step`, and as many of that very density
 * as fit in `left_bytes`. */
typedef struct Evacuation {
  const CollectionPlan *plan;
  uint32_t step;
  size_t left_bytes;
} Evacuation;

Evacuation evacuation_begin(const CollectionPlan *plan);
/* Whether to empty the chain that starts at `first`. Ask once per chain, before the trace. */
bool evacuation_takes(Evacuation *evacuation, const Block *first);
