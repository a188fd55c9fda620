/* Finds how many sites in the code use each named counter of tally.jar. Java code holds a counter
 * as an object, so which one an addition is for is known only at run time. A site is therefore a
 * `getstatic` that fetches a counter, which is how tally.jar recommends to keep one. */
#pragma once

#include "base/memory/arena.h"
#include "counters/plan/registry.h"

/* Returns the number of sites in the compiled methods, by slot, for `newest` and all older
 * counters. It reads the heap, so no collection may run meanwhile. */
const uint32_t *named_sites_count(Arena *arena, const NamedCounter *newest);
