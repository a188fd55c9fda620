/* Removes the locks of objects that are allocated, but that no other thread can reach. Each frame
 * state between a lock and its unlock lists the object, and deoptimization locks it after all. */
#include "jit/opt/passes/confinement.h"
#include "jit/opt/passes/passes.h"
#include "runtime/debugging.h"

/* A list of locks is as state_elided_locks gives it. */
typedef struct Elider {
  Graph *graph;
  Confinement *confinement;
  Node **held_at_end; /* by block */
} Elider;

static bool is_elided(const Elider *e, Node *node) {
  return (node->op == IR_LOCK || node->op == IR_UNLOCK) &&
         is_confined(e->confinement, ir_input(node, 0));
}

static Node *held_at_start(const Elider *e, const IrBlock *block) {
  return block->dominator ? e->held_at_end[block->predecessors.items[0]->id] : NULL;
}

static Node *held_after(const Elider *e, Node *node, Node *held) {
  if (node->op == IR_UNLOCK) return held->inputs[ELIDED_OLDER];
  return IR_NODE(e->graph, IR_VIRTUAL, TYPE_REFERENCE, node->inputs[0], held);
}

static bool are_same_locks(const Node *a, const Node *b) {
  while (a && b && a->inputs[ELIDED_OBJECT] == b->inputs[ELIDED_OBJECT]) {
    a = a->inputs[ELIDED_OLDER];
    b = b->inputs[ELIDED_OLDER];
  }
  return a == b;
}

/* Whether each unlock is of the very node that was locked last, on all paths to it. The bytecode is
 * balanced, but two nodes may stand for one object. */
static bool match_locks(const Elider *e) {
  for (uint32_t i = 0; i < e->graph->blocks.count; i++) {
    Node *held = held_at_start(e, e->graph->blocks.items[i]);
    FOR_EACH_NODE(node, e->graph->blocks.items[i]) {
      if (!is_elided(e, node)) continue;
      if (node->op == IR_UNLOCK && (!held || held->inputs[ELIDED_OBJECT] != node->inputs[0]))
        return false;
      held = held_after(e, node, held);
    }
    e->held_at_end[i] = held;
  }
  for (uint32_t i = 0; i < e->graph->blocks.count; i++) {
    const IrBlock *block = e->graph->blocks.items[i];
    for (uint32_t j = 0; j < block->successors.count; j++) {
      if (!are_same_locks(e->held_at_end[i], held_at_start(e, block->successors.items[j])))
        return false;
    }
  }
  return true;
}

static FrameState *with_locks(const Elider *e, FrameState *state, Node *held) {
  if (!state || !held) return state;
  FrameState *copy = ir_copy_state(e->graph, state);
  state_set_elided_locks(copy, held);
  return copy;
}

static void elide_in(const Elider *e, IrBlock *block) {
  Node *held = held_at_start(e, block);
  block->state = with_locks(e, block->state, held);
  FOR_EACH_NODE(node, block) {
    if (is_elided(e, node)) {
      held = held_after(e, node, held);
      ir_remove(node);
    } else {
      node->state = with_locks(e, node->state, held);
    }
  }
}

static bool locks_and_allocates(const Graph *graph) {
  bool locks = false, allocates = false;
  FOR_EACH_GRAPH_NODE(node, graph) {
    locks |= node->op == IR_LOCK;
    allocates |= ir_is_allocation(node);
  }
  return locks && allocates;
}

void elide_locks(Graph *graph) {
  if (debug_has_need(NEED_MONITORS) || !locks_and_allocates(graph)) return;
  Elider e = {graph, confinement_analyze(graph),
              ARENA_NEW(graph->arena, Node *, graph->blocks.count)};
  if (!match_locks(&e)) return;
  for (uint32_t i = 0; i < graph->blocks.count; i++) elide_in(&e, graph->blocks.items[i]);
}
