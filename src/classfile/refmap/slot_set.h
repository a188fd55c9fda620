/* Sets of a frame's slots, as immutable values. The first 64 slots, which are all that nearly every
 * method has, are one word. The rest are a tree that sets share wherever they agree, so keeping a
 * set for each block or instruction of a huge method costs memory only for the differences.
 *
 * An operation that changes nothing returns its first operand, which slot_set_is_same detects. */
#pragma once

#include "base/memory/arena.h"
#include "base/memory/metaspace.h"

/* Enough for the locals, or for the operand stack. */
enum { SLOT_SET_CAPACITY = 1 << 16 };

typedef struct SlotTree SlotTree;

/* All zero is the empty set. */
typedef struct SlotSet {
  uint64_t low;
  SlotTree *high;
} SlotSet;

typedef enum SetOperation { SET_UNION, SET_INTERSECTION, SET_DIFFERENCE } SetOperation;

/* The slow halves of the functions below. */
bool slot_tree_has(const SlotTree *tree, uint32_t slot);
SlotTree *slot_tree_put(Arena *arena, SlotTree *tree, uint32_t slot, bool is_member);
SlotTree *slot_tree_combine(Arena *arena, SetOperation operation, SlotTree *a, SlotTree *b);

static inline bool slot_set_has(SlotSet set, uint32_t slot) {
  return LIKELY(slot < 64) ? set.low >> slot & 1 : slot_tree_has(set.high, slot);
}

static inline SlotSet slot_set_put(Arena *arena, SlotSet set, uint32_t slot, bool is_member) {
  if (UNLIKELY(slot >= 64))
    return (SlotSet){set.low, slot_tree_put(arena, set.high, slot, is_member)};
  return (SlotSet){(set.low & ~(1ULL << slot)) | (uint64_t)is_member << slot, set.high};
}

static inline SlotSet slot_set_union(Arena *arena, SlotSet a, SlotSet b) {
  return (SlotSet){a.low | b.low,
                   b.high ? slot_tree_combine(arena, SET_UNION, a.high, b.high) : a.high};
}

static inline SlotSet slot_set_intersection(Arena *arena, SlotSet a, SlotSet b) {
  return (SlotSet){a.low & b.low,
                   a.high ? slot_tree_combine(arena, SET_INTERSECTION, a.high, b.high) : NULL};
}

static inline SlotSet slot_set_difference(Arena *arena, SlotSet a, SlotSet b) {
  return (SlotSet){a.low & ~b.low,
                   a.high ? slot_tree_combine(arena, SET_DIFFERENCE, a.high, b.high) : NULL};
}

/* True only for equal sets, but sets that were made apart can be equal without being the same. */
static inline bool slot_set_is_same(SlotSet a, SlotSet b) {
  return a.low == b.low && a.high == b.high;
}

/* Returns the 64 slots from 64 * index on, one bit each. */
uint64_t slot_set_word(SlotSet set, uint32_t index);
/* Copies a set into metadata, to outlive the arena. Copies share what their originals shared. */
SlotSet slot_set_save(MetaArena *home, SlotSet set);
