/* Derives everything that is reported of a method from its few counters.
 *
 * The method's CountPlan locates the counters within a context, which is one set of a thread's
 * counts. Solving the flow equations (counters/plan/edges.h) tells how often each instruction
 * started. It finished as often, less its "stops": the times that it threw or is still running. So
 * objects, monitors and `athrow` need no counters, and they count as the program asked for them,
 * whatever a compiler made of them. Nothing here touches the heap or changes a table. */
#pragma once

#include "counters/table/counter_table.h"

/* Receives a method's counts instruction by instruction. */
typedef struct CountVisitor {
  /* Not called for a count of 0, or for allocations. The counts of the call itself are at bci 0. */
  void (*count)(struct CountVisitor *visitor, uint32_t bci, ProfileMetric metric, uint64_t count);
  /* In place of `count`, for a block whose instructions count as nothing but bytecodes. */
  void (*plain_block)(struct CountVisitor *visitor, CountedBlock block, uint64_t entries);
  void (*allocation)(struct CountVisitor *visitor, uint32_t bci, const Class *class,
                     uint64_t objects, uint64_t size_bytes);
  /* For each direction of a conditional branch or a switch. */
  void (*branch)(struct CountVisitor *visitor, uint32_t bci, uint32_t target_bci, uint64_t count);
} CountVisitor;

/* The class of the object, or of the elements, that an instruction allocates; NULL until resolved.
 */
const Class *derive_class_named_at(const CountPlan *plan, uint32_t bci);
/* Whether `context` may have counted anything for the method. */
bool derive_has_counts(const CountPlan *plan, const CountContext *context);
/* Returns the method's totals in one context. Every frame that is still live there must have been
 * counted as a stop. `visitor` may be NULL. */
ProfileCounts derive_method(const CountPlan *plan, const CountContext *context,
                            CountVisitor *visitor);
/* Adds to `totals` the counts of all methods in a context that has every slot. */
void derive_bank(const CountContext *flat, ProfileCounts *totals);
/* Adds to `totals` the counts of all methods in all contexts of one kind. */
void derive_totals(const CounterTable *table, BankKind bank_kind, ProfileCounts *totals);
/* Adds to `items`, by CostItem, the fees of all methods in a context that has every slot. */
void derive_cost_items(const CountContext *flat, uint64_t *items);

static inline void counts_add(ProfileCounts *sum, const ProfileCounts *counts) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    sum->of[metric] += counts->of[metric];
}

static inline void counts_add_atomically(ProfileCounts *sum, const ProfileCounts *counts) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (counts->of[metric])
      __atomic_fetch_add(&sum->of[metric], counts->of[metric], __ATOMIC_RELAXED);
}

static inline bool counts_are_zero(const ProfileCounts *counts) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (counts->of[metric]) return false;
  return true;
}
