#include "counts.h"

Counts frameclear_counts;

void frameclear_note_skip(uintptr_t site, FrameVerdict verdict) {
  for (Skip *skip = frameclear_counts.skips; skip < frameclear_counts.skips + MAX_NAMED_SKIPS;
       skip++) {
    uintptr_t owner = skip->site;
    if (owner == 0 && atomic_compare_exchange_strong(&skip->site, &owner, site)) {
      skip->verdict = verdict;
      break;
    }
    if (owner == site) return;
  }
  count_add(&frameclear_counts.skipped, 1);
}
