/* The static counts of named counters. Code gets a counter as an object, so which one an addition
 * is for is known only as it runs. What can be told from the code is where it fetches one from a
 * static field, as tally.jar recommends, and those places are its sites. */
#pragma once

#include "base/memory/arena.h"
#include "counters/plan/registry.h"

/* By slot, for `newest` and the older counters: their sites in the methods that have been compiled.
 * Reads the heap, so the caller is in the VM. */
const uint32_t *named_sites_count(Arena *arena, const NamedCounter *newest);
