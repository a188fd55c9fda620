/* Counts the places in the code that use each tally.Counter, by scanning for `getstatic`. */
#include "counters/thread/named_sites.h"

#include "counters/plan/plan.h"
#include "runtime/classes/link/resolve.h"

/* Returns the slot of the named counter that the instruction fetches, or NO_SLOT. */
static CounterSlot fetched_slot(const CountPlan *plan, uint32_t bci) {
  if (plan->code.bytes[bci] != OP_getstatic) return NO_SLOT;
  uint32_t index = instruction_pool_index(plan->code.bytes, bci);
  if (pool_member_descriptor(plan->code.file, index) != SYMBOL("L" API_COUNTER_CLASS ";"))
    return NO_SLOT;
  const Field *field = resolve_field_now((Method *)plan->method, index, OP_getstatic);
  const Object *counter = field ? ref_load(field_static_address(field)) : NULL;
  const Field *slot =
      counter ? class_declared_field(object_class(counter), SYMBOL(API_SLOT_NAME), SYMBOL("I"))
              : NULL;
  return slot ? FIELD_AT(CounterSlot, counter, slot->offset) : NO_SLOT;
}

static void count_in(const CountPlan *plan, uint32_t *site_counts, CounterSlot end) {
  const Bytecode *code = &plan->code;
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    CounterSlot slot = fetched_slot(plan, bci);
    if (slot < end) site_counts[slot]++;
  }
}

const uint32_t *named_sites_count(Arena *arena, const NamedCounter *newest) {
  if (!newest) return NULL; /* the newest has the highest slot (index among a thread's counters) */
  uint32_t *site_counts = ARENA_NEW(arena, uint32_t, newest->slot + 1);
  for (const CountPlan *plan = plan_newest(); plan; plan = plan->older) /* one for each method */
    if (plan_is_counted(plan)) count_in(plan, site_counts, newest->slot + 1);
  return site_counts;
}
