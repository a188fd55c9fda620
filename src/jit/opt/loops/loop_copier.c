/* Copies the iterations of a counted loop, for unrolling, and decides which loops can be copied. */
#include "jit/opt/loops/loop_copier.h"

enum { MAX_GRAPH_NODES = 20000 };

static bool is_early_exit(const Loop *loop, const IrBlock *block) {
  for (uint32_t i = 0; i < block->successors.count && block != loop->header; i++) {
    if (!ir_is_in_loop(block->successors.items[i], loop)) return true;
  }
  return false;
}

bool loop_has_early_exit(const Graph *graph, const Loop *loop) {
  for (uint32_t i = loop->header->id; i <= loop->last->id; i++) {
    if (is_early_exit(loop, graph->blocks.items[i])) return true;
  }
  return false;
}

/* The nodes in an iteration, or 0 if it is unfit. The header must test the unstepped variable. */
uint32_t copyable_size(const Graph *graph, const Loop *loop, CountedLoop *counted) {
  if (loop->has_inner || loop->header->predecessors.count != 2 ||
      ir_size(graph) > MAX_GRAPH_NODES || !loop_is_counted(loop, counted) || counted->tests_next ||
      counted->test != loop->header->last)
    return 0;
  uint32_t size = 0;
  bool has_effect = false;
  for (uint32_t i = loop->header->id; i <= loop->last->id; i++) {
    const IrBlock *block = graph->blocks.items[i];
    FOR_EACH_NODE(node, block) {
      size += node->op != IR_POLL && node->op != IR_PHI && node->op != IR_PROOF;
      has_effect |= ir_is(node, IR_EFFECT) && node->op != IR_POLL && node->op != IR_GUARD;
    }
    if (has_effect && is_early_exit(loop, block)) return 0;
  }
  return size;
}

LoopCopier copier_of(Graph *graph, const Loop *loop) {
  return (LoopCopier){graph,
                      loop,
                      graph->node_count,
                      ARENA_NEW(graph->arena, Node *, graph->node_count),
                      ARENA_NEW(graph->arena, IrBlock *, loop->last->id - loop->header->id + 1),
                      1,
                      {0}};
}

Node *copier_map(void *context, Node *node) {
  const LoopCopier *c = context;
  return node && node->id < c->id_count && c->copies[node->id] ? c->copies[node->id] : node;
}

static void copy_nodes(LoopCopier *c, const IrBlock *from, IrBlock *to) {
  bool is_header = from == c->loop->header;
  FOR_EACH_NODE(node, from) {
    if (node->op == IR_POLL || (is_header && node->op == IR_PHI)) continue;
    Node *copy = ir_copy(c->graph, node);
    for (uint32_t i = 0; i < node->input_count; i++)
      copy->inputs[i] = copier_map(c, node->inputs[i]);
    copy->dependence = copier_map(c, node->dependence);
    copy->state = state_substitute(c->graph, node->state, copier_map, c);
    if (is_header && node == from->last) ir_become(copy, IR_JUMP);
    ir_append(to, copy);
    c->copies[node->id] = copy; /* copier_map now gives it in place of the original */
  }
}

static void add_exit(LoopCopier *c, IrBlock *from, const IrBlock *like) {
  IrBlock *exit = ir_new_block(c->graph);
  exit->frequency = like->frequency * c->scale;
  ir_append(exit, ir_new(c->graph, IR_JUMP, TYPE_VOID, 0));
  ir_add_edge(c->graph, from, exit);
  LIST_PUSH(c->graph->arena, &c->exits, exit);
}

/* Copies one iteration, from the empty block `first` on. Returns the latch's copy, unlinked. */
static IrBlock *copy_body(LoopCopier *c, IrBlock *first) {
  Graph *graph = c->graph;
  const IrBlock *header = c->loop->header;
  uint32_t count = c->loop->last->id - header->id + 1;
  for (uint32_t i = 0; i < count; i++) {
    const IrBlock *block = graph->blocks.items[header->id + i];
    IrBlock *copy = c->block_copies[i] = i ? ir_new_block(graph) : first;
    copy->frequency = block->frequency * c->scale; /* its share of the executions */
    copy_nodes(c, block, copy);
    for (uint32_t j = 0; i > 0 && j < block->predecessors.count; j++) {
      LIST_PUSH(graph->arena, &copy->predecessors,
                c->block_copies[block->predecessors.items[j]->id - header->id]);
    }
  }
  for (uint32_t i = 0; i < count; i++) {
    const IrBlock *block = graph->blocks.items[header->id + i];
    for (uint32_t j = 0; j < block->successors.count; j++) {
      const IrBlock *next = block->successors.items[j];
      if (!ir_is_in_loop(next, c->loop)) {
        if (block != header) add_exit(c, c->block_copies[i], next);
      } else if (next != header) {
        LIST_PUSH(graph->arena, &c->block_copies[i]->successors,
                  c->block_copies[next->id - header->id]);
      }
    }
  }
  return c->block_copies[header->predecessors.items[1]->id - header->id];
}

/* Moves all the header's phis on to their next values at once. */
static void advance(LoopCopier *c) {
  const IrBlock *header = c->loop->header;
  LIST(Node *) next = {0};
  FOR_EACH_PHI(phi, header) LIST_PUSH(c->graph->arena, &next, copier_map(c, phi->inputs[1]));
  FOR_EACH_PHI(phi, header) c->copies[phi->id] = *next.items++;
}

IrBlock *copier_add_iteration(LoopCopier *c, IrBlock *after) {
  c->exits.count = 0;
  IrBlock *first = ir_new_block(c->graph);
  ir_add_edge(c->graph, after, first);
  IrBlock *latch = copy_body(c, first);
  advance(c);
  return latch;
}
