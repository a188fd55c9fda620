/* The write barrier for long copies. Dirtying every card would leave the next pause to scan all
 * that was copied, so the copying thread looks at the references itself. */
#include "heap/heap.h"
#include "heap/space/cards.h"
#include "heap/space/rescans.h"

static bool concerns_minor_collections(const Ref *first, const Ref *end) {
  for (const Ref *slot = first; slot < end; slot++) {
    BlockState state = state_of(ref_load(slot));
    if (state == STATE_YOUNG || state == STATE_CANDIDATE) return true;
  }
  return false;
}

void heap_move_many_refs(Ref *to, const Ref *from, size_t count) {
  refs_move_raw(to, from, count);
  if (state_of(to) < STATE_OLD) return;
  for (Ref *first = to, *end; first < to + count; first = end) {
    end = MIN((Ref *)align_up((uintptr_t)(first + 1), CARD_BYTES), to + count);
    if (concerns_minor_collections(first, end))
      card_mark(first);
    else if (space.is_marking)
      rescans_add(block_of(first), card_bit(first));
  }
}
