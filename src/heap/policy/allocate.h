/* The allocator behind heap.h, as a collection sees it. Both functions need the space's lock. */
#pragma once

#include "base/base.h"

/* The bytes handed out to the program since the last collection. */
size_t allocation_bytes_this_cycle(void);
/* Lets go of the blocks that the coming collection condemns. */
void allocation_end_cycle(bool is_full);
