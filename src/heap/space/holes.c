/* Allocates in holes, the gaps that dead objects have left in a block, and keeps the pools of
 * blocks that have some. It finds them in the bitmap of object starts, where a line of 256 bytes
 * has one word. A pool's `cramped` blocks have had no hole for some object larger than a line. */
#include "heap/space/holes.h"

#include "heap/scan.h"

enum { WORTHWHILE_FREE_BYTES = BLOCK_BYTES / 16 };

BlockPool survivor_pool = {.generation = GENERATION_SURVIVOR};
BlockPool old_pool = {.generation = GENERATION_OLD};
BlockPool fixed_pool = {.generation = GENERATION_FIXED};

static void push(uint32_t *list, Block *block) {
  if (BLOCK_BYTES - block->used_bytes < WORTHWHILE_FREE_BYTES) return;
  block->next_in_pool = *list;
  *list = (uint32_t)(block - space.blocks) + 1; /* 0 ends a list */
}

static Block *pop(uint32_t *list) {
  while (*list) {
    Block *block = &space.blocks[*list - 1];
    *list = block->next_in_pool;
    /* If its dirty cards await their scan, block_pool_note_scanned will put it back. */
    uint8_t scan = SCAN_AWAITED;
    if (block->card_scan == SCAN_DONE ||
        !atomic_compare_exchange_strong(&block->card_scan, &scan, SCAN_AWAITED_ASIDE))
      return block;
  }
  return NULL;
}

void block_pool_offer(BlockPool *pool, Block *block) { push(&pool->roomy, block); }

void block_pool_return(Block *block) {
  block_pool_offer(block->generation == GENERATION_FIXED ? &fixed_pool : &old_pool, block);
}

void block_pool_clear(BlockPool *pool) { pool->roomy = pool->cramped = 0; }

void block_pool_note_scanned(Block *block) {
  if (atomic_exchange(&block->card_scan, SCAN_DONE) != SCAN_AWAITED_ASIDE) return;
  mutex_lock(&space.lock);
  block_pool_offer(&old_pool, block);
  mutex_unlock(&space.lock);
}

/* The first line from `from` on in which no object starts, or else `limit`. */
static char *next_empty_line(const char *from, const char *limit) {
  char *line = (char *)align_up((uintptr_t)from, LINE_BYTES);
  while (line < limit && *starts_word(line)) line += LINE_BYTES;
  return line;
}

/* Holes are scattered, so both the object before one and the first stores would miss the cache. */
static void prefetch_next_hole(const char *from, const char *limit) {
  const char *line = next_empty_line(from, limit);
  if (line == limit) return;
  for (int offset = -LINE_BYTES; offset < LINE_BYTES; offset += CACHE_LINE_BYTES)
    prefetch_to_write(line + offset);
}

/* Opens the first gap in `block`, from `from` on, that holds `size_bytes`. All of it counts as used
 * until it is closed. */
static bool open_hole(Hole *hole, Block *block, char *from, size_t size_bytes) {
  char *limit = block_memory(block) + BLOCK_BYTES;
  for (char *line; (line = next_empty_line(from, limit)) < limit;) {
    const Object *before = starts_nearest(line);
    char *start = before ? (char *)before + object_padded_bytes(before) : block_memory(block);
    char *end = starts_next(line, limit);
    prefetch_next_hole(end, limit);
    if (start + size_bytes <= end) {
      *hole = (Hole){start, end, hole->total_bytes + (size_t)(end - start)};
      block->used_bytes += (uint32_t)(end - start);
      return true;
    }
    from = end;
  }
  return false;
}

/* Gives back the unused rest of a hole, and returns its block, or NULL if there was no hole. */
static Block *close_hole(Hole *hole) {
  if (!hole->end) return NULL;
  Block *block = block_of(hole->end - 1);
  block->used_bytes -= (uint32_t)(hole->end - hole->next);
  *hole = (Hole){.total_bytes = hole->total_bytes - (size_t)(hole->end - hole->next)};
  return block;
}

/* Exchanges `spent`, which may be NULL, for another block. */
static Block *next_block(BlockPool *pool, Block *spent, bool is_small, bool wants_free_block) {
  mutex_lock(&space.lock);
  if (spent && !is_small) push(&pool->cramped, spent);
  bool may_grow = space_occupied_bytes() + BLOCK_BYTES <= pool->occupied_limit_bytes;
  Block *block = is_small ? pop(&pool->cramped) : NULL;
  if (!block && !(wants_free_block && may_grow)) block = pop(&pool->roomy);
  if (!block && may_grow) block = space_take_block(pool->generation);
  mutex_unlock(&space.lock);
  return block;
}

static bool refill(BlockPool *pool, Hole *hole, size_t size_bytes) {
  enum { MAX_MISSES = 2 }; /* blocks that a larger object tries before it takes a free one */
  char *from = hole->end;
  Block *block = close_hole(hole);
  bool is_small = size_bytes <= LINE_BYTES;
  for (int misses = 0; !block || !open_hole(hole, block, from, size_bytes); misses++) {
    block = next_block(pool, block, is_small, !is_small && misses >= MAX_MISSES);
    if (!block) return false;
    from = block_memory(block);
  }
  return true;
}

void *holes_allocate_slowly(HoleAllocator *allocator, size_t size_bytes) {
  Hole *hole = size_bytes <= LINE_BYTES ? &allocator->small : &allocator->larger;
  if (size_bytes > (uintptr_t)hole->end - (uintptr_t)hole->next &&
      !refill(allocator->pool, hole, size_bytes))
    return NULL;
  hole->next += size_bytes;
  return hole->next - size_bytes;
}

void holes_undo(HoleAllocator *allocator, void *memory, size_t size_bytes) {
  bool was_small = allocator->small.end && block_of(allocator->small.end - 1) == block_of(memory);
  (was_small ? &allocator->small : &allocator->larger)->next -= size_bytes;
}

size_t holes_retire(HoleAllocator *allocator) {
  Block *small = close_hole(&allocator->small), *larger = close_hole(&allocator->larger);
  if (small) block_pool_offer(allocator->pool, small);
  if (larger) block_pool_offer(allocator->pool, larger);
  size_t total_bytes = allocator->small.total_bytes + allocator->larger.total_bytes;
  allocator->small.total_bytes = allocator->larger.total_bytes = 0;
  return total_bytes;
}
