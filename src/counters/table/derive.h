/* From a method's slots to all that is reported of it.
 *
 * Once it is known how often each instruction started (edges.h) and how often control stopped
 * there, the difference is how often it finished. So objects, monitors and `athrow` need no
 * counters, and they count as the program asked for them, whatever a compiler made of them. */
#pragma once

#include "counters/table/counter_table.h"

/* Whoever wants more than the totals. */
typedef struct CountVisitor {
  /* Never of 0, or of allocations. What a call itself counts is at bci 0. */
  void (*count)(struct CountVisitor *visitor, uint32_t bci, ProfileMetric metric, uint64_t count);
  void (*allocation)(struct CountVisitor *visitor, uint32_t bci, const Class *class,
                     uint64_t objects, uint64_t size_bytes);
  /* For each direction of a conditional branch or a switch. */
  void (*branch)(struct CountVisitor *visitor, uint32_t bci, uint32_t target_bci, uint64_t count);
} CountVisitor;

/* Whether `context` may have counted anything for the method. */
bool derive_has_counts(const CountPlan *plan, const CountContext *context);
/* The method's totals in one context, in which no frame is live but those counted as stopped.
 * `findings` may be NULL. */
ProfileCounts derive_method(const CountPlan *plan, const CountContext *context,
                            CountVisitor *visitor);
/* Adds those of all methods, in all of an account's contexts, to `totals`. */
void derive_totals(const CounterTable *table, BankKind bank_kind, ProfileCounts *totals);

static inline void counts_add(ProfileCounts *sum, const ProfileCounts *counts) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    sum->of[metric] += counts->of[metric];
}

static inline bool counts_are_zero(const ProfileCounts *counts) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++) {
    if (counts->of[metric]) return false;
  }
  return true;
}
