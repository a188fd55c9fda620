/* Keeps a vector in its register round a loop, and through a join. A phi of boxes becomes a phi of
 * their lanes with a box after it, which folds with the unboxing that follows. */
#include "jit/opt/loops/loops.h"
#include "jit/opt/vectors/boxes.h"

typedef struct Unboxer {
  Graph *graph;
  Class **classes; /* by id: of each phi that is to be unboxed */
  LIST(Node *) phis;
} Unboxer;

static Class *class_of_box(const Unboxer *u, const Node *node) {
  return node->op == IR_VECTOR_BOX ? node->vector_class
         : node->op == IR_PHI      ? u->classes[node->id]
                                   : NULL;
}

/* Finds the phis that a box can reach. */
static void find_candidates(Unboxer *u) {
  for (uint32_t count = UINT32_MAX; count != u->phis.count;) {
    count = u->phis.count;
    for (uint32_t i = 0; i < u->graph->blocks.count; i++) {
      FOR_EACH_PHI(phi, u->graph->blocks.items[i]) {
        for (uint32_t j = 0; j < phi->input_count && !u->classes[phi->id]; j++) {
          u->classes[phi->id] = class_of_box(u, ir_input(phi, j));
          if (u->classes[phi->id]) LIST_PUSH(u->graph->arena, &u->phis, phi);
        }
      }
    }
  }
}

static DeoptCause cause_at(const IrBlock *header) {
  return (DeoptCause){meta_ref(header->state->method), header->state->bci, DEOPT_HOISTED};
}

/* What enters a loop, as from the frame that it replaces, can have its class checked there. */
static bool can_unbox(const Unboxer *u, Node *phi, uint32_t edge) {
  Node *input = ir_input(phi, edge);
  Fact fact = facts_at(NULL, input);
  Class *class = class_of_box(u, input) ?: exact_vector_class(fact);
  if (class) return class == u->classes[phi->id];
  return edge == 0 && ir_is_header(phi->block) && !ir_is_constant(input) &&
         may_check_early(cause_at(phi->block));
}

static void drop_impossible(Unboxer *u) {
  for (bool again = true; again;) {
    again = false;
    for (uint32_t i = 0; i < u->phis.count; i++) {
      Node *phi = u->phis.items[i];
      for (uint32_t edge = 0; edge < phi->input_count && u->classes[phi->id]; edge++) {
        if (can_unbox(u, phi, edge)) continue;
        u->classes[phi->id] = NULL;
        again = true;
      }
    }
  }
}

static void check_on_entry(const Unboxer *u, Node *phi) {
  Preheader preheader = preheader_of(u->graph, phi->block->loop);
  Cursor *at = &preheader.at;
  Node *object = phi->inputs[0], *class = ir_word(u->graph, u->classes[phi->id]);
  DeoptCause cause = cause_at(phi->block);
  preheader_check(&preheader, predicate(object, IF_NOT_EQUAL, zero_constant(at, TYPE_REFERENCE)),
                  cause);
  preheader_check(&preheader, predicate(put_class_of(at, object), IF_EQUAL, class), cause);
}

/* Returns the box. One at a join has no state, and so keeps a copy of the old phi: if the object is
 * needed after all, each path may have to bring its own. */
static Node *add_lanes_phi(const Unboxer *u, Node *phi) {
  IrBlock *block = phi->block;
  Class *class = u->classes[phi->id];
  if (ir_is_header(block) && !class_of_box(u, phi->inputs[0])) check_on_entry(u, phi);
  Node *lanes = ir_new(u->graph, IR_PHI, TYPE_VECTOR, phi->input_count);
  for (uint32_t i = 0; i < phi->input_count; i++) {
    IrBlock *from = block->predecessors.items[i];
    lanes->inputs[i] = put_vector_unbox(
        &(Cursor){.graph = u->graph, .block = from, .before = from->last}, class, phi->inputs[i]);
  }
  ir_insert_before(phi, lanes);
  Cursor at = {.graph = u->graph, .block = block, .before = phi};
  while (at.before->op == IR_PHI) at.before = at.before->next;
  Node *box = put_vector_box(&at, class, lanes, ir_is_header(block) ? block->state : NULL);
  if (!box->state) ir_insert_before(phi, box->inputs[1] = ir_copy(u->graph, phi));
  return box;
}

void unbox_vector_phis(Graph *graph) {
  Unboxer u = {graph, ARENA_NEW(graph->arena, Class *, graph->node_count), {0}};
  facts_forget(graph);
  find_candidates(&u);
  drop_impossible(&u);
  Node **boxes = ARENA_NEW(graph->arena, Node *, u.phis.count);
  for (uint32_t i = 0; i < u.phis.count; i++) {
    if (u.classes[u.phis.items[i]->id]) boxes[i] = add_lanes_phi(&u, u.phis.items[i]);
  }
  for (uint32_t i = 0; i < u.phis.count; i++) { /* only now, as the checks' states need the phis */
    if (boxes[i]) ir_replace(u.phis.items[i], boxes[i]);
  }
}
