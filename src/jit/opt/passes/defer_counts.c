/* Turns constant COUNTs into debts, and puts payments where the debts of two paths differ: see
 * counters/table/pending.h. This is the spanning tree of counters/plan/edges.h once more, but over
 * the code as it is after inlining and pruning, and chosen by the profile.
 *
 * It is the last pass. The COUNTs that it leaves add to the counters of the graph's PaymentPlan. */
#include "counters/table/pending.h"
#include "jit/opt/passes/passes.h"

typedef struct Deferrer {
  Graph *graph;
  const Debt **owed_before, **owed_after; /* by block */
  LIST(Payment) payments;
} Deferrer;

static void assign_counter(Deferrer *d, Node *count, Payment payment) {
  count->index = d->payments.count;
  LIST_PUSH(d->graph->arena, &d->payments, payment);
}

static void pay_at_end(Deferrer *d, IrBlock *block, const Debt *owed_next) {
  if (d->owed_after[block->id] == owed_next) return;
  Node *count = ir_new(d->graph, IR_COUNT, TYPE_VOID, 1);
  count->inputs[0] = ir_constant(d->graph, TYPE_LONG, 1);
  assign_counter(d, count, (Payment){d->owed_after[block->id], owed_next});
  ir_insert_before(block->last, count);
}

/* A loop is entered from its first predecessor. */
static const IrBlock *likeliest_predecessor(const IrBlock *block) {
  const IrBlock *best = block->predecessors.items[0];
  for (uint32_t i = 1; i < block->predecessors.count && !ir_is_header(block); i++) {
    if (block->predecessors.items[i]->frequency > best->frequency)
      best = block->predecessors.items[i];
  }
  return best;
}

static const Debt *defer(Deferrer *d, Node *count, const Debt *owed) {
  const Node *amount = count->inputs[0];
  if (!ir_is_constant(amount)) {
    assign_counter(d, count,
                   (Payment){debts_add(NULL, count->count.chain, count->count.slot, 1), NULL});
    return owed;
  }
  ir_remove(count);
  return debts_add(owed, count->count.chain, count->count.slot, amount->bits);
}

static void record_standing(Deferrer *d, Node *node, const Debt *owed) {
  node->state = ir_copy_state(d->graph, node->state);
  Standing *standing = &node->state->standing;
  standing->owed = owed;
  standing->bci = node->state->bci;
  standing->has_entered = node->op == IR_CALL && standing->chain->number != 0;
}

static void visit_block(Deferrer *d, IrBlock *block) {
  const Debt *owed =
      block->predecessors.count ? d->owed_after[likeliest_predecessor(block)->id] : NULL;
  d->owed_before[block->id] = owed;
  FOR_EACH_NODE(node, block) {
    if (node->op == IR_COUNT) owed = defer(d, node, owed);
    if (node->state) record_standing(d, node, owed);
  }
  d->owed_after[block->id] = owed;
}

/* No edge is critical, so a block with several successors is the only way into each. */
void defer_counts(Graph *graph) {
  Deferrer d = {.graph = graph,
                .owed_before = ARENA_NEW(graph->arena, const Debt *, graph->blocks.count),
                .owed_after = ARENA_NEW(graph->arena, const Debt *, graph->blocks.count)};
  for (uint32_t i = 0; i < graph->blocks.count; i++) visit_block(&d, graph->blocks.items[i]);
  for (uint32_t i = 0; i < graph->blocks.count; i++) {
    IrBlock *block = graph->blocks.items[i];
    if (block->last->op == IR_JUMP)
      pay_at_end(&d, block, d.owed_before[block->successors.items[0]->id]);
    if (block->last->op == IR_RETURN) pay_at_end(&d, block, NULL);
  }
  graph->payment_plan = debts_plan_payments(d.payments.items, d.payments.count);
}
