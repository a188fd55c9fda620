/* Dead code elimination, by mark and sweep from the nodes that have an effect. */
#include "jit/opt/passes/passes.h"

typedef struct Marker {
  Graph *graph;
  bool *is_live; /* by id */
  Node **marked;
  uint32_t marked_count, scanned_count;
} Marker;

static void mark(Marker *m, Node **use) {
  Node *node = *use = ir_resolve(*use); /* follows it to whatever has replaced it */
  if (!node || m->is_live[node->id]) return;
  m->is_live[node->id] = true;
  m->marked[m->marked_count++] = node;
}

static void mark_state(Marker *m, FrameState *state) {
  for (; state && state->mark != m->graph->mark; state = state->caller) {
    state->mark = m->graph->mark;
    for (uint32_t i = 0; i < state_value_count(state); i++) mark(m, &state->values[i]);
  }
}

static void mark_from(Marker *m, Node *root) {
  mark(m, &root);
  while (m->scanned_count < m->marked_count) {
    Node *node = m->marked[m->scanned_count++];
    for (uint32_t i = 0; i < node->input_count; i++) mark(m, &node->inputs[i]);
    mark(m, &node->dependence); /* the PROOF that it is safe */
    mark_state(m, node->state);
  }
}

static Marker mark_and_sweep(Graph *graph) {
  Marker m = {graph, ARENA_NEW(graph->arena, bool, graph->node_count),
              ARENA_NEW(graph->arena, Node *, graph->node_count), 0, 0};
  graph->mark++;
  for (uint32_t i = 0; i < graph->blocks.count; i++) {
    IrBlock *block = graph->blocks.items[i];
    FOR_EACH_NODE(node, block) {
      if (ir_is(node, IR_EFFECT | IR_ENDS)) mark_from(&m, node);
    }
    if (!ir_is_header(block)) block->state = NULL;
    mark_state(&m, block->state);
  }
  FOR_EACH_GRAPH_NODE(node, graph) {
    if (!m.is_live[node->id]) ir_remove(node);
  }
  return m;
}

void remove_dead_nodes(Graph *graph) { mark_and_sweep(graph); }

void finish_graph(Graph *graph) { /* also numbers the nodes densely, for the back end */
  Marker m = mark_and_sweep(graph);
  graph->node_count = graph->proof_count = 0;
  graph->constants = NULL;
  FOR_EACH_GRAPH_NODE(node, graph) node->id = graph->node_count++;
  for (uint32_t i = 0; i < m.marked_count; i++) {
    if (!m.marked[i]->block) m.marked[i]->id = graph->node_count++;
  }
}
