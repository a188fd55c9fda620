/* C functions that optimized code calls to compare, hash and scan the byte arrays of Strings.
 * ROUTINE_DECLINED leaves it to Java. A `shift` of 1 is native-endian UTF-16, and 0 Latin-1. */
#include "jit/routines/routines.h"

#define BYTES(array) ELEMENTS(const uint8_t, array)
#define CHARS(array) ELEMENTS(const uint16_t, array)
#define SIGN_BITS UINT64_C(0x8080808080808080)

enum { LONG_ENOUGH_FOR_LIBC = 48 };

/* The elements are aligned, and the padding after them is zero. */
int32_t routine_equals(const Object *a, const Object *b) {
  if (!a || !b) return ROUTINE_DECLINED;
  int32_t length = array_length(a);
  if (length != array_length(b)) return false;
  if (length >= LONG_ENOUGH_FOR_LIBC) return memcmp(BYTES(a), BYTES(b), (size_t)length) == 0;
  for (int32_t i = 0; i < length; i += (int32_t)sizeof(uint64_t)) {
    if (*(const uint64_t *)(BYTES(a) + i) != *(const uint64_t *)(BYTES(b) + i)) return false;
  }
  return true;
}

static ALWAYS_INLINE int32_t char_at(const Object *array, size_t index, uint32_t shift) {
  return shift ? CHARS(array)[index] : BYTES(array)[index];
}

/* It reads on into the padding, as a loop over the last bytes would end unpredictably. */
static ALWAYS_INLINE int32_t compare(const Object *a, const Object *b, uint32_t shift) {
  if (!a || !b) return ROUTINE_DECLINED;
  size_t size_bytes = (size_t)MIN(array_length(a), array_length(b)) >> shift << shift;
  size_t offset = first_difference(BYTES(a), BYTES(b), align_up(size_bytes, OBJECT_ALIGNMENT));
  if (offset >= size_bytes) return (array_length(a) >> shift) - (array_length(b) >> shift);
  return char_at(a, offset >> shift, shift) - char_at(b, offset >> shift, shift);
}

int32_t routine_compare_latin1(const Object *a, const Object *b) { return compare(a, b, 0); }
int32_t routine_compare_utf16(const Object *a, const Object *b) { return compare(a, b, 1); }

enum { LANES = sizeof(ByteVector) };

static ALWAYS_INLINE bool have_same_chars(const uint8_t *bytes, const uint16_t *chars,
                                          int32_t vector_count) {
  typedef uint16_t Widened __attribute__((vector_size(LANES * sizeof(uint16_t))));
  ByteVector differences = {0};
#pragma GCC unroll 4
  for (int32_t i = 0; i < vector_count * LANES; i += LANES) {
    union {
      Widened whole;
      ByteVector halves[2];
    } wide = {__builtin_convertvector(load_vector(bytes + i), Widened)};
    differences |= (wide.halves[0] ^ load_vector(chars + i)) |
                   (wide.halves[1] ^ load_vector(chars + i + LANES / 2));
  }
  return !has_any_bit(differences);
}

int32_t routine_compare_mixed(const Object *a, const Object *b) {
  if (!a || !b) return ROUTINE_DECLINED;
  int32_t count = MIN(array_length(a), array_length(b) / 2), i = 0;
  while (count - i >= 4 * LANES && have_same_chars(BYTES(a) + i, CHARS(b) + i, 4)) i += 4 * LANES;
  while (count - i >= LANES && have_same_chars(BYTES(a) + i, CHARS(b) + i, 1)) i += LANES;
  while (i < count && BYTES(a)[i] == CHARS(b)[i]) i++;
  return i < count ? BYTES(a)[i] - CHARS(b)[i] : array_length(a) - array_length(b) / 2;
}

static ALWAYS_INLINE uint32_t element_at(const Object *array, size_t index, Type type) {
  switch (type) {
  case TYPE_BOOLEAN: return BYTES(array)[index];
  case TYPE_CHAR: return CHARS(array)[index];
  case TYPE_BYTE: return (uint32_t)ELEMENTS(const int8_t, array)[index];
  case TYPE_SHORT: return (uint32_t)ELEMENTS(const int16_t, array)[index];
  default: return ELEMENTS(const uint32_t, array)[index];
  }
}

