/* Moves what is the same in every iteration out of its loop, inner loops first. That includes
 * guards, which then deoptimize to the loop's start.
 *
 * A load of a field is safe once its object has passed its null check and casts. Those would be
 * tests of invariant values, so loads move only until such a test has had to stay. An index or a
 * divisor may have been proved by anything, and so is checked anew. */
#include "jit/opt/locations.h"
#include "jit/opt/loops.h"
#include "jit/opt/passes.h"

/* Of a block, relative to the header. */
#define MIN_SHARE 0.3F
#define MIN_TRIPS 1.5F

typedef struct Hoister {
  Preheader preheader;
  const Loop *loop;
  const Writes *writes;
  bool *is_shielded; /* by block: at its end, loads are behind a test that stays */
  Writes earlier;    /* of the nodes that have been passed */
  uint32_t id_count; /* of the nodes that were there at the start */
} Hoister;

static bool has_invariant_inputs(const Loop *loop, Node *node) {
  for (uint32_t i = 0; i < node->input_count; i++) {
    if (!loop_is_invariant(loop, ir_input(node, i))) return false;
  }
  return true;
}

/* These return false if that is not to be risked. */
static bool check_again(Hoister *h, Predicate p) {
  const FrameState *start = h->loop->header->state;
  Cause cause = {meta_ref(start->method), start->bci, DEOPT_HOISTED};
  if (!may_check_early(cause)) return false;
  preheader_check(&h->preheader, p, cause);
  return true;
}

static bool check_index_again(Hoister *h, const Node *load) {
  Cursor *at = &h->preheader.at;
  Node *index = load->inputs[1]
                    ?: int_constant(at, (load->access.offset - (int32_t)sizeof(Array)) >>
                                            type_size_shift(load->access.type));
  return check_again(h, predicate(index, IF_BELOW, put_length_of(at, load->inputs[0])));
}

static bool may_compute_early(Hoister *h, const Node *node) {
  if (!ir_is(node, IR_PURE)) return false;
  bool can_trap = ir_is(node, IR_PINNED) && !type_is_floating(node->type);
  return !can_trap || check_again(h, predicate(node->inputs[1], IF_NOT_EQUAL,
                                               zero_constant(&h->preheader.at, node->type)));
}

static bool may_load_early(Hoister *h, const Node *load) {
  Access access = load->access;
  if (access.is_raw || access.is_ordered || access.location == LOCATION_ANY ||
      writes_affect(h->writes, access))
    return false;
  return access.field || location_is_fixed(access.location) || check_index_again(h, load);
}

/* A field that each iteration reads and then writes is read at the end of the iteration before,
 * where simplify knows what has just been stored. The value then stays in a register. */
static void carry_field(Hoister *h, Node *load) {
  IrBlock *header = h->loop->header;
  Access access = load->access;
  if (!access.field || access.is_raw || access.is_ordered || h->writes->has_call ||
      load->id >= h->id_count || header->predecessors.count != 2 || load->block->loop != h->loop ||
      writes_affect(&h->earlier, access) || !loop_always_runs(h->loop, load->block)) {
    return;
  }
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
  bool is_typical = guard->test.cause.reason != DEOPT_UNREACHED;
  return may_check_early(guard->test.cause) &&
         (is_typical || loop_always_runs(h->loop, guard->block));
}

/* Returns whether loads may still move afterwards. */
static bool hoist_node(Hoister *h, Node *node) {
  if (!has_invariant_inputs(h->loop, node)) return true;
  if (node->op == IR_GUARD) {
    if (!may_guard_early(h, node)) return false;
    preheader_check(&h->preheader, predicate_of(node), node->test.cause);
    ir_remove(node);
    return true;
  }
  if (node->op == IR_LOAD ? may_load_early(h, node) : may_compute_early(h, node)) {
    ir_remove(node);
    put_as_is(&h->preheader.at, node);
  } else if (node->op == IR_LOAD) {
    carry_field(h, node);
  }
  return node->op != IR_BRANCH && node->op != IR_SWITCH;
}

static void hoist_loop(Hoister *h, Graph *graph) {
  const IrBlock *header = h->loop->header;
  for (uint32_t i = header->id; i <= h->loop->last->id; i++) {
    IrBlock *block = graph->blocks.items[i];
    bool is_shielded = block != header && h->is_shielded[block->dominator->id];
    is_shielded |= block->frequency < MIN_SHARE * header->frequency;
    FOR_EACH_NODE(node, block) {
      if (!is_shielded ||
          (ir_is(node, IR_PURE) && block->frequency >= MIN_SHARE * header->frequency)) {
        is_shielded |= !hoist_node(h, node);
      }
      writes_add(&h->earlier, node);
    }
    h->is_shielded[i] = is_shielded;
  }
}

void hoist_invariants(Graph *graph) {
  Writes **writes = writes_of_loops(graph);
  bool *is_shielded = ARENA_NEW(graph->arena, bool, graph->blocks.count);
  facts_forget(graph);
  for (uint32_t i = graph->loops.count; i-- > 0;) {
    const Loop *loop = graph->loops.items[i];
    if (loop_trips(loop) < MIN_TRIPS) continue;
    hoist_loop(&(Hoister){preheader_of(graph, loop),
                          loop,
                          writes[loop->header->id],
                          is_shielded,
                          {{0}, false, false},
                          graph->node_count},
               graph);
  }
}
