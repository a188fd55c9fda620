/* Copying the iterations of a counted loop, one after another. */
#pragma once

#include "jit/opt/loops.h"

typedef struct LoopCopier {
  Graph *graph;
  const Loop *loop;
  uint32_t id_count;
  /* By id: what stands for each node of the loop. Those of the header's phis start the next
   * iteration. */
  Node **copies;
  IrBlock **block_copies; /* by id, from the header's */
  float scale;            /* of frequencies */
} LoopCopier;

/* How many nodes an iteration has. 0 unless the loop is innermost, counted, and left only by the
 * test that ends its header. */
uint32_t copyable_size(const Graph *graph, const Loop *loop, CountedLoop *counted);
/* The graph has no forwarding pointers, and its facts have been forgotten. */
LoopCopier copier_of(Graph *graph, const Loop *loop);
/* A Substitution, whose context is a LoopCopier. */
Node *copier_map(void *context, Node *node);
/* Adds an iteration without its test or poll, as a successor of `after`. Returns its last block,
 * which ends in a jump but has no successor yet. */
IrBlock *copier_add_iteration(LoopCopier *c, IrBlock *after);
