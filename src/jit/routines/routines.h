/* Leaves: C functions that optimized code calls in place of the JDK's loops over arrays.
 *
 * A leaf has the method's parameters, and no Thread. It neither collects nor throws, so a call of
 * it needs no frame state. Where the method would throw, it returns LEAF_DECLINED, having done
 * nothing that the method would not do again; the caller then deoptimizes, and Java's own code
 * runs. */
#pragma once

#include "runtime/metadata/class.h"

enum { LEAF_DECLINED = INT32_MIN };

typedef struct Leaf {
  const char *class_name, *name;
  const char *descriptor; /* NULL if the name is enough */
  const void *function;   /* returns an int32_t, whatever the method does */
  bool writes_memory;
} Leaf;

/* NULL if the method has none. */
const Leaf *leaf_find(const Method *method);

/* System.arraycopy. For a primitive type, the caller has checked that both are arrays of it. */
const void *leaf_copy_of(Type element);

/* ---- For the leaves themselves ---- */

/* Those of this processor's own. A target that has none does not define it. */
const Leaf *target_leaf_find(const Method *method);
const Leaf *leaf_find_in(const Leaf *list, const Method *method);

/* A list ends with an entry that is all zero. */
extern const Leaf search_leaves[], transcoding_leaves[], array_leaves[];

/* Whether the array has `count` units from `index` on, a unit being 2^`shift` of its elements. */
static inline bool leaf_has_range(const Object *array, int32_t index, int32_t count,
                                  uint32_t shift) {
  return array && (index | count) >= 0 && count <= (array_length(array) >> shift) - index;
}

static inline uint64_t load_word(const void *address) {
  uint64_t word;
  __builtin_memcpy(&word, address, sizeof word);
  return word;
}

/* The offset of the first byte that differs, or `size_bytes`. */
static inline size_t first_difference(const uint8_t *a, const uint8_t *b, size_t size_bytes) {
  size_t i = 0;
  for (; i + 4 * sizeof(uint64_t) <= size_bytes; i += 4 * sizeof(uint64_t)) {
    uint64_t differences = 0;
    for (size_t j = 0; j < 4 * sizeof(uint64_t); j += sizeof(uint64_t)) {
      differences |= load_word(a + i + j) ^ load_word(b + i + j);
    }
    if (differences) break;
  }
  while (i + sizeof(uint64_t) <= size_bytes && load_word(a + i) == load_word(b + i))
    i += sizeof(uint64_t);
  while (i < size_bytes && a[i] == b[i]) i++;
  return i;
}
