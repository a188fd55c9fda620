/* The heap's address range, as an array of 32 KB blocks. Any block can serve any generation, so the
 * nursery is wherever there was room, and a block can change its generation without a copy.
 * A large object is born in a run of blocks of its own. No other object crosses the end of a block,
 * unless a compaction has packed it (packer.h).
 *
 * Blocks are freed only by collections and by the sweep that follows a marking. Everything here
 * needs `space.lock`, or a stopped world with one collecting thread. The lock is never held across
 * a safepoint. */
#pragma once

#include "base/sync/mutex.h"
#include "heap/object.h"

enum {
  BLOCK_SHIFT = 15,
  BLOCK_BYTES = 1 << BLOCK_SHIFT,
  CARD_BYTES = 1 << CARD_SHIFT,
  CARDS_PER_BLOCK = BLOCK_BYTES / CARD_BYTES,
  CACHE_LINE_BYTES = 64,                /* for prefetching */
  LARGE_OBJECT_BYTES = BLOCK_BYTES / 2, /* above this; but a copy may be as large as a block */
};

typedef enum Generation {
  GENERATION_FREE,
  GENERATION_EDEN,     /* allocated since the last collection */
  GENERATION_SURVIVOR, /* still young after one */
  GENERATION_OLD,
  GENERATION_FIXED,  /* old, and never moved */
  GENERATION_UNBORN, /* a large object that is still being zeroed; collections pass over it */
  GENERATION_COUNT,
} Generation;

/* A summary of each block in one byte. A pause searches these, as a walk of the Blocks themselves
 * would take the longer the larger the heap is. */
typedef enum BlockState {
  STATE_ABSENT, /* free, and without memory; also null's block, and all others outside the heap */
  STATE_SPARE,  /* free, but it still has its memory */
  STATE_UNBORN,
  STATE_YOUNG,
  STATE_OLD,       /* or fixed */
  STATE_CANDIDATE, /* old, and to be emptied: see trace/candidates.h */
} BlockState;

/* Nothing is copied into a block whose dirty cards this collection has yet to scan, so that the
 * scan meets no half-copied object. If an allocator meets such a block in a pool (holes.h), it sets
 * the block aside, and the end of the scan puts it back. */
typedef enum CardScan { SCAN_DONE, SCAN_AWAITED, SCAN_AWAITED_ASIDE } CardScan;

typedef struct Block {
  uint8_t generation;
  bool is_large;
  bool is_resident;          /* if not, and the block is free, it reads as zero */
  _Atomic uint8_t card_scan; /* a CardScan */
  /* In eden, the bytes handed out. Elsewhere, those that the last marking found or that were added
   * since. For a large object, the bytes in its last block. */
  uint32_t used_bytes;
  union {
    uint32_t next_in_pool;  /* an index plus one, or 0 */
    uint32_t head_distance; /* from the first block of its large object */
  };
  uint32_t span;       /* of a large object's first block, its number of blocks; otherwise 1 */
  Ref crossing_object; /* the packed object that reaches in from an earlier block */
} Block;

/* What a marking cycle keeps for each block. Between cycles only `group` may be other than zero. */
typedef struct BlockNotes {
  _Atomic uint64_t rescan_cards; /* a bit for each card: see rescans.h */
  uint32_t next_rescan;          /* an index plus one, or 0 */
  _Atomic uint32_t marked_bytes;
  uint32_t group; /* of a candidate */
  bool is_held;   /* the host has been promised that no minor collection moves it */
  bool is_new;    /* taken since the marking ended, so the sweep must leave it alone */
} BlockNotes;

_Static_assert(CARDS_PER_BLOCK == 64, "a block's cards fit the bits of one word");

typedef struct Space {
  Mutex lock;
  Block *blocks;
  uint8_t *states;               /* BlockStates, by address >> BLOCK_SHIFT */
  uint8_t *fates;                /* likewise; see trace/collection.h */
  bool is_marking;               /* so the marker has to be told of changed slots: see rescans.h */
  BlockNotes *notes;             /* NULL until the first marking cycle */
  Block *unswept, *unswept_end;  /* the blocks that the sweep has yet to reach */
  Block *end;                    /* no block from here on was ever used */
  Block *image_end;              /* a block before this may be mapped from a snapshot */
  uintptr_t starts;              /* where the start bits of address 0 would be; see start_bits.h */
  uintptr_t marks;               /* the same for the mark bits of a marking cycle */
  _Atomic size_t old_used_bytes; /* of the objects in old and fixed blocks */
  size_t capacity;               /* in blocks, like all these counts */
  /* All that are in use, and some free ones. A compaction changes it without the lock, while the
   * thread that samples the heap's sizes for tools may be reading it. */
  _Atomic size_t resident_count;
  _Atomic size_t counts[GENERATION_COUNT];
} Space;

