/* C functions that optimized code calls to copy text between one and two bytes a character. The
 * wide side is a char array if `shift` is 0, and a byte array that holds UTF-16 if it is 1. */
#include "jit/routines/routines.h"

enum { LANES = 16 };

typedef uint8_t Narrow __attribute__((vector_size(LANES)));
typedef uint16_t Wide __attribute__((vector_size(2 * LANES)));

static ALWAYS_INLINE int32_t inflate(const Object *from, int32_t from_index, Object *to,
                                     int32_t to_index, int32_t count, uint32_t shift) {
  if (!array_has_range(from, from_index, count, 0) || !array_has_range(to, to_index, count, shift))
    return ROUTINE_DECLINED;
  const uint8_t *source = ELEMENTS(uint8_t, from) + from_index;
  uint16_t *destination = ELEMENTS(uint16_t, to) + to_index;
  int32_t i = 0;
  for (; count - i >= LANES; i += LANES) {
    Narrow narrow;
    memcpy(&narrow, source + i, sizeof narrow);
    Wide wide = __builtin_convertvector(narrow, Wide);
    memcpy(destination + i, &wide, sizeof wide);
  }
  for (; i < count; i++) destination[i] = source[i];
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
  const uint64_t excess = (uint16_t)~limit * 0x0001000100010001ULL;
  int32_t i = 0;
  for (; count - i >= LANES; i += LANES) {
    const uint16_t *next = source + i;
    if ((load_word(next) | load_word(next + 4) | load_word(next + 8) | load_word(next + 12)) &
        excess)
      break;
    Wide wide;
    memcpy(&wide, next, sizeof wide);
    Narrow bytes = __builtin_convertvector(wide, Narrow);
    memcpy(destination + i, &bytes, sizeof bytes);
  }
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
