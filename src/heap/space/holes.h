/* Bump allocation outside eden, for copies and fixed objects. It fills the holes that dead objects
 * have left in a block, and then free blocks. As in Immix, a hole is worth using if it spans a
 * whole line of 256 bytes. There are no line marks and no sweep: a line without start bits
 * (start_bits.h) is a candidate, and its neighbours give the hole's exact ends.
 *
 * An allocator has its blocks to itself, and takes them from a pool. The caller sets the start bit
 * of each object, and fills in its header, before it allocates again. Memory is not zeroed. */
#pragma once

#include "heap/space/start_bits.h"

typedef struct BlockPool {
  Generation generation;
  uint32_t roomy;              /* the first block with holes; next_in_pool links the rest */
  uint32_t cramped;            /* likewise, those that had no hole for some larger object */
  size_t occupied_limit_bytes; /* no free block is taken if the heap's use would pass this */
} BlockPool;

typedef struct Hole {
  char *next;
  char *end;
  size_t total_bytes; /* allocated in this hole and those before, plus what is left of this one */
} Hole;

/* Larger objects that miss the first hole go to the second, so they don't waste the small gaps. */
typedef struct HoleAllocator {
  Hole small, larger;
  BlockPool *pool;
} HoleAllocator;

extern BlockPool survivor_pool, old_pool, fixed_pool;

void *holes_allocate_slowly(HoleAllocator *allocator, size_t size_bytes);

/* NULL if there is no room. */
static inline void *holes_allocate(HoleAllocator *allocator, size_t size_bytes) {
  char *memory = allocator->small.next;
  if (UNLIKELY(size_bytes > (uintptr_t)allocator->small.end - (uintptr_t)memory))
    return holes_allocate_slowly(allocator, size_bytes);
  allocator->small.next = memory + size_bytes;
  return memory;
}

/* Takes back the latest allocation. */
void holes_undo(HoleAllocator *allocator, void *memory, size_t size_bytes);
/* Returns the allocator's blocks to the pool. The result is the bytes that it has allocated. */
size_t holes_retire(HoleAllocator *allocator);

/* Adds a block, if it has enough room to be worth a search. Needs the space's lock. */
void block_pool_offer(BlockPool *pool, Block *block);
/* The same for an old or fixed block, and the pool of its generation. */
void block_pool_return(Block *block);
void block_pool_clear(BlockPool *pool);
/* A block with dirty cards takes no copies until this says that they have been scanned. */
void block_pool_note_scanned(Block *block);
