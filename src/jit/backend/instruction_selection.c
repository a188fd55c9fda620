/* Instruction selection. Nearly every node is one operation of the macro assembler, so all that is
 * left to choose is which nodes become part of their only user. */
#include "jit/backend/generator.h"

/* How far a null guard looks for an access that can fault in its place. */
enum { NULL_CHECK_REACH = 8, MAX_FAULTING_OFFSET = 64 * KB };

static void count_use(Generator *g, Node *value) {
  if (!value) return;
  Variable *v = variable(g, value);
  bool is_first = v->use_count == 0;
  v->use_count += v->use_count < UINT8_MAX;
  if (value->op != IR_VIRTUAL || !is_first) return; /* a removed object uses its fields */
  for (uint32_t i = 0; i < value->input_count; i++) count_use(g, value->inputs[i]);
}

static void count_uses(Generator *g, const Node *node, uint32_t mark) {
  bool has_base = node->op == IR_LOAD || node->op == IR_STORE;
  for (uint32_t i = 0; i < node->input_count; i++) {
    count_use(g, node->inputs[i]);
    if (node->inputs[i] && (i > 0 || !has_base)) variable(g, node->inputs[i])->is_operand = true;
  }
  for (FrameState *state = node->state; state && state->mark != mark; state = state->caller) {
    state->mark = mark;
    for (uint32_t i = 0; i < state_value_count(state); i++) count_use(g, state->values[i]);
  }
}

static bool is_harmless(const Node *node) {
  return ir_is(node, IR_PURE) && !ir_is(node, IR_PINNED); /* a pinned node needs an earlier check */
}

static void fold_null_guard(Generator *g, Node *guard) {
  Node *object = guard->inputs[0];
  if (guard->test.cause.reason != DEOPT_NULL_CHECK || guard->test.comparison != IF_NOT_EQUAL ||
      object->type != TYPE_REFERENCE || !ir_is_value(guard->inputs[1], 0))
    return;
  Node *next = guard->next;
  for (uint32_t i = 0; i < NULL_CHECK_REACH && is_harmless(next); i++) next = next->next;
  if ((next->op == IR_LOAD || next->op == IR_STORE) && next->inputs[0] == object &&
      !next->inputs[1] && (uint32_t)next->access.offset < MAX_FAULTING_OFFSET) {
    variable(g, guard)->is_folded = true;
    variable(g, next)->null_guard = guard;
  }
}

static bool serves_only(const Generator *g, const Node *value, const Node *user) {
  return value->block == user->block && variable(g, value)->use_count == 1;
}

/* Whether the load may be made as late as its user. */
static bool can_wait_for(const Generator *g, const Node *load, const Node *user) {
  if (load->op != IR_LOAD || !serves_only(g, load, user) || load->access.is_ordered) return false;
  bool checks_null = variable(g, load)->null_guard != NULL;
  for (const Node *between = load->next; between != user; between = between->next) {
    bool is_plain_load = between->op == IR_LOAD && !between->access.is_ordered;
    if (!is_harmless(between) && (checks_null || !is_plain_load)) return false;
  }
  return true;
}

static bool loads_whole_value(const Node *load) {
  return load->access.type == load->type &&
         (load->type != TYPE_REFERENCE || load->access.is_pointer); /* which is not compressed */
}

static bool fold(Generator *g, Node *node) { return variable(g, node)->is_folded = true; }

/* A narrower load serves if the other side is a constant that means the same at its width. */
static bool can_compare_in_memory(const Node *load, const Node *other, Comparison comparison) {
  if (loads_whole_value(load)) return true;
  if (!ir_is_constant(other) || comparison > IF_NOT_EQUAL) return false; /* only == and != */
  return other->bits >= 0 &&
         other->bits <= (type_size_shift(load->access.type) < 2 ? INT8_MAX : INT32_MAX);
}

static bool is_mask(const Node *node) {
  return node->op == IR_AND && ir_is_constant(node->inputs[1]) && node->inputs[1]->bits > 0 &&
         node->inputs[1]->bits <= INT32_MAX;
}

static void fold_into_test(Generator *g, Node *node) {
  Node *left = node->inputs[0];
  Node *right = node->inputs[1];
  Comparison comparison = node->test.comparison;
  if (comparison <= IF_NOT_EQUAL && ir_is_value(right, 0) && serves_only(g, left, node) &&
      (left->op == IR_IS_SUBTYPE || left->op == IR_IS_INSTANCE ||
       (is_mask(left) && !is_folded(g, left->inputs[0])))) {
    fold(g, left);
  } else if (node->op == IR_SELECT) {
    return;
  } else if (can_wait_for(g, right, node) && loads_whole_value(right)) {
    fold(g, right);
  } else if (!type_is_floating(left->type) && can_wait_for(g, left, node) &&
             can_compare_in_memory(left, right, comparison)) {
    fold(g, left);
  }
}

