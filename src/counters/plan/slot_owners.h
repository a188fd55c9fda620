/* Says which method's plan each counter slot belongs to. Most banks have counts of few methods, and
 * finding those from the slots is much quicker than asking every plan. */
#pragma once

#include "base/memory/arena.h"
#include "counters/plan/registry.h"

struct CountPlan;

/* The caller holds the lock of the plans. */
void slot_owners_add(const struct CountPlan *plan, CounterSlot first, uint32_t count);

/* It leaves out plans that are made after it. */
typedef struct PlanSet {
  Arena *arena;
  LIST(const struct CountPlan *) plans;
  uint32_t highest_number;
  uint8_t *members; /* a bit for each plan's number */
} PlanSet;

PlanSet plan_set_new(Arena *arena);
void plan_set_add(PlanSet *set, const struct CountPlan *plan);
/* Adds the plans that have a count in a bank with every slot. Thread-safe. */
void slot_owners_collect(PlanSet *set, const uint64_t *bank);
