/* Multiplies fees by the counters that they are paid for. */
#include "counters/table/derive_cost.h"

void cost_sum_add(CostSum *sum, CostItem item, uint64_t quantity) {
  sum->parts[price_of(item)->part] += quantity * price_of(item)->cycles;
  if (sum->items) sum->items[item] += quantity;
}

static CounterSlot slot_of(const CountPlan *plan, const Fee *fee) {
  switch (fee->per) {
  case PER_CALL: return plan->first_slot;
  case PER_ELEMENT: return plan_elements_slot(plan);
  default: return plan->cost->first_counter + fee->per;
  }
}

void cost_sum_fees(CostSum *sum, const CountPlan *plan, const CountContext *context, uint32_t bci,
                   uint64_t runs, uint32_t *next) {
  for (; *next < plan->cost->fee_count && plan->cost->fees[*next].bci <= bci; ++*next) {
    const Fee *fee = &plan->cost->fees[*next];
    if (fee->bci < bci) continue;
    uint64_t times = fee->per == PER_RUN ? runs : context->bank[slot_of(plan, fee)];
    if (fee->item < NO_ITEM) {
      cost_sum_add(sum, fee->item, times * fee->quantity);
    } else {
      sum->parts[fee->item - NO_ITEM] += times;
    }
  }
}

void cost_sum_allocation(CostSum *sum, const Class *class, uint64_t objects, uint64_t size_bytes) {
  cost_sum_add(sum, class_is_array(class) ? ITEM_ARRAY : ITEM_OBJECT, objects);
  cost_sum_add(sum, ITEM_ALLOCATED_8_BYTES, size_bytes / OBJECT_ALIGNMENT);
}
