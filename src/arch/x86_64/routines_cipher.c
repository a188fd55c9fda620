/* AES, its CTR and CBC modes, and GHASH, which optimized code calls on the JDK's own objects;
 * ROUTINE_DECLINED leaves a call to Java. Unlike the JDK's tables, these take constant time. An
 * EXTENDED function is compiled for AES-NI, PCLMULQDQ and AVX2. */
#include "arch/x86_64/routines.h"
#include "runtime/known/known.h"

#include <immintrin.h>

enum { BLOCK_BYTES = 16, MAX_ROUNDS = 14, BATCH = 4 };

typedef long long Block __attribute__((vector_size(BLOCK_BYTES)));

typedef struct Schedule {
  uint32_t rounds;
  Block keys[MAX_ROUNDS + 1];
} Schedule;

static inline EXTENDED Block load(const Object *array, int32_t index) {
  return _mm_loadu_si128((const __m128i *)(ELEMENTS(char, array) + index));
}

static inline EXTENDED void store(Object *array, int32_t index, Block block) {
  _mm_storeu_si128((__m128i *)(ELEMENTS(char, array) + index), block);
}

static inline EXTENDED Block reverse(Block block) {
  return _mm_shuffle_epi8(block,
                          _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

/* The JDK keeps round keys as big-endian ints, and to decrypt has the last one first. */
static inline EXTENDED bool read_schedule(Schedule *schedule, const Object *cipher, bool decrypts) {
  if (!cipher || object_class(cipher) != known_class_now(KNOWN_AESCrypt)) return false;
  const Object *keys = known_get(cipher, KNOWN_AESCrypt_K);
  uint32_t count = keys ? (uint32_t)array_length(keys) / 4 : 0;
  if (count < 2 || count > COUNT_OF(schedule->keys)) return false;
  schedule->rounds = count - 1;
  for (uint32_t i = 0; i < count; i++) {
    Block key = load(keys, (int32_t)(decrypts && i == count - 1 ? 0 : i + decrypts) * BLOCK_BYTES);
    schedule->keys[i] =
        _mm_shuffle_epi8(key, _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
  }
  return true;
}

/* Several blocks at once hide the latency of a round. */
static ALWAYS_INLINE EXTENDED void transform(const Schedule *schedule, bool decrypts, Block *blocks,
                                             uint32_t count) {
#pragma GCC unroll 4
  for (uint32_t i = 0; i < count; i++) blocks[i] ^= schedule->keys[0];
  for (uint32_t round = 1; round < schedule->rounds; round++) {
    Block key = schedule->keys[round];
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++)
      blocks[i] = decrypts ? _mm_aesdec_si128(blocks[i], key) : _mm_aesenc_si128(blocks[i], key);
  }
  Block last = schedule->keys[schedule->rounds];
#pragma GCC unroll 4
  for (uint32_t i = 0; i < count; i++) {
    blocks[i] =
        decrypts ? _mm_aesdeclast_si128(blocks[i], last) : _mm_aesenclast_si128(blocks[i], last);
  }
}

static ALWAYS_INLINE EXTENDED int32_t one_block(const Object *cipher, const Object *in,
                                                int32_t in_index, Object *out, int32_t out_index,
                                                bool decrypts) {
  Schedule schedule;
  if (!read_schedule(&schedule, cipher, decrypts) ||
      !array_has_range(in, in_index, BLOCK_BYTES, 0) ||
      !array_has_range(out, out_index, BLOCK_BYTES, 0))
    return ROUTINE_DECLINED;
  Block block = load(in, in_index);
  transform(&schedule, decrypts, &block, 1);
  store(out, out_index, block);
  return 0;
}

static EXTENDED int32_t encrypt_block(const Object *cipher, const Object *in, int32_t in_index,
                                      Object *out, int32_t out_index) {
  return one_block(cipher, in, in_index, out, out_index, false);
}

static EXTENDED int32_t decrypt_block(const Object *cipher, const Object *in, int32_t in_index,
                                      Object *out, int32_t out_index) {
  return one_block(cipher, in, in_index, out, out_index, true);
}

/* ---- Modes ---- */

#define MODE_PARAMETERS \
  Object *mode, const Object *in, int32_t in_index, int32_t count, Object *out, int32_t out_index

static inline EXTENDED bool begin_mode(Schedule *schedule, bool decrypts, MODE_PARAMETERS) {
  bool overtakes = in == out && out_index > in_index && out_index - in_index < count;
  return read_schedule(schedule, known_get(mode, KNOWN_FeedbackCipher_embeddedCipher), decrypts) &&
         array_has_range(in, in_index, count, 0) && array_has_range(out, out_index, count, 0) &&
         !overtakes;
}

static ALWAYS_INLINE EXTENDED int32_t chain_blocks(MODE_PARAMETERS, bool decrypts) {
  Schedule schedule;
  Object *feedback = known_get(mode, KNOWN_CipherBlockChaining_r);
  if (!begin_mode(&schedule, decrypts, mode, in, in_index, count, out, out_index) ||
      count % BLOCK_BYTES)
    return ROUTINE_DECLINED;
  Block last = load(feedback, 0);
  for (int32_t i = 0; i < count; i += BLOCK_BYTES) {
    Block input = load(in, in_index + i);
    Block block = decrypts ? input : input ^ last;
    transform(&schedule, decrypts, &block, 1);
    store(out, out_index + i, decrypts ? block ^ last : block);
    last = decrypts ? input : block;
  }
  store(feedback, 0, last);
  return count;
}

static EXTENDED int32_t encrypt_chain(MODE_PARAMETERS) {
  return chain_blocks(mode, in, in_index, count, out, out_index, false);
}
static EXTENDED int32_t decrypt_chain(MODE_PARAMETERS) {
  return chain_blocks(mode, in, in_index, count, out, out_index, true);
}

static ALWAYS_INLINE EXTENDED void make_key_stream(const Schedule *schedule, __uint128_t *counter,
                                                   Block *blocks, uint32_t count) {
#pragma GCC unroll 4
  for (uint32_t i = 0; i < count; i++, ++*counter)
    blocks[i] = reverse(_mm_set_epi64x((int64_t)(*counter >> 64), (int64_t)*counter));
  transform(schedule, false, blocks, count);
}

/* The mode keeps the last block of its key stream, and how much of that is used. */
static EXTENDED int32_t count_blocks(MODE_PARAMETERS) {
  Schedule schedule;
  Object *counter_array = known_get(mode, KNOWN_CounterMode_counter);
  Object *stream = known_get(mode, KNOWN_CounterMode_encryptedCounter);
  uint32_t used = KNOWN_FIELD(uint32_t, mode, KNOWN_CounterMode_used);
  if (!begin_mode(&schedule, false, mode, in, in_index, count, out, out_index))
    return ROUTINE_DECLINED;
  __uint128_t counter = (__uint128_t)reverse(load(counter_array, 0));
  for (int32_t i = 0; i < count;) {
    Block blocks[BATCH];
    if (used < BLOCK_BYTES) {
      ELEMENTS(char, out)
      [out_index + i] = (char)(ELEMENTS(char, in)[in_index + i] ^ ELEMENTS(char, stream)[used++]);
      i++;
    } else if (count - i >= BATCH * BLOCK_BYTES) {
      make_key_stream(&schedule, &counter, blocks, BATCH);
#pragma GCC unroll 4
      for (uint32_t j = 0; j < BATCH; j++, i += BLOCK_BYTES)
        store(out, out_index + i, load(in, in_index + i) ^ blocks[j]);
    } else {
      make_key_stream(&schedule, &counter, blocks, 1);
      store(stream, 0, blocks[0]);
      used = 0;
    }
  }
  store(counter_array, 0, reverse((Block)counter));
  KNOWN_FIELD(uint32_t, mode, KNOWN_CounterMode_used) = used;
  return count;
}

/* ---- GHASH ----
 *
 * Its field has the lowest power in the highest bit. A carry-less product of two such numbers is
 * their product times x, so the key is divided by x first. The modulus is x^128 + x^7 + x^2 + x
 * + 1. */

#define REFLECTED_MODULUS 0xc200000000000000

static inline EXTENDED Block swap_halves(Block block) { return _mm_shuffle_epi32(block, 0x4e); }

static inline EXTENDED Block divide_by_x(Block key) {
  __uint128_t bits = (__uint128_t)key;
  return (Block)(bits << 1 ^ (-(bits >> 127) & ((__uint128_t)REFLECTED_MODULUS << 64 | 1)));
}

static inline EXTENDED Block field_multiply(Block a, Block b) {
  const Block modulus = _mm_set_epi64x(0, (int64_t)REFLECTED_MODULUS);
  Block middle = _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10);
  Block low = _mm_clmulepi64_si128(a, b, 0x00) ^ _mm_slli_si128(middle, 8);
  for (uint32_t half = 0; half < 2; half++)
    low = swap_halves(low) ^ _mm_clmulepi64_si128(low, modulus, 0x00);
  return _mm_clmulepi64_si128(a, b, 0x11) ^ _mm_srli_si128(middle, 8) ^ low;
}

/* The state and the key are two longs each, the high one first. */
static EXTENDED int32_t hash_blocks(const Object *data, int32_t index, int32_t count, Object *state,
                                    const Object *key) {
  if (count < 0 || count > INT32_MAX / BLOCK_BYTES ||
      !array_has_range(data, index, count * BLOCK_BYTES, 0) || !array_has_range(state, 0, 2, 0) ||
      !array_has_range(key, 0, 2, 0))
    return ROUTINE_DECLINED;
  Block factor = divide_by_x(swap_halves(load(key, 0)));
  Block sum = swap_halves(load(state, 0));
  for (int32_t i = 0; i < count; i++)
    sum = field_multiply(sum ^ reverse(load(data, index + i * BLOCK_BYTES)), factor);
  store(state, 0, swap_halves(sum));
  return 0;
}

const void *const cipher_routines[] = {
    [ROUTINE_AES_ENCRYPT] = encrypt_block, [ROUTINE_AES_DECRYPT] = decrypt_block,
    [ROUTINE_CBC_ENCRYPT] = encrypt_chain, [ROUTINE_CBC_DECRYPT] = decrypt_chain,
    [ROUTINE_CTR] = count_blocks,          [ROUTINE_GHASH] = hash_blocks,
    [ROUTINE_CHACHA20] = chacha20_blocks};
