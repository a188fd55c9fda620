/* The registry of counters. A counter is a slot: the same index in every bank, where a bank is an
 * array of uint64_t that belongs to one thread (ledger.h). Thread-safe; never waits for a
 * safepoint. */
#pragma once

#include "base/base.h"

typedef uint32_t CounterSlot;

/* Banks are reserved whole, so that they never move, and cost memory only where they are
 * touched. */
enum { NO_SLOT = 0, BANK_SLOTS = 1 << 23 };
enum { MAX_NAMED_COUNTERS = 1 << 16 };

/* Returns the first of `count` new slots in a row. A full bank is fatal. */
CounterSlot registry_reserve(uint32_t count);
/* All slots in use are below this. */
CounterSlot registry_end(void);

/* A value that reaches 2^63 is cut back by whoever added to it, so it never wraps unnoticed. */
enum { NAMED_VALUE, NAMED_CARRIES /* in units of 2^63 */, NAMED_SLOTS };

static inline void named_carry(uint64_t *slots) {
  if (slots[NAMED_VALUE] <= INT64_MAX) return;
  slots[NAMED_VALUE] &= INT64_MAX;
  slots[NAMED_CARRIES]++;
}

typedef struct NamedCounter {
  const char *group, *name;
  CounterSlot slot;
  const struct NamedCounter *older;
} NamedCounter;

/* Finds the counter, or makes it. NULL if there are too many. */
const NamedCounter *registry_named(const char *group, const char *name);
/* The newest, from which the others can be reached. */
const NamedCounter *registry_newest_named(void);
