/* C functions that optimized code calls to search the byte arrays of Strings. ROUTINE_DECLINED
 * leaves it to Java. A `shift` of 1 is native-endian UTF-16, and 0 Latin-1.
 *
 * A word's first and last characters are sought together, a vector of places at a time, so that a
 * frequent first character does not slow the search. */
#include "jit/routines/routines.h"

#include <endian.h>

typedef struct Text {
  const uint8_t *bytes;
  uint32_t shift;
} Text;

static ALWAYS_INLINE uint16_t char_at(Text text, int32_t index) {
  return text.shift ? ((const uint16_t *)text.bytes)[index] : text.bytes[index];
}

/* All bits are set in the lanes, from `index` on, that hold the character. */
static ALWAYS_INLINE ByteVector lanes_with(Text text, int32_t index, uint16_t wanted) {
  ByteVector lanes = load_vector(text.bytes + ((size_t)index << text.shift));
  return text.shift ? (ByteVector)((CharVector)lanes == wanted)
                    : (ByteVector)(lanes == (uint8_t)wanted);
}

static ALWAYS_INLINE bool has_word_at(Text text, int32_t index, Text word, int32_t count) {
  int32_t i = 0;
  while (i < count && char_at(text, index + i) == char_at(word, i)) i++;
  return i == count;
}

/* Tries the places whose lanes are set. */
static ALWAYS_INLINE int32_t first_match(ByteVector lanes, Text text, int32_t index, Text word,
                                         int32_t count) {
  for (uint32_t half = 0; half < 2; half++) {
    uint64_t places =
        le64toh(((WordVector)lanes)[half]) & (text.shift ? 0x0001000100010001 : 0x0101010101010101);
    for (; places; places &= places - 1) {
      int32_t place =
          index + (int32_t)((8 * half + (uint32_t)__builtin_ctzll(places) / 8) >> text.shift);
      if (has_word_at(text, place, word, count)) return place;
    }
  }
  return -1;
}

/* The first place from `from` to `last_place` at which the word, which is not empty, starts. */
static ALWAYS_INLINE int32_t find(Text text, int32_t from, int32_t last_place, Text word,
                                  int32_t count) {
  const int32_t lane_count = (int32_t)sizeof(ByteVector) >> text.shift;
  uint16_t first = char_at(word, 0), last = char_at(word, count - 1);
  for (; (int64_t)last_place - from >= 2 * lane_count - 1; from += 2 * lane_count) {
    ByteVector low = lanes_with(text, from, first) & lanes_with(text, from + count - 1, last);
    ByteVector high = lanes_with(text, from + lane_count, first) &
                      lanes_with(text, from + lane_count + count - 1, last);
    if (LIKELY(!has_any_bit(low | high))) continue;
    int32_t place = first_match(low, text, from, word, count);
    if (place < 0) place = first_match(high, text, from + lane_count, word, count);
    if (place >= 0) return place;
  }
  for (; from <= last_place; from++) {
    if (char_at(text, from) == first && has_word_at(text, from, word, count)) return from;
  }
  return -1;
}

int32_t routine_index_of_byte(const Object *array, int32_t byte, int32_t from, int32_t end) {
  if (from >= end) return -1;
  if (!array_has_range(array, from, end - from, 0)) return ROUTINE_DECLINED;
  const uint8_t *bytes = ELEMENTS(const uint8_t, array);
  const uint8_t *found = memchr(bytes + from, byte, (size_t)(end - from));
  return found ? (int32_t)(found - bytes) : -1;
}

int32_t routine_index_of_char(const Object *array, int32_t wanted, int32_t from, int32_t end) {
  if (from < 0 || end < from || !array_has_range(array, from, end - from, 1) ||
      wanted != (uint16_t)wanted)
    return ROUTINE_DECLINED;
  uint16_t word = (uint16_t)wanted;
  return find((Text){ELEMENTS(uint8_t, array), 1}, from, end - 1, (Text){(const uint8_t *)&word, 1},
              1);
}

#define SEARCHES(name, text_shift, word_shift)                                              \
  int32_t routine_find_##name##_from(const Object *text, int32_t count, const Object *word, \
                                     int32_t word_count, int32_t from) {                    \
    if (from < 0 || from > count || word_count < 1 ||                                       \
        !array_has_range(text, 0, count, text_shift) ||                                     \
        !array_has_range(word, 0, word_count, word_shift))                                  \
      return ROUTINE_DECLINED;                                                              \
    return find((Text){ELEMENTS(uint8_t, text), text_shift}, from, count - word_count,      \
                (Text){ELEMENTS(uint8_t, word), word_shift}, word_count);                   \
  }                                                                                         \
  int32_t routine_find_##name(const Object *text, const Object *word) {                     \
    if (!text || !word) return ROUTINE_DECLINED;                                            \
    if (array_length(word) == 0) return 0;                                                  \
    return routine_find_##name##_from(text, array_length(text) >> (text_shift), word,       \
                                      array_length(word) >> (word_shift), 0);               \
  }
SEARCHES(latin1, 0, 0)
SEARCHES(utf16, 1, 1)
SEARCHES(mixed, 1, 0)
