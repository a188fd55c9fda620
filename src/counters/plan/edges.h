/* Edge profiling: counts every instruction of a method with the fewest counters. This module is
 * pure graph work on a method's control flow, and knows nothing of threads or compiled code.
 *
 * Control that enters a block also leaves it, so the counts of a method's edges are not
 * independent. Given the counts of the edges outside a spanning tree of the flow graph, those of
 * the tree follow, from the leaves inward (Knuth, TAOCP 2.3.4.1; Ball and Larus, 1994). The tree
 * takes the returns and the edges in the deepest loops. A method without branches then has one
 * counter, and each branch adds one.
 *
 * One more node, `outside`, stands for the rest of the program. A call is an edge from it, and so
 * is each re-entry: the start of a handler, or the instruction after a `jsr`. Those edges are
 * always counted. Returns and `ret` are edges to `outside`.
 *
 * Control can also stop within a block, because an exception leaves it or because the frame is
 * still there when the counts are read. The runtime counts such a "stop" at its instruction, and
 * the stop balances the block's equation like one more outgoing edge. */
#pragma once

#include "classfile/analysis/flow.h"

enum { CALL_COUNTER = 0, NO_COUNTER = UINT32_MAX };

typedef struct CountedBlock {
  uint16_t start, last; /* the bcis of its first and last instructions */
  uint32_t first_edge;  /* the index of its first outgoing edge */
  /* For the plan to fill in: its instructions, if they count as nothing but bytecodes; else 0. */
  uint16_t plain_length;
} CountedBlock;

typedef struct CountedEdge {
  uint32_t from, to; /* indices of blocks */
  uint32_t counter;  /* its index, or NO_COUNTER for an edge of the spanning tree */
} CountedEdge;

/* One step of solving the equations: by now, the count of `edge` is the only unknown among those
 * that enter and leave `block`. */
typedef struct Deduction {
  uint32_t block, edge;
} Deduction;

typedef struct EdgePlan {
  uint32_t outside; /* the index of that node, and so the number of real blocks */
  uint32_t edge_count, deduction_count;
  uint32_t counter_count; /* with CALL_COUNTER, whose edge is not listed */
  CountedBlock *blocks;   /* in the order of the bytecode, and then `outside` */
  CountedEdge *edges;     /* by `from`, then `to`; no two have the same ends */
  Deduction *deductions;
} EdgePlan;

/* Chooses the edges to count. The result lives in `arena`, and does not point into `flow`. */
EdgePlan edges_plan(Arena *arena, const Flow *flow);

/* Returns the index of the block that holds `bci`. */
uint32_t edges_block_at(const EdgePlan *plan, Bci bci);
/* Returns the edge from block number `from` to the block that starts at `to_bci`, or NULL. */
const CountedEdge *edges_find(const EdgePlan *plan, uint32_t from, Bci to_bci);

/* From the counters and each block's stops, finds how often each edge was taken and each block
 * entered. `entries` has room for `outside` too. */
void edges_solve(const EdgePlan *plan, const uint64_t *counters, const uint64_t *stops,
                 uint64_t *taken, uint64_t *entries);

/* The reverse, where nothing has stopped. From what an entry into each block is worth, finds what a
 * 1 in each counter is worth. A worth is `width` numbers. `worths` has one for each block and for
 * `outside`, and then as many zeroed ones, which are used up. */
void edges_weigh(const EdgePlan *plan, size_t width, uint64_t *worths, uint64_t *weights);
