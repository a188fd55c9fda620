/* Unrolls small counted loops. A round is `factor` copies of the body; a strip is the iterations
 * between two safepoint polls. The loop stays as it is, and gets an inner one that runs ahead:
 *
 *     header:  poll
 *              end = the nearer of the limit less a round, and the variable plus a strip
 *              while (the variable is before end) { body; body; body; body }
 *              if (the variable is past the limit) leave
 *              body
 *              go to header
 *
 * So the original also does the iterations that are left over, and keeps the only ways out. A copy
 * that would leave early goes back to it, to have that iteration done again. */
#include "jit/opt/loops/loop_copier.h"
#include "jit/opt/loops/vectorize.h"
#include "jit/opt/passes/passes.h"

enum { STRIP_ITERATIONS = 1 << 13, MAX_FACTOR = 4, MAX_UNROLLED_NODES = 120 };

/* A loop must run this many iterations for each copy of its body. */
#define MIN_TRIPS 4.0F

/* A way from the inner loop to the original's test. */
typedef struct InnerExit {
  IrBlock *from;
  Node **values; /* of the header's phis */
} InnerExit;

typedef struct Unroller {
  Graph *graph;
  const Loop *loop;
  CountedLoop counted;
  uint32_t factor; /* the copies of the body in a round */
  LoopCopier copier;
  LIST(InnerExit) inner_exits;
} Unroller;

/* Whether the loop has no call or allocation, beside which unrolling would gain nothing. */
static bool is_plain(const Graph *graph, const Loop *loop) {
  FOR_EACH_LOOP_NODE(node, graph, loop) {
    if (node->op == IR_CALL_LEAF ||
        (node->op != IR_POLL && ir_is(node, IR_SAFEPOINT | IR_CLOBBERS)))
      return false;
  }
  return true;
}

/* As a long: a whole round can start from any value before this. */
static Node *rounds_end(Unroller *u) {
  int64_t stride = u->counted.stride, sign = stride > 0 ? 1 : -1;
  Comparison is_before = stride > 0 ? IF_LESS : IF_GREATER;
  Fact all = fact_of_type(u->counted.variable->type);
  Cursor at = preheader_of(u->graph, u->loop).at;
  Node *end = put_with_constant(&at, IR_ADD, counted_loop_bound(&at, &u->counted),
                                sign - (u->factor - 1) * stride);
  /* The original is left to deal with a variable that is about to wrap. */
  Node *last_unwrapped =
      ir_constant(u->graph, TYPE_LONG, (stride > 0 ? all.max : all.min) - u->factor * stride);
  Node *earliest = ir_constant(u->graph, TYPE_LONG, stride > 0 ? all.min : all.max);
  /* Stepping back from a long limit may itself have wrapped. */
  if (counted_loop_is_long(&u->counted))
    end = put_select(&at, predicate(u->counted.limit, is_before, end), earliest, end);
  end = put_select(&at, predicate(end, is_before, last_unwrapped), end, last_unwrapped);
  return put_select(&at, predicate(end, is_before, earliest), earliest, end);
}

/* The inner loop goes on while `variable` is before this. A strip that wraps is empty. */
static Node *strip_end(Unroller *u, Cursor *at, Node *variable) {
  int64_t stride = u->counted.stride;
  Node *end = rounds_end(u);
  Node *strip = put_with_constant(at, IR_ADD, put_widened(at, variable), STRIP_ITERATIONS * stride);
  end = put_select(at, predicate(strip, stride > 0 ? IF_LESS : IF_GREATER, end), strip, end);
  return counted_loop_is_long(&u->counted) ? end : put_unary(at, IR_CONVERT, TYPE_INT, end);
}

static void vectorize_strip(Unroller *u, Cursor *at, Node *start, Node *end) {
  int32_t stride = abs(u->counted.stride);
  if (stride & (stride - 1)) return;
  Node *low = u->counted.stride > 0 ? start : end, *high = u->counted.stride > 0 ? end : start;
  Node *span = put_binary(at, IR_SUBTRACT, high, low);
  if (span->type == TYPE_LONG) span = put_unary(at, IR_CONVERT, TYPE_INT, span);
  span = put_with_constant(at, IR_SHIFT_RIGHT, span, __builtin_ctz((uint32_t)stride));
  Node *iterations_left = put_with_constant(at, IR_ADD, span, u->factor - 1);
  Node *trips = put_select(at, predicate(low, IF_LESS, high), iterations_left, int_constant(at, 0));
  vectorize_ahead(at, u->loop, &u->counted, trips, u->copier.copies);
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
  FOR_EACH_PHI(phi, old) u->copier.copies[phi->id] = add_phi(u, outer, phi, phi->inputs[0]);
  outer->state = state_substitute(u->graph, old->state, copier_map, &u->copier);
  FOR_EACH_NODE(node, old) {
    if (node->op != IR_POLL) continue;
    ir_remove(node);
    ir_append(outer, node);
    node->state = outer->state;
  }
  ir_set_dominator(outer, old->dominator);
  return outer;
}