static bool fold_into_arithmetic(Generator *g, Node *node, Node *operand) {
  if (can_wait_for(g, operand, node) && loads_whole_value(operand) &&
      !variable(g, operand)->null_guard)
    return fold(g, operand);
  if (node->op == IR_ADD && operand->op == IR_SHIFT_LEFT && serves_only(g, operand, node) &&
      ir_is_constant(operand->inputs[1]) && !ir_is_constant(node->inputs[1]) &&
      masm_adds_shifted((uint32_t)operand->inputs[1]->bits)) {
    return fold(g, operand);
  }
  return false;
}

/* `x + constant` is free if only addresses and frame states use it, as both can add by themselves.
 * The copies of an unrolled loop's variable are often such sums. */
static bool is_free_sum(const Generator *g, const Node *node) {
  const Node *addend = node->inputs[1];
  return node->op == IR_ADD && !type_is_floating(node->type) && !variable(g, node)->is_operand &&
         ir_is_constant(addend) && addend->bits == (int16_t)addend->bits;
}

/* `bytes[i] & 255`, as in every charAt, is one load that extends with zeros. */
static void fold_unsigned_load(Generator *g, Node *mask) {
  Node *load = mask->inputs[0];
  if (can_wait_for(g, load, mask) && !variable(g, load)->null_guard &&
      load->access.type == TYPE_BYTE && ir_is_value(mask->inputs[1], UINT8_MAX))
    fold(g, load);
}

/* Folds an operand into the node, if it can. The folded operand ends up on the right. */
static void select_arithmetic(Generator *g, Node *node) {
  Node *left = node->inputs[0];
  Node *right = node->inputs[1];
  if (fold_into_arithmetic(g, node, right) || !ir_is(node, IR_COMMUTES) || ir_is_constant(right))
    return;
  if (fold_into_arithmetic(g, node, left)) {
    node->inputs[0] = right;
    node->inputs[1] = left;
  }
}

static bool fold_vector_load(Generator *g, const Node *node, Node *load) {
  if (!can_wait_for(g, load, node) || variable(g, load)->null_guard) return false;
  bool is_whole = load->type == TYPE_VECTOR
                      ? 1U << load->access.vector_shift == masm_vector_unit()->size_bytes
                      : loads_whole_value(load);
  return is_whole && fold(g, load);
}

static void select_vector(Generator *g, Node *node) {
  if (node->lanes.op == LANES_BROADCAST) fold_vector_load(g, node, node->inputs[0]);
  if (node->input_count != 2 || fold_vector_load(g, node, node->inputs[1])) return;
  Node *left = node->inputs[0];
  bool commutes =
      node->lanes.op <= ARITH_XOR && (ir_operations[IR_ADD + node->lanes.op].flags & IR_COMMUTES);
  if (commutes && fold_vector_load(g, node, left)) {
    node->inputs[0] = node->inputs[1];
    node->inputs[1] = left;
  }
}

void select_instructions(Generator *g) {
  Graph *graph = g->graph;
  uint32_t mark = ++graph->mark;
  FOR_EACH_GRAPH_NODE(node, graph) count_uses(g, node, mark);
  FOR_EACH_GRAPH_NODE(node, graph) {
    switch (node->op) {
    case IR_ADD ... IR_MULTIPLY:
    case IR_OR ... IR_XOR:
      variable(g, node)->is_folded = is_free_sum(g, node);
      select_arithmetic(g, node);
      break;
    case IR_AND: (is_mask(node) ? fold_unsigned_load : select_arithmetic)(g, node); break;
    case IR_LOAD ... IR_ATOMIC_SWAP:
      /* An access that has a state deoptimizes on a fault, and so is its own guard. */
      if (node->state) variable(g, node)->null_guard = node;
      break;
    case IR_GUARD:
      fold_null_guard(g, node);
      if (!is_folded(g, node)) fold_into_test(g, node);
      break;
    case IR_BRANCH:
    case IR_SELECT: fold_into_test(g, node); break;
    case IR_VECTOR: select_vector(g, node); break;
    case IR_THREAD: fold(g, node); break;
    default: break;
    }
  }
}
