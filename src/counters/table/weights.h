/* A shortcut for a method that has many contexts. Where no rare event has happened, its totals are
 * linear in its counters. So what a 1 in each counter stands for is found once, and a context's
 * totals then take no solving. */
#pragma once

#include "counters/table/context.h"

typedef struct SlotWeight SlotWeight;

/* Returns a weight for each of the plan's slots, or NULL if it has to be derived in full. */
const SlotWeight *weights_find(Arena *arena, const CountPlan *plan);
/* Gives what derive_method would. The context must be the method's own, and have no events. */
ProfileCounts weights_apply(const SlotWeight *weights, const CountContext *context);
