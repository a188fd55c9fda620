/* The routines (jit/routines/routines.h) for the two inner steps of the JDK's quicksort, with AVX2:
 * partitioning a range, and sorting a short one. Neither has a branch that depends on an element.
 *
 * They serve ints, longs, floats and doubles. Sizes are in bytes, and vectors are rearranged by
 * 32-bit words, so only a comparison has to know the type. The JDK has put NaNs and negative zeros
 * aside, so elements that compare equal have the same bits. */
#include "arch/x86_64/routines.h"

#include <immintrin.h>
#include <math.h>
#include <pthread.h>

#define FOR_A_TYPE static ALWAYS_INLINE EXTENDED

typedef int32_t Words __attribute__((vector_size(32), aligned(4)));
typedef int64_t Longs __attribute__((vector_size(sizeof(Words))));

enum { VECTOR_BYTES = sizeof(Words), WORD_COUNT = VECTOR_BYTES / sizeof(int32_t) };

#define WORD_NUMBERS ((Words){0, 1, 2, 3, 4, 5, 6, 7})

FOR_A_TYPE size_t size_of(Type type) {
  return type == TYPE_LONG || type == TYPE_DOUBLE ? sizeof(int64_t) : sizeof(int32_t);
}

FOR_A_TYPE Words broadcast(const char *element, Type type) {
  return size_of(type) == sizeof(int64_t) ? (Words)((Longs){0} + *(const int64_t *)element)
                                          : (Words){0} + *(const int32_t *)element;
}

FOR_A_TYPE Words is_greater(Words a, Words b, Type type) {
  switch (type) {
  case TYPE_INT: return a > b;
  case TYPE_LONG: return (Words)((Longs)a > (Longs)b);
  case TYPE_FLOAT: return (Words)((__m256)a > (__m256)b);
  default: return (Words)((__m256d)a > (__m256d)b);
  }
}

FOR_A_TYPE Words lesser(Words a, Words b, Type type) {
  switch (type) {
  case TYPE_INT: return (Words)_mm256_min_epi32((__m256i)a, (__m256i)b);
  case TYPE_LONG: return a ^ ((a ^ b) & is_greater(a, b, type));
  case TYPE_FLOAT: return (Words)_mm256_min_ps((__m256)a, (__m256)b);
  default: return (Words)_mm256_min_pd((__m256d)a, (__m256d)b);
  }
}

FOR_A_TYPE Words greater(Words a, Words b, Type type) {
  if (type == TYPE_INT) return (Words)_mm256_max_epi32((__m256i)a, (__m256i)b);
  return a ^ b ^ lesser(a, b, type);
}

FOR_A_TYPE Words greatest(Type type) {
  switch (type) {
  case TYPE_INT: return (Words)_mm256_set1_epi32(INT32_MAX);
  case TYPE_LONG: return (Words)_mm256_set1_epi64x(INT64_MAX);
  case TYPE_FLOAT: return (Words)_mm256_set1_ps(INFINITY);
  default: return (Words)_mm256_set1_pd(INFINITY);
  }
}

/* ---- Short ranges: Batcher's bitonic network, in the form whose every step sorts upward ---- */

enum { MAX_SHORT_COUNT = 512 }; /* the JDK's limit rises with its depth of recursion, to 449 */

/* Each element's partner is the one whose word numbers differ from its own in these bits. */
FOR_A_TYPE Words partners(Words vector, int32_t bits, Type type) {
  int32_t element_bits = bits & -(int32_t)(size_of(type) / sizeof(int32_t));
  return (Words)_mm256_permutevar8x32_epi32((__m256i)vector,
                                            (__m256i)(WORD_NUMBERS ^ element_bits));
}

FOR_A_TYPE Words order_partners(Words vector, int32_t bits, Type type) {
  if (bits * sizeof(int32_t) < size_of(type)) return vector;
  Words other = partners(vector, bits, type), is_later = (WORD_NUMBERS ^ bits) < WORD_NUMBERS;
  return (Words)_mm256_blendv_epi8((__m256i)lesser(vector, other, type),
                                   (__m256i)greater(vector, other, type), (__m256i)is_later);
}

FOR_A_TYPE Words finish_merge(Words vector, int32_t first_bits, Type type) {
  return order_partners(order_partners(order_partners(vector, first_bits, type), 2, type), 1, type);
}

FOR_A_TYPE Words sort_vector(Words vector, Type type) {
  vector = order_partners(order_partners(order_partners(vector, 1, type), 3, type), 1, type);
  return finish_merge(vector, 7, type);
}

