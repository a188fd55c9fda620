/* Escape analysis: finds the allocations that need not be made ("virtual" objects). It lists the
 * candidates, examines their uses, and spreads escapes through phis. */
#include "jit/opt/passes/escape.h"

#include "jit/opt/ir/aliasing.h"
#include "jit/opt/ir/facts.h"
#include "jit/opt/ir/locations.h"
#include "runtime/debugging.h"

enum { MAX_FIELDS = 32, MAX_ELEMENTS = 16 };

typedef struct Analysis {
  Graph *graph;
  Escapes escapes;
  LIST(Candidate *) all;
  const IrBlock *block; /* of the use at hand */
} Analysis;

/* ---- Candidates ---- */

static bool lay_out(Arena *arena, Candidate *object, Class *class, int64_t length) {
  VirtualField fields[MAX_FIELDS];
  uint32_t count = 0;
  if (class_is_array(class)) {
    if (length < 0 || length > MAX_ELEMENTS) return false;
    for (; count < length; count++) {
      fields[count] = (VirtualField){sizeof(Array) + (count << class->shape.element_shift),
                                     class->component->type};
    }
  } else if (class->shape.kind != SHAPE_INSTANCE) {
    return false;
  }
  for (const Class *holder = class; holder; holder = holder->super) {
    for (const Field *field = holder->fields; field < holder->fields + holder->field_count;
         field++) {
      if (field_is_static(field)) continue;
      if (count == MAX_FIELDS) return false;
      fields[count++] = (VirtualField){field->offset, field->type};
    }
  }
  VirtualField *kept = ARENA_NEW(arena, VirtualField, count);
  for (uint32_t i = 0; i < count; i++) kept[i] = fields[i];
  object->layout = (VirtualObject){class, kept, (int32_t)length, 0, false};
  object->field_count = count;
  return true;
}

bool escape_can_replace(Arena *arena, Class *class) {
  return lay_out(arena, &(Candidate){0}, class, 0);
}

static void consider(Analysis *a, Node *node) {
  Candidate object = {0};
  if (node->op == IR_PHI) {
    const Candidate *first = escape_candidate(&a->escapes, node->inputs[0]);
    if (!first) return;
    object = *first;
  } else if (node->op == IR_BOX) { /* Integer.valueOf or Long.valueOf */
    lay_out(a->graph->arena, &object, constant_class(node->inputs[BOX_CLASS]), 0);
    object.layout.is_box = true;
    object.box_cache = node->inputs[BOX_CACHE];
  } else if (ir_is_allocation(node)) {
    const Node *length = node->inputs[node->input_count - 1];
    if (!ir_is_constant(node->inputs[0]) || !ir_is_constant(length) ||
        !lay_out(a->graph->arena, &object, constant_class(node->inputs[0]),
                 node->op == IR_NEW ? 0 : length->bits))
      return;
  } else {
    return;
  }
  object.node = node;
  object.defining_block = node->block;
  Candidate *kept = a->escapes.by_id[node->id] = ARENA_NEW(a->graph->arena, Candidate, 1);
  *kept = object;
  LIST_PUSH(a->graph->arena, &a->all, kept);
}

/* ---- Uses ---- */

int32_t escape_field_index(const Candidate *object, const Node *access) {
  ByteRange accessed = bytes_of_access(access);
  for (uint32_t i = 0; i < object->field_count; i++) {
    VirtualField field = object->layout.fields[i];
    Overlap overlap =
        bytes_overlap(accessed, bytes_in_object(accessed.base, field.offset, field.type));
    if (overlap == OVERLAP_NONE) continue;
    bool is_same_type =
        location_of_elements(field.type) == location_of_elements(access->access.type);
    return overlap == OVERLAP_EXACT && is_same_type ? (int32_t)i : -1;
  }
  return -1;
}

/* One can't tell whether two virtual boxes are the same. */
static bool compares_candidates(const Analysis *a, const Node *user, uint32_t input) {
  bool compares = user->op == IR_GUARD || user->op == IR_BRANCH || user->op == IR_SELECT;
  return compares && input < 2 && escape_candidate(&a->escapes, user->inputs[!input]);
}

bool escape_is_harmless(const Candidate *object, const Node *user, uint32_t input) {
  /* A box may be shared, so it can't be changed or locked in secret. */
  if (object->layout.is_box &&
      (user->op == IR_STORE || user->op == IR_LOCK || user->op == IR_UNLOCK))
    return false;
  switch (user->op) {
  case IR_LOAD:
    if (user->access.location == LOCATION_CLASS || user->access.location == LOCATION_LENGTH)
      return true;
    return escape_field_index(object, user) >= 0;
  case IR_STORE: return input == 0 && escape_field_index(object, user) >= 0;
  case IR_IS_INSTANCE: return ir_is_constant(user->inputs[1]);
  case IR_SELECT: return input < 2; /* it is compared, and not chosen */
  case IR_PHI:
  case IR_PROOF:
  case IR_GUARD:
  case IR_BRANCH: return true;
  case IR_LOCK:
  case IR_UNLOCK: return !debug_has_need(NEED_MONITORS);
  default: return false;
  }
}

