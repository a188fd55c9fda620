/* Keeps constant objects in registers through a loop. The collector can move such an object, so
 * each block that uses it loads it from its handle, unless it is copied before the loop. */

#include "jit/opt/loops/loops.h"

#define MIN_TRIPS 3.0F /* the iterations, for each entry, that make a loop worth it */

typedef LIST(Node *) Copies;

static Node *copy_before(Graph *graph, const Loop *loop, Copies *copies, Node *object) {
  for (uint32_t i = 0; i < copies->count; i++) {
    if (copies->items[i]->inputs[0] == object) return copies->items[i];
  }
  Node *copy = IR_NODE(graph, IR_REINTERPRET, TYPE_REFERENCE, object);
  ir_insert_before(loop_preheader(loop)->last, copy);
  LIST_PUSH(graph->arena, copies, copy);
  return copy;
}

static void hoist_from(Graph *graph, const Loop *loop) {
  Copies copies = {0};
  FOR_EACH_LOOP_NODE(node, graph, loop) {
    if (node->op != IR_LOAD && node->op != IR_STORE) continue;
    Node *base = ir_input(node, 0); /* an OBJECT is a constant, which never moves if `fixed` */
    if (base->op == IR_OBJECT && !base->object.fixed && !node->block->is_cold)
      node->inputs[0] = copy_before(graph, loop, &copies, base);
  }
}

void hoist_constants(Graph *graph) {
  Writes **writes = writes_of_loops(graph);
  for (uint32_t i = 0; i < graph->loops.count; i++) {
    const Loop *loop = graph->loops.items[i];
    if (!loop->has_inner && loop_trips(loop) >= MIN_TRIPS && !writes[loop->header->id]->has_call)
      hoist_from(graph, loop);
  }
}
