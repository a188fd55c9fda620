/* Compresses a block of SHA-1, SHA-256 or SHA-512 (FIPS 180-4) when optimized code calls. */
#include "arch/x86_64/routines.h"
#include "runtime/known/known.h"

#include <immintrin.h>
#include <pthread.h>
#include <sys/platform/x86.h>

/* Rotations and and-not that leave their operands alone save a third of the instructions. */
#define WITH_BMI __attribute__((target("bmi,bmi2")))
#define WITH_SHA __attribute__((target("sha,ssse3")))

enum { BLOCK_WORDS = 16, STATE_WORDS = 8, STATE_WORDS_1 = 5 };
enum { ROUNDS_1 = 80, ROUNDS_256 = 64, ROUNDS_512 = 80 };

/* ---- The round constants: the first bits of the fractions of the cube roots of the primes ---- */

static uint64_t constants_512[ROUNDS_512];
static uint32_t constants_256[ROUNDS_256];
static pthread_once_t constants_once = PTHREAD_ONCE_INIT;

enum { LIMB_BITS = 32, ROOT_LIMBS = 3, CUBE_LIMBS = 3 * ROOT_LIMBS };

/* The whole part of the cube of a number with 64 bits after its point. */
static uint32_t whole_cube(unsigned __int128 root) {
  uint32_t power[CUBE_LIMBS] = {1};
  for (uint32_t times = 0; times < 3; times++) {
    unsigned __int128 carry = 0;
    for (uint32_t i = 0; i < CUBE_LIMBS; i++, carry >>= LIMB_BITS) {
      carry += power[i] * root;
      power[i] = (uint32_t)carry;
    }
  }
  return power[3 * 64 / LIMB_BITS];
}

static uint32_t prime_after(uint32_t number) {
  uint32_t divisor = 2;
  for (number++; divisor * divisor <= number && number % divisor != 0;) divisor++;
  return divisor * divisor > number ? number : prime_after(number);
}

static void find_constants(void) {
  for (uint32_t i = 0, prime = 2; i < ROUNDS_512; i++, prime = prime_after(prime)) {
    unsigned __int128 root = 0;
    for (unsigned __int128 bit = (unsigned __int128)4 << 64; bit; bit >>= 1) {
      if (whole_cube(root | bit) < prime) root |= bit;
    }
    constants_512[i] = (uint64_t)root;
    if (i < ROUNDS_256) constants_256[i] = (uint32_t)(constants_512[i] >> 32);
  }
}

/* ---- SHA-256 and SHA-512, which differ only in the width of a word and in constants ---- */

#define ROTATE(x, count) ((x) >> (count) | (x) << (8 * sizeof(x) - (count)))
#define BIG_SIGMA(x, counts) \
  (ROTATE(x, (counts)[0]) ^ ROTATE(x, (counts)[1]) ^ ROTATE(x, (counts)[2]))
#define SMALL_SIGMA(x, counts) \
  (ROTATE(x, (counts)[0]) ^ ROTATE(x, (counts)[1]) ^ (x) >> (counts)[2])

/* The counts of the four sigma functions. */
typedef struct Sigmas {
  uint8_t big[2][3], small[2][3];
} Sigmas;

static const Sigmas sigmas_256 = {{{2, 13, 22}, {6, 11, 25}}, {{7, 18, 3}, {17, 19, 10}}};
static const Sigmas sigmas_512 = {{{28, 34, 39}, {14, 18, 41}}, {{1, 8, 7}, {19, 61, 6}}};

/* Unrolled, the working variables stay in registers, and change their roles instead of moving. */
#define DEFINE_COMPRESS(size, Word, swap)                                                         \
  static WITH_BMI void compress_##size(Word state[], const uint8_t *block) {                      \
    Word w[BLOCK_WORDS], v[STATE_WORDS];                                                          \
    __builtin_memcpy(w, block, sizeof w);                                                         \
    _Pragma("GCC unroll 8") for (uint32_t i = 0; i < STATE_WORDS; i++) v[i] = state[i];           \
    for (uint32_t round = 0; round < ROUNDS_##size; round += BLOCK_WORDS) {                       \
      _Pragma("GCC unroll 16") for (uint32_t i = 0; i < BLOCK_WORDS; i++) {                       \
        w[i] = round == 0                                                                         \
                   ? swap(w[i])                                                                   \
                   : w[i] + SMALL_SIGMA(w[(i + 1) % 16], sigmas_##size.small[0]) +                \
                         w[(i + 9) % 16] + SMALL_SIGMA(w[(i + 14) % 16], sigmas_##size.small[1]); \
        Word a = v[-i % 8], b = v[(1 - i) % 8], c = v[(2 - i) % 8];                               \
        Word e = v[(4 - i) % 8], f = v[(5 - i) % 8], g = v[(6 - i) % 8];                          \
        Word sum = v[(7 - i) % 8] + constants_##size[round + i] + w[i] + ((e & f) ^ (~e & g)) +   \
                   BIG_SIGMA(e, sigmas_##size.big[1]);                                            \
        v[(3 - i) % 8] += sum;                                                                    \
        v[(7 - i) % 8] = sum + BIG_SIGMA(a, sigmas_##size.big[0]) + (((a ^ b) & (b ^ c)) ^ b);    \
      }                                                                                           \
    }                                                                                             \
    _Pragma("GCC unroll 8") for (uint32_t i = 0; i < STATE_WORDS; i++) state[i] += v[i];          \
  }

DEFINE_COMPRESS(256, uint32_t, __builtin_bswap32)
DEFINE_COMPRESS(512, uint64_t, __builtin_bswap64)

/* ---- With the SHA instructions, whose vectors hold the words of four rounds ---- */

enum { LANES = 4 };

static inline WITH_SHA __m128i load_big_endian(const uint8_t *block, uint32_t index) {
  return _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)block + index),
                          _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
}

static inline WITH_SHA __m128i reverse_words(__m128i words) {
  return _mm_shuffle_epi32(words, _MM_SHUFFLE(0, 1, 2, 3));
}

/* The names of the working variables go from the highest lane down. */
static WITH_SHA void compress_256_in_vectors(uint32_t state[], const uint8_t *block) {
  __m128i *halves = (__m128i *)state, w[LANES];
  __m128i abcd = reverse_words(_mm_loadu_si128(halves));
  __m128i efgh = reverse_words(_mm_loadu_si128(halves + 1));
  __m128i abef = _mm_unpackhi_epi64(efgh, abcd), cdgh = _mm_unpacklo_epi64(efgh, abcd);
#pragma GCC unroll 16
  for (uint32_t i = 0; i < ROUNDS_256 / LANES; i++) {
    if (i < LANES) {
      w[i] = load_big_endian(block, i);
    } else {
      __m128i seven_back = _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], sizeof(uint32_t));
      __m128i partial = _mm_add_epi32(_mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]), seven_back);
      w[i % 4] = _mm_sha256msg2_epu32(partial, w[(i + 3) % 4]);
    }
    __m128i sums = _mm_add_epi32(w[i % 4], _mm_loadu_si128((const __m128i *)constants_256 + i));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, sums);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(sums, sums));
  }
  _mm_storeu_si128(halves, reverse_words(_mm_add_epi32(abcd, _mm_unpackhi_epi64(cdgh, abef))));
  _mm_storeu_si128(halves + 1, reverse_words(_mm_add_epi32(efgh, _mm_unpacklo_epi64(cdgh, abef))));
}

