/* CRC-32, CRC-32C and Adler-32 of arrays and direct buffers, which optimized code calls in place of
 * the JDK's. ROUTINE_DECLINED sends the caller to the JDK's code, so a sum that happens to equal it
 * is computed again. An EXTENDED function is compiled for AES-NI, PCLMULQDQ and AVX2. */
#include "arch/x86_64/routines.h"

#include "runtime/faults/fault_guard.h"

#include <immintrin.h>
#include <pthread.h>

/* ---- CRC-32, whose polynomials have the highest power in the lowest bit ---- */

#define CRC32_POLYNOMIAL 0xedb88320U

enum { CHUNK_BYTES = 16, CHUNKS = 4, ROW_BYTES = CHUNKS * CHUNK_BYTES };

static uint32_t byte_remainders[256];
/* The factors that move a chunk's two halves on by one chunk, and by a row. */
static __m128i past_chunk, past_row;

static uint32_t times_power_of_x(uint32_t remainder, uint32_t power, uint32_t polynomial) {
  for (; power > 0; power--) remainder = remainder >> 1 ^ (-(remainder & 1) & polynomial);
  return remainder;
}

/* A product of 64 bits by 32 lands 33 places further on than its factors say. */
static __m128i factors_for(uint32_t size_bytes) {
  const uint32_t one = 1U << 31;
  return _mm_set_epi64x(times_power_of_x(one, 8 * size_bytes - 33, CRC32_POLYNOMIAL),
                        times_power_of_x(one, 8 * size_bytes + 64 - 33, CRC32_POLYNOMIAL));
}

static void make_tables(void) {
  for (uint32_t i = 0; i < COUNT_OF(byte_remainders); i++)
    byte_remainders[i] = times_power_of_x(i, 8, CRC32_POLYNOMIAL);
  past_chunk = factors_for(CHUNK_BYTES);
  past_row = factors_for(ROW_BYTES);
}

static uint32_t add_bytes(uint32_t crc, const uint8_t *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) crc = crc >> 8 ^ byte_remainders[(uint8_t)(crc ^ bytes[i])];
  return crc;
}

static inline EXTENDED __m128i fold(__m128i sum, __m128i factors, __m128i next) {
  return _mm_clmulepi64_si128(sum, factors, 0x00) ^ _mm_clmulepi64_si128(sum, factors, 0x11) ^ next;
}

/* Folds whole rows into one chunk with the same remainder. */
static EXTENDED uint32_t add_rows(uint32_t crc, const __m128i *chunks, size_t row_count) {
  __m128i sums[CHUNKS];
  for (uint32_t i = 0; i < CHUNKS; i++) sums[i] = _mm_loadu_si128(chunks++);
  sums[0] ^= _mm_cvtsi32_si128((int32_t)crc);
  while (--row_count > 0) {
#pragma GCC unroll 4
    for (uint32_t i = 0; i < CHUNKS; i++)
      sums[i] = fold(sums[i], past_row, _mm_loadu_si128(chunks++));
  }
  __m128i sum =
      fold(fold(fold(sums[0], past_chunk, sums[1]), past_chunk, sums[2]), past_chunk, sums[3]);
  return add_bytes(0, (const uint8_t *)&sum, sizeof sum);
}

static int32_t crc32(int32_t before, const uint8_t *bytes, size_t count) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_tables);
  size_t row_count = count / ROW_BYTES;
  uint32_t crc = ~(uint32_t)before;
  if (row_count) crc = add_rows(crc, (const __m128i *)bytes, row_count);
  return (int32_t)~add_bytes(crc, bytes + row_count * ROW_BYTES, count % ROW_BYTES);
}

/* ---- CRC-32C ---- */

#define CRC32C_POLYNOMIAL 0x82f63b78U

/* The instruction takes three cycles, so three strips of bytes are summed side by side. */
enum { STRIP_BYTES = 256 };

static uint32_t past_strip;

static void find_past_strip(void) {
  past_strip = times_power_of_x(1U << 31, 8 * STRIP_BYTES - 33, CRC32C_POLYNOMIAL);
}

static inline EXTENDED uint64_t move_past_strip(uint64_t crc) {
  __m128i product =
      _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)crc), _mm_cvtsi64_si128(past_strip), 0);
  return _mm_crc32_u64(0, (uint64_t)_mm_cvtsi128_si64(product));
}

static EXTENDED uint64_t add_three_strips(uint64_t first, const uint8_t *bytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_past_strip);
  uint64_t second = 0, third = 0;
  for (size_t i = 0; i < STRIP_BYTES; i += sizeof(uint64_t)) {
    first = _mm_crc32_u64(first, load_word(bytes + i));
    second = _mm_crc32_u64(second, load_word(bytes + STRIP_BYTES + i));
    third = _mm_crc32_u64(third, load_word(bytes + 2 * (size_t)STRIP_BYTES + i));
  }
  return move_past_strip(move_past_strip(first) ^ second) ^ third;
}

