#include "counters/edges.h"

#include <stdlib.h>
#include <string.h>

typedef LIST(CountedEdge) EdgeList;

static int compare_ends(const void *left, const void *right) {
  const CountedEdge *a = left;
  const CountedEdge *b = right;
  if (a->from != b->from) return a->from < b->from ? -1 : 1;
  return (a->to > b->to) - (a->to < b->to);
}

static void add_edges_of(Arena *arena, EdgeList *list, const Flow *flow, const FlowBlock *block) {
  uint32_t outside = flow->block_count;
  Opcode last = flow_last_opcode(flow, block);
  if (block->is_handler) LIST_PUSH(arena, list, (CountedEdge){outside, block->index, NO_COUNTER});
  if (last == OP_ret || (opcode_flags(last) & OPCODE_RETURNS)) {
    LIST_PUSH(arena, list, (CountedEdge){block->index, outside, NO_COUNTER});
  }
  for (uint32_t i = 0; i < block->successor_count; i++) {
    bool is_after_jsr = i == 1 && (opcode_flags(last) & OPCODE_JSR);
    CountedEdge edge = {is_after_jsr ? outside : block->index, block->successors[i]->index,
                        NO_COUNTER};
    LIST_PUSH(arena, list, edge);
  }
}

static void list_edges(EdgePlan *plan, Arena *home, Arena *scratch, const Flow *flow) {
  EdgeList list = {0};
  for (uint32_t i = 0; i < flow->block_count; i++) {
    add_edges_of(scratch, &list, flow, &flow->blocks[i]);
  }
  if (list.count > 0) qsort(list.items, list.count, sizeof(CountedEdge), compare_ends);
  plan->edges = ARENA_NEW(home, CountedEdge, list.count);
  for (uint32_t i = 0; i < list.count; i++) {
    if (i > 0 && compare_ends(&list.items[i - 1], &list.items[i]) == 0) continue;
    plan->edges[plan->edge_count++] = list.items[i];
  }
}

/* An estimate, which is all it need be: how many backward edges span each block. */
static uint32_t *loop_depths(const EdgePlan *plan, Arena *scratch) {
  uint32_t *depths = ARENA_NEW(scratch, uint32_t, plan->outside + 1);
  for (const CountedEdge *edge = plan->edges; edge < plan->edges + plan->edge_count; edge++) {
    if (edge->from == plan->outside || edge->to > edge->from) continue;
    depths[edge->to]++;
    depths[edge->from + 1]--;
  }
  for (uint32_t i = 1; i < plan->outside; i++) depths[i] += depths[i - 1];
  return depths;
}

static int compare_keys(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left;
  uint64_t b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

/* The edges, those that the tree should take first. Each key has the edge in its low half. */
static uint64_t *rank_edges(const EdgePlan *plan, Arena *scratch) {
  const uint32_t *depths = loop_depths(plan, scratch);
  uint64_t *keys = ARENA_NEW(scratch, uint64_t, plan->edge_count + 1);
  for (uint32_t i = 0; i < plan->edge_count; i++) {
    CountedEdge edge = plan->edges[i];
    uint32_t weight =
        edge.to == plan->outside ? UINT32_MAX : MIN(depths[edge.from], depths[edge.to]);
    keys[i] = (uint64_t)(UINT32_MAX - weight) << 32 | i;
  }
  qsort(keys, plan->edge_count, sizeof *keys, compare_keys);
  return keys;
}

static uint32_t find_root(uint32_t *parents, uint32_t node) {
  while (parents[node] != node) node = parents[node] = parents[parents[node]];
  return node;
}

/* Kruskal's algorithm: an edge gets a counter if it would close a cycle. */
static void place_counters(EdgePlan *plan, Arena *scratch) {
  const uint64_t *keys = rank_edges(plan, scratch);
  uint32_t *parents = ARENA_NEW(scratch, uint32_t, plan->outside + 1);
  for (uint32_t i = 0; i <= plan->outside; i++) parents[i] = i;
  plan->counter_count = CALL_COUNTER + 1;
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

/* The tree's edges at a node. Once one is left, the XOR of their numbers is that one. */
typedef struct Incidence {
  uint32_t count, edges;
} Incidence;

static void order_deductions(EdgePlan *plan, Arena *home, Arena *scratch) {
  Incidence *nodes = ARENA_NEW(scratch, Incidence, plan->outside + 1);
  for (uint32_t i = 0; i < plan->edge_count; i++) {
    CountedEdge edge = plan->edges[i];
    if (edge.counter != NO_COUNTER) continue;
    nodes[edge.from] = (Incidence){nodes[edge.from].count + 1, nodes[edge.from].edges ^ i};
    nodes[edge.to] = (Incidence){nodes[edge.to].count + 1, nodes[edge.to].edges ^ i};
  }
  plan->deductions = ARENA_NEW(home, Deduction, plan->outside);
  for (uint32_t first = 0; first < plan->outside; first++) {
    for (uint32_t leaf = first; leaf != plan->outside && nodes[leaf].count == 1;) {
      uint32_t edge = nodes[leaf].edges;
      plan->deductions[plan->deduction_count++] = (Deduction){leaf, edge};
      nodes[leaf].count = 0;
      leaf ^= plan->edges[edge].from ^ plan->edges[edge].to;
      nodes[leaf] = (Incidence){nodes[leaf].count - 1, nodes[leaf].edges ^ edge};
    }
  }
}

EdgePlan edges_plan(Arena *home, Arena *scratch, const Flow *flow) {
  EdgePlan plan = {.outside = flow->block_count,
                   .blocks = ARENA_NEW(home, CountedBlock, flow->block_count)};
  for (uint32_t i = 0; i < flow->block_count; i++) {
    plan.blocks[i] = (CountedBlock){flow->blocks[i].start, flow->blocks[i].last};
  }
  list_edges(&plan, home, scratch, flow);
  place_counters(&plan, scratch);
  order_deductions(&plan, home, scratch);
  return plan;
}

uint32_t edges_block_at(const EdgePlan *plan, uint32_t bci) {
  uint32_t low = 0;
  for (uint32_t high = plan->outside; high - low > 1;) {
    uint32_t middle = low + (high - low) / 2;
    *(plan->blocks[middle].start <= bci ? &low : &high) = middle;
  }
  return low;
}

const CountedEdge *edges_find(const EdgePlan *plan, uint32_t from, uint32_t to) {
  if (plan->edge_count == 0) return NULL;
  CountedEdge key = {from, to, NO_COUNTER};
  return bsearch(&key, plan->edges, plan->edge_count, sizeof key, compare_ends);
}

void edges_solve(const EdgePlan *plan, const uint64_t *counters, const uint64_t *stops,
                 uint64_t *taken, uint64_t *entries) {
  /* What is known to enter each block, less what is known to leave it, modulo 2^64. */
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
