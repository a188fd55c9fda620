/* What is known of memory at a point: the recent loads and stores whose values are still there. */
#pragma once

#include "jit/opt/fold/cursor.h"
#include "jit/opt/ir/locations.h"

enum { MEMORY_CAPACITY = 48, MAX_FRESH_STORES = 16 };

/* All zero knows nothing. */
typedef struct Memory {
  /* The newest object, if no collection can have come since. Stores into it need no barrier. */
  Node *fresh;
  /* If all the stores since it was made are known, it is zero wherever they don't overlap. */
  bool knows_fresh_stores;
  uint32_t fresh_store_count;
  const Node *fresh_stores[MAX_FRESH_STORES];
  uint32_t count;
  Node *accesses[MEMORY_CAPACITY]; /* the oldest first */
} Memory;

/* The value that the load or store would find there, or NULL. */
Node *memory_value(const Memory *memory, Cursor *at, const Node *access);
/* Takes account of any node. */
void memory_pass_over(Memory *memory, Node *node);
/* Keeps what `other` knows too. */
void memory_meet(Memory *memory, const Memory *other);
void memory_enter_loop(Memory *memory, const Writes *writes);
/* A copy with no spare room, to be read only. */
const Memory *memory_save(Arena *arena, const Memory *memory);
void memory_restore(Memory *memory, const Memory *saved);
