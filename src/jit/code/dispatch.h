/* Selector tables: for each class, what the methods that have no vtable slot select on it. An entry
 * is added by the first call that needs it, so classes pay only for the interface methods in use.
 */
#pragma once

#include "jit/code/stubs.h"

typedef struct SelectorEntry {
  MetaRef selector; /* the resolved Method; 0 in an empty entry */
  MetaRef method;
} SelectorEntry;

enum { SELECTOR_HASH_SHIFT = 4, FRONT_ENTRIES = 16 };

/* Probed linearly from selector >> SELECTOR_HASH_SHIFT, without a lock. At most half full. */
typedef struct SelectorTable {
  uint32_t mask, count;
  /* The first comer of each hash is here too, where optimized code finds it at a fixed offset. */
  SelectorEntry front[FRONT_ENTRIES];
  SelectorEntry entries[];
} SelectorTable;

static inline uint32_t selector_front_index(MetaRef selector) {
  return (selector >> SELECTOR_HASH_SHIFT) % FRONT_ENTRIES;
}

/* For a call that found no entry. Collects only if it throws. */
Method *dispatch_select(Thread *thread, Method *resolved, const SavedArguments *arguments);
