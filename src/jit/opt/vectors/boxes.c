/* Removes the boxes of vectors. A frame state gets a virtual object in place of one. Any other use
 * gets a real object, which is allocated as near to that use as it can be. So a vector that escapes
 * on a rare path, or after its loop, costs the other paths nothing.
 *
 * An allocation needs a state to resume from. It borrows that of an earlier poll or box, and so has
 * to come before any effect that follows this. */
#include "jit/opt/vectors/boxes.h"

#include "base/stats.h"
#include "jit/opt/passes/passes.h"

STAT(vectors_allocated, "optimizer", "places where a vector is boxed");

enum { BOX_LANES, BOX_OLD_PHI };

Node *put_vector_box(Cursor *at, Class *class, Node *lanes, FrameState *state) {
  Node *box = IR_NODE(at->graph, IR_VECTOR_BOX, TYPE_REFERENCE, lanes, NULL);
  box->vector_class = class;
  box->state = state;
  put_as_is(at, box);
  facts_add(at->graph, NULL, box, (Fact){.class = class, .is_exact = true, .is_not_null = true});
  return box;
}

Node *put_vector_unbox(Cursor *at, Class *class, Node *object) {
  Node *node = IR_NODE(at->graph, IR_VECTOR_UNBOX, TYPE_VECTOR, object);
  node->vector_class = class;
  at->graph->has_vectors = true;
  return put(at, node);
}

/* What stands for one box. */
typedef struct Forms {
  Node *virtual;
  LIST(Node *) objects;
} Forms;

typedef struct Remover {
  Graph *graph;
  Forms *forms;         /* by id */
  const IrBlock *block; /* of the state at hand */
  bool keeps_identity;  /* each box is allocated where it is made */
} Remover;

static bool is_box(const Node *node) { return node && node->op == IR_VECTOR_BOX; }

/* The blocks are visited in order, so an object in the same block was allocated earlier in it. */
static Node *allocated_object(const Remover *r, const Node *box, const IrBlock *block) {
  const Forms *forms = &r->forms[box->id];
  for (uint32_t i = 0; i < forms->objects.count; i++) {
    if (ir_dominates(forms->objects.items[i]->block, block)) return forms->objects.items[i];
  }
  return NULL;
}

/* ---- Frame states ---- */

static Node *new_virtual(Graph *graph, Class *class, uint32_t length, VirtualField field,
                         Node *value) {
  VirtualField *fields = ARENA_NEW(graph->arena, VirtualField, 1);
  VirtualObject *layout = ARENA_NEW(graph->arena, VirtualObject, 1);
  *fields = field;
  *layout = (VirtualObject){.class = class, .fields = fields, .length = (int32_t)length};
  Node *node = IR_NODE(graph, IR_VIRTUAL, TYPE_REFERENCE, value);
  node->virtual = layout;
  return node;
}

static Node *virtual_of(Graph *graph, Node *box) {
  Species species = species_of(box->vector_class);
  VirtualField lanes = {1U << type_size_shift(species.lane), TYPE_VECTOR};
  Node *array = new_virtual(graph, class_primitive_array(species.element), species.lane_count,
                            lanes, box->inputs[BOX_LANES]);
  VirtualField payload = {species_payload(species)->offset, TYPE_REFERENCE};
  return new_virtual(graph, species.class, 0, payload, array);
}

static Node *for_state(void *context, Node *node) {
  Remover *r = context;
  if (!is_box(node)) return node;
  Forms *forms = &r->forms[node->id];
  if (!forms->virtual) forms->virtual = virtual_of(r->graph, node);
  return allocated_object(r, node, r->block) ?: forms->virtual;
}

/* ---- Real objects ---- */

typedef struct Place {
  Node *before;
  FrameState *state; /* NULL if there is none */
} Place;

/* Searches back from the use. The paths into a join are not searched, and may have effects. */
static Place latest_place(Node *box, Node *use) {
  Node *before = use;
  for (Node *node = use; node != box;) {
    IrBlock *block = node->block;
    node = node->previous ?: block->dominator->last;
    if (node->state && (node->op == IR_POLL || is_box(node))) return (Place){before, node->state};
    bool leaves_join = node->block != block && block->predecessors.count > 1;
    if (leaves_join || (ir_is(node, IR_EFFECT) && node->op != IR_GUARD)) before = node;
  }
  return (Place){0};
}

static Node *put_allocation(Cursor *at, Node *node, Class *class, FrameState *state) {
  node->inputs[0] = ir_word(at->graph, class);
  node->state = state;
  put_as_is(at, node);
  facts_add(at->graph, NULL, node, (Fact){.class = class, .is_exact = true, .is_not_null = true});
  return node;
}

