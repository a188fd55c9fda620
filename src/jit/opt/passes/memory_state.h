/* What simplify.c knows of memory at a point: the recent loads and stores whose values are still
 * there. It uses this to forward values, and to drop needless stores and write barriers. */
#pragma once

#include "jit/opt/fold/cursor.h"

enum { MEMORY_CAPACITY = 48, MAX_FRESH_STORES = 16 };

/* All zero knows nothing. */
typedef struct MemoryState {
  /* The newest object, if no collection can have come since. Stores into it need no barrier. */
  Node *fresh;
  /* If all the stores since it was made are known, it is zero wherever they don't overlap. */
  bool knows_fresh_stores;
  uint32_t fresh_store_count;
  const Node *fresh_stores[MAX_FRESH_STORES];
  uint32_t count;
  Node *accesses[MEMORY_CAPACITY]; /* the known loads and stores, the oldest first */
} MemoryState;

/* The value that the load or store would find there, or NULL. */
Node *memory_value(const MemoryState *memory, Cursor *at, const Node *access);
/* Updates the state for the effects of a node of any kind. */
void memory_pass_over(MemoryState *memory, Node *node);
/* At a join: keeps only what `other` knows too. */
void memory_meet(MemoryState *memory, const MemoryState *other);
void memory_enter_loop(MemoryState *memory, const Writes *writes);
/* A copy with no spare room, to be read only. */
const MemoryState *memory_save(Arena *arena, const MemoryState *memory);
void memory_restore(MemoryState *memory, const MemoryState *saved);
