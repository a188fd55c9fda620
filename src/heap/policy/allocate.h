/* What a collection needs from the allocator. The caller holds `space.lock`, the lock on blocks. */
#pragma once

#include "base/base.h"

/* The bytes handed out to the program since the last collection. This needs no lock. */
size_t allocation_bytes_this_cycle(void);
/* Stops allocating in the blocks that the coming collection will trace and may free. */
void allocation_end_cycle(bool collects_old);
