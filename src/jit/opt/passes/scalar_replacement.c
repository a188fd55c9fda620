/* Scalar replacement: the fields of each object that does not escape (escape.h) become SSA values.
 * Frame states get a VIRTUAL node for the object, from which deoptimization allocates it. */
#include "jit/deopt/boxes.h"
#include "jit/opt/fold/cursor.h"
#include "jit/opt/ir/compilation.h"
#include "jit/opt/passes/escape.h"
#include "jit/opt/passes/passes.h"

/* A round removes one more level of objects within objects, or moves some to their rare paths. */
enum { MAX_ROUNDS = 10 };

typedef struct Replacer {
  Cursor at;
  Escapes escapes;
  /* For each virtual object, the VIRTUAL that describes it at present; NULL where it is dead. A
   * change makes a new one, as states may have the old. */
  Node **versions;
  Node ***at_end, ***at_header; /* the same, by block */
} Replacer;

static Candidate *virtual_of(const Replacer *r, const Node *node) {
  return escape_candidate(&r->escapes, node);
}

static void expect_balance(Replacer *r, bool is_balanced) {
  if (!is_balanced) r->at.graph->compilation->bailout = BAILOUT_UNBALANCED;
}

static Node *as_version(void *context, Node *node) {
  const Replacer *r = context;
  const Candidate *object = virtual_of(r, node);
  return object ? r->versions[object->index] : node;
}

static Node *change(Replacer *r, const Candidate *object) {
  return r->versions[object->index] = ir_copy(r->at.graph, r->versions[object->index]);
}

/* ---- Nodes ---- */

static void allocate(Replacer *r, const Candidate *object) {
  Node *version = r->versions[object->index] =
      ir_new(r->at.graph, IR_VIRTUAL, TYPE_REFERENCE, object->field_count);
  version->virtual = &object->layout;
  for (uint32_t i = 0; i < object->field_count; i++)
    version->inputs[i] = zero_constant(&r->at, type_on_stack(object->layout.fields[i].type));
  if (object->layout.is_box) version->inputs[0] = ir_input(object->node, BOX_VALUE);
}

static Node *load(const Replacer *r, const Candidate *object, const Node *node) {
  if (node->access.location == LOCATION_CLASS) return ir_word(r->at.graph, object->layout.class);
  if (node->access.location == LOCATION_LENGTH) return int_constant(&r->at, object->layout.length);
  return ir_input(r->versions[object->index], (uint32_t)escape_field_index(object, node));
}

static void store(Replacer *r, const Candidate *object, Node *node) {
  r->at.before = node;
  Node *value = put_narrow(&r->at, node->access.type, ir_input(node, 2));
  change(r, object)->inputs[escape_field_index(object, node)] = value;
}

static void lock(Replacer *r, const Candidate *object, bool takes_it) {
  Node *version = change(r, object);
  VirtualObject *locked = ARENA_NEW(r->at.graph->arena, VirtualObject, 1);
  *locked = *version->virtual;
  expect_balance(r, takes_it || locked->lock_count > 0);
  locked->lock_count += takes_it ? 1 : -1;
  version->virtual = locked;
}

/* Something that is equal to the same real objects as the box: the shared one for its value, or
 * else the cache itself, which no program can get at. */
static Node *stand_in_for_box(Replacer *r, const Candidate *box) {
  Cursor *at = &r->at;
  Node *value = ir_input(r->versions[box->index], 0);
  Node *index = put_with_constant(at, IR_SUBTRACT, value, LEAST_CACHED_BOX);
  Node *safe_index = put_with_constant(at, IR_AND, index, CACHED_BOX_COUNT - 1);
  if (value->type == TYPE_LONG) safe_index = put_unary(at, IR_CONVERT, TYPE_INT, safe_index);
  Node *shared =
      put_load(at, TYPE_REFERENCE, box->box_cache, safe_index, access_of_elements(TYPE_REFERENCE));
  Node *count = ir_constant(at->graph, value->type, CACHED_BOX_COUNT);
  return put_select(at, predicate(index, IF_BELOW, count), shared, box->box_cache);
}

/* Any other virtual object is equal only to itself. */
static void compare(Replacer *r, const Candidate *object, Node *test) {
  uint32_t side = test->inputs[1] == object->node;
  if (object->layout.is_box && !ir_is_constant(test->inputs[!side])) {
    r->at.before = test;
    test->inputs[side] = stand_in_for_box(r, object);
  } else {
    test->inputs[1] = int_constant(&r->at, test->inputs[0] != test->inputs[1]);
    test->inputs[0] = int_constant(&r->at, 0);
  }
}

/* Rewrites a use of a virtual object. Returns whether the using node is to be removed. */
static bool replace_use(Replacer *r, const Candidate *object, Node *node) {
  switch (node->op) {
  case IR_LOAD: node->replacement = load(r, object, node); return true;
  case IR_STORE: store(r, object, node); return true;
  case IR_PROOF: return true; /* what depends on it goes too */
  case IR_LOCK:
  case IR_UNLOCK: lock(r, object, node->op == IR_LOCK); return true;
  case IR_IS_INSTANCE:
    node->replacement = int_constant(
        &r->at, class_is_subtype(object->layout.class, constant_class(node->inputs[1])));
    return true;
  default: compare(r, object, node); return false;
  }
}

static void visit(Replacer *r, Node *node) {
  const Candidate *made = virtual_of(r, node), *used = NULL;
  for (uint32_t i = 0; i < node->input_count && !used; i++) used = virtual_of(r, node->inputs[i]);
  if (made) allocate(r, made);
  if (made || (used && replace_use(r, used, node))) {
    ir_remove(node);
  } else {
    node->state = state_substitute(r->at.graph, node->state, as_version, r);
  }
}

