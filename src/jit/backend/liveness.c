/* Liveness analysis: which values are live where, and where they are used.
 *
 * In SSA form with reducible loops, one backward pass is enough: what is live at a loop's header is
 * live all through the loop. A second walk finds the last uses in a block, just before it is
 * emitted. */
#include "jit/backend/generator.h"

enum { MAX_SET_WORDS = 2 * MB };

/* A backward walk over one block. */
typedef struct Walk {
  Generator *g;
  uint64_t *live;
  Node *user;
  uint32_t mark;        /* of the states that it has met */
  bool finds_last_uses; /* it is the second walk */
} Walk;

static void record_use(const Walk *walk, Variable *v, bool wants_reg) {
  uint32_t position = variable(walk->g, walk->user)->position;
  const IrBlock *block = walk->user->block;
  v->end = MAX(v->end, position);
  if (!wants_reg || block->is_cold) return;
  Use *use = ARENA_NEW(walk->g->arena, Use, 1);
  *use = (Use){position, block->frequency, v->uses};
  v->uses = use;
}

static void walk_state(const Walk *walk, FrameState *state); /* what deoptimization needs */
static void walk_inputs(const Walk *walk, const Node *node, bool is_late, bool wants_reg);

static void walk_value(const Walk *walk, Node *value, bool is_late, bool wants_reg) {
  Generator *g = walk->g;
  Variable *v = variable(g, value);
  if (v->is_folded) { /* it is emitted as part of its user */
    walk_inputs(walk, value, is_late, wants_reg);
    return;
  }
  if (!walk->finds_last_uses) record_use(walk, v, wants_reg);
  bool is_last = false;
  if (ir_is(value, IR_NO_BLOCK)) { /* a constant, or a virtual (never allocated) object */
    if (is_late && is_rematerialized(value)) return; /* a state needs no register for a constant */
    is_last = v->visit != g->visit;
    v->visit = g->visit;
  } else {
    is_last = !set_has(walk->live, v->bit);
    set_add(walk->live, v->bit);
  }
  if (is_last && value->op == IR_VIRTUAL) {
    walk_inputs(walk, value, true, false);
  } else if (is_last && walk->finds_last_uses) {
    LIST_PUSH(g->arena, &g->last_uses, (LastUse){walk->user, value, is_late});
  }
}

static void walk_inputs(const Walk *walk, const Node *node, bool is_late, bool wants_reg) {
  for (uint32_t i = 0; i < node->input_count; i++) {
    if (node->inputs[i]) walk_value(walk, node->inputs[i], is_late, wants_reg);
  }
}

static void walk_state(const Walk *walk, FrameState *state) {
  for (; state && state->mark != walk->mark; state = state->caller) {
    state->mark = walk->mark;
    for (uint32_t i = 0; i < state_value_count(state); i++) {
      if (state->values[i]) walk_value(walk, state->values[i], true, false);
    }
  }
}

static void walk_null_guard(const Walk *walk, const Node *access) {
  const Node *guard = variable(walk->g, access)->null_guard; /* the check that its fault makes */
  if (guard) walk_state(walk, guard->state);
}

/* States come first, so that a value which is an input too dies late: after the node's own work. */
static void walk_node(Walk *walk, Node *node) {
  walk->user = node;
  walk_state(walk, node->state);
  walk_null_guard(walk, node);
  if (node->op == IR_GUARD || node->op == IR_BRANCH) {
    for (uint32_t i = 0; i < 2; i++) {
      if (is_folded(walk->g, node->inputs[i])) walk_null_guard(walk, node->inputs[i]);
    }
  }
  walk_inputs(walk, node, false, node->op != IR_KEEP_ALIVE);
}

static void walk_edge(Walk *walk, const IrBlock *block, const IrBlock *successor) {
  const uint64_t *live_in = plan_of(walk->g, successor)->live_in;
  for (uint32_t i = 0; i < walk->g->set_words; i++) walk->live[i] |= live_in[i];
  if (successor->first->op != IR_PHI) return;
  uint32_t index = ir_predecessor_index(successor, block);
  walk->user = block->last;
  FOR_EACH_PHI(phi, successor) walk_value(walk, phi->inputs[index], false, false);
}

