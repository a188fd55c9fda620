/* C functions that optimized code calls to copy, fill and compare arrays. Where the JDK's method
 * would throw, they return ROUTINE_DECLINED, and the caller deoptimizes to run that method. */
#include "base/options.h"
#include "jit/routines/routines.h"
#include "runtime/objects/objects.h"

static ALWAYS_INLINE void move_ends(char *to, const char *from, size_t size_bytes,
                                    size_t end_bytes) {
  char first[16], last[16];
  memcpy(first, from, end_bytes);
  memcpy(last, from + size_bytes - end_bytes, end_bytes);
  memcpy(to, first, end_bytes);
  memcpy(to + size_bytes - end_bytes, last, end_bytes);
}

static int32_t copy(COPY_PARAMETERS) {
  return array_try_copy(from, from_index, to, to_index, count) ? 0 : ROUTINE_DECLINED;
}

/* Most copies are of a short string, and take less time than a call of memmove. */
static ALWAYS_INLINE int32_t copy_primitives(COPY_PARAMETERS, uint32_t shift) {
  if ((from_index | to_index | count) < 0 || count > array_length(from) - from_index ||
      count > array_length(to) - to_index)
    return ROUTINE_DECLINED;
  const char *source = ELEMENTS(char, from) + ((size_t)from_index << shift);
  char *destination = ELEMENTS(char, to) + ((size_t)to_index << shift);
  size_t size_bytes = (size_t)count << shift;
  if (size_bytes > 32) {
    if (UNLIKELY(size_bytes > UNPOLLED_COPY_BYTES))
      return copy(from, from_index, to, to_index, count);
    memmove(destination, source, size_bytes);
  } else if (size_bytes >= 16) {
    move_ends(destination, source, size_bytes, 16);
  } else if (size_bytes >= 8) {
    move_ends(destination, source, size_bytes, 8);
  } else if (size_bytes >= 4) {
    move_ends(destination, source, size_bytes, 4);
  } else if (size_bytes >= 2) {
    move_ends(destination, source, size_bytes, 2);
  } else if (size_bytes == 1) {
    *destination = *source;
  }
  return 0;
}

#define COPY_OF_SHIFT(shift)                                              \
  static int32_t copy_##shift(COPY_PARAMETERS) {                          \
    return copy_primitives(from, from_index, to, to_index, count, shift); \
  }
COPY_OF_SHIFT(0)
COPY_OF_SHIFT(1)
COPY_OF_SHIFT(2)
COPY_OF_SHIFT(3)

const void *routine_for_copy(Type element) {
  static const void *const by_shift[] = {copy_0, copy_1, copy_2, copy_3};
  return element == TYPE_VOID || element == TYPE_REFERENCE ? copy
                                                           : by_shift[type_size_shift(element)];
}

/* Of references. The class is checked once, and each card is marked once. */
int32_t routine_fill_range(Object *array, int32_t from, int32_t end, const Object *value) {
  if (from < 0 || end < from || !array_has_range(array, from, end - from, 0) ||
      (size_t)(end - from) > UNPOLLED_COPY_BYTES / sizeof(Ref) ||
      (value && !class_is_subtype(object_class(value), object_class(array)->component)))
    return ROUTINE_DECLINED;
  refs_fill(ELEMENTS(Ref, array) + from, value, (size_t)(end - from));
  return 0;
}

int32_t routine_fill(Object *array, const Object *value) {
  return array ? routine_fill_range(array, 0, array_length(array), value) : ROUTINE_DECLINED;
}

/* Takes Unsafe's bases and offsets. With no mismatch it returns the complement of the number of
 * elements left unread. Its caller's loop over those is counted, so a counting run leaves as many
 * as the JDK's method does. */
int32_t routine_mismatch(const Object *a, int64_t a_offset, const Object *b, int64_t b_offset,
                         int32_t count, int32_t shift) {
  if (count < 0) return ROUTINE_DECLINED;
  size_t size_bytes = (size_t)count << shift;
  if (options.count)
    size_bytes = align_down(size_bytes, shift < 2 ? sizeof(int32_t) : sizeof(int64_t));
  size_t offset =
      first_difference((const uint8_t *)((uintptr_t)a + (uintptr_t)a_offset),
                       (const uint8_t *)((uintptr_t)b + (uintptr_t)b_offset), size_bytes);
  return offset < size_bytes ? (int32_t)(offset >> shift)
                             : ~(count - (int32_t)(size_bytes >> shift));
}

__attribute__((weak)) const void *target_routine(UNUSED TargetRoutine routine) { return NULL; }
