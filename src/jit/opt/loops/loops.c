/* Puts checks before a loop (in its preheader), and recognizes counted loops: `i < n; i += c`. */
#include "jit/opt/loops/loops.h"

enum { MAX_STRIDE = 1 << 16 };

bool loop_always_runs(const Loop *loop, const IrBlock *block) {
  for (uint32_t i = 1; i < loop->header->predecessors.count; i++) {
    if (!ir_dominates(block, loop->header->predecessors.items[i])) return false;
  }
  return true;
}

/* ---- The preheader ---- */

Preheader preheader_of(Graph *graph, const Loop *loop) {
  IrBlock *block = loop_preheader(loop);
  return (Preheader){.at = {.graph = graph, .block = block, .before = block->last}, .loop = loop};
}

bool may_check_early(DeoptCause cause) { /* unless moving this check out has failed before */
  return !speculation_has_failed(method_state(meta_address(cause.method)), (Bci){cause.bci},
                                 DEOPT_HOISTED);
}

static Node *on_entry(void *header, Node *node) {
  return node->op == IR_PHI && node->block == header ? ir_input(node, 0) : node;
}

void preheader_check(Preheader *preheader, Predicate p, DeoptCause cause) {
  if (fold_predicate(&preheader->at, &p) == VERDICT_HOLDS) return;
  IrBlock *header = preheader->loop->header;
  if (!preheader->state)
    preheader->state = state_substitute(preheader->at.graph, header->state, on_entry, header);
  cause.reason = DEOPT_HOISTED;
  put_guard(&preheader->at, p, cause, preheader->state);
}

/* ---- Counted loops ---- */

/* The phi's value on every back edge, if that is the phi plus a constant; else NULL. */
static Node *next_value(Node *phi) {
  Node *next = ir_input(phi, 1);
  for (uint32_t i = 2; i < phi->input_count; i++) {
    if (ir_input(phi, i) != next) return NULL;
  }
  bool steps = next->op == IR_ADD && ir_input(next, 0) == phi && ir_is_constant(ir_input(next, 1));
  return steps && next->inputs[1]->bits >= -MAX_STRIDE && next->inputs[1]->bits <= MAX_STRIDE
             ? next
             : NULL;
}

int32_t loop_step_of(const Loop *loop, Node *node) {
  bool is_candidate =
      node->op == IR_PHI && node->block == loop->header && !type_is_floating(node->type);
  const Node *next = is_candidate ? next_value(node) : NULL;
  return next ? (int32_t)next->inputs[1]->bits : 0;
}

static bool is_counting_test(const Loop *loop, Node *test, Type type, CountedLoop *out) {
  Predicate p = predicate_of(test);
  if (p.left->type != type) return false;
  if (test->op == IR_BRANCH) {
    bool first_stays = ir_is_in_loop(test->block->successors.items[0], loop);
    if (first_stays == ir_is_in_loop(test->block->successors.items[1], loop)) return false;
    if (!first_stays) p = predicate_negate(p);
  } else if (test->test.cause.reason != DEOPT_UNREACHED) { /* only a pruned exit will do */
    return false;
  }
  if (loop_is_invariant(loop, p.left)) p = predicate_mirror(p);
  Node *phi = p.left->op == IR_ADD ? ir_input(p.left, 0) : p.left;
  Node *next = phi->op == IR_PHI && phi->block == loop->header ? next_value(phi) : NULL;
  if (!next || (p.left != phi && p.left != next) || !loop_is_invariant(loop, p.right)) return false;
  int32_t stride = (int32_t)next->inputs[1]->bits;
  bool includes_limit = p.comparison == (stride > 0 ? IF_LESS_OR_EQUAL : IF_GREATER_OR_EQUAL);
  *out = (CountedLoop){phi, p.right, stride, includes_limit, test, p.left == next};
  return stride != 0 && (includes_limit || p.comparison == (stride > 0 ? IF_LESS : IF_GREATER));
}

static bool is_counted_by(const Loop *loop, Type type, CountedLoop *out) {
  bool is_found = false;
  for (IrBlock *block = loop->header->predecessors.items[1]; block != loop->header->dominator;
       block = block->dominator) {
    if (block->loop != loop || !loop_always_runs(loop, block)) continue;
    for (Node *node = block->last; node; node = node->previous) {
      CountedLoop counted;
      if ((node->op != IR_BRANCH && node->op != IR_GUARD) ||
          !is_counting_test(loop, node, type, &counted))
        continue;
      *out = counted; /* the earliest is best, as it covers the most */
      is_found = true;
    }
  }
  return is_found;
}

/* The passes can do more with an int. */
bool loop_is_counted(const Loop *loop, CountedLoop *out) {
  return is_counted_by(loop, TYPE_INT, out) || is_counted_by(loop, TYPE_LONG, out);
}

Node *counted_loop_bound(Cursor *at, const CountedLoop *counted) {
  Node *limit = put_widened(at, counted->limit);
  return counted->includes_limit
             ? limit
             : put_with_constant(at, IR_ADD, limit, counted->stride > 0 ? -1 : 1);
}
