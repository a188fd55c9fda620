/* The routines (jit/routines/routines.h) that work on eight ints at once, with AVX2: ChaCha20 and
 * the hash codes of long arrays. An EXTENDED function is compiled for that extension. */
#include "arch/x86_64/routines.h"

#include <immintrin.h>
#include <sys/platform/x86.h>

enum { LANE_COUNT = 8 };

typedef uint32_t Lanes __attribute__((vector_size(LANE_COUNT * sizeof(uint32_t))));

/* ---- ChaCha20 (RFC 8439, section 2.3). Each lane makes one block of the key stream. ---- */

enum { STATE_WORDS = 16, COUNTER_WORD = 12, DOUBLE_ROUNDS = 10 };

static ALWAYS_INLINE EXTENDED void mix(Lanes *sum, Lanes addend, Lanes *rotated, uint32_t bits) {
  *sum += addend;
  Lanes mixed = *rotated ^ *sum;
  *rotated = mixed << bits | mixed >> (32 - bits);
}

static ALWAYS_INLINE EXTENDED void quarter_round(Lanes *x, int a, int b, int c, int d) {
  mix(&x[a], x[b], &x[d], 16);
  mix(&x[c], x[d], &x[b], 12);
  mix(&x[a], x[b], &x[d], 8);
  mix(&x[c], x[d], &x[b], 7);
}

/* Returns how many bytes it has made. The JDK allows for more than one block. */
EXTENDED int32_t chacha20_blocks(const Object *state, Object *stream) {
  Lanes first[STATE_WORDS], x[STATE_WORDS];
  if (!array_has_range(state, 0, STATE_WORDS, 0) || !array_has_range(stream, 0, sizeof x, 0))
    return ROUTINE_DECLINED;
  for (int i = 0; i < STATE_WORDS; i++) first[i] = (Lanes){0} + ELEMENTS(uint32_t, state)[i];
  first[COUNTER_WORD] += (Lanes){0, 1, 2, 3, 4, 5, 6, 7};
  memcpy(x, first, sizeof x);
  for (int round = 0; round < DOUBLE_ROUNDS; round++) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) quarter_round(x, i, 4 + i, 8 + i, 12 + i);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
      quarter_round(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
  }
#pragma GCC unroll 16
  for (int i = 0; i < STATE_WORDS; i++) {
    Lanes words = x[i] + first[i];
#pragma GCC unroll 8
    for (int block = 0; block < LANE_COUNT; block++)
      ELEMENTS(uint32_t, stream)[block * STATE_WORDS + i] = words[block];
  }
  return sizeof x;
}

/* ---- Hash codes. Each lane hashes one column of the rows, and the columns are joined last. ----
 */

enum { VECTORS_PER_ROW = 4, ROW_ELEMENTS = VECTORS_PER_ROW * LANE_COUNT };

static ALWAYS_INLINE EXTENDED Lanes load_lanes(const char *elements, Type type) {
  const __m128i *narrow = (const __m128i *)elements;
  switch (type) {
  case TYPE_BOOLEAN: return (Lanes)_mm256_cvtepu8_epi32(_mm_loadl_epi64(narrow));
  case TYPE_BYTE: return (Lanes)_mm256_cvtepi8_epi32(_mm_loadl_epi64(narrow));
  case TYPE_CHAR: return (Lanes)_mm256_cvtepu16_epi32(_mm_loadu_si128(narrow));
  case TYPE_SHORT: return (Lanes)_mm256_cvtepi16_epi32(_mm_loadu_si128(narrow));
  default: return (Lanes)_mm256_loadu_si256((const __m256i *)elements);
  }
}

static ALWAYS_INLINE EXTENDED uint32_t hash_rows(const char *elements, size_t row_count, Type type,
                                                 uint32_t sum) {
  const uint32_t past_two = 31 * 31, past_four = past_two * past_two;
  const uint32_t past_vector = past_four * past_four, past_half = past_vector * past_vector;
  Lanes columns[VECTORS_PER_ROW] = {0};
  columns[VECTORS_PER_ROW - 1][LANE_COUNT - 1] = sum;
  for (; row_count > 0; row_count--) {
#pragma GCC unroll 4
    for (int i = 0; i < VECTORS_PER_ROW; i++, elements += LANE_COUNT << type_size_shift(type))
      columns[i] = columns[i] * (past_half * past_half) + load_lanes(elements, type);
  }
  Lanes joined =
      (columns[0] * past_vector + columns[1]) * past_half + (columns[2] * past_vector + columns[3]);
  sum = 0;
  for (int i = 0; i < LANE_COUNT; i++) sum = sum * 31 + joined[i];
  return sum;
}

static EXTENDED uint32_t hash_rows_of(const char *elements, size_t row_count, Type type,
                                      uint32_t sum) {
  switch (type) {
  case TYPE_BOOLEAN: return hash_rows(elements, row_count, TYPE_BOOLEAN, sum);
  case TYPE_BYTE: return hash_rows(elements, row_count, TYPE_BYTE, sum);
  case TYPE_CHAR: return hash_rows(elements, row_count, TYPE_CHAR, sum);
  case TYPE_SHORT: return hash_rows(elements, row_count, TYPE_SHORT, sum);
  default: return hash_rows(elements, row_count, TYPE_INT, sum);
  }
}

PartialHash target_hash_start(const void *elements, size_t count, Type type, uint32_t sum) {
  if (!CPU_FEATURE_ACTIVE(AVX2)) return (PartialHash){0, sum};
  size_t row_count = count / ROW_ELEMENTS;
  return (PartialHash){row_count * ROW_ELEMENTS, hash_rows_of(elements, row_count, type, sum)};
}
