/* Keeps the ranges of slots in chunks that are only appended to, so readers need no lock.
 * Slots are handed out in order, so a chunk is sorted. */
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

PlanSet plan_set_new(Arena *arena) {
  uint32_t highest_number = plan_newest() ? plan_newest()->number : 0;
  return (PlanSet){.arena = arena,
                   .highest_number = highest_number,
                   .members = ARENA_NEW(arena, uint8_t, highest_number / 8 + 1)};
}

void plan_set_add(PlanSet *set, const CountPlan *plan) {
  uint8_t bit = (uint8_t)(1 << plan->number % 8);
  if (plan->number > set->highest_number || set->members[plan->number / 8] & bit) return;
  set->members[plan->number / 8] |= bit;
  LIST_PUSH(set->arena, &set->plans, plan);
}

static CounterSlot end_of(const SlotRange *range) { return range->first + range->count; }

/* Between the ranges lie slots that are no plan's, such as those of flushes. */
static void collect_in_chunk(PlanSet *set, const uint64_t *bank, const RangeChunk *chunk) {
  uint32_t count = LOAD_ACQUIRE(&chunk->count);
  for (const SlotRange *range = chunk->ranges; range < chunk->ranges + count;) {
    CounterSlot end = end_of(&chunk->ranges[count - 1]);
    CounterSlot slot = bank_next_count(bank, range->first, end);
    if (slot == end) return;
    while (end_of(range) <= slot) range++;
    if (range->first <= slot) plan_set_add(set, meta_address(range++->plan));
  }
}

void slot_owners_collect(PlanSet *set, const uint64_t *bank) {
  for (const RangeChunk *chunk = LOAD_ACQUIRE(&newest); chunk; chunk = chunk->older)
    collect_in_chunk(set, bank, chunk);
}
