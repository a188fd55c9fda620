/* The list of blocks with cards to scan again. A block joins it when it gets its first card. With
 * one taker at a time, a block cannot leave and come back behind a taker's back, so the list needs
 * no lock. */
#include "heap/space/rescans.h"

static _Atomic uint32_t first; /* an index plus one, or 0 */

void rescans_add(const Block *block, uint64_t cards) {
  BlockNotes *notes = block_notes(block);
  if (!cards || atomic_fetch_or(&notes->rescan_cards, cards)) return;
  uint32_t next = first;
  do {
    notes->next_rescan = next;
  } while (!atomic_compare_exchange_weak(&first, &next, (uint32_t)(block - space.blocks) + 1));
}

Block *rescans_next_block(void) {
  uint32_t taken = first;
  while (taken &&
         !atomic_compare_exchange_weak(&first, &taken, space.notes[taken - 1].next_rescan)) {
  }
  return taken ? &space.blocks[taken - 1] : NULL;
}

bool rescans_are_empty(void) { return first == 0; }