/* The same step between whole vectors. One that is missing is as if greater than all others. */
FOR_A_TYPE void order_vectors(Words *vectors, size_t count, size_t distance, bool mirrors,
                              Type type) {
  for (size_t later = distance; later < count; later = (later + 1) | distance) {
    size_t earlier = later ^ (mirrors ? 2 * distance - 1 : distance);
    Words a = vectors[earlier], b = mirrors ? partners(vectors[later], 7, type) : vectors[later];
    vectors[earlier] = lesser(a, b, type);
    vectors[later] = mirrors ? partners(greater(a, b, type), 7, type) : greater(a, b, type);
  }
}

FOR_A_TYPE void sort_short(char *elements, size_t size_bytes, Type type) {
  Words vectors[MAX_SHORT_COUNT * sizeof(int64_t) / VECTOR_BYTES + 1];
  size_t count = align_up(size_bytes, VECTOR_BYTES) / VECTOR_BYTES;
  vectors[size_bytes / VECTOR_BYTES] = greatest(type);
  memcpy(vectors, elements, size_bytes);
  for (size_t i = 0; i < count; i++) vectors[i] = sort_vector(vectors[i], type);
  for (size_t run = 1; run < count; run *= 2) {
    order_vectors(vectors, count, run, true, type);
    for (size_t distance = run / 2; distance > 0; distance /= 2)
      order_vectors(vectors, count, distance, false, type);
    for (size_t i = 0; i < count; i++) vectors[i] = finish_merge(vectors[i], 4, type);
  }
  memcpy(elements, vectors, size_bytes);
}

/* ---- Partitioning ---- */

enum { BLOCK_VECTORS = 4, SORT_BLOCK_BYTES = BLOCK_VECTORS * VECTOR_BYTES };

/* By the mask of the words that belong on the right: the order that puts them there. */
static uint8_t orders[1 << WORD_COUNT][WORD_COUNT];

static void find_orders(void) {
  for (uint32_t mask = 0; mask < COUNT_OF(orders); mask++) {
    uint32_t next[] = {0, WORD_COUNT - (uint32_t)__builtin_popcount(mask)};
    for (uint32_t word = 0; word < WORD_COUNT; word++)
      orders[mask][next[mask >> word & 1]++] = (uint8_t)word;
  }
}

/* The elements before `left` and from `right` on have been placed. */
typedef struct Split {
  char *left, *right;
  Words pivot;
  bool ties_go_left;
} Split;

FOR_A_TYPE uint32_t right_mask(const Split *s, Words vector, Type type) {
  Words right =
      s->ties_go_left ? is_greater(vector, s->pivot, type) : ~is_greater(s->pivot, vector, type);
  return (uint32_t)_mm256_movemask_ps((__m256)right);
}

/* Stores all of the vector on both sides. Each must have room, or else they are the same place. */
FOR_A_TYPE void place_vector(Split *s, Words vector, Type type) {
  uint32_t mask = right_mask(s, vector, type);
  __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)orders[mask]));
  *(Words *)s->left = *(Words *)(s->right - VECTOR_BYTES) =
      (Words)_mm256_permutevar8x32_epi32((__m256i)vector, order);
  size_t right_bytes = (size_t)__builtin_popcount(mask) * sizeof(int32_t);
  s->left += VECTOR_BYTES - right_bytes;
  s->right -= right_bytes;
}

FOR_A_TYPE void place_element(Split *s, const char *element, Type type) {
  memcpy(s->left, element, size_of(type));
  memcpy(s->right - size_of(type), element, size_of(type));
  size_t right_bytes = (right_mask(s, broadcast(element, type), type) & 1) * size_of(type);
  s->left += size_of(type) - right_bytes;
  s->right -= right_bytes;
}

/* Places the blocks from `unread` to `unread_end`. There are two blocks of room or more around
 * them, so taking each from the left only if that has too little leaves a block of room on both. */
FOR_A_TYPE void place_blocks(Split *s, const char *unread, const char *unread_end, Type type) {
  while (unread < unread_end) {
    size_t from_left = unread - s->left <= SORT_BLOCK_BYTES ? SORT_BLOCK_BYTES : 0;
    const Words *block = (const Words *)(from_left ? unread : unread_end - SORT_BLOCK_BYTES);
    unread += from_left;
    unread_end -= SORT_BLOCK_BYTES - from_left;
    Words vectors[BLOCK_VECTORS] = {block[0], block[1], block[2], block[3]};
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_VECTORS; i++) place_vector(s, vectors[i], type);
  }
}

