/* The start bits: one bit for each 8 bytes of the heap, set where an object starts. Between
 * collections they list the objects of every block outside eden. A line is the 256 bytes that one
 * 32-bit word of bits covers.
 *
 * A collection in a pause uses them as its mark bits: it clears those of the blocks that it
 * collects, and sets them again for what lives. A marking cycle runs beside collections, so it has
 * mark bits of its own, in the same layout. Neither writes into the objects. */
#pragma once

#include "heap/space/space.h"

enum {
  LINE_SHIFT = 8,
  LINE_BYTES = 1 << LINE_SHIFT,
  LINES_PER_BLOCK = BLOCK_BYTES / LINE_BYTES,
};

_Static_assert(LINE_BYTES == 32 * OBJECT_ALIGNMENT, "a line has one word of bits");

static inline uint32_t *bitmap_word(uintptr_t bitmap, const void *address) {
  return (uint32_t *)(bitmap + ((uintptr_t)address >> LINE_SHIFT) * sizeof(uint32_t));
}

static inline uint32_t *starts_word(const void *address) {
  return bitmap_word(space.starts, address);
}
static inline uint32_t *marks_word(const void *address) {
  return bitmap_word(space.marks, address);
}

static inline uint32_t starts_bit(const void *address) {
  return UINT32_C(1) << ((uintptr_t)address / OBJECT_ALIGNMENT % 32);
}

static inline bool starts_test(const void *address) {
  return __atomic_load_n(starts_word(address), __ATOMIC_RELAXED) & starts_bit(address);
}

/* Sets a bit without atomics, in a block that no other thread is marking or filling. */
static inline void starts_set(const void *address) { *starts_word(address) |= starts_bit(address); }

/* Sets the bit atomically, and returns whether it was clear before. */
static inline bool starts_claim(const void *address) {
  uint32_t bit = starts_bit(address);
  return !(__atomic_fetch_or(starts_word(address), bit, __ATOMIC_RELAXED) & bit);
}

/* Like starts_claim, without atomics, for when only one thread is collecting. */
static inline bool starts_claim_alone(const void *address) {
  uint32_t *word = starts_word(address), bits = *word;
  if (bits & starts_bit(address)) return false;
  *word = bits | starts_bit(address);
  return true;
}

static inline bool marks_test(const void *address) {
  return LOAD_ACQUIRE(marks_word(address)) & starts_bit(address);
}

/* Sets the mark bit atomically, and returns whether it was clear before. */
static inline bool marks_claim(const void *address) {
  uint32_t bit = starts_bit(address);
  return !marks_test(address) &&
         !(__atomic_fetch_or(marks_word(address), bit, __ATOMIC_RELEASE) & bit);
}

/* The first object at or after `from` whose line begins before `limit`; or else `limit`. */
static inline char *starts_next(const char *from, char *limit) {
  if (from >= limit) return limit;
  char *line = (char *)align_down((uintptr_t)from, LINE_BYTES);
  uint32_t bits = *starts_word(from) & -starts_bit(from);
  while (!bits) {
    line += LINE_BYTES;
    if (line >= limit) return limit;
    bits = *starts_word(line);
  }
  return line + (size_t)__builtin_ctz(bits) * OBJECT_ALIGNMENT;
}

/* The last object of its block that starts at or before `address`, or NULL. */
static inline Object *starts_previous(const char *address) {
  uintptr_t line = align_down((uintptr_t)address, LINE_BYTES);
  uint32_t bits = *starts_word(address) & ((starts_bit(address) << 1) - 1);
  while (!bits) {
    if (line % BLOCK_BYTES == 0) return NULL;
    line -= LINE_BYTES;
    bits = *starts_word((char *)line);
  }
  return (Object *)(line + (size_t)(31 - __builtin_clz(bits)) * OBJECT_ALIGNMENT);
}

/* The large or packed object that a block begins with, or NULL. It may be one that a marking has
 * found dead, until the sweep comes. */
static inline Object *block_leading_object(const Block *block) {
  return block->is_large ? block_large_object(block) : ref_decode(block->crossing_object);
}

/* The last object that starts at or before `address` and has a part in its block, or NULL. The
 * block is not in eden. */
static inline Object *starts_nearest(const char *address) {
  const Block *block = block_of(address);
  Object *object = block->is_large ? NULL : starts_previous(address);
  if (object) return object;
  object = block_leading_object(block);
  return object && starts_test(object) ? object : NULL;
}

/* Visits the objects that start from `from` up to `limit`, which is at the end of a line. */
#define FOR_EACH_START(object, from, limit)                                             \
  for (Object *object = (Object *)starts_next(from, limit); (char *)(object) < (limit); \
       (object) = (Object *)starts_next((char *)(object) + OBJECT_ALIGNMENT, limit))