static Node **phi_values(Unroller *u) {
  LIST(Node *) values = {0};
  FOR_EACH_PHI(phi, u->loop->header) LIST_PUSH(u->graph->arena, &values, u->copier.copies[phi->id]);
  return values.items;
}

/* The copies of the body, after a header that has its phis and test. */
static void add_round(Unroller *u, IrBlock *inner) {
  Graph *graph = u->graph;
  Node **at_start = phi_values(u);
  IrBlock *latch = inner;
  for (uint32_t i = 0; i < u->factor; i++) {
    Node **values = phi_values(u);
    latch = copier_add_iteration(&u->copier, latch);
    for (uint32_t j = 0; j < u->copier.exits.count; j++)
      LIST_PUSH(graph->arena, &u->inner_exits, (InnerExit){u->copier.exits.items[j], values});
  }
  ir_add_edge(graph, latch, inner);
  Node **at_end = phi_values(u);
  FOR_EACH_PHI(phi, inner) phi->inputs[1] = *at_end++;
  IrBlock *done = new_block(u, inner, loop_preheader(u->loop)->frequency);
  ir_append(done, ir_new(graph, IR_JUMP, TYPE_VOID, 0));
  LIST_PUSH(graph->arena, &u->inner_exits, (InnerExit){done, at_start});
}

/* The old header's edges go to `outer`, and it is reached by the inner_exits instead. */
static void rewire(Unroller *u, IrBlock *outer) {
  IrBlock *old = u->loop->header;
  outer->predecessors = old->predecessors;
  for (uint32_t i = 0; i < 2; i++) outer->predecessors.items[i]->successors.items[0] = outer;
  old->predecessors.items = NULL;
  old->predecessors.count = old->predecessors.capacity = 0;
  uint32_t count = u->inner_exits.count, index = 0;
  for (uint32_t i = 0; i < count; i++) ir_add_edge(u->graph, u->inner_exits.items[i].from, old);
  FOR_EACH_PHI(phi, old) {
    phi->inputs = ARENA_NEW(u->graph->arena, Node *, count);
    phi->input_count = (uint16_t)count;
    for (uint32_t i = 0; i < count; i++) phi->inputs[i] = u->inner_exits.items[i].values[index];
    index++;
  }
}

/* Builds the two loops drawn above. About half a round is left over for the original body. */
static void unroll(Unroller *u) {
  Graph *graph = u->graph;
  IrBlock *old = u->loop->header;
  float outer_frequency = loop_preheader(u->loop)->frequency * (float)(u->factor + 1) / 2 +
                          old->frequency / STRIP_ITERATIONS;
  u->copier.scale = 1 / (float)u->factor;
  IrBlock *outer = add_outer_header(u, outer_frequency),
          *inner = new_block(u, outer, old->frequency * u->copier.scale);
  Cursor at = {.graph = graph, .block = outer};
  Node *start = u->copier.copies[u->counted.variable->id], *end = strip_end(u, &at, start);
  vectorize_strip(u, &at, start, end);
  ir_append(outer, ir_new(graph, IR_JUMP, TYPE_VOID, 0));

  FOR_EACH_PHI(phi, old)
  u->copier.copies[phi->id] = add_phi(u, inner, phi, u->copier.copies[phi->id]);
  inner->state = state_substitute(graph, old->state, copier_map, &u->copier);
  Node *test = ir_new(graph, IR_BRANCH, TYPE_VOID, 2);
  predicate_apply(predicate(u->copier.copies[u->counted.variable->id],
                            u->counted.stride > 0 ? IF_LESS : IF_GREATER, end),
                  test);
  ir_append(inner, test);
  add_round(u, inner);
  float shrink = outer_frequency / old->frequency;
  for (uint32_t i = old->id; i <= u->loop->last->id; i++)
    graph->blocks.items[i]->frequency *= shrink;
  rewire(u, outer);
}

static bool try_to_unroll(Graph *graph, const Loop *loop) {
  Unroller u = {.graph = graph, .loop = loop, .factor = MAX_FACTOR};
  uint32_t size = copyable_size(graph, loop, &u.counted);
  if (size == 0 || !is_plain(graph, loop)) return false;
  while (u.factor > 1 &&
         (size * u.factor > MAX_UNROLLED_NODES || loop_trips(loop) < MIN_TRIPS * (float)u.factor))
    u.factor /= 2;
  if (u.factor == 1) return false;
  u.copier = copier_of(graph, loop);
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
