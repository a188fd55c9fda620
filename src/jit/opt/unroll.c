/* Unrolls small counted loops, and has them poll once a strip. The loop itself stays as it is, and
 * gets an inner one at its start, which runs ahead for as long as it can:
 *
 *     header:  poll
 *              end = the nearer of (the limit, less room for a round) and (the variable plus a
 * strip) while (the variable is before end) { body; body; body; body } if (the variable is past the
 * limit) leave body go to header
 *
 * So the original also does the iterations that are left over, and keeps the only way out. */
#include "jit/opt/loops.h"
#include "jit/opt/passes.h"
#include "jit/opt/states.h"
#include "jit/opt/vectorize.h"

enum {
  STRIP_ITERATIONS = 1 << 13,
  MAX_FACTOR = 4,
  MAX_UNROLLED_NODES = 120,
  MAX_GRAPH_NODES = 20000
};

/* For each copy of the body. */
#define MIN_TRIPS 4.0F

typedef struct Unroller {
  Graph *graph;
  const Loop *loop;
  CountedLoop counted;
  uint32_t factor, id_count;
  Node **copies; /* by id: what stands for each node of the loop in the iteration at hand */
  IrBlock **block_copies; /* by id, from the header's */
  float scale;            /* of frequencies */
} Unroller;

/* How many nodes the body has; 0 if it can't be copied, or gains nothing by that. */
static uint32_t body_size(const Graph *graph, const Loop *loop) {
  uint32_t size = 0;
  for (uint32_t i = loop->header->id; i <= loop->last->id; i++) {
    const IrBlock *block = graph->blocks.items[i];
    for (uint32_t j = 0; j < block->successors.count && block != loop->header; j++) {
      if (!ir_is_in_loop(block->successors.items[j], loop)) return 0;
    }
    FOR_EACH_NODE(node, block) {
      if (node->op == IR_POLL || node->op == IR_PHI) continue;
      if (ir_is(node, IR_STOPS | IR_CLOBBERS) || node->op == IR_CALL_LEAF) return 0;
      size++;
    }
  }
  return size;
}

static Node *copy_of(void *context, Node *node) {
  const Unroller *u = context;
  return node && node->id < u->id_count && u->copies[node->id] ? u->copies[node->id] : node;
}

static void copy_nodes(Unroller *u, const IrBlock *from, IrBlock *to) {
  bool is_header = from == u->loop->header;
  FOR_EACH_NODE(node, from) {
    if (node->op == IR_POLL || (is_header && node->op == IR_PHI)) continue;
    Node *copy = ir_copy(u->graph, node);
    for (uint32_t i = 0; i < node->input_count; i++) copy->inputs[i] = copy_of(u, node->inputs[i]);
    copy->state = state_substitute(u->graph, node->state, copy_of, u);
    if (is_header && node == from->last) {
      copy->op = IR_JUMP;
      copy->input_count = 0;
    }
    ir_append(to, copy);
    u->copies[node->id] = copy;
  }
}

/* Copies one iteration, starting in the empty block `first`. Returns the copy of the latch, which
 * has no successor yet. */
static IrBlock *copy_body(Unroller *u, IrBlock *first) {
  Graph *graph = u->graph;
  const IrBlock *header = u->loop->header;
  uint32_t count = u->loop->last->id - header->id + 1;
  for (uint32_t i = 0; i < count; i++) {
    const IrBlock *block = graph->blocks.items[header->id + i];
    IrBlock *copy = u->block_copies[i] = i ? ir_new_block(graph) : first;
    copy->frequency = block->frequency * u->scale;
    copy_nodes(u, block, copy);
    for (uint32_t j = 0; i > 0 && j < block->predecessors.count; j++) {
      LIST_PUSH(graph->arena, &copy->predecessors,
                u->block_copies[block->predecessors.items[j]->id - header->id]);
    }
  }
  for (uint32_t i = 0; i < count; i++) {
    const IrBlock *block = graph->blocks.items[header->id + i];
    for (uint32_t j = 0; j < block->successors.count; j++) {
      const IrBlock *next = block->successors.items[j];
      if (next == header || !ir_is_in_loop(next, u->loop)) continue;
      LIST_PUSH(graph->arena, &u->block_copies[i]->successors,
                u->block_copies[next->id - header->id]);
    }
  }
  return u->block_copies[header->predecessors.items[1]->id - header->id];
}

/* Moves all the header's phis on to their next values at once. */
static void advance(Unroller *u) {
  const IrBlock *header = u->loop->header;
  LIST(Node *) next = {0};
  FOR_EACH_PHI(phi, header) LIST_PUSH(u->graph->arena, &next, copy_of(u, phi->inputs[1]));
  FOR_EACH_PHI(phi, header) u->copies[phi->id] = *next.items++;
}

/* The inner loop goes on while `variable` is before this. */
static Node *strip_end(Unroller *u, Cursor *at, Node *variable) {
  int64_t stride = u->counted.stride, sign = stride > 0 ? 1 : -1;
  Comparison is_before = stride > 0 ? IF_LESS : IF_GREATER;
  Cursor once = preheader_of(u->graph, u->loop).at;
  Node *end = put_with_constant(&once, IR_ADD, counted_loop_bound(&once, &u->counted),
                                sign - (u->factor - 1) * stride);
  /* The original is left to deal with a variable that is about to wrap. */
  Node *furthest =
      ir_constant(u->graph, TYPE_LONG, (stride > 0 ? INT32_MAX : INT32_MIN) - u->factor * stride);
  Node *nearest = ir_constant(u->graph, TYPE_LONG, stride > 0 ? INT32_MIN : INT32_MAX);
  end = put_select(&once, predicate(end, is_before, furthest), end, furthest);
  end = put_select(&once, predicate(end, is_before, nearest), nearest, end);
  Node *strip = put_with_constant(at, IR_ADD, put_unary(at, IR_CONVERT, TYPE_LONG, variable),
                                  STRIP_ITERATIONS * stride);
  return put_unary(at, IR_CONVERT, TYPE_INT,
                   put_select(at, predicate(strip, is_before, end), strip, end));
}

