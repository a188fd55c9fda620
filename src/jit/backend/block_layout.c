/* Chooses the order in which blocks are emitted. Each follows one of its predecessors, as the
 * allocator needs; the likelier side of a branch falls through; a loop's common paths are together;
 * and cold blocks come last. */
#include "jit/backend/generator.h"

/* An edge with this share of a block's executions need not wait for the others. */
#define DOMINANT_SHARE 0.8F

static bool is_back_edge(const IrBlock *from, const IrBlock *to) { return to->id <= from->id; }

/* A block that only splits a critical edge seldom has moves, so its code is deferred to the end. */
static bool is_bare_edge(const IrBlock *block) {
  if (block->first->op != IR_JUMP || block->predecessors.count != 1) return false;
  Operation choice = block->predecessors.items[0]->last->op;
  return (choice == IR_BRANCH || choice == IR_SWITCH) &&
         block->successors.items[0]->predecessors.count > 1;
}

static bool is_placed(const Generator *g, const IrBlock *block) {
  if (plan_of(g, block)->is_deferred) block = block->predecessors.items[0];
  return plan_of(g, block)->is_placed;
}

static bool is_reached(const Generator *g, const IrBlock *block) {
  for (uint32_t i = 0; i < block->predecessors.count; i++) {
    if (is_placed(g, block->predecessors.items[i])) return true;
  }
  return false;
}

static bool may_follow(const Generator *g, const IrBlock *from, const IrBlock *block) {
  if (plan_of(g, block)->is_placed || (block->is_cold && !from->is_cold)) return false;
  float unplaced_frequency = 0;
  for (uint32_t i = 0; i < block->predecessors.count; i++) {
    const IrBlock *other = block->predecessors.items[i];
    if (!is_back_edge(other, block) && !is_placed(g, other) && !other->is_cold)
      unplaced_frequency += other->frequency;
  }
  return unplaced_frequency <= (1 - DOMINANT_SHARE) * block->frequency;
}

static bool is_waiting(const Generator *g, const IrBlock *block, bool may_be_cold) {
  const BlockPlan *plan = plan_of(g, block);
  return !plan->is_placed && !plan->is_deferred && (may_be_cold || !block->is_cold) &&
         is_reached(g, block);
}

/* Finds a common block, not yet placed, of a loop that `block` is in and `next` is outside. */
static IrBlock *rest_of_loop(const Generator *g, const IrBlock *block, const IrBlock *next) {
  for (const Loop *loop = block->loop; loop; loop = loop->outer) {
    if (next && ir_is_in_loop(next, loop)) break;
    for (uint32_t id = loop->header->id; id <= loop->last->id; id++) {
      IrBlock *other = g->graph->blocks.items[id];
      bool is_common = other->frequency >= (1 - DOMINANT_SHARE) * loop->header->frequency;
      if (is_common && is_waiting(g, other, false)) return other;
    }
  }
  return NULL;
}

static IrBlock *best_follower(const Generator *g, const IrBlock *block) {
  IrBlock *best = NULL;
  float best_frequency = -1;
  uint32_t count = block->last->op == IR_IF_THROWN ? 1 : block->successors.count;
  for (uint32_t i = 0; i < count; i++) {
    const IrBlock *edge = block->successors.items[i];
    IrBlock *next =
        plan_of(g, edge)->is_deferred ? edge->successors.items[0] : block->successors.items[i];
    if (edge->frequency > best_frequency && may_follow(g, block, next)) {
      best = next;
      best_frequency = edge->frequency;
    }
  }
  IrBlock *rest = block->is_cold ? NULL : rest_of_loop(g, block, best);
  return rest ? rest : best;
}

static void place_waiting(Generator *g, bool may_be_cold) {
  for (uint32_t i = 0; i < g->graph->blocks.count; i++) {
    IrBlock *block = g->graph->blocks.items[i];
    if (i == 0 ? plan_of(g, block)->is_placed : !is_waiting(g, block, may_be_cold)) continue;
    for (; block; block = best_follower(g, block)) {
      plan_of(g, block)->is_placed = true;
      LIST_PUSH(g->arena, &g->order, block);
    }
  }
}

void lay_out_blocks(Generator *g) {
  for (uint32_t i = 0; i < g->graph->blocks.count; i++) {
    g->plans[i].is_deferred = is_bare_edge(g->graph->blocks.items[i]);
    g->plans[i].label = masm_label(masm_of(g));
  }
  place_waiting(g, false);
  place_waiting(g, true);
}
