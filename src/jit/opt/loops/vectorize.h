/* Vectorized loops. A loop whose body only loads, computes, chooses and stores becomes a single
 * node, which runs whole vectors of iterations ahead of the scalar loop. So its vectors are no
 * values of the graph, and neither the register allocator nor deoptimization knows of them. */
#pragma once

#include "jit/asm/masm_vector.h"
#include "jit/opt/loops/loops.h"

/* A stream is memory that the loop loads or stores at consecutive places. */
enum { MAX_STREAMS = 8, MAX_VECTOR_REGS = 14, MAX_VECTOR_STEPS = 96 };

/* Its node is in no block of the graph. It is an IR_VECTOR; a LOAD or STORE, whose `index` is that
 * of its stream; or a PHI, which copies the first value of a register that the loop updates. */
typedef struct VectorStep {
  const Node *node;
  uint8_t to, inputs[3]; /* vector registers, which are numbered from 0 here */
  uint8_t scalar;        /* which one is broadcast, unless that is a constant */
} VectorStep;

static inline bool is_broadcast(const Node *node) {
  return node->op == IR_VECTOR && node->lanes.op == LANES_BROADCAST;
}

/* An IR_VECTOR_LOOP's inputs are the number of iterations, which fill whole vectors or are none; a
 * base and a first index for each stream, which counts bytes if that is raw; and the scalars. If
 * the node has a result, that is the last step's, or `identity` after no iterations. */
typedef struct VectorKernel {
  uint8_t lane_count, stream_count, scalar_count, reg_count;
  uint8_t loop_start, loop_end, step_count; /* the steps before and after the loop run once */
  /* It then leaves in Thread.vector_shortfall how many iterations it did not do, negated. */
  bool may_fault;
  int64_t identity;
  Access streams[MAX_STREAMS];
  VectorStep steps[MAX_VECTOR_STEPS];
} VectorKernel;

/* Puts a vector loop at `at`, for as many as it can of the next `trips` (not negative) iterations.
 * `values` has the value of each of the header's phis there, by id, and is brought up to date. */
void vectorize_ahead(Cursor *at, const Loop *loop, const CountedLoop *counted, Node *trips,
                     Node **values);
