/* The worklist of a data-flow analysis, and the limit on that analysis's time and memory. The limit
 * keeps a contrived method from stalling the VM.
 *
 * Nodes are taken in sweeps, up and down by turns. If they are numbered in the direction of flow, a
 * method without loops is done in one sweep, and even a long chain of backward branches needs only
 * two. */
#pragma once

#include "classfile/analysis/flow.h"

typedef struct Worklist {
  const Arena *arena;
  uint64_t *pending;
  uint32_t pending_count, word_count;
  uint32_t position;
  bool is_descending;
  bool is_limited;
  size_t start_bytes;
  size_t steps; /* the analysis adds one for each instruction or edge that it looks at */
} Worklist;

/* Whether the method's sets can be more than a word. If not, and if it has no subroutines, a node
 * changes at most 64 times and needs no memory for it, so no limit applies. */
static inline bool worklist_is_wide(const Bytecode *code) {
  return code->max_locals > 64 || code->max_stack > 64;
}

Worklist worklist_new(Arena *arena, const Flow *flow, uint32_t node_count);
void worklist_add(Worklist *list, uint32_t node);
bool worklist_is_past_limit(const Worklist *list);
/* Takes the next node. Returns false once the list is empty, or the limit is passed. */
bool worklist_take(Worklist *list, uint32_t *node);
/* Returns false and fills `error` if the analysis has passed the limit. */
bool worklist_check(const Worklist *list, const Bytecode *code, ClassFileError *error);
