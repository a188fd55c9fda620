/* The figures behind the statistics. Any thread or signal handler may add to them, lock-free. */
#ifndef FRAMECLEAR_COUNTS_H
#define FRAMECLEAR_COUNTS_H

#include "decode/decode.h"

#include <stdatomic.h>

/* Two words, because 32-bit PowerPC has no 64-bit atomics. */
typedef struct {
  atomic_uintptr_t low;
  _Atomic uint32_t carries;
} Count;

enum { MAX_NAMED_SKIPS = 512 };

typedef struct {
  atomic_uintptr_t site; /* claimed in order; 0 while free */
  _Atomic FrameVerdict verdict;
} Skip;

typedef struct {
  Count hits, misses, decoded, chunks, patched;
  Count skipped; /* once `skips` is full, a function counts again whenever it is decoded again */
  Skip skips[MAX_NAMED_SKIPS];
} Counts;

extern Counts frameclear_counts;

static inline void count_add(Count *count, uintptr_t amount) {
  if (atomic_fetch_add_explicit(&count->low, amount, memory_order_relaxed) > UINTPTR_MAX - amount)
    atomic_fetch_add_explicit(&count->carries, 1, memory_order_relaxed);
}

static inline uint64_t count_read(const Count *count) {
  return count->low + count->carries * ((uint64_t)UINTPTR_MAX + 1);
}

void frameclear_note_skip(uintptr_t site, FrameVerdict verdict);

#endif
