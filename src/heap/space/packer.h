/* Packing: lays copies end to end in runs of old blocks, across the ends of the blocks.
 *
 * Keeping objects within blocks is quick, but wastes the end of each: a third of the heap for
 * arrays of 11 KB, and half for those just over 16 KB. That is harmless until the heap is nearly
 * full. Then a compaction packs such objects, and at most one block of each run is partly empty.
 *
 * A packed object is collected with the block where it starts. Each further block that it reaches
 * into counts its part as used, and names it as its `crossing_object`. */
#pragma once

#include "heap/space/space.h"

/* The packer takes no block that would raise the heap's use above `occupied_limit_bytes`. */
void packer_begin(size_t run_bytes, size_t occupied_limit_bytes);
/* NULL if there is no room. Any collecting thread may call it. Memory is not zeroed, and counts as
 * used only once packer_count has been told of it. */
void *packer_allocate(size_t size_bytes);
/* Frees the rest of the last run. */
void packer_end(void);

static inline bool crosses_blocks(const Object *object, size_t size_bytes) {
  return (uintptr_t)object % BLOCK_BYTES + size_bytes > BLOCK_BYTES;
}

/* Adds a live object to each of the blocks that it lies in. Any collecting thread may call it. */
void packer_count(const Object *object, size_t size_bytes);
