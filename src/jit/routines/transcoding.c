/* C functions that optimized code calls to copy text between one and two bytes a character. The
 * wide side is a char array if `shift` is 0, and a byte array that holds UTF-16 if it is 1. */
#include "jit/routines/routines.h"

enum { CHARS_PER_WORD = sizeof(uint64_t) / sizeof(uint16_t) };

/* Text goes in pieces, of which the last overlaps the one before it. Most strings are short, and a
 * loop over their last characters would end unpredictably. The second function returns how many
 * characters it has copied, before a piece in which any has the bits of `excess`. */
#define PIECES_OF(lanes)                                                                           \
  typedef uint8_t Narrow##lanes __attribute__((vector_size(lanes), aligned(1)));                   \
  typedef uint16_t Wide##lanes __attribute__((vector_size(2 * (lanes)), aligned(1)));              \
                                                                                                   \
  static ALWAYS_INLINE void inflate_by_##lanes(uint16_t *to, const uint8_t *from, int32_t count) { \
    for (int32_t done = 0; done < count; done += (lanes)) {                                        \
      done = MIN(done, count - (lanes));                                                           \
      *(Wide##lanes *)(to + done) =                                                                \
          __builtin_convertvector(*(const Narrow##lanes *)(from + done), Wide##lanes);             \
    }                                                                                              \
  }                                                                                                \
                                                                                                   \
  static ALWAYS_INLINE int32_t narrow_by_##lanes(uint8_t *to, const uint16_t *from, int32_t count, \
                                                 uint16_t excess) {                                \
    for (int32_t done = 0; done < count; done += (lanes)) {                                        \
      done = MIN(done, count - (lanes));                                                           \
      if (has_any_of(from + done, lanes, excess)) return done;                                     \
      *(Narrow##lanes *)(to + done) =                                                              \
          __builtin_convertvector(*(const Wide##lanes *)(from + done), Narrow##lanes);             \
    }                                                                                              \
    return count;                                                                                  \
  }

static ALWAYS_INLINE bool has_any_of(const uint16_t *chars, int32_t count, uint16_t bits) {
  uint64_t seen = 0;
#pragma GCC unroll 4
  for (int32_t i = 0; i < count; i += CHARS_PER_WORD) seen |= load_word(chars + i);
  return seen & bits * 0x0001000100010001ULL;
}

PIECES_OF(16)
PIECES_OF(4)

static ALWAYS_INLINE int32_t inflate(const Object *from, int32_t from_index, Object *to,
                                     int32_t to_index, int32_t count, uint32_t shift) {
  if (!array_has_range(from, from_index, count, 0) || !array_has_range(to, to_index, count, shift))
    return ROUTINE_DECLINED;
  const uint8_t *source = ELEMENTS(uint8_t, from) + from_index;
  uint16_t *destination = ELEMENTS(uint16_t, to) + to_index;
  if (count >= 16) {
    inflate_by_16(destination, source, count);
  } else if (count >= 4) {
    inflate_by_4(destination, source, count);
  } else {
    for (int32_t i = 0; i < count; i++) destination[i] = source[i];
  }
  return 0;
}

/* Copies up to the first character above `limit`, and returns how many it copied. */
static ALWAYS_INLINE int32_t narrow(const Object *from, int32_t from_index, Object *to,
                                    int32_t to_index, int32_t count, uint32_t shift,
                                    uint16_t limit) {
  if (!array_has_range(from, from_index, count, shift) || !array_has_range(to, to_index, count, 0))
    return ROUTINE_DECLINED;
  const uint16_t *source = ELEMENTS(uint16_t, from) + from_index;
  uint8_t *destination = ELEMENTS(uint8_t, to) + to_index;
  int32_t i = count >= 16  ? narrow_by_16(destination, source, count, (uint16_t)~limit)
              : count >= 4 ? narrow_by_4(destination, source, count, (uint16_t)~limit)
                           : 0;
  for (; i < count && source[i] <= limit; i++) destination[i] = (uint8_t)source[i];
  return i;
}

static int32_t all_or_none(int32_t copied, int32_t count) {
  return copied == count || copied == ROUTINE_DECLINED ? copied : 0;
}

int32_t routine_inflate_to_chars(COPY_PARAMETERS) {
  return inflate(from, from_index, to, to_index, count, 0);
}
int32_t routine_inflate_to_bytes(COPY_PARAMETERS) {
  return inflate(from, from_index, to, to_index, count, 1);
}
int32_t routine_encode_chars(COPY_PARAMETERS) {
  return narrow(from, from_index, to, to_index, count, 0, UINT8_MAX);
}
int32_t routine_encode_bytes(COPY_PARAMETERS) {
  return narrow(from, from_index, to, to_index, count, 1, UINT8_MAX);
}
int32_t routine_encode_ascii(COPY_PARAMETERS) {
  return narrow(from, from_index, to, to_index, count, 0, INT8_MAX);
}
int32_t routine_compress_chars(COPY_PARAMETERS) {
  return all_or_none(routine_encode_chars(from, from_index, to, to_index, count), count);
}
int32_t routine_compress_bytes(COPY_PARAMETERS) {
  return all_or_none(routine_encode_bytes(from, from_index, to, to_index, count), count);
}

int32_t routine_get_chars(const Object *from, int32_t begin, int32_t end, Object *to,
                          int32_t to_index) {
  if (begin >= end) return 0;
  if (begin < 0 || !array_has_range(from, begin, end - begin, 1) ||
      !array_has_range(to, to_index, end - begin, 0))
    return ROUTINE_DECLINED;
  memcpy(ELEMENTS(uint16_t, to) + to_index, ELEMENTS(uint16_t, from) + begin,
         (size_t)(end - begin) * sizeof(uint16_t));
  return 0;
}
