/* The main pass: folds and value-numbers ("puts") every node again, now that loops are closed,
 * while tracking memory. That removes redundant loads, stores and checks, and decides branches. */
#include "base/options.h"
#include "jit/opt/fold/proofs.h"
#include "jit/opt/passes/casts.h"
#include "jit/opt/passes/memory_state.h"
#include "jit/opt/passes/passes.h"

typedef struct Simplifier {
  Cursor at;
  MemoryState memory;
  const MemoryState **at_end; /* by block */
  Writes **loop_writes;
  bool has_cut_edges;
} Simplifier;

/* Removes all the block's edges but `kept`, which may be NULL. */
static void cut_edges(Simplifier *s, IrBlock *block, const IrBlock *kept) {
  for (uint32_t i = block->successors.count; i-- > 0;) {
    if (block->successors.items[i] != kept) ir_remove_edge(block, block->successors.items[i]);
  }
  s->has_cut_edges = true;
}

static void take_only(Simplifier *s, Node *end, uint32_t successor) {
  IrBlock *kept = end->block->successors.items[successor];
  kept->frequency = end->block->frequency;
  cut_edges(s, end->block, kept);
  ir_become(end, IR_JUMP);
}

static void visit_branch(Simplifier *s, Node *branch) {
  Predicate p = predicate_of(branch);
  Verdict verdict = fold_predicate(&s->at, &p);
  predicate_apply(p, branch);
  if (verdict) take_only(s, branch, verdict == VERDICT_FAILS); /* its outcome is known */
}

static void visit_switch(Simplifier *s, Node *node) {
  if (!ir_is_constant(node->inputs[0])) return;
  uint32_t successor = 0;
  for (uint32_t i = 0; i < node->cases.count; i++) {
    if (node->cases.items[i].key == node->inputs[0]->bits)
      successor = node->cases.items[i].successor;
  }
  take_only(s, node, successor);
}

static bool is_same_test(Predicate a, Predicate b) {
  return a.left == b.left && a.right == b.right && a.comparison == b.comparison &&
         a.holds_if_unordered == b.holds_if_unordered;
}

/* What `value` is sure to be where `p` has failed. */
static Node *value_on_failure(Cursor *at, Predicate p, Node *value) {
  if (value->op == IR_SELECT) {
    if (is_same_test(predicate_of(value), p)) return ir_input(value, 3);
    if (is_same_test(predicate_of(value), predicate_negate(p))) return ir_input(value, 2);
  }
  bool is_type_test = value->op == IR_IS_SUBTYPE || value->op == IR_IS_INSTANCE;
  if (value != p.left || !is_type_test || !ir_is_value(p.right, 0) || p.comparison > IF_NOT_EQUAL)
    return value;
  return int_constant(at, p.comparison == IF_EQUAL);
}

/* A guard's state usually has the boolean that it tests, which would have to be computed for that
 * alone. Afterwards the state is good only if the guard fails, and stress resumes from any. */
static void assume_failure_in_state(Cursor *at, Node *guard) {
  if (!at->graph->is_lowered || options.deopt_stress) return;
  const FrameState *shared = guard->state;
  for (uint32_t i = 0; i < shared->slot_count; i++) {
    Node *value = ir_resolve(shared->values[i]);
    Node *known = value ? value_on_failure(at, predicate_of(guard), value) : NULL;
    if (known == value) continue;
    if (guard->state == shared) guard->state = ir_copy_state(at->graph, shared);
    guard->state->values[i] = known;
  }
}

static void visit_guard(Simplifier *s, Node *guard) {
  if (s->at.graph->is_lowered) strengthen_cast(&s->at, guard);
  Predicate p = predicate_of(guard);
  Verdict verdict = fold_predicate(&s->at, &p);
  predicate_apply(p, guard);
  if (verdict == VERDICT_HOLDS) {
    ir_remove(guard);
  } else if (verdict == VERDICT_FAILS) {
    while (guard->next) ir_remove(guard->next);
    ir_become(guard, IR_DEOPTIMIZE);
    cut_edges(s, guard->block, NULL);
  } else {
    assume_failure_in_state(&s->at, guard);
    facts_learn(s->at.graph, guard->block, p);
  }
}