/* ---- Joins ---- */

static Node *arriving(const Replacer *r, const Candidate *object, const IrBlock *block,
                      uint32_t edge) {
  if (object->node->op == IR_PHI && object->node->block == block)
    object = virtual_of(r, object->node->inputs[edge]);
  return r->at_end[block->predecessors.items[edge]->id][object->index];
}

static bool differs(const Replacer *r, const Candidate *object, const IrBlock *block,
                    uint32_t field) {
  if (ir_is_header(block)) return object->node->block == block || object->last_change >= block->id;
  for (uint32_t i = 1; i < block->predecessors.count; i++) {
    if (arriving(r, object, block, i)->inputs[field] !=
        arriving(r, object, block, 0)->inputs[field])
      return true;
  }
  return false;
}

/* Gives the phis of `version` their inputs, once all the predecessors are done. */
static void fill_phis(Replacer *r, const Candidate *object, const IrBlock *block,
                      const Node *version) {
  for (uint32_t edge = 0; edge < block->predecessors.count; edge++) {
    const Node *from = arriving(r, object, block, edge);
    expect_balance(r, from->virtual->lock_count == version->virtual->lock_count);
    for (uint32_t i = 0; i < object->field_count; i++) {
      Node *phi = version->inputs[i];
      if (phi->op == IR_PHI && phi->block == block && !phi->inputs[edge])
        phi->inputs[edge] = from->inputs[i];
    }
  }
}

static Node *join(Replacer *r, const Candidate *object, IrBlock *block) {
  bool is_own = object->node->op == IR_PHI && object->node->block == block;
  const IrBlock *defining_block = object->defining_block;
  if (!is_own && (object->last_use < block->id || defining_block == block ||
                  !ir_dominates(defining_block, block)))
    return NULL;
  Node *first = arriving(r, object, block, 0),
       *version = is_own ? ir_copy(r->at.graph, first) : first;
  for (uint32_t i = 0; i < object->field_count; i++) {
    if (!differs(r, object, block, i)) continue;
    if (version == first) version = ir_copy(r->at.graph, first);
    version->inputs[i] =
        ir_new(r->at.graph, IR_PHI, first->inputs[i]->type, block->predecessors.count);
    ir_insert_before(block->first, version->inputs[i]);
  }
  if (!ir_is_header(block)) fill_phis(r, object, block, version);
  return version;
}

static Node **save(const Replacer *r) {
  size_t size_bytes = r->escapes.virtuals.count * sizeof(Node *);
  return memcpy(arena_alloc(r->at.graph->arena, size_bytes), r->versions, size_bytes);
}

static void visit_block(Replacer *r, IrBlock *block) {
  r->at.block = block;
  for (uint32_t i = 0; i < r->escapes.virtuals.count && block->dominator; i++) {
    r->versions[i] = block->predecessors.count == 1 ? r->at_end[block->dominator->id][i]
                                                    : join(r, r->escapes.virtuals.items[i], block);
  }
  if (ir_is_header(block)) {
    r->at_header[block->id] = save(r);
    block->state = state_substitute(r->at.graph, block->state, as_version, r);
  }
  FOR_EACH_NODE(node, block) {
    if (node->op != IR_PHI) visit(r, node);
  }
  r->at_end[block->id] = save(r);
}

static void replace(Graph *graph, Escapes escapes) {
  uint32_t count = escapes.virtuals.count;
  Replacer r = {.at = {.graph = graph},
                .escapes = escapes,
                .versions = ARENA_NEW(graph->arena, Node *, count),
                .at_end = ARENA_NEW(graph->arena, Node **, graph->blocks.count),
                .at_header = ARENA_NEW(graph->arena, Node **, graph->blocks.count)};
  facts_forget(graph);
  for (uint32_t i = 0; i < graph->blocks.count; i++) visit_block(&r, graph->blocks.items[i]);
  for (uint32_t i = 0; i < graph->loops.count; i++) {
    const IrBlock *header = graph->loops.items[i]->header;
    for (uint32_t j = 0; j < count; j++) {
      const Node *version = r.at_header[header->id][j];
      if (version) fill_phis(&r, escapes.virtuals.items[j], header, version);
    }
  }
  for (uint32_t i = 0; i < count; i++) {
    if (escapes.virtuals.items[i]->node->op == IR_PHI) ir_remove(escapes.virtuals.items[i]->node);
  }
}

/* Returns whether it changed anything. */
static bool run_round(Graph *graph) {
  Escapes escapes = escape_analyze(graph);
  if (escapes.virtuals.count > 0) {
    replace(graph, escapes);
    if (graph->compilation->bailout) return false;
    remove_redundant_phis(graph);
    simplify(graph);
    remove_redundant_phis(graph);
  } else if (!escape_only_where_needed(graph, &escapes)) {
    return false;
  }
  remove_dead_nodes(graph);
  return true;
}

void replace_scalars(Graph *graph) {
  for (uint32_t round = 0; round < MAX_ROUNDS && run_round(graph); round++) continue;
  bool had_checkpoints = false;
  FOR_EACH_GRAPH_NODE(node, graph) {
    if (node->op != IR_CHECKPOINT) continue;
    ir_remove(node);
    had_checkpoints = true;
  }
  if (had_checkpoints && !graph->compilation->bailout) remove_dead_nodes(graph);
}
