/* Chooses the edges of a method's flow graph that need a counter, which are those outside a
 * spanning tree, and later deduces the counts of the others. The extra node `outside` stands for
 * the rest of the program. A "stop" is an execution that entered a block but left by no edge. */
#include "counters/plan/edges.h"

/* The `outside` node sorts after every bci, as a method has at most 65,535 bytes of code. */
enum { OUTSIDE_START = UINT16_MAX };
enum { MAX_INSERTION_SORT = 32 };

/* Keys mostly come in order already, and few at a time. */
static void sort_keys(uint64_t *keys, uint32_t count) {
  if (count > MAX_INSERTION_SORT) {
    qsort(keys, count, sizeof *keys, compare_u64);
    return;
  }
  for (uint32_t i = 1; i < count; i++) {
    uint64_t key = keys[i];
    uint32_t at = i;
    for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
    keys[at] = key;
  }
}

static bool returns(Opcode opcode) {
  return opcode == OP_ret || (opcode_flags(opcode) & OPCODE_RETURNS);
}

static bool calls_subroutine(const Flow *flow, const FlowBlock *block) {
  return opcode_flags(flow_last_opcode(flow, block)) & OPCODE_JSR;
}

/* Lists the edges that leave a block. `targets` is scratch space for its successors. */
static void add_edges_of(EdgePlan *plan, const Flow *flow, const FlowBlock *block,
                         uint64_t *targets) {
  uint32_t count = calls_subroutine(flow, block) ? 1 : block->successor_count;
  for (uint32_t i = 0; i < count; i++) targets[i] = block->successors[i]->index;
  if (returns(flow_last_opcode(flow, block))) targets[count++] = plan->outside;
  sort_keys(targets, count);
  for (uint32_t i = 0; i < count; i++) {
    if (i > 0 && targets[i] == targets[i - 1]) continue;
    plan->edges[plan->edge_count++] = (CountedEdge){block->index, (uint32_t)targets[i], NO_COUNTER};
  }
}

static bool is_reentry(const Flow *flow, const FlowBlock *block) { /* entered from `outside` */
  return block->is_handler || (block->index > 0 && calls_subroutine(flow, block - 1));
}

static void list_edges(EdgePlan *plan, Arena *arena, const Flow *flow) {
  uint32_t most_edges = 0;
  for (const FlowBlock *block = flow->blocks; block < flow->blocks + flow->block_count; block++)
    most_edges += MAX(block->successor_count, 1U) + block->is_handler;
  plan->edges = ARENA_NEW(arena, CountedEdge, most_edges);
  uint64_t *targets = ARENA_NEW(arena, uint64_t, most_edges);
  for (const FlowBlock *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
    plan->blocks[block->index] =
        (CountedBlock){(uint16_t)block->start, (uint16_t)block->last, plan->edge_count, 0};
    add_edges_of(plan, flow, block, targets);
  }
  plan->blocks[plan->outside] = (CountedBlock){OUTSIDE_START, OUTSIDE_START, plan->edge_count, 0};
  for (uint32_t i = 0; i < flow->block_count; i++) {
    if (!is_reentry(flow, &flow->blocks[i])) continue;
    plan->edges[plan->edge_count++] = (CountedEdge){plan->outside, i, NO_COUNTER};
  }
}

/* Estimates each block's loop depth as the number of backward edges that span it. */
static uint32_t *loop_depths(const EdgePlan *plan, Arena *arena) {
  uint32_t *depths = ARENA_NEW(arena, uint32_t, plan->outside + 1);
  for (const CountedEdge *edge = plan->edges; edge < plan->edges + plan->edge_count; edge++) {
    if (edge->from == plan->outside || edge->to > edge->from) continue;
    depths[edge->to]++;
    depths[edge->from + 1]--;
  }
  for (uint32_t i = 1; i < plan->outside; i++) depths[i] += depths[i - 1];
  return depths;
}

/* Sorts the edges, starting with those that would cost most to count. Each key has an edge's index
 * in its low half. */
static uint64_t *rank_edges(const EdgePlan *plan, Arena *arena) {
  const uint32_t *depths = loop_depths(plan, arena);
  uint64_t *keys = ARENA_NEW(arena, uint64_t, plan->edge_count + 1);
  for (uint32_t i = 0; i < plan->edge_count; i++) {
    CountedEdge edge = plan->edges[i];
    uint32_t weight =
        edge.to == plan->outside ? UINT32_MAX : MIN(depths[edge.from], depths[edge.to]);
    keys[i] = (uint64_t)(UINT32_MAX - weight) << 32 | i;
  }
  sort_keys(keys, plan->edge_count);
  return keys;
}

static uint32_t find_root(uint32_t *parents, uint32_t node) {
  while (parents[node] != node) node = parents[node] = parents[parents[node]];
  return node;
}

/* Kruskal's algorithm: an edge gets a counter if it would close a cycle. */
static void place_counters(EdgePlan *plan, Arena *arena) {
  const uint64_t *keys = rank_edges(plan, arena);
  uint32_t *parents = ARENA_NEW(arena, uint32_t, plan->outside + 1);
  for (uint32_t i = 0; i <= plan->outside; i++) parents[i] = i;
  plan->counter_count = CALL_COUNTER + 1; /* the first counter is of the method's calls */
  for (uint32_t i = 0; i < plan->edge_count; i++) {
    CountedEdge *edge = &plan->edges[(uint32_t)keys[i]];
    uint32_t from = find_root(parents, edge->from);
    uint32_t to = find_root(parents, edge->to);
    if (from == to || edge->from == plan->outside) {
      edge->counter = plan->counter_count++;
    } else {
      parents[from] = to;
    }
  }
}