/* Returns where the right part starts. The range's two ends are put aside to make room, and fill
 * the gap that is left at last. */
FOR_A_TYPE char *split(char *start, char *end, const char *pivot, bool ties_go_left, Type type) {
  Split s = {start, end, broadcast(pivot, type), ties_go_left};
  _Alignas(VECTOR_BYTES) char aside[3 * SORT_BLOCK_BYTES];
  size_t aside_bytes = (size_t)(end - start);
  if (aside_bytes <= sizeof aside) {
    memcpy(aside, start, aside_bytes);
  } else {
    size_t tail_bytes = SORT_BLOCK_BYTES + aside_bytes % SORT_BLOCK_BYTES;
    aside_bytes = SORT_BLOCK_BYTES + tail_bytes;
    memcpy(aside, start, SORT_BLOCK_BYTES);
    memcpy(aside + SORT_BLOCK_BYTES, end - tail_bytes, tail_bytes);
    place_blocks(&s, start + SORT_BLOCK_BYTES, end - tail_bytes, type);
  }
  while (aside_bytes % VECTOR_BYTES)
    place_element(&s, aside + (aside_bytes -= size_of(type)), type);
  for (size_t i = 0; i < aside_bytes; i += VECTOR_BYTES)
    place_vector(&s, *(const Words *)(aside + i), type);
  return s.left;
}

FOR_A_TYPE void exchange(char *a, char *b, Type type) {
  char old[sizeof(int64_t)];
  memcpy(old, a, size_of(type));
  memmove(a, b, size_of(type));
  memcpy(b, old, size_of(type));
}

typedef struct Partition {
  int32_t low, high, first_pivot, second_pivot;
} Partition;

/* The pivots wait at the ends of the range, and then go between the three parts. */
FOR_A_TYPE void partition(char *elements, Partition p, int32_t *bounds, Type type) {
  ptrdiff_t size = (ptrdiff_t)size_of(type);
  bool has_two = p.first_pivot != p.second_pivot;
  char *first = elements + p.low * size, *end = elements + (p.high - has_two) * size;
  exchange(first, elements + p.first_pivot * size, type);
  if (has_two) exchange(end, elements + p.second_pivot * size, type);
  char *upper = split(first + size, end, has_two ? end : first, true, type);
  char *lower = split(first + size, upper, first, false, type) - size;
  exchange(first, lower, type);
  if (has_two) exchange(end, upper, type);
  bounds[0] = (int32_t)((lower - elements) / size);
  bounds[1] = (int32_t)((upper - elements) / size);
}

/* ---- The routines ---- */

/* Calls a function with the array's type of element as a constant, or else declines. */
#define RETURN_FOR_ITS_TYPE(array, function, ...)                 \
  switch (object_class(array)->component->type) {                 \
  case TYPE_INT: function(__VA_ARGS__, TYPE_INT); return 0;       \
  case TYPE_LONG: function(__VA_ARGS__, TYPE_LONG); return 0;     \
  case TYPE_FLOAT: function(__VA_ARGS__, TYPE_FLOAT); return 0;   \
  case TYPE_DOUBLE: function(__VA_ARGS__, TYPE_DOUBLE); return 0; \
  default: return ROUTINE_DECLINED;                               \
  }

static bool is_range_of(const Object *array, int32_t low, int32_t high) {
  return array && class_is_array(object_class(array)) && low >= 0 && high >= low &&
         high <= array_length(array);
}

EXTENDED int32_t sort_short_range(Object *array, int32_t low, int32_t high) {
  if (!is_range_of(array, low, high) || high - low > MAX_SHORT_COUNT) return ROUTINE_DECLINED;
  uint32_t shift = object_shape(array)->element_shift;
  RETURN_FOR_ITS_TYPE(array, sort_short, ELEMENTS(char, array) + ((size_t)low << shift),
                      (size_t)(high - low) << shift)
}

EXTENDED int32_t partition_range(Object *array, int32_t low, int32_t high, int32_t first_pivot,
                                 int32_t second_pivot, Object *bounds) {
  static pthread_once_t orders_once = PTHREAD_ONCE_INIT;
  if (!is_range_of(array, low, high) || first_pivot < low || second_pivot < first_pivot ||
      second_pivot >= high)
    return ROUTINE_DECLINED;
  pthread_once(&orders_once, find_orders);
  Partition p = {low, high, first_pivot, second_pivot};
  RETURN_FOR_ITS_TYPE(array, partition, ELEMENTS(char, array), p, ELEMENTS(int32_t, bounds))
}
