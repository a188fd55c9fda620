/* Chains of operations in which each needs the result of the last. A processor overlaps all else,
 * so a loop whose turns are chained runs no faster than its longest chain, and other work beside
 * that chain is free. */
#pragma once

#include "counters/cost/cost_plan.h"
#include "counters/cost/operations.h"

typedef struct ChainCall {
  const Operation *call;
  uint32_t argument; /* with the receiver as 0 */
} ChainCall;

typedef struct Chain {
  uint32_t clocks; /* without those in its calls, which only the callees know */
  uint32_t call_count;
  ChainCall calls[MAX_CHAIN_CALLS];
} Chain;

/* These find the longest chain, or return false if there is none worth the name. Where it passes
 * through a load, they mark its operations as chased. */

/* From a loop's phi or a parameter to `end`. */
bool chain_between(const Operations *operations, const Operation *start, Operation *end,
                   Chain *chain);
/* From the load of what `store` stored the last time, to what it stores now. */
bool chain_through_memory(const Operations *operations, const Operation *store, Chain *chain);
