/* Copying and comparing arrays. */
#include "jit/leaves/leaves.h"

#include "runtime/objects.h"

static int32_t copy(const Object *from, int32_t from_index, Object *to, int32_t to_index,
                    int32_t count) {
  return array_try_copy(from, from_index, to, to_index, count) ? 0 : LEAF_DECLINED;
}

/* The places are Unsafe's. With no difference, it gives the complement of what it left unread. */
static int32_t mismatch(const Object *a, int64_t a_offset, const Object *b, int64_t b_offset,
                        int32_t count, int32_t shift) {
  if (count < 0) return LEAF_DECLINED;
  size_t size_bytes = (size_t)count << shift;
  size_t offset =
      first_difference((const uint8_t *)((uintptr_t)a + (uintptr_t)a_offset),
                       (const uint8_t *)((uintptr_t)b + (uintptr_t)b_offset), size_bytes);
  return offset < size_bytes ? (int32_t)(offset >> shift) : ~0;
}

const Leaf array_leaves[] = {
    {"java/lang/System", "arraycopy", NULL, copy, true},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", NULL, mismatch, false},
    {0},
};
