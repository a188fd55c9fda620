/* Skips the iterations of a counted loop that only steps its variables: they start with the values
 * that they would have when its test is about to fail. The loop stays for that last test, so its
 * exit and frame states are as they were, and so is a variable that wraps around instead. */
#include "jit/opt/loops/loops.h"

/* What each iteration adds to the phi, or NULL if that varies. */
static Node *step_of(const Loop *loop, Node *phi) {
  Node *next = ir_input(phi, 1);
  if (next->op != IR_ADD || (phi->type != TYPE_INT && phi->type != TYPE_LONG)) return NULL;
  uint32_t own = ir_input(next, 1) == phi;
  Node *step = ir_input(next, 1 - own);
  return ir_input(next, own) == phi && loop_is_invariant(loop, step) ? step : NULL;
}

static bool has_no_effect(const Loop *loop, Node *node) {
  if (node->op == IR_PHI) return node->block == loop->header && step_of(loop, node);
  return ir_is(node, IR_PURE) || node->op == IR_POLL || node->op == IR_PROOF || node->op == IR_JUMP;
}

static bool only_steps(const Graph *graph, const Loop *loop, const CountedLoop *counted) {
  FOR_EACH_LOOP_NODE(node, graph, loop) {
    if (node != counted->test && !has_no_effect(loop, node)) return false;
  }
  return true;
}

/* As a long: how many times in a row the test passes before the variable could wrap. */
static Node *passing_count(Cursor *at, const CountedLoop *counted) {
  Node *first = ir_input(counted->variable, 0); /* `tests_next`: the test is of the stepped value */
  if (counted->tests_next) first = put_with_constant(at, IR_ADD, first, counted->stride);
  Node *span = put_binary(at, IR_SUBTRACT, counted_loop_bound(at, counted),
                          put_unary(at, IR_CONVERT, TYPE_LONG, first));
  Node *count = put_with_constant(
      at, IR_DIVIDE, put_with_constant(at, IR_ADD, span, counted->stride), counted->stride);
  return put_with_constant(at, IR_MAX, count, 0);
}

static void skip(Graph *graph, const Loop *loop, const CountedLoop *counted) {
  Cursor at = preheader_of(graph, loop).at;
  Node *count = passing_count(&at, counted);
  FOR_EACH_PHI(phi, loop->header) {
    Node *times = phi->type == TYPE_LONG ? count : put_unary(&at, IR_CONVERT, TYPE_INT, count);
    Node *distance = put_binary(&at, IR_MULTIPLY, times, step_of(loop, phi));
    phi->inputs[0] = put_binary(&at, IR_ADD, ir_input(phi, 0), distance);
  }
  float trips = MAX(loop_trips(loop), 1); /* the profile's iterations for each entry */
  for (uint32_t i = loop->header->id; i <= loop->last->id; i++)
    graph->blocks.items[i]->frequency /= trips;
}

void skip_empty_loops(Graph *graph) {
  for (uint32_t i = 0; i < graph->loops.count; i++) {
    const Loop *loop = graph->loops.items[i];
    CountedLoop counted;
    if (loop->has_inner || loop->header->predecessors.count != 2 ||
        !loop_is_counted(loop, &counted) || counted_loop_is_long(&counted) ||
        !only_steps(graph, loop, &counted))
      continue;
    facts_forget(graph);
    skip(graph, loop, &counted);
  }
}
