/* Hands out counter slots. A bank is an array of uint64_t that belongs to one thread
 * (counters/table/counter_table.h), and a counter is a slot: the same index in every bank. Slots
 * are never reused. This module also keeps the named counters, which programs create through
 * tally.jar.
 *
 * Thread-safe; never waits for a safepoint. */
#pragma once

#include "base/base.h"

typedef uint32_t CounterSlot;

/* A bank is reserved whole, so it never moves. It costs memory only where it is touched. */
enum { NO_SLOT = 0, BANK_SLOTS = 1 << 23 };
enum { STEP_SLOT = 1 }; /* no counter: see schedule/steps.h */
enum { MAX_NAMED_COUNTERS = 1 << 16 };

/* Slots are also handed out from the end of a bank downward. Those are private: no counters, and
 * never summed. They hold the model machine of --cost (counters/machine/machine.h). */
enum { MACHINE_SLOTS = 1 << 17, MACHINE_SLOT = BANK_SLOTS - MACHINE_SLOTS };
/* In a flat bank: how often the slow paths of its probes have paid each price. */
enum { FIRST_ITEM_SLOT = 8, ITEM_SLOTS = 120 };

CounterSlot registry_reserve_private(uint32_t count);
CounterSlot registry_first_private(void);
/* Returns the first of `count` new slots in a row. A full bank is fatal. */
CounterSlot registry_reserve(uint32_t count);
/* Returns one more than the highest slot in use. */
CounterSlot registry_end(void);

/* Returns the first slot from `slot` on that is not zero, or `end`. Most of a bank is zero. */
static inline CounterSlot bank_next_count(const uint64_t *bank, CounterSlot slot, CounterSlot end) {
  enum { STRIDE = 8 };
  if (slot < end && bank[slot]) return slot;
  for (; slot + STRIDE <= end; slot += STRIDE) {
    uint64_t any = 0;
    for (size_t i = 0; i < STRIDE; i++) any |= (bank + slot)[i];
    if (any) break;
  }
  while (slot < end && !bank[slot]) slot++;
  return slot;
}

/* A named counter has two slots, so that it never wraps unnoticed. Whoever takes the value to 2^63
 * or beyond calls named_carry, which moves the top bit to the second slot. */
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

/* Finds or creates a named counter. Returns NULL if there are too many. */
const NamedCounter *registry_named(const char *group, const char *name);
/* The head of the list of all named counters, which `older` links. */
const NamedCounter *registry_newest_named(void);
