/* Sweeps the old generation after a marking, in steps, while the program runs.
 *
 * The mark bits become the start bits in one exchange, so from the first moment no scan or walk
 * sees a dead object. What is left for the sweep is per block: to free it, or offer its holes.
 * Until then a block takes no new object. */
#pragma once

#include "base/base.h"

/* The marking has just ended, and the world is stopped. With `poisons`, freed blocks are
 * overwritten. */
void sweeper_begin(size_t marked_bytes, bool poisons);
/* Any running thread may call it. False if no block was left. */
bool sweeper_step(void);
bool sweeper_is_done(void);
/* The free space that this sweep has found in blocks that are at most half full. */
size_t sweeper_sparse_waste_bytes(void);
