/* Walks random flow graphs, counting only where the plan says, and checks all that is derived. */
#include "counters/plan/edges.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { GRAPHS = 3000, WALKS = 20, MAX_BLOCKS = 24, MAX_SUCCESSORS = 4, MAX_STEPS = 200 };

static uint32_t random_state = 1;

static uint32_t below(uint32_t limit) {
  random_state = random_state * 1664525 + 1013904223;
  return (random_state >> 8) % limit;
}

/* Each block is one byte of code: its last opcode. */
static void make_block(Arena *arena, Flow *flow, uint8_t *bytes, uint32_t index) {
  static const struct {
    Opcode opcode;
    uint32_t successor_count;
  } endings[] = {
      {OP_ifeq, 2},   {OP_ifeq, 2},   {OP_goto, 1}, {OP_nop, 1}, {OP_tableswitch, MAX_SUCCESSORS},
      {OP_return, 0}, {OP_athrow, 0}, {OP_jsr, 2},  {OP_ret, 0}};
  uint32_t ending = below(COUNT_OF(endings));
  bytes[index] = (uint8_t)endings[ending].opcode;
  FlowBlock *block = &flow->blocks[index];
  *block = (FlowBlock){.index = index,
                       .start = index,
                       .last = index,
                       .is_handler = below(8) == 0,
                       .successor_count = endings[ending].successor_count,
                       .successors = ARENA_NEW(arena, FlowBlock *, MAX_SUCCESSORS)};
  for (uint32_t i = 0; i < block->successor_count; i++) {
    block->successors[i] = &flow->blocks[below(flow->block_count)];
  }
  if (bytes[index] == OP_jsr) {
    block->successors[1] = block + 1;
    block->successor_count -= index + 1 == flow->block_count;
  }
}

static Flow make_flow(Arena *arena) {
  Flow flow = {.block_count = 1 + below(MAX_BLOCKS)};
  uint8_t *bytes = ARENA_NEW(arena, uint8_t, flow.block_count);
  flow.code.bytes = bytes;
  flow.blocks = ARENA_NEW(arena, FlowBlock, flow.block_count);
  for (uint32_t i = 0; i < flow.block_count; i++) make_block(arena, &flow, bytes, i);
  return flow;
}

typedef struct Walk {
  const EdgePlan *plan;
  uint64_t *counters, *stops;
  uint64_t *taken, *entries; /* the truth */
} Walk;

static uint32_t take(Walk *walk, uint32_t from, uint32_t to) {
  const CountedEdge *edge = edges_find(walk->plan, from, (Bci){walk->plan->blocks[to].start});
  assert_non_null(edge);
  /* No tier has a place to count these. */
  if (to == walk->plan->outside) assert_int_equal(edge->counter, NO_COUNTER);
  if (edge->counter != NO_COUNTER) walk->counters[edge->counter]++;
  walk->taken[edge - walk->plan->edges]++;
  walk->entries[to]++;
  return to;
}

/* Goes on at a handler or after a jsr, or else ends the walk. */
static uint32_t come_back(Walk *walk) {
  uint32_t outside = walk->plan->outside;
  uint32_t block = below(outside);
  return edges_find(walk->plan, outside, (Bci){walk->plan->blocks[block].start})
             ? take(walk, outside, block)
             : outside;
}

static void walk_once(Walk *walk, const Flow *flow) {
  uint32_t outside = walk->plan->outside;
  walk->counters[CALL_COUNTER]++;
  walk->entries[0]++;
  for (uint32_t at = 0, steps = 0; at != outside; steps++) {
    const FlowBlock *block = &flow->blocks[at];
    Opcode last = flow_last_opcode(flow, block);
    if (last == OP_athrow || steps > MAX_STEPS || below(30) == 0) {
      walk->stops[at]++;
      at = steps > MAX_STEPS ? outside : come_back(walk);
    } else if (block->successor_count == 0) {
      take(walk, at, outside);
      at = last == OP_ret ? come_back(walk) : outside;
    } else {
      at = take(walk, at,
                block->successors[last == OP_jsr ? 0 : below(block->successor_count)]->index);
    }
  }
}

