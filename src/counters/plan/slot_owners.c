/* Keeps the ranges of slots in chunks that are only appended to, so readers need no lock. */
#include "counters/plan/slot_owners.h"

#include "counters/plan/plan.h"

enum { RANGES_PER_CHUNK = 1024 };

typedef struct SlotRange {
  CounterSlot first;
  uint32_t count;
  MetaRef plan;
} SlotRange;

typedef struct RangeChunk {
  struct RangeChunk *older;
  uint32_t count;
  SlotRange ranges[RANGES_PER_CHUNK];
} RangeChunk;

PERSISTENT static MetaArena arena;
PERSISTENT static RangeChunk *newest;

void slot_owners_add(const CountPlan *plan, CounterSlot first, uint32_t count) {
  if (!newest || newest->count == RANGES_PER_CHUNK) {
    RangeChunk *chunk = META_NEW(&arena, RangeChunk, 1);
    chunk->older = newest;
    STORE_RELEASE(&newest, chunk);
  }
  newest->ranges[newest->count] = (SlotRange){first, count, meta_ref(plan)};
  STORE_RELEASE(&newest->count, newest->count + 1);
}

static bool has_count(const uint64_t *bank, SlotRange range) {
  for (CounterSlot slot = range.first; slot < range.first + range.count; slot++)
    if (bank[slot]) return true;
  return false;
}

static void add_plan(PlanSet *set, const CountPlan *plan) {
  uint8_t bit = (uint8_t)(1 << plan->number % 8);
  if (plan->number > set->highest_number || set->members[plan->number / 8] & bit) return;
  set->members[plan->number / 8] |= bit;
  LIST_PUSH(set->arena, &set->plans, plan);
}

void slot_owners_collect(PlanSet *set, const uint64_t *bank) {
  if (!set->members) {
    set->highest_number = plan_newest() ? plan_newest()->number : 0;
    set->members = ARENA_NEW(set->arena, uint8_t, set->highest_number / 8 + 1);
  }
  for (const RangeChunk *chunk = LOAD_ACQUIRE(&newest); chunk; chunk = chunk->older) {
    for (uint32_t i = LOAD_ACQUIRE(&chunk->count); i-- > 0;)
      if (has_count(bank, chunk->ranges[i])) add_plan(set, meta_address(chunk->ranges[i].plan));
  }
}