static EXTENDED int32_t crc32c(int32_t before, const uint8_t *bytes, size_t count) {
  const uint8_t *end = bytes + count;
  uint64_t crc = (uint32_t)before;
  for (; end - bytes >= 3 * STRIP_BYTES; bytes += 3 * STRIP_BYTES)
    crc = add_three_strips(crc, bytes);
  for (; end - bytes >= 8; bytes += 8) crc = _mm_crc32_u64(crc, load_word(bytes));
  for (; bytes < end; bytes++) crc = _mm_crc32_u8((uint32_t)crc, *bytes);
  return (int32_t)crc;
}

/* ---- Adler-32 ---- */

/* With no more rows than this between reductions, no lane overflows. */
enum { ADLER_MODULUS = 65521, ADLER_ROW_BYTES = 32, MAX_ADLER_ROWS = 256 };

static inline EXTENDED uint64_t sum_of_lanes(__m256i vector) {
  uint64_t sum = 0;
  for (uint32_t i = 0; i < 8; i++) sum += ((__v8su)vector)[i];
  return sum;
}

static EXTENDED int32_t adler32(int32_t before, const uint8_t *next, size_t count) {
  const __m256i zero = {0}, weights = _mm256_set_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14,
                                                      15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
                                                      26, 27, 28, 29, 30, 31, 32);
  const uint8_t *end = next + count;
  uint64_t low = (uint16_t)before, high = (uint32_t)before >> 16;
  for (size_t rows; (rows = MIN((size_t)(end - next) / ADLER_ROW_BYTES, MAX_ADLER_ROWS)) > 0;) {
    __m256i sums = zero, earlier_sums = zero, weighted = zero;
    for (size_t i = 0; i < rows; i++, next += ADLER_ROW_BYTES) {
      __m256i row = _mm256_loadu_si256((const __m256i *)next);
      earlier_sums = _mm256_add_epi32(earlier_sums, sums);
      sums = _mm256_add_epi32(sums, _mm256_sad_epu8(row, zero));
      weighted = _mm256_add_epi32(
          weighted, _mm256_madd_epi16(_mm256_maddubs_epi16(row, weights), _mm256_set1_epi16(1)));
    }
    high = (high + ADLER_ROW_BYTES * (rows * low + sum_of_lanes(earlier_sums)) +
            sum_of_lanes(weighted)) %
           ADLER_MODULUS;
    low = (low + sum_of_lanes(sums)) % ADLER_MODULUS;
  }
  for (; next < end; next++) high += low += *next;
  return (int32_t)(high % ADLER_MODULUS << 16 | low % ADLER_MODULUS);
}

/* ---- The JDK's methods. Those of CRC-32C take an end where the others take a count. ---- */

typedef int32_t Checksum(int32_t before, const uint8_t *bytes, size_t count);

static int32_t of_array(Checksum *checksum, int32_t before, const Object *array, int32_t index,
                        int64_t count) {
  if (count != (int32_t)count || !array_has_range(array, index, (int32_t)count, 0))
    return ROUTINE_DECLINED;
  return checksum(before, ELEMENTS(uint8_t, array) + index, (size_t)count);
}

typedef struct DirectSum {
  Checksum *checksum;
  int32_t sum;
  const uint8_t *bytes;
  size_t count;
} DirectSum;

static void sum_directly(void *context) {
  DirectSum *it = context;
  it->sum = it->checksum(it->sum, it->bytes, it->count);
}

/* The memory may be a mapped file that has been cut short. */
static int32_t of_memory(Checksum *checksum, int32_t before, const uint8_t *bytes, int64_t count) {
  DirectSum it = {checksum, before, bytes, (size_t)count};
  return count >= 0 && fault_guard_try(sum_directly, &it) ? it.sum : ROUTINE_DECLINED;
}

#define ROUTINES(name, count)                                                                      \
  static int32_t array_##name(int32_t before, const Object *array, int32_t index, int32_t limit) { \
    return of_array(name, before, array, index, count);                                            \
  }                                                                                                \
  static int32_t direct_##name(int32_t before, const uint8_t *address, int32_t index,              \
                               int32_t limit) {                                                    \
    return of_memory(name, before, address + index, count);                                        \
  }
ROUTINES(crc32, limit)
ROUTINES(crc32c, (int64_t)limit - index)
ROUTINES(adler32, limit)

const void *const checksum_routines[] = {
    [ROUTINE_CRC32] = array_crc32,           [ROUTINE_CRC32C] = array_crc32c,
    [ROUTINE_ADLER32] = array_adler32,       [ROUTINE_DIRECT_CRC32] = direct_crc32,
    [ROUTINE_DIRECT_CRC32C] = direct_crc32c, [ROUTINE_DIRECT_ADLER32] = direct_adler32};
