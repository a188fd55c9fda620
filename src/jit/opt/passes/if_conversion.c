/* If-conversion: a branch that only chooses between cheap values becomes SELECT nodes, which are
 * conditional moves, if the profile says that it is hard to predict. */
#include "jit/opt/ir/facts.h"
#include "jit/opt/passes/passes.h"

enum { MAX_NODES = 3, MAX_PHIS = 2 };

/* A branch that goes one way more often than this is predicted well enough. */
#define MAX_BIAS 0.85F

static bool is_cheap(const Node *node) { /* a division is pinned, as it needs its check */
  bool is_simple = (node->op >= IR_ADD && node->op <= IR_MAX) || node->op == IR_NEGATE ||
                   node->op == IR_NARROW || node->op == IR_SELECT;
  return is_simple && !ir_is(node, IR_PINNED) && !type_is_floating(node->type);
}

/* How many nodes would have to run both ways; past MAX_NODES if any can't. */
static uint32_t cost_of(const IrBlock *arm) {
  uint32_t cost = arm->last->op == IR_JUMP ? 0 : MAX_NODES + 1;
  for (const Node *node = arm->first; node != arm->last && cost <= MAX_NODES; node = node->next) {
    if (node->op != IR_COUNT) cost += is_cheap(node) ? 1 : MAX_NODES + 1;
  }
  return cost;
}

static bool is_worth_it(const IrBlock *fork, const IrBlock *join, uint32_t first, uint32_t second) {
  uint32_t count = 0;
  bool are_constants = true;
  FOR_EACH_PHI(phi, join) {
    if (phi->inputs[first] == phi->inputs[second]) continue;
    if (needs_float_reg(phi->type) || ++count > MAX_PHIS) return false;
    are_constants &= ir_is_constant(phi->inputs[first]) && ir_is_constant(phi->inputs[second]);
  }
  float most = MAX(fork->successors.items[0]->frequency, fork->successors.items[1]->frequency);
  return are_constants || most <= MAX_BIAS * fork->frequency;
}

static Node *insert_select(Graph *graph, Node *before, Node *branch, Node *if_holds, Node *if_not) {
  Node *select = IR_NODE(graph, IR_SELECT, if_holds->type, NULL, NULL, if_holds, if_not);
  predicate_apply(predicate_of(branch), select);
  ir_insert_before(before, select);
  return select;
}

/* An arm's COUNTs (counter updates) will now run on both outcomes, so they add 0 on the other. */
static void select_counts(Graph *graph, Node *branch, IrBlock *arm, bool holds) {
  Node *zero = ir_constant(graph, TYPE_LONG, 0);
  FOR_EACH_NODE(node, arm) {
    if (node->op != IR_COUNT) continue;
    Node *amount = node->inputs[0];
    node->inputs[0] =
        insert_select(graph, node, branch, holds ? amount : zero, holds ? zero : amount);
  }
}

static bool convert(Graph *graph, IrBlock *fork) {
  Node *branch = fork->last;
  if (branch->op != IR_BRANCH) return false;
  IrBlock *holds = fork->successors.items[0], *fails = fork->successors.items[1];
  if (cost_of(holds) + cost_of(fails) > MAX_NODES) return false;
  IrBlock *join = holds->successors.items[0];
  if (join != fails->successors.items[0]) return false;
  uint32_t first = ir_predecessor_index(join, holds), second = ir_predecessor_index(join, fails);
  if (!is_worth_it(fork, join, first, second)) return false;

  select_counts(graph, branch, holds, true);
  select_counts(graph, branch, fails, false);
  while (fails->first != fails->last) {
    Node *node = fails->first;
    ir_remove(node);
    ir_insert_before(holds->last, node);
  }
  FOR_EACH_PHI(phi, join) {
    if (phi->inputs[first] == phi->inputs[second]) continue;
    phi->inputs[first] =
        insert_select(graph, holds->last, branch, phi->inputs[first], phi->inputs[second]);
  }
  ir_remove_edge(fails, join);
  ir_remove_edge(fork, fails);
  holds->frequency = fork->frequency;
  ir_become(branch, IR_JUMP);
  return true;
}

void convert_ifs(Graph *graph) {
  bool has_changed = false;
  for (uint32_t i = graph->blocks.count; i-- > 0;)
    has_changed |= convert(graph, graph->blocks.items[i]);
  if (has_changed) order_blocks(graph);
}
