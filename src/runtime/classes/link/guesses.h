/* What resolution tells the guesses of resolve.h. */
#pragma once

#include "runtime/classes/link/pool_cache.h"

/* Comes before the failure of a constant is recorded. */
void guesses_note_failure(const Class *from, PoolKey key);