static Node *put_payload(Cursor *at, Species species, Node *lanes, FrameState *state) {
  Node *array =
      IR_NODE(at->graph, IR_NEW_ARRAY, TYPE_REFERENCE, NULL, int_constant(at, species.lane_count));
  array->small_type = (uint8_t)species.element;
  put_allocation(at, array, class_primitive_array(species.element), state);
  if (species.kind == SPECIES_MASK) {
    Lanes l = {at, species.lane, species.lane_count};
    lanes = lanes_negate(lanes_of(l, TYPE_BYTE), lanes_convert(l, TYPE_BYTE, lanes));
  }
  Access access = access_of_elements(species.element);
  access.type = TYPE_VECTOR;
  access.vector_shift = __builtin_ctz(species_payload_bytes(species));
  access.is_raw = true;
  put_store(at, array, NULL, access, lanes);
  return array;
}

static Node *allocate(Graph *graph, Node *box, Place place) {
  Cursor at = {.graph = graph, .block = place.before->block, .before = place.before};
  Species species = species_of(box->vector_class);
  Node *array = put_payload(&at, species, box->inputs[BOX_LANES], place.state);
  Node *object =
      put_allocation(&at, ir_new(graph, IR_NEW, TYPE_REFERENCE, 1), species.class, place.state);
  put_store(&at, object, NULL, access_of_field(species_payload(species)), array);
  if (masm_needs_fence(FENCE_STORES)) put_fence(&at, FENCE_STORES);
  stat_add(&vectors_allocated, 1);
  return object;
}

static Node *real_object(Remover *r, Node *value, Node *use);

static void make_input_real(Remover *r, Node *phi, uint32_t edge) {
  phi->inputs[edge] = real_object(r, phi->inputs[edge], phi->block->predecessors.items[edge]->last);
}

/* Whether it is the old phi of a box, which nothing else uses yet. */
static bool is_old_phi(const Node *phi) {
  for (const Node *node = phi->next; node->op == IR_PHI || is_box(node); node = node->next) {
    if (is_box(node) && node->inputs[BOX_OLD_PHI] == phi) return true;
  }
  return false;
}

static Node *revive_old_phi(Remover *r, Node *box) {
  Node *phi = box->inputs[BOX_OLD_PHI];
  if (phi->op != IR_PHI || phi->block != box->block) return real_object(r, phi, box); /* folded */
  for (uint32_t edge = 0; edge < phi->input_count; edge++) make_input_real(r, phi, edge);
  return phi;
}

static Node *real_object(Remover *r, Node *value, Node *use) {
  if (!is_box(value)) return value;
  Node *object = allocated_object(r, value, use->block);
  if (object) return object;
  Place place = latest_place(value, use);
  if (!place.state || place.before->block->frequency > value->block->frequency)
    place = (Place){value->next, value->state};
  object = place.state ? allocate(r->graph, value, place) : revive_old_phi(r, value);
  LIST_PUSH(r->graph->arena, &r->forms[value->id].objects, object);
  return object;
}

/* ---- The pass ---- */

static void visit(Remover *r, Node *node) {
  if (node->op == IR_PROOF && is_box(node->inputs[0])) { /* simplify makes those that are needed */
    ir_remove(node);
    return;
  }
  for (uint32_t i = 0; i < node->input_count && node->op != IR_PHI && !is_box(node); i++)
    node->inputs[i] = real_object(r, node->inputs[i], node);
  node->state = state_substitute(r->graph, node->state, for_state, r);
  if (r->keeps_identity && is_box(node)) real_object(r, node, node->next);
}

static void visit_block(Remover *r, IrBlock *block) {
  r->block = block;
  block->state = state_substitute(r->graph, block->state, for_state, r);
  FOR_EACH_NODE(node, block) visit(r, node);
  if (block->last->op != IR_JUMP) return;
  IrBlock *next = block->successors.items[0];
  FOR_EACH_PHI(phi, next) {
    if (!is_old_phi(phi)) make_input_real(r, phi, ir_predecessor_index(next, block));
  }
}

/* A lock has to be released on the very object that was locked, whichever path took it. */
static bool may_lock_vector(const Graph *graph) {
  FOR_EACH_GRAPH_NODE(node, graph) {
    if (node->op == IR_LOCK && (is_box(node->inputs[0]) || node->inputs[0]->op == IR_PHI))
      return true;
  }
  return false;
}

static void tidy(Graph *graph) {
  simplify(graph);
  remove_redundant_phis(graph);
  remove_dead_nodes(graph);
}

void remove_vector_boxes(Graph *graph) {
  if (!graph->has_vectors) return;
  tidy(graph);
  bool keeps_identity = may_lock_vector(graph);
  if (!keeps_identity) unbox_vector_phis(graph);
  tidy(graph);
  facts_forget(graph);
  Remover r = {graph, ARENA_NEW(graph->arena, Forms, graph->node_count), NULL, keeps_identity};
  for (uint32_t i = 0; i < graph->blocks.count; i++) visit_block(&r, graph->blocks.items[i]);
  tidy(graph);
}