extern Space space;

/* Sets up the tables for the heap's range. */
void space_init(void);
/* Makes the first `count` blocks usable. False if the range ends before, or the system refuses. */
bool space_commit(size_t count);
/* Sets up the mark bits and the notes, the first time. False if the system refuses. */
bool space_prepare_marking(void);
/* The mark bits become the start bits, and so every object that is not marked is gone. */
void space_exchange_bitmaps(void);
/* Clears these blocks' mark bits, and gives their memory back. It needs no lock. */
void space_clear_marks(const Block *first, const Block *end);

static inline bool space_contains(uintptr_t address) {
  return address - address_space.heap.start < (uintptr_t)(space.end - space.blocks) << BLOCK_SHIFT;
}

static inline Block *block_of(const void *address) {
  return &space.blocks[((uintptr_t)address - address_space.heap.start) >> BLOCK_SHIFT];
}

static inline char *block_memory(const Block *block) {
  return (char *)(address_space.heap.start + ((uintptr_t)(block - space.blocks) << BLOCK_SHIFT));
}

static inline size_t block_number(const Block *block) {
  return (uintptr_t)block_memory(block) >> BLOCK_SHIFT;
}

static inline BlockNotes *block_notes(const Block *block) {
  return &space.notes[block - space.blocks];
}

/* `address` is null or in the heap. The marker asks while the program takes blocks. */
static inline BlockState state_of(const void *address) {
  return LOAD_RELAXED(&space.states[(uintptr_t)address >> BLOCK_SHIFT]);
}

static inline BlockState block_state(const Block *block) { return state_of(block_memory(block)); }

static inline void block_set_state(const Block *block, BlockState state) {
  STORE_RELAXED(&space.states[block_number(block)], state);
}

/* The first block from `from` on that is in this state, or else `space.end`. */
Block *space_next_in_state(Block *from, BlockState state);

static inline Object *block_large_object(const Block *block) {
  return (Object *)block_memory(block - block->head_distance);
}

static inline bool block_is_young(const Block *block) {
  return block->generation == GENERATION_EDEN || block->generation == GENERATION_SURVIVOR;
}

/* The bytes in use in a block, or in all the blocks of a large object that starts there. */
static inline size_t block_used_bytes(const Block *block) {
  return (size_t)(block->span - 1) * BLOCK_BYTES + block->used_bytes;
}

static inline size_t blocks_for(size_t size_bytes) {
  return (size_bytes + BLOCK_BYTES - 1) >> BLOCK_SHIFT;
}

/* Visits each block that is in use, but of a large object only the first. */
#define FOR_EACH_USED_BLOCK(block)                                        \
  for (Block *block = space_next_used(space.blocks); (block) < space.end; \
       (block) = space_next_used((block) + (block)->span))

static inline Block *space_next_used(Block *block) {
  while (block < space.end && block_state(block) < STATE_YOUNG) block++;
  return block;
}

static inline size_t space_bytes_of(Generation generation) {
  return space.counts[generation] * BLOCK_BYTES;
}

static inline size_t space_old_bytes(void) {
  return space_bytes_of(GENERATION_OLD) + space_bytes_of(GENERATION_FIXED);
}

/* The total size of the blocks that are in use, counting each as full. */
size_t space_occupied_bytes(void);

/* Takes a free block, or returns NULL if the range is full. */
Block *space_take_block(Generation generation);
/* The same for eden, but it prefers new memory to the last `kept_bytes` of the spare blocks. Those
 * are for the next pause, where a page fault would hold up every thread. */
Block *space_take_eden_block(size_t kept_bytes, bool *is_zero);
/* Takes a run of blocks for a large object, and returns the first, or NULL. The caller then zeroes
 * all of it with space_zero_run, in any parts and without the lock. That returns how many of the
 * bytes had no memory before. */
Block *space_take_run(Generation generation, size_t size_bytes);
size_t space_zero_run(Block *first, size_t size_bytes);
bool space_has_run(size_t size_bytes);
/* Takes `count` ordinary blocks in a row, which are not zeroed. Free blocks elsewhere are given
 * back to the system if more than `resident_bytes` would be resident. */
Block *space_take_blocks(Generation generation, size_t count, size_t resident_bytes);
/* Takes this very block, which is free. */
void space_take_at(Block *block, Generation generation);

/* Both apply to the whole of a large object. A block that is freed has no start bits. */
void space_set_generation(Block *block, Generation generation);
void space_free(Block *block);
/* Overwrites a block that is about to be freed, so that a stale pointer shows. */
void block_poison(const Block *block);
/* Gives free blocks back to the system until at most `resident_bytes` are resident, if it can, but
 * no more than about `most_bytes` of them. False if it gave none. */
bool space_trim(size_t resident_bytes, size_t most_bytes);
