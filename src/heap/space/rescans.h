/* The second card table: the cards whose slots have changed since a marking began, and which the
 * marker has to scan again. Minor collections clean the write barrier's table, so they copy each
 * dirty card here first. The blocks that have such cards are kept in a list. */
#pragma once

#include "heap/space/space.h"

/* Any thread may add cards, once its stores to their slots are done. */
void rescans_add(const Block *block, uint64_t cards);
/* Takes a block off the list, or returns NULL. Callers must not race with one another. */
Block *rescans_next_block(void);
bool rescans_are_empty(void);

/* Takes the cards of such a block. Cards that are added later put it on the list again. */
static inline uint64_t rescans_take_cards(const Block *block) {
  return atomic_exchange(&block_notes(block)->rescan_cards, 0);
}
