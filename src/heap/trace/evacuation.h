/* Which old blocks a full collection empties, going by what the last marking found in them.
 *
 * It chooses among chains. A chain is the blocks that objects tie together, so that none of them is
 * free until all are: one block as a rule, but also a large object's run, or packed blocks. */
#pragma once

#include "heap/trace/collection.h"

/* All chains that are sparser than `step`, and of that step as many as fit. */
typedef struct Evacuation {
  const CollectionPlan *plan;
  uint32_t step;
  size_t left_bytes;
} Evacuation;

Evacuation evacuation_begin(const CollectionPlan *plan);
/* Whether to empty the chain that starts at `first`. Ask once for each chain, before condemning it.
 */
bool evacuation_takes(Evacuation *evacuation, const Block *first);
