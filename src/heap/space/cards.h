/* Reading the card table, a block at a time. A set of a block's cards is a word with a bit for
 * each. The table is read only while the world is stopped. */
#pragma once

#include "heap/space/start_bits.h"

#include <endian.h>

enum { CARD_WORDS_PER_BLOCK = CARDS_PER_BLOCK / sizeof(uint64_t) };

/* The memory under consecutive cards. */
typedef struct CardRun {
  char *from, *to;
} CardRun;

static inline bool cards_any_dirty(const char *block_memory) {
  const uint64_t *words = (const uint64_t *)card_of(block_memory);
  uint64_t any = 0;
  for (size_t i = 0; i < CARD_WORDS_PER_BLOCK; i++) any |= words[i];
  return any != 0;
}

static inline uint64_t cards_dirty(const char *block_memory) {
  _Static_assert(CARD_DIRTY == 1, "the multiplication gathers the low bit of each byte");
  const uint64_t *words = (const uint64_t *)card_of(block_memory);
  uint64_t dirty = 0;
  for (size_t i = 0; i < CARD_WORDS_PER_BLOCK; i++)
    dirty |= le64toh(words[i]) * UINT64_C(0x0102040810204080) >> 56 << 8 * i;
  return dirty;
}

/* Prefetches the first few of these cards, with their objects' bits. Returns the other cards. */
static inline uint64_t cards_prefetch(const char *block_memory, uint64_t cards, uintptr_t bitmap) {
  enum { MOST_CARDS = 4 };
  for (int i = 0; cards && i < MOST_CARDS; i++, cards &= cards - 1) {
    const char *card = block_memory + (size_t)__builtin_ctzl(cards) * CARD_BYTES;
    prefetch(bitmap_word(bitmap, card));
    /* The first object may start a little before the card. */
    for (int offset = -CACHE_LINE_BYTES; offset < CARD_BYTES; offset += CACHE_LINE_BYTES)
      prefetch(card + offset);
  }
  return cards;
}

static inline uint64_t card_bit(const void *address) {
  return UINT64_C(1) << (uintptr_t)address / CARD_BYTES % CARDS_PER_BLOCK;
}

/* Takes the first run out of a set of the block's cards. False if the set is empty. */
static inline bool cards_next_run(const Block *block, uint64_t *cards, CardRun *run) {
  if (!*cards) return false;
  uint64_t carried = *cards + (*cards & -*cards); /* the carry stops just past the run */
  size_t first = (size_t)__builtin_ctzl(*cards);
  size_t end = carried ? (size_t)__builtin_ctzl(carried) : CARDS_PER_BLOCK;
  *run =
      (CardRun){block_memory(block) + first * CARD_BYTES, block_memory(block) + end * CARD_BYTES};
  *cards &= carried;
  return true;
}