static IrBlock *new_block(Unroller *u, IrBlock *predecessor, float frequency) {
  IrBlock *block = ir_new_block(u->graph);
  block->frequency = frequency;
  if (predecessor) ir_add_edge(u->graph, predecessor, block);
  return block;
}

static Node *add_phi(Unroller *u, IrBlock *block, const Node *like, Node *first) {
  Node *phi = ir_copy(u->graph, like);
  phi->inputs[0] = first;
  ir_append(block, phi);
  return phi;
}

/* Makes a block that takes over as the header. The old one's phis are the caller's to deal with. */
static IrBlock *add_outer_header(Unroller *u, float frequency) {
  IrBlock *old = u->loop->header, *outer = new_block(u, NULL, frequency);
  FOR_EACH_PHI(phi, old) u->copies[phi->id] = add_phi(u, outer, phi, phi->inputs[0]);
  outer->state = state_substitute(u->graph, old->state, copy_of, u);
  FOR_EACH_NODE(node, old) {
    if (node->op != IR_POLL) continue;
    ir_remove(node);
    ir_append(outer, node);
    node->state = outer->state;
  }
  ir_set_dominator(outer, old->dominator);
  return outer;
}

static void unroll(Unroller *u) {
  Graph *graph = u->graph;
  IrBlock *old = u->loop->header;
  float seldom = loop_preheader(u->loop)->frequency * (float)(u->factor + 1) / 2 +
                 old->frequency / STRIP_ITERATIONS;
  u->scale = 1 / (float)u->factor;
  IrBlock *outer = add_outer_header(u, seldom),
          *inner = new_block(u, outer, old->frequency * u->scale);
  Cursor at = {.graph = graph, .block = outer};
  Node *start = u->copies[u->counted.variable->id], *end = strip_end(u, &at, start);
  Node *room =
      put_with_constant(&at, IR_ADD, put_binary(&at, IR_SUBTRACT, end, start), u->factor - 1);
  Node *trips = put_select(&at, predicate(start, IF_LESS, end), room, int_constant(&at, 0));
  vectorize_ahead(&at, u->loop, &u->counted, trips, u->copies);
  ir_append(outer, ir_new(graph, IR_JUMP, TYPE_VOID, 0));

  FOR_EACH_PHI(phi, old) u->copies[phi->id] = add_phi(u, inner, phi, u->copies[phi->id]);
  inner->state = state_substitute(graph, old->state, copy_of, u);
  Node *test = ir_new(graph, IR_BRANCH, TYPE_VOID, 2);
  predicate_apply(predicate(u->copies[u->counted.variable->id],
                            u->counted.stride > 0 ? IF_LESS : IF_GREATER, end),
                  test);
  ir_append(inner, test);
  IrBlock *latch = inner;
  for (uint32_t i = 0; i < u->factor; i++) {
    latch = copy_body(u, new_block(u, latch, 0));
    advance(u);
  }
  ir_add_edge(graph, latch, inner);

  Node *inner_phi = inner->first;
  FOR_EACH_PHI(phi, old) {
    inner_phi->inputs[1] = u->copies[phi->id];
    ir_replace(phi, inner_phi);
    inner_phi = inner_phi->next;
  }
  float shrink = seldom / old->frequency;
  for (uint32_t i = old->id; i <= u->loop->last->id; i++)
    graph->blocks.items[i]->frequency *= shrink;
  outer->predecessors = old->predecessors;
  for (uint32_t i = 0; i < 2; i++) outer->predecessors.items[i]->successors.items[0] = outer;
  old->predecessors.items = NULL;
  old->predecessors.count = old->predecessors.capacity = 0;
  ir_add_edge(graph, inner, old);
}

static bool try_to_unroll(Graph *graph, const Loop *loop) {
  Unroller u = {.graph = graph, .loop = loop, .factor = MAX_FACTOR, .id_count = graph->node_count};
  if (loop->has_inner || loop->header->predecessors.count != 2 ||
      graph->node_count > MAX_GRAPH_NODES || !loop_is_counted(loop, &u.counted) ||
      u.counted.tests_next || u.counted.test != loop->header->last) {
    return false;
  }
  uint32_t size = body_size(graph, loop);
  while (u.factor > 1 &&
         (size * u.factor > MAX_UNROLLED_NODES || loop_trips(loop) < MIN_TRIPS * (float)u.factor))
    u.factor /= 2;
  if (size == 0 || u.factor == 1) return false;
  u.copies = ARENA_NEW(graph->arena, Node *, graph->node_count);
  u.block_copies = ARENA_NEW(graph->arena, IrBlock *, loop->last->id - loop->header->id + 1);
  unroll(&u);
  return true;
}

void unroll_loops(Graph *graph) {
  facts_forget(graph);
  bool has_changed = false;
  for (uint32_t i = 0; i < graph->loops.count; i++)
    has_changed |= try_to_unroll(graph, graph->loops.items[i]);
  if (has_changed) order_blocks(graph);
}
