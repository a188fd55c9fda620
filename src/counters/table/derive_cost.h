/* Derives a method's cost from its fees (counters/cost/cost_plan.h). */
#pragma once

#include "counters/cost/cost_plan.h"
#include "counters/table/counter_table.h"

typedef struct CostSum {
  uint64_t parts[PART_COUNT];
  uint64_t *items; /* if set, it gets how often each item was paid for, but by probes' slow paths */
} CostSum;

void cost_sum_add(CostSum *sum, CostItem item, uint64_t quantity);
/* Adds the fees of the instruction at `bci`, which has started `runs` times. `*next` is the index
 * of a fee that is not after those, and is moved past them. */
void cost_sum_fees(CostSum *sum, const CountPlan *plan, const CountContext *context, uint32_t bci,
                   uint64_t runs, uint32_t *next);
/* Adds the objects that the runtime has allocated. */
void cost_sum_allocation(CostSum *sum, const Class *class, uint64_t objects, uint64_t size_bytes);
