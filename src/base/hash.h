/* Fibonacci hashing: one multiplication, of whose product the high bits are the good ones. */
#pragma once

#include "base/base.h"

/* `bits` is 1 to 32. */
static inline uint32_t hash_to_bits(uint32_t key, uint32_t bits) {
  return key * 0x9e3779b1U >> (32 - bits);
}
