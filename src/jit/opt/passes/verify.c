/* The IR verifier: checks that a graph is well-formed SSA, with all its proofs and states. */
#include "jit/opt/fold/proofs.h"
#include "jit/opt/passes/passes.h"

typedef struct Verifier {
  Graph *graph;
  const char *pass;
  bool *is_defined; /* by id: has come up in the order */
} Verifier;

static void require(const Verifier *v, bool holds, const Node *node, const char *rule) {
  if (holds) return;
  ir_print(stderr, v->graph);
  UNREACHABLE("after %s of %s, %s v%u: %s", v->pass, method_full_name(v->graph->method).text,
              ir_operations[node->op].name, node->id, rule);
}

/* `input` is used in `at`, or at its end if `user` is a phi. */
static void verify_use(const Verifier *v, const Node *user, Node *input, const IrBlock *at) {
  input = ir_resolve(input);
  if (!input || ir_is(input, IR_NO_BLOCK)) return;
  require(v, input->block && input->type != TYPE_VOID, user, "an input is no value in the graph");
  require(v, ir_dominates(input->block, at), user, "an input does not dominate it");
  require(v, user->op == IR_PHI || v->is_defined[input->id], user, "an input comes after it");
}

/* This is what shows that the receiver of a field is of its class, and an index is in range. */
static void verify_dependence(const Verifier *v, const Node *node) {
  const Node *proof = ir_resolve(node->dependence); /* it marks where the checks have passed */
  if (v->graph->is_lowered) {                       /* nothing moves any more */
    require(v, !proof && node->op != IR_PROOF, node, "a proof is left after lowering");
    return;
  }
  require(v, proof_meets(proof, requirement_of(v->graph, node)), node,
          "lacks a proof that it is safe");
  require(v, !proof || (proof->block && ir_dominates(proof->block, node->block)), node,
          "its proof does not dominate it");
  require(v, !proof || v->is_defined[proof->id], node, "its proof comes after it");
}

static Type input_type(const Node *node, uint32_t i) { return ir_resolve(node->inputs[i])->type; }

static bool is_well_typed(const Node *node) {
  switch (node->op) {
  case IR_SHIFT_LEFT ... IR_SHIFT_RIGHT_UNSIGNED:
  case IR_ROTATE_RIGHT: return input_type(node, 0) == node->type && input_type(node, 1) == TYPE_INT;
  case IR_PHI:
  case IR_ADD ... IR_REMAINDER:
  case IR_AND ... IR_XOR:
  case IR_MULTIPLY_HIGH ... IR_RINT:
  case IR_NEGATE:
    for (uint32_t i = 0; i < node->input_count; i++) {
      if (input_type(node, i) != node->type) return false;
    }
    return true;
  case IR_SELECT:
    return input_type(node, 0) == input_type(node, 1) && input_type(node, 2) == node->type &&
           input_type(node, 3) == node->type;
  case IR_COMPARE:
  case IR_GUARD:
  case IR_BRANCH: return input_type(node, 0) == input_type(node, 1);
  case IR_STORE: return input_type(node, 2) == type_on_stack(node->access.type);
  default: return true;
  }
}

static bool needs_state(const Node *node) {
  if (ir_is_access(node)) return node->state && node->access.is_raw; /* Unsafe's, which may fault */
  return ir_is(node, IR_SAFEPOINT) || node->op == IR_GUARD || node->op == IR_UNLOCK ||
         node->op == IR_DEOPTIMIZE;
}

static void verify_node(const Verifier *v, const IrBlock *block, const Node *node) {
  require(v, node->block == block && !node->replacement, node, "is in the wrong block");
  require(v, ir_is(node, IR_ENDS) == (node == block->last), node, "a block ends once");
  require(v, needs_state(node) == (node->state != NULL), node, "has the wrong need of a state");
  if (node->op == IR_PHI) {
    require(v, !node->previous || node->previous->op == IR_PHI, node, "phis come first");
    require(v, node->input_count == block->predecessors.count, node, "one input a predecessor");
  }
  for (uint32_t i = 0; i < node->input_count; i++) {
    const Node *input = ir_resolve(node->inputs[i]);
    require(v, !input || input->op != IR_VIRTUAL, node, "uses a virtual object");
    verify_use(v, node, node->inputs[i], node->op == IR_PHI ? block->predecessors.items[i] : block);
  }
  for (const FrameState *state = node->state; state; state = state->caller) {
    for (uint32_t i = 0; i < state_value_count(state); i++)
      verify_use(v, node, state->values[i], block);
  }
  verify_dependence(v, node);
  require(v, is_well_typed(node), node, "has inputs of the wrong types");
  v->is_defined[node->id] = true;
}

static uint32_t expected_successors(const Node *end) {
  switch (end->op) {
  case IR_JUMP: return 1;
  case IR_BRANCH:
  case IR_IF_THROWN: return 2;
  case IR_SWITCH: return end->block->successors.count;
  default: return 0;
  }
}

static void verify_edges(const Verifier *v, const IrBlock *block) {
  const Node *end = block->last;
  require(v, block->successors.count == expected_successors(end), end, "has the wrong successors");
  for (uint32_t i = 0; i < block->successors.count; i++) {
    const IrBlock *next = block->successors.items[i];
    uint32_t index = ir_predecessor_index(next, block);
    require(v, end->op == IR_JUMP || next->predecessors.count == 1, end, "has a critical edge");
    require(v, (next->id <= block->id) == (ir_is_header(next) && index > 0), end,
            "only a loop's edges go back");
  }
  if (end->op == IR_IF_THROWN) {
    require(v, end->previous && ir_is(end->previous, IR_SAFEPOINT), end, "follows no call");
    require(v, block->successors.items[1]->first->op == IR_CATCH, end, "leads to no catch");
  }
}

void ir_verify(Graph *graph, const char *after_pass) {
  Verifier v = {graph, after_pass, checked_calloc(graph->node_count, sizeof(bool))};
  for (uint32_t i = 0; i < graph->blocks.count; i++) {
    const IrBlock *block = graph->blocks.items[i];
    ASSERT(block->id == i && block->last, "b%u is at %u after %s", block->id, i, after_pass);
    for (const Node *node = block->first; node; node = node->next) verify_node(&v, block, node);
    verify_edges(&v, block);
  }
  free(v.is_defined);
}
