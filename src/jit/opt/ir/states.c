/* Replaces the values in a frame state (what deoptimization rebuilds), its callers and its virtual
 * objects (those that were never allocated). States are shared, so those that change are copied. */
#include "jit/opt/ir/ir.h"

typedef struct Copy {
  const Node *of;
  Node *copy;
} Copy;

typedef struct Rewriter {
  Graph *graph;
  Substitution *substitute;
  void *context;
  LIST(Copy) virtuals; /* so that one object stays one node */
} Rewriter;

static Node *rewrite(Rewriter *r, Node *node);

/* No pass makes a cycle of virtual objects. */
static Node *rewrite_virtual(Rewriter *r, Node *node) {
  for (uint32_t i = 0; i < r->virtuals.count; i++) {
    if (r->virtuals.items[i].of == node) return r->virtuals.items[i].copy;
  }
  Node *copy = node;
  for (uint32_t i = 0; i < node->input_count; i++) {
    Node *field = rewrite(r, ir_input(node, i));
    if (field == node->inputs[i]) continue;
    if (copy == node) copy = ir_copy(r->graph, node);
    copy->inputs[i] = field;
  }
  if (copy != node) LIST_PUSH(r->graph->arena, &r->virtuals, (Copy){node, copy});
  return copy;
}

static Node *rewrite(Rewriter *r, Node *node) {
  if (!node) return NULL;
  return node->op == IR_VIRTUAL ? rewrite_virtual(r, node) : r->substitute(r->context, node);
}

static FrameState *rewrite_state(Rewriter *r, FrameState *state) {
  if (!state) return NULL;
  FrameState *caller = rewrite_state(r, state->caller);
  FrameState *copy = caller == state->caller ? state : ir_copy_state(r->graph, state);
  copy->caller = caller;
  for (uint32_t i = 0; i < state_value_count(state); i++) {
    Node *old = ir_resolve(state->values[i]), *value = rewrite(r, old);
    if (value == old) continue;
    if (copy == state) copy = ir_copy_state(r->graph, state);
    copy->values[i] = value;
  }
  return copy;
}

FrameState *state_substitute(Graph *graph, FrameState *state, Substitution *substitute,
                             void *context) {
  return rewrite_state(&(Rewriter){.graph = graph, .substitute = substitute, .context = context},
                       state);
}
