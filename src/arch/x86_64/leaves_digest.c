/* One block of SHA-256 or SHA-512 (FIPS 180-4), on the state of the JDK's own objects. The two
 * differ only in the width of a word and in their constants. */
#include "arch/x86_64/leaves.h"
#include "runtime/known/known.h"

#include <pthread.h>

/* Rotations and and-not that leave their operands alone save a third of the instructions. */
#define WITH_BMI __attribute__((target("bmi,bmi2")))

enum { BLOCK_WORDS = 16, STATE_WORDS = 8, ROUNDS_256 = 64, ROUNDS_512 = 80 };

/* ---- The round constants: the first bits of the fractions of the cube roots of the primes ---- */

static uint64_t constants_512[ROUNDS_512];
static uint32_t constants_256[ROUNDS_256];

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

/* ---- The rounds ---- */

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

static bool prepare(const Object *state, const Object *bytes, int32_t index, int32_t word_bytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_constants);
  return leaf_has_range(state, 0, STATE_WORDS, 0) &&
         leaf_has_range(bytes, index, BLOCK_WORDS * word_bytes, 0);
}

static int32_t sha_256(const Object *digest, const Object *bytes, int32_t index) {
  Object *state = known_get(digest, KNOWN_SHA2_state);
  if (!prepare(state, bytes, index, sizeof(uint32_t))) return LEAF_DECLINED;
  compress_256(ELEMENTS(uint32_t, state), ELEMENTS(uint8_t, bytes) + index);
  return 0;
}

static int32_t sha_512(const Object *digest, const Object *bytes, int32_t index) {
  Object *state = known_get(digest, KNOWN_SHA5_state);
  if (!prepare(state, bytes, index, sizeof(uint64_t))) return LEAF_DECLINED;
  compress_512(ELEMENTS(uint64_t, state), ELEMENTS(uint8_t, bytes) + index);
  return 0;
}

const Leaf digest_leaves[] = {
    {"sun/security/provider/SHA2", "implCompress0", NULL, sha_256, true},
    {"sun/security/provider/SHA5", "implCompress0", NULL, sha_512, true},
    {0},
};
