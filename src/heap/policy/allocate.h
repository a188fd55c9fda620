/* What the collector needs of the allocator behind heap.h. Both need the space's lock. */
#pragma once

#include "base/base.h"

/* Handed out since the last collection. */
size_t allocation_bytes_this_cycle(void);
/* Lets go of the blocks that the coming collection condemns. */
void allocation_end_cycle(bool is_full);
