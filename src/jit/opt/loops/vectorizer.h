/* What the two halves of the vectorizer share. vector_steps.c translates a loop's body into a
 * VectorKernel, and vectorize.c puts that in the graph, behind the tests that make it safe. */
#pragma once

#include "jit/opt/loops/vectorize.h"

typedef struct Stream {
  Node *base;  /* a reference; null if `index` is an address */
  Node *index; /* an int that counts elements, or if the stream is raw a long that counts bytes */
  bool is_stored;
} Stream;

/* Until registers are assigned, a step's operands are values: a scalar's index, or FIRST_RESULT
 * plus that of the step which made it. */
enum {
  FIRST_RESULT = MAX_VECTOR_REGS,
  VALUE_COUNT = FIRST_RESULT + MAX_VECTOR_STEPS,
  NO_VALUE = UINT8_MAX
};

typedef struct Vectorizer {
  Cursor *at;
  const VectorUnit *unit;
  const Loop *loop;
  Node **starts; /* by id: the value of each of the header's phis before the kernel */
  /* TYPE_VOID, or the type below int of all the lanes. The sums, products and left shifts of ints
   * need no more bits of their operands than they give. Otherwise lanes have their nodes' types. */
  Type narrow_type;
  int32_t direction; /* 1 if the loop moves up through its streams, -1 if down, and 0 at first */
  Node *sum;         /* the one phi that does not move by a constant, if any */
  Node
      *quantum_left; /* on the repeatable schedule: what an iteration stores in Thread.steps_left */
  VectorKernel kernel;
  Stream streams[MAX_STREAMS];
  Node *values[VALUE_COUNT];
} Vectorizer;

/* Fills in the kernel, registers included, and the streams. False if the loop does not suit. */
bool translate_to_steps(Vectorizer *v, const Node *test);