static void walk_block(Generator *g, const IrBlock *block, uint64_t *live, bool finds_last_uses) {
  Walk walk = {.g = g, .live = live, .mark = ++g->graph->mark, .finds_last_uses = finds_last_uses};
  g->visit++;
  for (uint32_t i = 0; i < block->successors.count; i++)
    walk_edge(&walk, block, block->successors.items[i]);
  for (Node *node = block->last; node; node = node->previous) {
    const Variable *v = variable(g, node);
    if (v->is_folded) continue;
    if (node->type != TYPE_VOID) {
      if (finds_last_uses && !set_has(live, v->bit))
        LIST_PUSH(g->arena, &g->last_uses, (LastUse){node, node, true});
      set_remove(live, v->bit);
    }
    if (node->op != IR_PHI) walk_node(&walk, node);
  }
}

void find_last_uses(Generator *g) {
  memset(g->live, 0, g->set_words * sizeof(uint64_t));
  g->last_uses.count = 0;
  walk_block(g, g->block, g->live, true);
}

/* Suggests that a value be computed in the register where a call or return will want it. */
static void suggest_registers(Generator *g, const Node *node) {
  ArgumentCursor cursor = {0};
  for (uint32_t i = 0; i < node->input_count; i++) {
    const Node *input = node->inputs[i];
    Variable *v = variable(g, input);
    Reg reg = node->op == IR_CALL ? convention_outgoing(&cursor, input->type).reg
                                  : convention_result(input->type);
    if (v->preferred == NO_REG && !node->block->is_cold) v->preferred = reg;
  }
}

static void suggest_phi(Generator *g, Node *phi) {
  for (uint32_t i = 0; i < phi->input_count; i++) {
    Variable *v = variable(g, phi->inputs[i]);
    if (is_rematerialized(phi->inputs[i]) || phi->inputs[i] == phi) continue;
    if (!v->phi || v->phi->block->frequency < phi->block->frequency) v->phi = phi;
  }
}

static void number_block(Generator *g, const IrBlock *block, uint32_t *position) {
  BlockPlan *plan = plan_of(g, block);
  plan->start = *position;
  for (Node *node = block->first; node; node = node->next) {
    Variable *v = variable(g, node);
    v->position = v->end = (*position)++;
    if (node->type != TYPE_VOID && !v->is_folded) {
      v->bit = g->values.count;
      LIST_PUSH(g->arena, &g->values, node);
    }
    plan->has_call |= is_call(node);
    if (node->op == IR_PHI) suggest_phi(g, node);
    if (node->op == IR_CALL || node->op == IR_RETURN) suggest_registers(g, node);
  }
  plan->end = *position - 1;
  g->has_calls |= plan->has_call;
}

static uint64_t *new_set(Generator *g) { return ARENA_NEW(g->arena, uint64_t, g->set_words); }

static void make_sets(Generator *g) {
  g->live = new_set(g);
  g->references = new_set(g);
  g->floatings = new_set(g);
  for (uint32_t bit = 0; bit < g->values.count; bit++) {
    Type type = g->values.items[bit]->type;
    if (type == TYPE_REFERENCE) set_add(g->references, bit);
    if (needs_float_reg(type)) set_add(g->floatings, bit);
  }
  for (uint32_t i = 0; i < g->graph->blocks.count; i++) g->plans[i].live_in = new_set(g);
}

static void spread_through_loop(Generator *g, const Loop *loop) {
  const uint64_t *live = plan_of(g, loop->header)->live_in;
  for (uint32_t id = loop->header->id + 1; id <= loop->last->id; id++) {
    for (uint32_t i = 0; i < g->set_words; i++) g->plans[id].live_in[i] |= live[i];
  }
}

bool analyze_liveness(Generator *g) {
  const Graph *graph = g->graph;
  uint32_t position = 1;
  for (uint32_t i = 0; i < graph->blocks.count; i++)
    number_block(g, graph->blocks.items[i], &position);
  g->set_words = g->values.count / 64 + 1;
  if ((uint64_t)g->set_words * graph->blocks.count > MAX_SET_WORDS) return false;
  make_sets(g);
  for (uint32_t i = graph->blocks.count; i-- > 0;) {
    const IrBlock *block = graph->blocks.items[i];
    walk_block(g, block, g->plans[i].live_in, false);
    if (ir_is_header(block)) spread_through_loop(g, block->loop);
  }
  return true;
}