static void every_count_follows_from_the_counters(UNUSED void **state) {
  for (int graph = 0; graph < GRAPHS; graph++) {
    Arena arena = {0};
    Flow flow = make_flow(&arena);
    EdgePlan plan = edges_plan(&arena, &flow);
    size_t size = plan.edge_count + plan.outside + 1;
    Walk walk = {&plan, ARENA_NEW(&arena, uint64_t, size), ARENA_NEW(&arena, uint64_t, size),
                 ARENA_NEW(&arena, uint64_t, size), ARENA_NEW(&arena, uint64_t, size)};
    for (int i = 0; i < WALKS; i++) walk_once(&walk, &flow);

    uint64_t *taken = ARENA_NEW(&arena, uint64_t, size);
    uint64_t *entries = ARENA_NEW(&arena, uint64_t, size);
    edges_solve(&plan, walk.counters, walk.stops, taken, entries);
    assert_memory_equal(taken, walk.taken, size * sizeof *taken);
    assert_memory_equal(entries, walk.entries, size * sizeof *entries);
    assert_int_equal(plan.counter_count - 1 + plan.deduction_count, plan.edge_count);
    arena_free(&arena);
  }
}

/* Both sides are linear, so they agree even on counters that no walk would leave. */
static void weights_give_what_solving_does(UNUSED void **state) {
  for (int graph = 0; graph < GRAPHS; graph++) {
    Arena arena = {0};
    Flow flow = make_flow(&arena);
    EdgePlan plan = edges_plan(&arena, &flow);
    size_t size = 2 * (plan.edge_count + plan.outside + 1UL);
    uint64_t *counters = ARENA_NEW(&arena, uint64_t, size),
             *worths = ARENA_NEW(&arena, uint64_t, size);
    for (uint32_t i = 0; i < plan.counter_count; i++) counters[i] = below(1000);
    for (uint32_t i = 0; i < plan.outside; i++) worths[i] = below(50);

    uint64_t *entries = ARENA_NEW(&arena, uint64_t, size),
             *weights = ARENA_NEW(&arena, uint64_t, size);
    edges_solve(&plan, counters, ARENA_NEW(&arena, uint64_t, size),
                ARENA_NEW(&arena, uint64_t, size), entries);
    edges_weigh(&plan, 1, worths, weights);
    uint64_t solved = 0, weighed = 0;
    for (uint32_t i = 0; i < plan.outside; i++) solved += entries[i] * worths[i];
    for (uint32_t i = 0; i < plan.counter_count; i++) weighed += counters[i] * weights[i];
    assert_int_equal(weighed, solved);
    arena_free(&arena);
  }
}

static uint32_t counters_for(const uint8_t *bytes, uint32_t length) {
  Arena arena = {0};
  Bytecode code = {.bytes = bytes, .length = length, .max_locals = 1, .max_stack = 1};
  ClassFileError error;
  const Flow *flow = flow_build(&arena, &code, &error);
  assert_non_null(flow);
  uint32_t count = edges_plan(&arena, flow).counter_count;
  arena_free(&arena);
  return count;
}

static void a_call_and_each_branch_take_one_counter(UNUSED void **state) {
  const uint8_t straight[] = {OP_iconst_0, OP_pop, OP_return};
  const uint8_t loop[] = {OP_iload_0, OP_ifeq, 0,    9,    OP_iinc,  0,
                          0xff,       OP_goto, 0xff, 0xf9, OP_return};
  const uint8_t two_returns[] = {OP_iload_0, OP_ifeq, 0, 4, OP_return, OP_return};
  const uint8_t check[] = {OP_iload_0, OP_ifeq, 0, 5, OP_aconst_null, OP_athrow, OP_return};
  assert_int_equal(counters_for(straight, sizeof straight), 1);
  assert_int_equal(counters_for(loop, sizeof loop), 2);
  assert_int_equal(counters_for(two_returns, sizeof two_returns), 2);
  assert_int_equal(counters_for(check, sizeof check), 1); /* the throw is counted as it happens */
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_count_follows_from_the_counters),
      cmocka_unit_test(weights_give_what_solving_does),
      cmocka_unit_test(a_call_and_each_branch_take_one_counter),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
