/* Loop-invariant code motion, inner loops first. Guards move too, and then deoptimize to the loop's
 * start.
 *
 * A node that is safe only after a check depends on a PROOF node (proofs.h), which moves out if its
 * check can be made before the loop. The rest of this file only decides what is worth moving. */
#include "jit/opt/fold/proofs.h"
#include "jit/opt/loops/loops.h"

/* Nothing moves from a block that runs in a smaller share of the iterations than this. */
#define MIN_SHARE 0.3F
#define MIN_TRIPS 1.5F /* the iterations, for each entry, that make a loop worth it */

typedef struct Hoister {
  Preheader preheader;
  const Loop *loop;
  const Writes *writes;
  /* By block: its end is behind a test of invariants that stays in the loop. That test may well be
   * there to keep some iterations from a load, so a check before the loop would be apt to fail. */
  bool *is_conditional;
  Writes earlier;    /* what the loop writes before the current node */
  uint32_t id_count; /* the number of nodes before the pass added any */
} Hoister;

static bool has_invariant_inputs(const Loop *loop, Node *node) {
  for (uint32_t i = 0; i < node->input_count; i++) {
    if (!loop_is_invariant(loop, ir_input(node, i))) return false;
  }
  return true;
}

static void move_out(Hoister *h, Node *node) {
  ir_remove(node);
  put_as_is(&h->preheader.at, node);
}

/* Guards `p` before the loop, unless a check that was hoisted from this loop has failed. */
static bool test_before_loop(void *hoister, Predicate p) {
  Hoister *h = hoister;
  Verdict verdict = fold_predicate(&h->preheader.at, &p);
  if (verdict) return verdict == VERDICT_HOLDS;
  const FrameState *start = h->loop->header->state;
  DeoptCause cause = {meta_ref(start->method), start->bci, DEOPT_HOISTED};
  if (!may_check_early(cause)) return false;
  preheader_check(&h->preheader, p, cause);
  return true;
}

/* Returns whether the node's dependence is outside the loop, having moved it if need be. */
static bool hoist_dependence(Hoister *h, Node *node) {
  Node *proof = ir_dependence(node);
  if (loop_is_invariant(h->loop, proof)) return true;
  if (!has_invariant_inputs(h->loop, proof) || !hoist_dependence(h, proof) ||
      !proof_test(&h->preheader.at, proof, test_before_loop, h))
    return false;
  move_out(h, proof);
  return true;
}

static bool is_invariant_value(const Hoister *h, const Node *node) {
  if (node->op != IR_LOAD) return ir_is(node, IR_PURE);
  return access_is_movable(node->access) && !writes_affect(h->writes, node->access);
}

/* A field that each iteration reads and then writes is read at the end of the iteration before,
 * where simplify knows what has just been stored. The value then stays in a register. */
static void carry_field(Hoister *h, Node *load) {
  IrBlock *header = h->loop->header;
  Access access = load->access;
  if (!access.field || !access_is_movable(access) || h->writes->has_call ||
      load->id >= h->id_count || header->predecessors.count != 2 || load->block->loop != h->loop ||
      writes_affect(&h->earlier, access) || !loop_always_runs(h->loop, load->block) ||
      !hoist_dependence(h, load))
    return;
  Graph *graph = h->preheader.at.graph;
  Node *phi = ir_new(graph, IR_PHI, load->type, 2);
  for (uint32_t i = 0; i < 2; i++) {
    phi->inputs[i] = ir_copy(graph, load);
    ir_insert_before(header->predecessors.items[i]->last, phi->inputs[i]);
  }
  phi->facts = load->facts;
  ir_insert_before(header->first, phi);
  ir_replace(load, phi);
}

/* A branch that was never taken in a conditional block says little of the other iterations. */
static bool may_guard_early(const Hoister *h, const Node *guard) {
  bool is_typical = guard->test.cause.reason != DEOPT_UNREACHED; /* not a pruned branch */
  return may_check_early(guard->test.cause) &&
         (is_typical || loop_always_runs(h->loop, guard->block));
}

/* Returns false if the node is a test of invariants that has to stay in the loop. */
static bool hoist_node(Hoister *h, Node *node) {
  if (!has_invariant_inputs(h->loop, node)) return true;
  if (node->op == IR_GUARD) {
    if (!may_guard_early(h, node)) return false;
    preheader_check(&h->preheader, predicate_of(node), node->test.cause);
    ir_remove(node);
  } else if (is_invariant_value(h, node)) {
    if (hoist_dependence(h, node)) move_out(h, node);
  } else if (node->op == IR_LOAD) {
    carry_field(h, node);
  }
  return node->op != IR_BRANCH && node->op != IR_SWITCH;
}

static void hoist_loop(Hoister *h, Graph *graph) {
  const IrBlock *header = h->loop->header;
  for (uint32_t i = header->id; i <= h->loop->last->id; i++) {
    IrBlock *block = graph->blocks.items[i];
    bool is_rare = block->frequency < MIN_SHARE * header->frequency;
    bool is_conditional = is_rare || (block != header && h->is_conditional[block->dominator->id]);
    FOR_EACH_NODE(node, block) {
      bool is_free = ir_is(node, IR_PURE) && loop_is_invariant(h->loop, ir_dependence(node));
      if (!is_conditional || (is_free && !is_rare)) is_conditional |= !hoist_node(h, node);
      writes_add(&h->earlier, node);
    }
    h->is_conditional[i] = is_conditional;
  }
}

void hoist_invariants(Graph *graph) {
  Writes **writes = writes_of_loops(graph);
  bool *is_conditional = ARENA_NEW(graph->arena, bool, graph->blocks.count);
  facts_forget(graph);
  for (uint32_t i = graph->loops.count; i-- > 0;) {
    const Loop *loop = graph->loops.items[i];
    if (loop_trips(loop) < MIN_TRIPS) continue;
    hoist_loop(&(Hoister){.preheader = preheader_of(graph, loop),
                          .loop = loop,
                          .writes = writes[loop->header->id],
                          .is_conditional = is_conditional,
                          .id_count = graph->node_count},
               graph);
  }
}
