/* Takes counter updates off the hot paths of a counting run. A constant COUNT node becomes a
 * pending count: an amount that is not added yet, but noted in each frame state for deoptimization
 * and unwinding to add. Only where paths with different pending counts meet is there a flush, one
 * increment that stands for the difference. So the likeliest path updates one counter.
 *
 * It is the last pass. The COUNTs that it leaves add to the counters of the graph's flush plan. */
#include "jit/opt/passes/passes.h"

typedef struct Deferrer {
  Graph *graph;
  const PendingCount **pending_before, **pending_after; /* by block */
  LIST(CountFlush) flushes;
  LIST(const CallChain *) entered; /* by cell */
} Deferrer;

static void assign_counter(Deferrer *d, Node *count, CountFlush flush) {
  count->index = d->flushes.count;
  LIST_PUSH(d->graph->arena, &d->flushes, flush);
}

static void flush_at_end(Deferrer *d, IrBlock *block, const PendingCount *pending_next) {
  if (d->pending_after[block->id] == pending_next) return;
  Node *count = IR_NODE(d->graph, IR_COUNT, TYPE_VOID, ir_constant(d->graph, TYPE_LONG, 1));
  assign_counter(d, count, (CountFlush){d->pending_after[block->id], pending_next});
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

static const PendingCount *defer(Deferrer *d, Node *count, const PendingCount *pending) {
  const Node *amount = count->inputs[0];
  if (!ir_is_constant(amount)) {
    assign_counter(d, count,
                   (CountFlush){pending_add(NULL, count->count.chain, count->count.slot, 1), NULL});
    return pending;
  }
  ir_remove(count);
  return pending_add(pending, count->count.chain, count->count.slot, amount->bits);
}

static uint32_t cell_of(Deferrer *d, const CallChain *chain) {
  for (uint32_t cell = d->entered.count; cell-- > 0;)
    if (d->entered.items[cell] == chain) return cell;
  LIST_PUSH(d->graph->arena, &d->entered, chain);
  return d->entered.count - 1;
}

static void record_site_counts(Deferrer *d, Node *node, const PendingCount *pending) {
  node->state = ir_copy_state(d->graph, node->state);
  SiteCounts *site_counts = &node->state->site_counts; /* its chain is the inlined calls */
  site_counts->pending = pending;
  site_counts->bci = node->state->bci;
  if (node->op != IR_CALL) return;
  site_counts->entered =
      pending_chain_for_call(site_counts->chain, site_counts->bci, node->call.stays_in_users_code);
  if (site_counts->entered && !site_counts->entered->is_muted)
    site_counts->entered_cell = cell_of(d, site_counts->entered);
}

static void visit_block(Deferrer *d, IrBlock *block) {
  const PendingCount *pending =
      block->predecessors.count ? d->pending_after[likeliest_predecessor(block)->id] : NULL;
  d->pending_before[block->id] = pending;
  FOR_EACH_NODE(node, block) {
    if (node->op == IR_COUNT) pending = defer(d, node, pending);
    if (node->state) record_site_counts(d, node, pending);
  }
  d->pending_after[block->id] = pending;
}

/* No edge is critical, so a block with several successors is the only way into each. */
void defer_counts(Graph *graph) {
  Deferrer d = {
      .graph = graph,
      .pending_before = ARENA_NEW(graph->arena, const PendingCount *, graph->blocks.count),
      .pending_after = ARENA_NEW(graph->arena, const PendingCount *, graph->blocks.count)};
  for (uint32_t i = 0; i < graph->blocks.count; i++) visit_block(&d, graph->blocks.items[i]);
  for (uint32_t i = 0; i < graph->blocks.count; i++) {
    IrBlock *block = graph->blocks.items[i];
    if (block->last->op == IR_JUMP)
      flush_at_end(&d, block, d.pending_before[block->successors.items[0]->id]);
    if (block->last->op == IR_RETURN) flush_at_end(&d, block, NULL);
  }
  graph->flush_plan = pending_plan_flushes(d.flushes.items, d.flushes.count, d.entered.count);
}
