/* Poly1305 (RFC 8439, section 2.5), which optimized code calls on the JDK's own accumulator. For
 * each block of 16 bytes it computes a = (a + block + 2^128) * r modulo 2^130 - 5, in constant
 * time.
 *
 * The JDK keeps a number as five signed limbs of 26 bits. Here they are paired, so that a block
 * takes 9 multiplications in place of 25. */
#include "jit/routines/routines.h"

#include <endian.h>

enum { BLOCK_BYTES = 16, LIMB_COUNT = 5, LIMB_BITS = 26, PAIR_BITS = 2 * LIMB_BITS };

#define LIMB (1LL << LIMB_BITS)
#define PAIR (1LL << PAIR_BITS)

/* low + middle * 2^52 + high * 2^104. Any part may be negative, or a few bits too large. */
typedef struct Residue {
  int64_t low, middle, high;
} Residue;

static Residue from_limbs(const int64_t *limbs) {
  return (Residue){limbs[0] + limbs[1] * LIMB, limbs[2] + limbs[3] * LIMB, limbs[4]};
}

static void to_limbs(Residue a, int64_t *limbs) {
  limbs[0] = a.low & (LIMB - 1);
  limbs[1] = a.low >> LIMB_BITS;
  limbs[2] = a.middle & (LIMB - 1);
  limbs[3] = a.middle >> LIMB_BITS;
  limbs[4] = a.high;
}

static Residue add_block(Residue a, const uint8_t *block) {
  uint64_t first = le64toh(load_word(block)), second = le64toh(load_word(block + sizeof first));
  a.low += (int64_t)(first & (PAIR - 1));
  a.middle += (int64_t)((first >> PAIR_BITS | second << (64 - PAIR_BITS)) & (PAIR - 1));
  a.high += (int64_t)(second >> (2 * PAIR_BITS - 64)) + (1LL << (128 - 2 * PAIR_BITS));
  return a;
}

static __int128 wide(int64_t left, int64_t right) { return (__int128)left * right; }

/* 2^130 leaves 5, so a product at 2^156 or 2^208 comes back three parts lower, times 5 * 2^26. */
static Residue multiply(Residue a, Residue r) {
  int64_t a_wrapped = a.high * 5 * LIMB, r_wrapped = r.high * 5 * LIMB;
  __int128 low = wide(a.low, r.low) + wide(a.middle, r_wrapped) + wide(a_wrapped, r.middle);
  __int128 middle = wide(a.low, r.middle) + wide(a.middle, r.low) + wide(a_wrapped, r.high);
  __int128 high = wide(a.low, r.high) + wide(a.middle, r.middle) + wide(a.high, r.low);
  /* The excess of the high part goes round to the low one first, so that the rest are small. */
  high += middle >> PAIR_BITS;
  low += (high >> LIMB_BITS) * 5;
  int64_t carried = (int64_t)(middle & (PAIR - 1)) + (int64_t)(low >> PAIR_BITS);
  return (Residue){(int64_t)(low & (PAIR - 1)), carried & (PAIR - 1),
                   (int64_t)(high & (LIMB - 1)) + (carried >> PAIR_BITS)};
}

int32_t routine_poly1305(UNUSED const Object *self, const Object *input, int32_t from,
                         int32_t count, Object *sum, const Object *key) {
  if (!array_has_range(input, from, count, 0) || !array_has_range(sum, 0, LIMB_COUNT, 0) ||
      !array_has_range(key, 0, LIMB_COUNT, 0))
    return ROUTINE_DECLINED;
  Residue a = from_limbs(ELEMENTS(int64_t, sum)), r = from_limbs(ELEMENTS(int64_t, key));
  const uint8_t *block = ELEMENTS(uint8_t, input) + from;
  for (; count >= BLOCK_BYTES; count -= BLOCK_BYTES, block += BLOCK_BYTES)
    a = multiply(add_block(a, block), r);
  to_limbs(a, ELEMENTS(int64_t, sum));
  return 0;
}
