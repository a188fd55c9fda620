/* Allocates "packed" copies, which a compaction of a nearly full heap lays end to end across the
 * ends of blocks, so that none is wasted. It takes runs of blocks, and bumps a pointer in them. */
#include "heap/space/packer.h"

#include "base/stats.h"

/* The space's lock guards this. Packed objects are large enough that threads can share one run. */
static struct {
  char *next, *end;
  size_t run_bytes, occupied_limit_bytes;
} packer;

STAT(packed_kb, "heap", "KB of runs taken for packed objects");

void packer_begin(size_t run_bytes, size_t occupied_limit_bytes) {
  packer.run_bytes = run_bytes;
  packer.occupied_limit_bytes = occupied_limit_bytes;
}

void packer_end(void) {
  char *unused = (char *)align_up((uintptr_t)packer.next, BLOCK_BYTES);
  for (; unused < packer.end; unused += BLOCK_BYTES) space_free(block_of(unused));
  packer.next = packer.end = NULL;
}

/* Settles for a shorter run if the limit is near, or the free blocks are scattered. */
static bool start_run(size_t size_bytes) {
  packer_end();
  size_t limit_bytes = packer.occupied_limit_bytes;
  size_t allowed = (limit_bytes - MIN(space_occupied_bytes(), limit_bytes)) / BLOCK_BYTES;
  size_t least = blocks_for(size_bytes);
  if (least > allowed) return false;
  for (size_t count = MIN(blocks_for(packer.run_bytes), allowed);; count /= 2) {
    count = MAX(count, least);
    Block *first = space_take_blocks(GENERATION_OLD, count, limit_bytes);
    if (first) {
      packer.next = block_memory(first);
      packer.end = block_memory(first + count);
      stat_add(&packed_kb, count * BLOCK_BYTES / KB);
      return true;
    }
    if (count == least) return false;
  }
}

void *packer_allocate(size_t size_bytes) {
  mutex_lock(&space.lock);
  char *memory = NULL;
  if (size_bytes <= (uintptr_t)packer.end - (uintptr_t)packer.next || start_run(size_bytes)) {
    memory = packer.next;
    packer.next += size_bytes;
  }
  mutex_unlock(&space.lock);
  return memory;
}

void packer_count(const Object *object, size_t size_bytes) {
  const char *start = (const char *)object, *end = start + size_bytes;
  for (Block *block = block_of(start); block_memory(block) < end; block++) {
    const char *from = MAX(start, block_memory(block)), *to = MIN(end, block_memory(block + 1));
    __atomic_fetch_add(&block->used_bytes, (uint32_t)(to - from), __ATOMIC_RELAXED);
    if (from > start) block->crossing_object = ref_encode(object); /* it began in an earlier one */
  }
}
