/* Removes the safepoint poll of a loop whose every iteration runs an inner loop that polls. A call
 * is not enough, as a callee with neither calls nor loops leaves polling to its caller. */
#include "jit/opt/loops/loops.h"

static void remove_poll(const Loop *loop) {
  Node *own = loop->header->first; /* the header's predecessor 1, below, is a back edge */
  while (own && own->op != IR_POLL) own = own->next;
  for (const IrBlock *block = loop->header->predecessors.items[1];
       own && block != loop->header->dominator; block = block->dominator) {
    FOR_EACH_NODE(node, block) {
      if (node == own || node->op != IR_POLL || !loop_always_runs(loop, block)) continue;
      ir_remove(own);
      return;
    }
  }
}

void remove_needless_polls(Graph *graph) {
  for (uint32_t i = graph->loops.count; i-- > 0;) remove_poll(graph->loops.items[i]);
  /* Nothing moves out of loops any more, and these would only keep values alive. */
  for (uint32_t i = 0; i < graph->loops.count; i++) graph->loops.items[i]->header->state = NULL;
}
