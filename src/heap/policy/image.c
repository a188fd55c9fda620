/* The heap image is the part of a start-up snapshot that holds objects. To save one, this compacts
 * the heap and lists its memory. To start from one, it takes over the saved table of blocks, and
 * marks those in use as fixed: their objects are old and never move. */
#include "heap/policy/image.h"

#include "heap/policy/collector.h"
#include "heap/space/start_bits.h"

/* An image may reach over half of the heap's address range, and fill a quarter of -Xmx. */
enum { RANGE_DIVISOR = 2, MAX_HEAP_DIVISOR = 4 };

static Block *end_of_used(void) {
  Block *end = space.end;
  while (end > space.blocks && end[-1].generation == GENERATION_FREE) end--;
  return end;
}

/* Each collection copies all movable objects into free blocks. For the first, those lie above the
 * blocks in use. The second copies the objects back into the low blocks thus freed. */
void heap_compact(void) {
  for (int pass = 0; pass < 2; pass++) collector_collect_for(CAUSE_SNAPSHOT, collector_epoch());
  /* A page may hold several blocks, and a free one must read as zero when it is mapped back. */
  for (Block *block = space.blocks; block < space.end; block++)
    if (block->generation == GENERATION_FREE && block->is_resident)
      memset(block_memory(block), 0, BLOCK_BYTES);
}

Extent heap_image_table(void) {
  return (Extent){space.blocks, (size_t)(end_of_used() - space.blocks) * sizeof(Block)};
}

bool heap_image_try_commit(Extent table) {
  const Block *blocks = table.start;
  size_t count = table.size_bytes / sizeof(Block), used_count = 0;
  for (size_t i = 0; i < count; i++) used_count += blocks[i].generation != GENERATION_FREE;
  return count <= space.capacity / RANGE_DIVISOR &&
         used_count * BLOCK_BYTES <= pacer.settings.max_bytes / MAX_HEAP_DIVISOR &&
         space_commit(count);
}

void heap_image_adopt(Extent table) {
  memcpy(space.blocks, table.start, table.size_bytes);
  space.end = space.image_end = space.blocks + table.size_bytes / sizeof(Block);
  for (Block *block = space.blocks; block < space.end; block++) {
    block->is_resident = block->generation != GENERATION_FREE;
    if (!block->is_resident) continue;
    block->generation = GENERATION_FIXED;
    block_set_state(block, STATE_OLD);
    space.counts[GENERATION_FIXED]++;
    if (!block->is_large || block->head_distance == 0)
      space.old_used_bytes += block_used_bytes(block);
  }
  space.resident_count = space.counts[GENERATION_FIXED];
  collector_start_from_image();
}

/* Visits the part in use of the bitmap of object starts, and then each run of used blocks. */
void heap_image_visit(ExtentVisitor *visit, void *context) {
  const Block *end = end_of_used();
  size_t line_count = (size_t)(end - space.blocks) * LINES_PER_BLOCK;
  visit((Extent){starts_word(block_memory(space.blocks)), line_count * sizeof(uint32_t)}, context);
  for (Block *first = space_next_used(space.blocks); first < end;) {
    Block *last = first;
    while (last < end && last->generation != GENERATION_FREE) last++;
    visit((Extent){block_memory(first), (size_t)(last - first) * BLOCK_BYTES}, context);
    first = space_next_used(last);
  }
}