/* The tree edges that still touch a node: how many, and the XOR of their indices. Once only one is
 * left, the XOR is its index. */
typedef struct Incidence {
  uint32_t count, edges;
} Incidence;

/* Peels leaves off the tree. Each leaf's one remaining edge follows from that leaf's equation. */
static void order_deductions(EdgePlan *plan, Arena *arena) {
  Incidence *nodes = ARENA_NEW(arena, Incidence, plan->outside + 1);
  for (uint32_t i = 0; i < plan->edge_count; i++) {
    CountedEdge edge = plan->edges[i];
    if (edge.counter != NO_COUNTER) continue;
    nodes[edge.from] = (Incidence){nodes[edge.from].count + 1, nodes[edge.from].edges ^ i};
    nodes[edge.to] = (Incidence){nodes[edge.to].count + 1, nodes[edge.to].edges ^ i};
  }
  plan->deductions = ARENA_NEW(arena, Deduction, plan->outside);
  for (uint32_t first = 0; first < plan->outside; first++) {
    for (uint32_t leaf = first; leaf != plan->outside && nodes[leaf].count == 1;) {
      uint32_t edge = nodes[leaf].edges;
      plan->deductions[plan->deduction_count++] = (Deduction){leaf, edge};
      nodes[leaf].count = 0;
      leaf ^= plan->edges[edge].from ^ plan->edges[edge].to; /* the edge's other end */
      nodes[leaf] = (Incidence){nodes[leaf].count - 1, nodes[leaf].edges ^ edge};
    }
  }
}

EdgePlan edges_plan(Arena *arena, const Flow *flow) {
  EdgePlan plan = {.outside = flow->block_count,
                   .blocks = ARENA_NEW(arena, CountedBlock, flow->block_count + 1)};
  list_edges(&plan, arena, flow);
  place_counters(&plan, arena);
  order_deductions(&plan, arena);
  return plan;
}

uint32_t edges_block_at(const EdgePlan *plan, Bci bci) {
  uint32_t low = 0;
  for (uint32_t count = plan->outside; count > 1; count -= count / 2)
    low += plan->blocks[low + count / 2].start <= bci.value ? count / 2 : 0;
  return low;
}

const CountedEdge *edges_find(const EdgePlan *plan, uint32_t from, Bci to_bci) {
  const CountedEdge *low = plan->edges + plan->blocks[from].first_edge;
  uint32_t end = from == plan->outside ? plan->edge_count : plan->blocks[from + 1].first_edge;
  uint32_t count = end - plan->blocks[from].first_edge;
  for (; count > 1; count -= count / 2)
    low += plan->blocks[low[count / 2].to].start <= to_bci.value ? count / 2 : 0;
  return count == 1 && plan->blocks[low->to].start == to_bci.value ? low : NULL;
}

void edges_solve(const EdgePlan *plan, const uint64_t *counters, const uint64_t *stops,
                 uint64_t *taken, uint64_t *entries) {
  /* The known flow into each block less the known flow out of it, modulo 2^64. */
  uint64_t *excess = entries;
  for (uint32_t i = 0; i < plan->outside; i++) excess[i] = -stops[i];
  excess[plan->outside] = 0;
  excess[0] += counters[CALL_COUNTER];
  for (uint32_t i = 0; i < plan->edge_count; i++) {
    CountedEdge edge = plan->edges[i];
    taken[i] = edge.counter == NO_COUNTER ? 0 : counters[edge.counter];
    excess[edge.to] += taken[i];
    excess[edge.from] -= taken[i];
  }
  for (uint32_t i = 0; i < plan->deduction_count; i++) {
    Deduction step = plan->deductions[i];
    CountedEdge edge = plan->edges[step.edge];
    taken[step.edge] = step.block == edge.from ? excess[step.block] : -excess[step.block];
    excess[edge.to] += taken[step.edge];
    excess[edge.from] -= taken[step.edge];
  }
  memset(entries, 0, (plan->outside + 1) * sizeof *entries);
  entries[0] = counters[CALL_COUNTER];
  for (uint32_t i = 0; i < plan->edge_count; i++) entries[plan->edges[i].to] += taken[i];
}

/* Control that a counted edge brings to a block flows on through the tree to its root. A block's
 * potential is the worth of that way, and the edge saves the way from the block that it left. */
void edges_weigh(const EdgePlan *plan, size_t width, uint64_t *worths, uint64_t *weights) {
  uint64_t *potentials = worths + (plan->outside + 1) * width;
  for (uint32_t i = plan->deduction_count; i-- > 0;) {
    Deduction step = plan->deductions[i];
    CountedEdge edge = plan->edges[step.edge];
    uint64_t *from = potentials + edge.from * width, *to = potentials + edge.to * width;
    for (size_t k = 0; k < width; k++) {
      uint64_t entry = worths[edge.to * width + k];
      if (step.block == edge.from) {
        from[k] = to[k] + entry;
      } else {
        to[k] = from[k] - entry;
      }
    }
  }
  for (size_t k = 0; k < width; k++) weights[CALL_COUNTER * width + k] = worths[k] + potentials[k];
  for (uint32_t i = 0; i < plan->edge_count; i++) {
    CountedEdge edge = plan->edges[i];
    for (size_t k = 0; edge.counter != NO_COUNTER && k < width; k++) {
      size_t to = edge.to * width + k, from = edge.from * width + k;
      weights[edge.counter * width + k] = worths[to] + potentials[to] - potentials[from];
    }
  }
}