/* The instruction takes the stage, of twenty rounds, as an immediate. */
static inline WITH_SHA __m128i four_rounds_1(__m128i abcd, __m128i sums, uint32_t round) {
  switch (round / 20) {
  case 0: return _mm_sha1rnds4_epu32(abcd, sums, 0);
  case 1: return _mm_sha1rnds4_epu32(abcd, sums, 1);
  case 2: return _mm_sha1rnds4_epu32(abcd, sums, 2);
  default: return _mm_sha1rnds4_epu32(abcd, sums, 3);
  }
}

/* After four rounds, `e` follows from the `a` that they began with. */
static WITH_SHA void compress_1_in_vectors(uint32_t state[], const uint8_t *block) {
  const __m128i first = reverse_words(_mm_loadu_si128((const __m128i *)state));
  const __m128i e = _mm_set_epi32((int32_t)state[4], 0, 0, 0);
  __m128i abcd = first, before = first, w[LANES];
#pragma GCC unroll 20
  for (uint32_t i = 0; i < ROUNDS_1 / LANES; i++) {
    w[i % 4] =
        i < LANES
            ? reverse_words(load_big_endian(block, i))
            : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(w[i % 4], w[(i + 1) % 4]) ^ w[(i + 2) % 4],
                                 w[(i + 3) % 4]);
    __m128i sums = i == 0 ? _mm_add_epi32(e, w[0]) : _mm_sha1nexte_epu32(before, w[i % 4]);
    before = abcd;
    abcd = four_rounds_1(abcd, sums, i * LANES);
  }
  _mm_storeu_si128((__m128i *)state, reverse_words(_mm_add_epi32(first, abcd)));
  state[4] = ((__v4su)_mm_sha1nexte_epu32(before, e))[3];
}

/* ---- The routines. ROUTINE_DECLINED leaves the call to the JDK's Java code. ---- */

#define DEFINE_ROUTINE(name, state_field, Word, state_words, compress)            \
  static int32_t name(const Object *digest, const Object *bytes, int32_t index) { \
    Object *state = known_get(digest, state_field);                               \
    if (!array_has_range(state, 0, state_words, 0) ||                             \
        !array_has_range(bytes, index, BLOCK_WORDS * sizeof(Word), 0))            \
      return ROUTINE_DECLINED;                                                    \
    pthread_once(&constants_once, find_constants);                                \
    compress(ELEMENTS(Word, state), ELEMENTS(uint8_t, bytes) + index);            \
    return 0;                                                                     \
  }

DEFINE_ROUTINE(sha_256, KNOWN_SHA2_state, uint32_t, STATE_WORDS, compress_256)
DEFINE_ROUTINE(sha_512, KNOWN_SHA5_state, uint64_t, STATE_WORDS, compress_512)
DEFINE_ROUTINE(vector_sha_1, KNOWN_SHA_state, uint32_t, STATE_WORDS_1, compress_1_in_vectors)
DEFINE_ROUTINE(vector_sha_256, KNOWN_SHA2_state, uint32_t, STATE_WORDS, compress_256_in_vectors)

const void *digest_routine(TargetRoutine routine) {
  bool has_bmi = CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2);
  bool has_sha = CPU_FEATURE_ACTIVE(SHA) && CPU_FEATURE_ACTIVE(SSSE3);
  if (routine == ROUTINE_SHA1) return has_sha ? vector_sha_1 : NULL;
  if (routine == ROUTINE_SHA256) return has_sha ? vector_sha_256 : has_bmi ? sha_256 : NULL;
  return has_bmi ? sha_512 : NULL;
}
