/* The routines (jit/routines/routines.h) for the blocks of java.util.Base64 (RFC 4648), with AVX2.
 * A vector holds eight groups, each of three bytes or of four characters. */
#include "arch/x86_64/routines.h"

#include <immintrin.h>

enum { VECTOR_GROUPS = 8, VECTOR_BYTES = 3 * VECTOR_GROUPS, VECTOR_CHARACTERS = 4 * VECTOR_GROUPS };

typedef int8_t Bytes __attribute__((vector_size(VECTOR_CHARACTERS)));

/* The characters for 62 and 63, in which the two alphabets differ. */
typedef struct Alphabet {
  int8_t plus, slash;
} Alphabet;

static Alphabet alphabet_of(bool is_url) {
  return is_url ? (Alphabet){'-', '_'} : (Alphabet){'+', '/'};
}

static ALWAYS_INLINE EXTENDED __m256i in_both_halves(__m128i half) {
  return _mm256_broadcastsi128_si256(half);
}

/* ---- Encoding ---- */

/* Each half of `groups` starts with four groups. The two multiplications are shifts by a count that
 * differs between the halves of an int. */
static ALWAYS_INLINE EXTENDED Bytes split_into_digits(__m256i groups) {
  __m256i spread = _mm256_shuffle_epi8(
      groups, in_both_halves(_mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10)));
  __m256i even =
      _mm256_mulhi_epu16(spread & _mm256_set1_epi32(0x0fc0fc00), _mm256_set1_epi32(0x04000040));
  __m256i odd =
      _mm256_mullo_epi16(spread & _mm256_set1_epi32(0x003f03f0), _mm256_set1_epi32(0x01000010));
  return (Bytes)(even | odd);
}

/* A comparison gives -1 in each lane where it holds. */
static ALWAYS_INLINE EXTENDED Bytes characters_of(Bytes digits, Alphabet alphabet) {
  return digits + 'A' + ((digits > 25) & ('a' - 26 - 'A')) +
         ((digits > 51) & ('0' - 52 - 'a' + 26)) +
         ((digits == 62) & (int8_t)(alphabet.plus - '0' - 10)) +
         ((digits == 63) & (int8_t)(alphabet.slash - '0' - 11));
}

/* Reads four bytes more than it uses. */
static ALWAYS_INLINE EXTENDED void encode_vector(const uint8_t *from, uint8_t *to,
                                                 Alphabet alphabet) {
  __m256i groups =
      _mm256_loadu2_m128i((const __m128i *)(from + VECTOR_BYTES / 2), (const __m128i *)from);
  _mm256_storeu_si256((__m256i *)to, (__m256i)characters_of(split_into_digits(groups), alphabet));
}

EXTENDED int32_t base64_encode(UNUSED const Object *self, const Object *source, int32_t start,
                               int32_t end, Object *destination, int32_t offset, int32_t is_url) {
  if (start < 0 || !array_has_range(source, start, end - start, 0) || (end - start) % 3 ||
      source == destination ||
      !array_has_range(destination, offset, (int32_t)MIN((end - start) / 3 * 4LL, INT32_MAX), 0))
    return ROUTINE_DECLINED;
  const uint8_t *from = ELEMENTS(uint8_t, source) + start;
  uint8_t *to = ELEMENTS(uint8_t, destination) + offset;
  Alphabet alphabet = alphabet_of(is_url);
  size_t left = (size_t)(end - start);
  for (; left >= sizeof(Bytes); left -= VECTOR_BYTES, from += VECTOR_BYTES, to += sizeof(Bytes))
    encode_vector(from, to, alphabet);
  uint8_t rest[2 * sizeof(Bytes)] = {0}, characters[2 * sizeof(Bytes)];
  memcpy(rest, from, left);
  encode_vector(rest, characters, alphabet);
  encode_vector(rest + VECTOR_BYTES, characters + sizeof(Bytes), alphabet);
  memcpy(to, characters, left / 3 * 4);
  return 0;
}

/* ---- Decoding ---- */

static ALWAYS_INLINE EXTENDED Bytes is_within(Bytes text, int8_t first, int8_t last) {
  return (text >= first) & (text <= last);
}

/* Returns the number of groups before the first character that is not of the alphabet. */
static ALWAYS_INLINE EXTENDED uint32_t digits_of(Bytes text, Alphabet alphabet, Bytes *digits) {
  Bytes upper = is_within(text, 'A', 'Z'), lower = is_within(text, 'a', 'z');
  Bytes number = is_within(text, '0', '9');
  Bytes plus = text == alphabet.plus, slash = text == alphabet.slash;
  *digits = (upper & (text - 'A')) | (lower & (text - ('a' - 26))) |
            (number & (text + (52 - '0'))) | (plus & 62) | (slash & 63);
  uint32_t valid = (uint32_t)_mm256_movemask_epi8((__m256i)(upper | lower | number | plus | slash));
  return (uint32_t)__builtin_ctzll(~(uint64_t)valid) / 4;
}

/* Gives the groups' bytes at the start of the vector. */
static ALWAYS_INLINE EXTENDED __m256i join_digits(Bytes digits) {
  __m256i pairs = _mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(0x0140));
  __m256i groups = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x00011000));
  groups = _mm256_shuffle_epi8(
      groups, in_both_halves(_mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0)));
  return _mm256_permutevar8x32_epi32(groups, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
}

/* Decodes whole groups, up to a character that is not of the alphabet or until the destination is
 * full, and returns how many bytes it wrote. The JDK goes on from there. */
EXTENDED int32_t base64_decode(UNUSED const Object *self, const Object *source, int32_t start,
                               int32_t end, Object *destination, int32_t offset, int32_t is_url) {
  if (start < 0 || !array_has_range(source, start, end - start, 0) || source == destination ||
      !array_has_range(destination, offset, 0, 0))
    return ROUTINE_DECLINED;
  const uint8_t *from = ELEMENTS(uint8_t, source) + start;
  uint8_t *first = ELEMENTS(uint8_t, destination) + offset, *to = first;
  size_t left = (size_t)MIN((end - start) / 4, (array_length(destination) - offset) / 3);
  Alphabet alphabet = alphabet_of(is_url);
  for (;; left -= VECTOR_GROUPS, from += sizeof(Bytes), to += VECTOR_BYTES) {
    Bytes text = {0}, digits;
    if (LIKELY(left >= VECTOR_GROUPS)) {
      text = (Bytes)_mm256_loadu_si256((const __m256i *)from);
    } else {
      memcpy(&text, from, 4 * left);
    }
    size_t count = digits_of(text, alphabet, &digits);
    __m256i bytes = join_digits(digits);
    if (UNLIKELY(count < VECTOR_GROUPS)) {
      memcpy(to, &bytes, 3 * count);
      return (int32_t)(to + 3 * count - first);
    }
    memcpy(to, &bytes, VECTOR_BYTES);
  }
}