static bool is_born_young(const Node *allocation) {
  if (allocation->op != IR_NEW_ARRAY) return true;
  const Node *length = allocation->inputs[1];
  return ir_is_constant(length) && length->bits <= MAX_YOUNG_REFS;
}

/* Takes the node out and inserts it anew. Returns it, or its replacement. */
static Node *put_again(Simplifier *s, Node *node) {
  s->at.before = node->next;
  ir_remove(node);
  Node *known = NULL;
  if (node->op == IR_LOAD || node->op == IR_STORE) {
    fold_address(&s->at, node);
    known = memory_value(&s->memory, &s->at, node);
  }
  if (node->op != IR_STORE) return known ?: put(&s->at, node);
  if (known == node->inputs[2]) return known;
  if ((node->inputs[0] == s->memory.fresh && is_born_young(s->memory.fresh)) ||
      ir_is_constant(node->inputs[2]))
    node->access.needs_barrier = false; /* the object is just allocated, or the value is null */
  return put(&s->at, node);
}

/* A synchronized method that directly follows another on the same object keeps its lock. Nothing
 * between them may have a state, which would not hold it. */
static void visit_lock(Node *lock) {
  Node *earlier = lock->previous;
  while (earlier && !earlier->state) earlier = earlier->previous;
  if (!earlier || earlier->op != IR_UNLOCK || earlier->inputs[0] != lock->inputs[0] ||
      ir_resolve(state_lock(earlier->state)) != lock->inputs[0])
    return;
  ir_remove(earlier);
  ir_remove(lock);
}

static bool may_publish(const Node *user, const Node *object) {
  if (user->op == IR_PROOF || user->op == IR_GUARD) return false;
  for (uint32_t i = user->op == IR_LOAD || user->op == IR_STORE; i < user->input_count; i++) {
    if (user->inputs[i] == object) return true;
  }
  return false;
}

/* A volatile store to an object that no other thread can have seen yet need only come before the
 * store that publishes the object. */
static void visit_fence(Node *fence) {
  const Node *store = fence->previous;
  if (fence->fence != FENCE_FULL || !store || store->op != IR_STORE || !store->access.is_ordered ||
      store->access.is_raw)
    return;
  const Node *object = store->inputs[0];
  if (object->op != IR_NEW || object->block != fence->block) return;
  for (const Node *node = store; node != object; node = node->previous) {
    if (may_publish(node, object)) return;
  }
  fence->fence = FENCE_STORES;
}

static void visit(Simplifier *s, Node *node) {
  for (uint32_t i = 0; i < node->input_count; i++) ir_input(node, i); /* follows replacements */
  s->at.before = node;
  if (node->op == IR_GUARD) {
    visit_guard(s, node);
  } else if (node->op == IR_BRANCH) {
    visit_branch(s, node);
  } else if (node->op == IR_LOCK) {
    visit_lock(node);
  } else if (node->op == IR_FENCE) {
    visit_fence(node);
  } else if (node->op == IR_SWITCH) {
    visit_switch(s, node);
  } else if (node->op == IR_PROOF && s->at.graph->is_lowered) { /* nothing moves any more */
    proof_learn(&s->at, node);
    ir_remove(node);
  } else if (ir_is(node, IR_PURE) || ir_is_access(node) || node->op == IR_PROOF) {
    Node *result = put_again(s, node);
    if (result != node) node->replacement = result;
  }
  if (node->block && !ir_is(node, IR_PURE)) memory_pass_over(&s->memory, node);
}

static void visit_phi(Simplifier *s, Node *phi) {
  IrBlock **from = phi->block->predecessors.items;
  Node *first = ir_input(phi, 0);
  Fact fact = facts_at(from[0], first);
  bool is_needed = false;
  for (uint32_t i = 1; i < phi->input_count; i++) {
    is_needed |= ir_input(phi, i) != first;
    fact = fact_either(phi->type, fact, facts_at(from[i], phi->inputs[i]));
  }
  if (is_needed) {
    facts_add(s->at.graph, NULL, phi, fact);
  } else {
    ir_replace(phi, first);
  }
}

