/* What the parts of the vectorizer share. They translate a loop's body into nodes on vectors, in a
 * block that is no part of the graph, and those into the steps of a VectorKernel. vectorize.c puts
 * that in the graph, behind the tests that make it safe. */
#pragma once

#include "jit/opt/lanes/lanes.h"
#include "jit/opt/loops/vectorize.h"

typedef struct Stream {
  Node *base;  /* a reference; null if `index` is an address */
  Node *index; /* an int that counts elements, or if the stream is raw a long that counts bytes */
  bool is_stored;
  bool is_conditional; /* the loop loads it in only some iterations */
} Stream;

/* What is known of one of the loop's nodes. */
typedef struct Translation {
  const Node *node;
  Node *vector; /* NULL if that is impossible, or has yet to be tried */
  bool is_tried;
  bool has_sum; /* it is computed from the sum */
} Translation;

typedef struct Vectorizer {
  Cursor *at;
  const Loop *loop;
  Node **starts; /* by id: the value of each of the header's phis before the kernel */
  /* TYPE_VOID, or the type below int of all the lanes, which then have the low bits of ints.
   * Otherwise lanes have their nodes' types. */
  Type narrow_type;
  int32_t direction;   /* 1 if the loop moves up through its streams, -1 if down, and 0 at first */
  Node *sum;           /* the one phi that does not move by a constant, if any */
  Operation reduction; /* by which it takes in each iteration's part */
  /* On the repeatable schedule: what an iteration stores in Thread.steps_left. */
  Node *quantum_left;
  bool has_store, is_access_after_store;

  Cursor body;
  LIST(Translation *) translations;
  LIST(Node *) counters; /* the phis of `body` whose lanes are consecutive numbers */
  Node *loop_last;       /* the last node of `body` that is repeated */

  VectorKernel kernel;
  Stream streams[MAX_STREAMS];
  Node *scalars[MAX_VECTOR_REGS];
} Vectorizer;

/* The lanes for a scalar of that type. */
static inline Lanes lanes_for(const Vectorizer *v, Type type) {
  return (Lanes){(Cursor *)&v->body, v->narrow_type == TYPE_VOID ? type : v->narrow_type,
                 v->kernel.lane_count};
}

/* ---- vector_slopes.c ---- */

bool is_linear(const Vectorizer *v, Node *node);
/* Whether the node moves by `step` in each iteration, in the one direction of the whole loop. */
bool moves_by(Vectorizer *v, Node *node, int64_t step);

/* ---- vector_values.c ---- */

Translation *translation_of(Vectorizer *v, Node *node);
/* Leaves out the narrowings that keep at least the bits of `type`. */
Node *low_bits_of(Node *node, Type type);
/* The node's values in consecutive iterations, or NULL. */
Node *vector_of(Vectorizer *v, Node *node);
/* Ends the loop with the next values of its phis, and follows it with the sum of the lanes. */
bool update_variables(Vectorizer *v);

/* ---- vector_body.c and vector_steps.c ---- */

/* Fills in the kernel, the streams and the scalars. False if the loop does not suit. */
bool translate_body(Vectorizer *v, const Node *test);
/* False if there are too many steps, or too few registers. */
bool make_steps(Vectorizer *v);