__attribute__((weak)) PartialHash target_hash_start(UNUSED const void *elements,
                                                    UNUSED size_t count, UNUSED Type type,
                                                    uint32_t sum) {
  return (PartialHash){0, sum};
}

enum { MIN_VECTOR_HASH_COUNT = 128 }; /* fewer elements do not repay joining the lanes */

/* Four elements a step, so that only one multiplication waits for the last. TYPE_BOOLEAN stands for
 * unsigned bytes. If the result equals ROUTINE_DECLINED, Java just computes it again. */
static ALWAYS_INLINE int32_t hash(const Object *array, size_t i, size_t end, uint32_t sum,
                                  Type type) {
  if (UNLIKELY(end - i >= MIN_VECTOR_HASH_COUNT)) {
    PartialHash start =
        target_hash_start(BYTES(array) + (i << type_size_shift(type)), end - i, type, sum);
    i += start.count;
    sum = start.sum;
  }
  for (; i + 4 <= end; i += 4) {
    sum =
        sum * (31U * 31 * 31 * 31) +
        (element_at(array, i, type) * (31 * 31 * 31) + element_at(array, i + 1, type) * (31 * 31) +
         element_at(array, i + 2, type) * 31 + element_at(array, i + 3, type));
  }
  for (; i < end; i++) sum = sum * 31 + element_at(array, i, type);
  return (int32_t)sum;
}

int32_t routine_hash_latin1(const Object *array) {
  return array ? hash(array, 0, (size_t)array_length(array), 0, TYPE_BOOLEAN) : ROUTINE_DECLINED;
}

int32_t routine_hash_utf16(const Object *array) {
  return array ? hash(array, 0, (size_t)array_length(array) / 2, 0, TYPE_CHAR) : ROUTINE_DECLINED;
}

/* The JDK names the elements' type by its code in `newarray`. Chars may lie in a byte array. */
int32_t routine_hash_range(const Object *array, int32_t from, int32_t count, int32_t initial,
                           int32_t element_code) {
  bool is_utf16 =
      element_code == TYPE_CHAR && array && object_class(array) == class_primitive_array(TYPE_BYTE);
  if (!array_has_range(array, from, count, is_utf16)) return ROUTINE_DECLINED;
  size_t first = (size_t)from, end = first + (size_t)count;
  switch (element_code) {
  case TYPE_BOOLEAN: return hash(array, first, end, (uint32_t)initial, TYPE_BOOLEAN);
  case TYPE_CHAR: return hash(array, first, end, (uint32_t)initial, TYPE_CHAR);
  case TYPE_BYTE: return hash(array, first, end, (uint32_t)initial, TYPE_BYTE);
  case TYPE_SHORT: return hash(array, first, end, (uint32_t)initial, TYPE_SHORT);
  case TYPE_INT: return hash(array, first, end, (uint32_t)initial, TYPE_INT);
  default: return ROUTINE_DECLINED;
  }
}

int32_t routine_has_negatives(const Object *array, int32_t from, int32_t count) {
  if (!array_has_range(array, from, count, 0)) return ROUTINE_DECLINED;
  const uint8_t *next = BYTES(array) + from;
  const uint8_t *end = next + count;
  uint64_t seen = 0;
  for (; end - next >= 32; next += 32) {
    if ((load_word(next) | load_word(next + 8) | load_word(next + 16) | load_word(next + 24)) &
        SIGN_BITS)
      return true;
  }
  for (; end - next >= 8; next += 8) seen |= load_word(next);
  for (; next < end; next++) seen |= *next;
  return (seen & SIGN_BITS) != 0;
}

int32_t routine_count_positives(const Object *array, int32_t from, int32_t count) {
  if (!array_has_range(array, from, count, 0)) return ROUTINE_DECLINED;
  const uint8_t *bytes = BYTES(array) + from;
  int32_t i = 0;
  while (count - i >= 16 && !((load_word(bytes + i) | load_word(bytes + i + 8)) & SIGN_BITS))
    i += 16;
  while (i < count && bytes[i] <= INT8_MAX) i++;
  return i;
}
