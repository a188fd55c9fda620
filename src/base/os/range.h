/* Address space that is reserved whole, and made usable from its start as it is needed.
 *
 * The kernel charges a private mapping to `ulimit -d`, and under strict overcommit to the machine's
 * commit limit, as soon as it is writable, whether or not it is touched. So the part that has not
 * been committed allows no access, and counts only against `ulimit -v`. */
#pragma once

#include "base/base.h"

typedef struct Range {
  uintptr_t start;
  size_t size_bytes;
  size_t committed_bytes;
  bool is_executable;
} Range;

static inline bool range_contains(const Range *range, uintptr_t address) {
  return address - range->start < range->size_bytes;
}

/* Reserves the range at its `start`, or anywhere if that is 0. False if the addresses are in use,
 * or a limit forbids it. */
bool range_reserve(Range *range);
void range_release(Range *range);

bool range_commit_more(Range *range, size_t size_bytes); /* the slow path of range_commit */

/* Makes the first `size_bytes` usable. What is new reads as zero, and takes no memory until it is
 * touched. False if the range is too small or the system refuses. Callers must not race. */
static inline bool range_commit(Range *range, size_t size_bytes) {
  return size_bytes <= range->committed_bytes || range_commit_more(range, size_bytes);
}
