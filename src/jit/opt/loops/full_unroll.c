/* Full unrolling: a loop of a few iterations, known in advance, becomes copies of its body. Its
 * indices become constants, so scalar replacement can remove a small array, as of varargs. */
#include "jit/opt/loops/loop_copier.h"
#include "jit/opt/passes/passes.h"

enum { MAX_ITERATIONS = 16, MAX_NODES = 160 };

/* Returns more than MAX_ITERATIONS if the count is larger than that, or unknown. */
static uint32_t iteration_count(const CountedLoop *counted) {
  const Node *start = ir_input(counted->variable, 0);
  if (!ir_is_constant(start) || !ir_is_constant(counted->limit)) return MAX_ITERATIONS + 1;
  int64_t sign = counted->stride > 0 ? 1 : -1,
          end = sign * counted->limit->bits + counted->includes_limit;
  uint32_t count = 0;
  for (int64_t value = start->bits; sign * value < end && count <= MAX_ITERATIONS; count++) {
    value += counted->stride;
    if (value != (int32_t)value) return MAX_ITERATIONS + 1;
  }
  return count;
}

/* The header stays, for what it does before its test fails. */
static void unroll_fully(Graph *graph, const Loop *loop, uint32_t count) {
  IrBlock *header = loop->header, *last = loop_preheader(loop);
  LoopCopier copier = copier_of(graph, loop);
  copier.scale = 1 / MAX(loop_trips(loop) - 1, 1); /* of the copied blocks' frequencies */
  float frequency = last->frequency;
  FOR_EACH_PHI(phi, header) copier.copies[phi->id] = ir_input(phi, 0);
  last->successors.count = 0;
  for (uint32_t i = 0; i < count; i++) last = copier_add_iteration(&copier, last);
  LIST_PUSH(graph->arena, &last->successors, header);
  header->predecessors.items[0] = last;
  FOR_EACH_NODE(node, header) {
    if (node->op == IR_PHI) node->inputs[0] = copier.copies[node->id];
    if (node->op == IR_POLL) ir_remove(node);
  }
  ir_remove_edge(header,
                 header->successors.items[ir_is_in_loop(header->successors.items[1], loop)]);
  header->frequency = frequency;
  ir_become(header->last, IR_JUMP);
}

void fully_unroll_loops(Graph *graph) {
  facts_forget(graph);
  bool has_changed = false;
  for (uint32_t i = 0; i < graph->loops.count; i++) {
    CountedLoop counted;
    uint32_t size = copyable_size(graph, graph->loops.items[i], &counted); /* in nodes; 0: unfit */
    bool is_candidate = size && !counted_loop_is_long(&counted);
    uint32_t count = is_candidate ? iteration_count(&counted) : MAX_ITERATIONS + 1;
    if (count > MAX_ITERATIONS || count * size > MAX_NODES ||
        loop_has_early_exit(graph, graph->loops.items[i]))
      continue;
    unroll_fully(graph, graph->loops.items[i], count);
    has_changed = true;
  }
  if (!has_changed) return;
  order_blocks(graph);
  simplify(graph);
  remove_redundant_phis(graph);
  remove_dead_nodes(graph);
  fully_unroll_loops(graph); /* the loops around them may be next */
}