static void enter_block(Simplifier *s, IrBlock *block) {
  IrBlock **from = block->predecessors.items;
  memory_restore(&s->memory, s->at_end[from[0]->id]);
  if (ir_is_header(block)) {
    memory_enter_loop(&s->memory, s->loop_writes[block->id]);
    return;
  }
  for (uint32_t i = 1; i < block->predecessors.count; i++)
    memory_meet(&s->memory, s->at_end[from[i]->id]);
  FOR_EACH_PHI(phi, block) visit_phi(s, phi);
  if (from[0]->last->op == IR_BRANCH) {
    Predicate p = predicate_of(from[0]->last);
    facts_learn(s->at.graph, block,
                from[0]->successors.items[0] == block ? p : predicate_negate(p));
  }
}

static void visit_block(Simplifier *s, IrBlock *block) {
  if (block->dominator) {
    bool has_entry = block->predecessors.count > 0 && block->predecessors.items[0]->id < block->id;
    if (!has_entry) {
      cut_edges(s, block, NULL);
      return;
    }
    enter_block(s, block);
  }
  s->at.block = block;
  FOR_EACH_NODE(node, block) {
    if (!node->block) break;
    visit(s, node);
  }
  s->at_end[block->id] = memory_save(s->at.graph->arena, &s->memory);
}

/* Whether `next`, on a back edge, is `phi` moved in that direction with no wrapping. */
static bool only_moves(const IrBlock *latch, const Node *phi, Fact known, Node *next, bool is_up) {
  if (next == phi) return true;
  if (next->op != IR_ADD || (next->inputs[0] != phi && next->inputs[1] != phi)) return false;
  Fact step = facts_at(latch, next->inputs[next->inputs[0] == phi]), all = fact_of_type(phi->type);
  Fact here = facts_at(latch, phi);
  return is_up ? step.min >= 0 && MIN(here.max, known.max) <= all.max - step.max
               : step.max <= 0 && MAX(here.min, known.min) >= all.min - step.min;
}

/* A fact that holds on entry and on every back edge holds always. Also, a variable that only rises,
 * or only falls, is bounded by its start. Later passes use both. */
static void learn_by_induction(Graph *graph, Node *phi) {
  IrBlock **from = phi->block->predecessors.items;
  Fact start = facts_at(from[0], ir_input(phi, 0)), fact = start;
  for (uint32_t i = 1; i < phi->input_count; i++)
    fact = fact_either(phi->type, fact, facts_at(from[i], ir_input(phi, i)));
  bool rises = phi->type == TYPE_INT || phi->type == TYPE_LONG, falls = rises;
  for (uint32_t i = 1; i < phi->input_count; i++) {
    rises = rises && only_moves(from[i], phi, fact, phi->inputs[i], true);
    falls = falls && only_moves(from[i], phi, fact, phi->inputs[i], false);
  }
  if (rises) fact.min = start.min;
  if (falls) fact.max = start.max;
  facts_add(graph, NULL, phi, fact);
}

void simplify(Graph *graph) {
  facts_forget(graph);
  Simplifier s = {.at = {.graph = graph},
                  .at_end = ARENA_NEW(graph->arena, const MemoryState *, graph->blocks.count),
                  .loop_writes = graph->loops.count ? writes_of_loops(graph) : NULL};
  for (uint32_t i = 0; i < graph->blocks.count; i++) visit_block(&s, graph->blocks.items[i]);
  for (uint32_t i = 0; i < graph->loops.count && !graph->is_lowered; i++) {
    IrBlock *header = graph->loops.items[i]->header;
    if (!s.at_end[header->id]) continue;
    FOR_EACH_PHI(phi, header) learn_by_induction(graph, phi);
  }
  if (s.has_cut_edges) order_blocks(graph);
}

void simplify_and_lower(Graph *graph) { /* the last time: rules may now hide facts from passes */
  graph->is_lowered = true;
  simplify(graph);
}
