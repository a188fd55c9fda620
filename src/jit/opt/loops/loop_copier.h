/* Copies the iterations of a counted loop one after another, for unroll.c and full_unroll.c. The
 * original loop is unchanged. The caller links the copies in, and orders the blocks again. */
#pragma once

#include "jit/opt/loops/loops.h"

typedef struct LoopCopier {
  Graph *graph;
  const Loop *loop;
  uint32_t id_count; /* the number of nodes before any was copied */
  /* The copy of each node, by id. Those of the header's phis start the next iteration. */
  Node **copies;
  IrBlock **block_copies; /* by id, from the header's */
  float scale;            /* of frequencies */
  /* The newest iteration's early exits. Each ends in a jump, but has no successor yet. */
  LIST(IrBlock *) exits;
} LoopCopier;

/* How many nodes an iteration has. 0 unless the loop is innermost, counted by the test that ends
 * its header, and otherwise left only by an iteration that has had no effect yet. */
uint32_t copyable_size(const Graph *graph, const Loop *loop, CountedLoop *counted);

/* Whether the loop can be left other than by the test that ends its header. */
bool loop_has_early_exit(const Graph *graph, const Loop *loop);
/* The graph has no forwarding pointers, and its facts have been forgotten. */
LoopCopier copier_of(Graph *graph, const Loop *loop);
/* A Substitution, whose context is a LoopCopier. */
Node *copier_map(void *context, Node *node);
/* Adds an iteration without its test or poll, as a successor of `after`. Returns its last block,
 * which ends in a jump but has no successor yet. */
IrBlock *copier_add_iteration(LoopCopier *c, IrBlock *after);
