/* Selector tables take the place of itables. A class's table maps each resolved method without a
 * vtable slot to the method that the class selects. The first call that needs an entry adds it,
 * under a lock; generated code reads the table without one. */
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
  /* A copy of each hash's first entry, at a fixed offset, for optimized code. */
  SelectorEntry front[FRONT_ENTRIES];
  SelectorEntry entries[];
} SelectorTable;

static inline uint32_t selector_front_index(MetaRef selector) {
  return (selector >> SELECTOR_HASH_SHIFT) % FRONT_ENTRIES;
}

/* Selects the method for a call that found no entry, and adds one. Collects only if it throws. */
Method *dispatch_select(Thread *thread, Method *resolved, const SavedArguments *arguments);
