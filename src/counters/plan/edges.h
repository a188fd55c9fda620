/* Counting a method's instructions with the fewest counters.
 *
 * Control that enters a block also leaves it, so the counts of a method's edges are not
 * independent: given those outside a spanning tree of its flow graph, the rest follow, from the
 * leaves inward (Knuth, TAOCP 2.3.4.1; Ball and Larus, 1994). The tree takes the returns and the
 * edges in the deepest loops. A method without branches then has one counter, and each branch adds
 * one.
 *
 * One more node, `outside`, stands for the rest of the program. Calls, handlers and the returns
 * from subroutines are edges from it, which are always counted. Returns and `ret` are edges to it.
 *
 * Control can also stop within a block: an exception leaves, or the frame is still there when the
 * counts are read. Such a stop is counted at its instruction, by the runtime, and balances the
 * block's equation like one more way out. */
#pragma once

#include "classfile/analysis/flow.h"

enum { CALL_COUNTER = 0, NO_COUNTER = UINT32_MAX };

typedef struct CountedBlock {
  uint16_t start, last; /* the bcis of its first and last instructions */
  uint32_t first_edge;  /* of those that leave it */
} CountedBlock;

typedef struct CountedEdge {
  uint32_t from, to; /* blocks */
  uint32_t counter;  /* NO_COUNTER in the tree */
} CountedEdge;

/* The count of `edge` is the only unknown of `block`'s equation. */
typedef struct Deduction {
  uint32_t block, edge;
} Deduction;

typedef struct EdgePlan {
  uint32_t outside; /* also the number of blocks */
  uint32_t edge_count, deduction_count;
  uint32_t counter_count; /* with CALL_COUNTER, whose edge is not listed */
  CountedBlock *blocks;   /* in the order of the bytecode, and then `outside` */
  CountedEdge *edges;     /* by `from`, then `to`; no two have the same ends */
  Deduction *deductions;
} EdgePlan;

/* The plan lives in `arena`, and does not need the flow. */
EdgePlan edges_plan(Arena *arena, const Flow *flow);

/* The block that holds `bci`. */
uint32_t edges_block_at(const EdgePlan *plan, Bci bci);
/* The edge from the block `from` to the one that starts at `to_bci`, or NULL. */
const CountedEdge *edges_find(const EdgePlan *plan, uint32_t from, Bci to_bci);

/* From the counters and each block's stops, finds how often each edge was taken and each block
 * entered. `entries` has room for `outside` too. */
void edges_solve(const EdgePlan *plan, const uint64_t *counters, const uint64_t *stops,
                 uint64_t *taken, uint64_t *entries);
