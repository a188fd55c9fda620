/* Finds what one pass through each block counts, and has counters/plan/edges.h turn that into the
 * weights of the counters. */
#include "counters/table/weights.h"

#include "counters/table/derive.h"
#include "runtime/objects/model_word.h"

/* The metrics that instructions add to come first. */
enum { WEIGHED_METRICS = PROFILE_METRIC_EXCEPTIONS + 1 };

struct SlotWeight {
  uint64_t of[WEIGHED_METRICS]; /* modulo 2^64, as an edge may take more away than it adds */
};

/* A class that has not been resolved has had no objects made here. */
static void add_instruction(const CountPlan *plan, uint32_t bci, SlotWeight *block) {
  Opcode opcode = plan->code.bytes[bci];
  const Class *class = opcode == OP_new ? derive_class_named_at(plan, bci) : NULL;
  block->of[PROFILE_METRIC_BYTECODES]++;
  block->of[PROFILE_METRIC_EXCEPTIONS] += opcode == OP_athrow;
  block->of[PROFILE_METRIC_MONITOR_ENTRIES] += opcode == OP_monitorenter;
  block->of[PROFILE_METRIC_ALLOCATIONS] += class || opcode == OP_newarray || opcode == OP_anewarray;
  if (class) block->of[PROFILE_METRIC_ALLOCATED_BYTES] += shape_counted_bytes(&class->shape);
}

static SlotWeight count_block(const CountPlan *plan, CountedBlock block) {
  SlotWeight counts = {.of[PROFILE_METRIC_BYTECODES] = block.plain_length};
  for (uint32_t bci = block.start; !block.plain_length && bci <= block.last;
       bci += instruction_length(plan->code.bytes, bci))
    add_instruction(plan, bci, &counts);
  return counts;
}

const SlotWeight *weights_find(Arena *arena, const CountPlan *plan) {
  if (!plan_is_counted(plan) || plan->cost) return NULL;
  const EdgePlan *edges = &plan->edges;
  SlotWeight *blocks = checked_calloc(2 * (edges->outside + 1UL), sizeof *blocks);
  for (uint32_t i = 0; i < edges->outside; i++) blocks[i] = count_block(plan, edges->blocks[i]);
  SlotWeight *weights = ARENA_NEW(arena, SlotWeight, plan->slot_count);
  edges_weigh(edges, WEIGHED_METRICS, (uint64_t *)blocks, (uint64_t *)weights);
  free(blocks);
  weights[CALL_COUNTER].of[PROFILE_METRIC_CALLS] = 1;
  if (plan->method->access & ACC_SYNCHRONIZED)
    weights[CALL_COUNTER].of[PROFILE_METRIC_MONITOR_ENTRIES]++;
  for (uint32_t i = edges->counter_count; i < plan->slot_count; i++) /* the sizes of arrays */
    weights[i].of[PROFILE_METRIC_ALLOCATED_BYTES] = 1;
  return weights;
}

ProfileCounts weights_apply(const SlotWeight *weights, const CountContext *context) {
  const CountPlan *plan = context_plan(context);
  const uint64_t *counters = context->bank + plan->first_slot;
  ProfileCounts totals = {0};
  for (uint32_t i = 0; (i = bank_next_count(counters, i, plan->slot_count)) < plan->slot_count; i++)
    for (int metric = 0; metric < WEIGHED_METRICS; metric++)
      totals.of[metric] += counters[i] * weights[i].of[metric];
  return totals;
}