/* The id of the last block in which a use keeps the object live. One in a loop that the object was
 * made outside lasts to the loop's end. */
static uint32_t reach_of(const Candidate *object, const IrBlock *block) {
  uint32_t last = block->id;
  for (const Loop *loop = block->loop; loop && !ir_is_in_loop(object->node->block, loop);
       loop = loop->outer) {
    last = loop->last->id;
  }
  return last;
}

static Node *note_use(void *context, Node *node) {
  Analysis *a = context;
  Candidate *object = escape_candidate(&a->escapes, node);
  if (object) object->last_use = MAX(object->last_use, reach_of(object, a->block));
  return node;
}

static void note_inputs(Analysis *a, const Node *user) {
  for (uint32_t i = 0; i < user->input_count; i++) {
    Candidate *object = escape_candidate(&a->escapes, user->inputs[i]);
    if (!object) continue;
    a->block = user->op == IR_PHI ? user->block->predecessors.items[i] : user->block;
    note_use(a, object->node);
    bool escapes = !escape_is_harmless(object, user, i) ||
                   (object->layout.is_box && compares_candidates(a, user, i));
    object->escapes |= escapes || (user->op == IR_PHI && !escape_candidate(&a->escapes, user));
    if (escapes || user->op == IR_PHI)
      object->escape_frequency = MAX(object->escape_frequency, a->block->frequency);
    if (user->op == IR_STORE)
      object->last_change = MAX(object->last_change, reach_of(object, a->block));
  }
}

static void note_states(Analysis *a) {
  for (uint32_t i = 0; i < a->graph->blocks.count; i++) {
    a->block = a->graph->blocks.items[i];
    state_substitute(a->graph, a->block->state, note_use, a); /* only to visit its values */
    FOR_EACH_NODE(node, a->block) state_substitute(a->graph, node->state, note_use, a);
  }
}

/* ---- Phis ---- */

static bool ends_in(const Candidate *input, const Node *phi, uint32_t edge) {
  FOR_EACH_PHI(other, phi->block) {
    if (other != phi && other->inputs[edge] == input->node) return false;
  }
  const IrBlock *defining_block = input->node->block;
  return input->last_use < phi->block->id || defining_block == phi->block ||
         !ir_dominates(defining_block, phi->block);
}

static bool can_merge(const Analysis *a, const Candidate *object) {
  for (uint32_t i = 0; i < object->node->input_count; i++) {
    const Candidate *input = escape_candidate(&a->escapes, object->node->inputs[i]);
    if (!input || input->escapes || input->layout.class != object->layout.class ||
        input->layout.length != object->layout.length ||
        input->layout.is_box != object->layout.is_box || !ends_in(input, object->node, i))
      return false;
  }
  return true;
}

/* A phi and its inputs escape together. Returns whether anything does not. */
static bool spread_escapes(const Analysis *a) {
  for (bool again = true; again;) {
    again = false;
    for (uint32_t i = 0; i < a->all.count; i++) {
      Candidate *object = a->all.items[i];
      if (object->node->op != IR_PHI || (!object->escapes && can_merge(a, object))) continue;
      again |= !object->escapes;
      object->escapes = true;
      for (uint32_t j = 0; j < object->node->input_count; j++) {
        Candidate *input = escape_candidate(&a->escapes, object->node->inputs[j]);
        if (input && !input->escapes) again = input->escapes = true;
      }
    }
  }
  for (uint32_t i = 0; i < a->all.count; i++) {
    if (!a->all.items[i]->escapes) return true;
  }
  return false;
}

Escapes escape_analyze(Graph *graph) {
  Analysis a = {.graph = graph,
                .escapes = {.by_id = ARENA_NEW(graph->arena, Candidate *, graph->node_count),
                            .id_count = graph->node_count}};
  FOR_EACH_GRAPH_NODE(node, graph) consider(&a, node);
  for (uint32_t i = 0; i < graph->blocks.count && a.all.count > 0; i++)
    FOR_EACH_NODE(node, graph->blocks.items[i]) note_inputs(&a, node);
  if (spread_escapes(&a)) {
    note_states(&a);
    spread_escapes(&a);
  }
  for (uint32_t i = 0; i < a.all.count; i++) {
    Candidate *object = a.all.items[i];
    object->index = a.escapes.virtuals.count;
    if (object->escapes) {
      a.escapes.by_id[object->node->id] = NULL;
      if (object->node->op != IR_PHI && ir_is_rare_beside(object->escape_frequency, object->node))
        LIST_PUSH(graph->arena, &a.escapes.rarely_escaping, object);
    } else {
      LIST_PUSH(graph->arena, &a.escapes.virtuals, object);
    }
  }
  return a.escapes;
}
