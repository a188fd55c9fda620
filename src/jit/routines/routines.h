/* Routines are C functions that optimized code calls in place of the JDK's loops over arrays.
 *
 * A routine has the method's parameters, and no Thread. It neither collects nor throws, so it is a
 * leaf call and needs no frame state. Where the method would throw, the routine returns
 * ROUTINE_DECLINED, having done nothing that the method would not do again. The caller then
 * deoptimizes, and the JDK's own code runs. */
#pragma once

#include "runtime/metadata/class.h"

#include <endian.h>

enum { ROUTINE_DECLINED = INT32_MIN };

/* The routine for System.arraycopy. For a primitive type, both must be arrays of that type. */
const void *routine_for_copy(Type element);

#define COPY_PARAMETERS \
  const Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t count

/* runtime/known/intrinsics.h says which method each of these stands for. */
int32_t routine_mismatch(const Object *a, int64_t a_offset, const Object *b, int64_t b_offset,
                         int32_t count, int32_t shift);
int32_t routine_fill(Object *array, const Object *value);
int32_t routine_fill_range(Object *array, int32_t from, int32_t end, const Object *value);
int32_t routine_equals(const Object *a, const Object *b);
int32_t routine_compare_latin1(const Object *a, const Object *b);
int32_t routine_compare_utf16(const Object *a, const Object *b);
int32_t routine_compare_mixed(const Object *a, const Object *b);
int32_t routine_hash_latin1(const Object *array);
int32_t routine_hash_utf16(const Object *array);
int32_t routine_index_of_byte(const Object *array, int32_t byte, int32_t from, int32_t end);
int32_t routine_index_of_char(const Object *array, int32_t wanted, int32_t from, int32_t end);
typedef int32_t SearchRoutine(const Object *text, const Object *word);
SearchRoutine routine_find_latin1, routine_find_utf16, routine_find_mixed;
typedef int32_t RangeSearchRoutine(const Object *text, int32_t count, const Object *word,
                                   int32_t word_count, int32_t from);
RangeSearchRoutine routine_find_latin1_from, routine_find_utf16_from, routine_find_mixed_from;
int32_t routine_has_negatives(const Object *array, int32_t from, int32_t count);
int32_t routine_count_positives(const Object *array, int32_t from, int32_t count);
int32_t routine_hash_range(const Object *array, int32_t from, int32_t count, int32_t initial,
                           int32_t element_code);
int32_t routine_inflate_to_chars(COPY_PARAMETERS);
int32_t routine_inflate_to_bytes(COPY_PARAMETERS);
int32_t routine_encode_chars(COPY_PARAMETERS);
int32_t routine_encode_bytes(COPY_PARAMETERS);
int32_t routine_encode_ascii(COPY_PARAMETERS);
int32_t routine_compress_chars(COPY_PARAMETERS);
int32_t routine_compress_bytes(COPY_PARAMETERS);
int32_t routine_get_chars(const Object *from, int32_t begin, int32_t end, Object *to,
                          int32_t to_index);
int32_t routine_poly1305(const Object *self, const Object *input, int32_t from, int32_t count,
                         Object *sum, const Object *key);

/* The routines that need special instructions. Those before ROUTINE_SHA1 write no memory. */
typedef enum TargetRoutine {
  ROUTINE_CRC32,
  ROUTINE_CRC32C,
  ROUTINE_ADLER32,
  ROUTINE_DIRECT_CRC32,
  ROUTINE_DIRECT_CRC32C,
  ROUTINE_DIRECT_ADLER32,
  ROUTINE_SHA1,
  ROUTINE_SHA256,
  ROUTINE_SHA512,
  ROUTINE_AES_ENCRYPT,
  ROUTINE_AES_DECRYPT,
  ROUTINE_CBC_ENCRYPT,
  ROUTINE_CBC_DECRYPT,
  ROUTINE_CTR,
  ROUTINE_GHASH,
  ROUTINE_CHACHA20,
  ROUTINE_BASE64_ENCODE,
  ROUTINE_BASE64_DECODE,
  ROUTINE_SORT,
  ROUTINE_PARTITION,
} TargetRoutine;

/* NULL if this processor lacks it. A target without any such routine need not define this. */
const void *target_routine(TargetRoutine routine);

/* ---- For the routines themselves ---- */

typedef struct PartialHash {
  size_t count; /* of the elements that it covers */
  uint32_t sum;
} PartialHash;

/* Carries `sum` over as many of the first elements as this processor can hash with vectors.
 * TYPE_BOOLEAN stands for unsigned bytes. A target need not define this. */
PartialHash target_hash_start(const void *elements, size_t count, Type type, uint32_t sum);

/* Whether the array has `count` units from `index` on, a unit being 2^`shift` elements. */
static inline bool array_has_range(const Object *array, int32_t index, int32_t count,
                                   uint32_t shift) {
  return array && (index | count) >= 0 && count <= (array_length(array) >> shift) - index;
}

static inline uint64_t load_word(const void *address) {
  uint64_t word;
  __builtin_memcpy(&word, address, sizeof word);
  return word;
}

/* Every target's C compiler has vectors of this size, or makes do with words. */
typedef uint8_t ByteVector __attribute__((vector_size(16)));
typedef uint16_t CharVector __attribute__((vector_size(sizeof(ByteVector))));
typedef uint64_t WordVector __attribute__((vector_size(sizeof(ByteVector))));

static inline ByteVector load_vector(const void *address) {
  ByteVector vector;
  __builtin_memcpy(&vector, address, sizeof vector);
  return vector;
}

static inline bool has_any_bit(ByteVector vector) {
  return ((WordVector)vector)[0] | ((WordVector)vector)[1];
}

/* The offset of the first byte that differs, or `size_bytes`. */
static inline size_t first_difference(const uint8_t *a, const uint8_t *b, size_t size_bytes) {
  size_t i = 0;
  for (; i + 4 * sizeof(ByteVector) <= size_bytes; i += 4 * sizeof(ByteVector)) {
    ByteVector differences = {0};
#pragma GCC unroll 4
    for (size_t j = 0; j < 4 * sizeof(ByteVector); j += sizeof(ByteVector))
      differences |= load_vector(a + i + j) ^ load_vector(b + i + j);
    if (has_any_bit(differences)) break;
  }
  for (; i + sizeof(uint64_t) <= size_bytes; i += sizeof(uint64_t)) {
    uint64_t differences = le64toh(load_word(a + i) ^ load_word(b + i));
    if (differences) return i + (size_t)__builtin_ctzll(differences) / 8;
  }
  while (i < size_bytes && a[i] == b[i]) i++;
  return i;
}
