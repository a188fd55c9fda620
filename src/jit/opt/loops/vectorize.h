/* Vectorized loops. A loop whose body is one block of loads, arithmetic and stores becomes a single
 * node, which runs whole vectors of iterations ahead of the scalar loop. So its vectors are no
 * values of the graph, and neither the register allocator nor deoptimization knows of them. */
#pragma once

#include "jit/asm/masm_vector.h"
#include "jit/opt/loops/loops.h"

/* A stream is memory that the loop loads or stores at consecutive places. */
enum { MAX_STREAMS = 8, MAX_VECTOR_REGS = 12, MAX_VECTOR_STEPS = 48 };

typedef enum StepKind {
  STEP_LOAD,
  STEP_STORE,
  STEP_COMPUTE,
  STEP_SHIFT,
  STEP_CONVERT,
  STEP_MULTIPLY_ADD
} StepKind;

/* Vector registers are numbered from 0 here. */
typedef struct VectorStep {
  uint8_t kind; /* a StepKind */
  uint8_t op;   /* as VectorUnit has them; of a conversion, the Type that it starts from */
  uint8_t type; /* of the lanes */
  uint8_t to, left;
  uint8_t right; /* a register, a stream, or the count of a shift */
  uint8_t third;
} VectorStep;

/* An IR_VECTOR_LOOP's inputs are the number of iterations, which fill whole vectors or are none; a
 * base and a first index for each stream, which counts bytes if that is raw; and the scalars, which
 * fill the first registers. If the node has a result, the first register accumulates it by
 * `reduction`. */
typedef struct VectorKernel {
  uint8_t lane_count;
  uint8_t reduction;
  uint8_t stream_count, scalar_count, reg_count, step_count;
  /* It then leaves in Thread.vector_shortfall how many iterations it did not do, negated. */
  bool may_fault;
  uint16_t counters; /* the set of the scalars to which each int lane adds its own number */
  uint8_t scalar_types[MAX_VECTOR_REGS];
  Access streams[MAX_STREAMS];
  VectorStep steps[MAX_VECTOR_STEPS];
} VectorKernel;

/* Puts a vector loop at `at`, for as many as it can of the next `trips` (not negative) iterations.
 * `values` has the value of each of the header's phis there, by id, and is brought up to date. */
void vectorize_ahead(Cursor *at, const Loop *loop, const CountedLoop *counted, Node *trips,
                     Node **values);
