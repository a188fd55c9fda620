/* Finds, takes and frees the heap's 32 KB blocks, singly or in runs. Low addresses are taken first,
 * and resident blocks before others, so the heap stays dense and its top is what goes back to the
 * system. Searches only move up between collections, so all searches of one cycle cost one pass
 * over the table. */
#include "heap/space/space.h"

#include "base/os/os.h"
#include "base/stats.h"
#include "heap/space/start_bits.h"

/* Small programs stay below this, and never pay for a huge page. */
#define HUGE_PAGES_FROM_BYTES (4 * MB)

enum { STARTS_BYTES_PER_BLOCK = LINES_PER_BLOCK * sizeof(uint32_t) }; /* of object-start bits */

Space space;

static Range starts_range, blocks_range;

/* The block index at which each kind of search goes on. Searches for runs have one for each power
 * of two of their length. */
static struct {
  bool are_stale;
  uint32_t resident;
  uint32_t by_span[32];
} cursors;

STAT(returned_kb, "heap", "KB returned to the system");

void space_init(void) {
  const Range *heap = &address_space.heap;
  os_prefer_huge_pages((char *)heap->start + HUGE_PAGES_FROM_BYTES,
                       heap->size_bytes - HUGE_PAGES_FROM_BYTES);
  space.capacity = heap->size_bytes / BLOCK_BYTES;
  starts_range.size_bytes = space.capacity * STARTS_BYTES_PER_BLOCK;
  blocks_range.size_bytes = space.capacity * sizeof(Block);
  if (!range_reserve(&starts_range) || !range_reserve(&blocks_range) || !space_commit(1))
    fatal_no_memory("the heap");
  space.starts = starts_range.start - (heap->start >> LINE_SHIFT) * sizeof(uint32_t);
  space.blocks = space.end = space.image_end = (Block *)blocks_range.start;
}

/* The tables come first, as the heap's own step would otherwise take the last of a limit. */
bool space_commit(size_t count) {
  return range_commit(&blocks_range, count * sizeof(Block)) &&
         range_commit(&starts_range, count * STARTS_BYTES_PER_BLOCK) &&
         range_commit(&address_space.cards, count * CARDS_PER_BLOCK) &&
         range_commit(&address_space.heap, count * BLOCK_BYTES);
}

static size_t used_count(void) {
  size_t count = 0;
  for (int i = GENERATION_EDEN; i < GENERATION_COUNT; i++) count += space.counts[i];
  return count;
}

size_t space_occupied_bytes(void) { return used_count() * BLOCK_BYTES; }

static void refresh_cursors(void) {
  if (cursors.are_stale) memset(&cursors, 0, sizeof cursors);
}

static Block *find_run(size_t span) {
  refresh_cursors();
  uint32_t *cursor = &cursors.by_span[63 - __builtin_clzl(span)];
  for (int attempt = 0; attempt < 2; attempt++, *cursor = 0) {
    Block *first = space.blocks + *cursor;
    for (Block *block = first; block < space.end && block < first + span; block++)
      if (block->generation != GENERATION_FREE) first = block + 1;
    *cursor = (uint32_t)(first - space.blocks);
    if (*cursor + span <= space.capacity && space_commit(*cursor + span)) return first;
  }
  return NULL;
}

/* A spare block is free, but still has its memory. */
static bool is_spare(const Block *block) {
  return block->generation == GENERATION_FREE && block->is_resident;
}

static Block *find_spare(void) {
  if (space.resident_count == used_count()) return NULL;
  refresh_cursors();
  while (!is_spare(&space.blocks[cursors.resident])) cursors.resident++;
  return &space.blocks[cursors.resident];
}

/* Leaves `is_resident` for the caller to read, and then set. */
static void take(Block *head, size_t span, Generation generation) {
  for (Block *block = head; block < head + span; block++) {
    space.resident_count += !block->is_resident;
    *block = (Block){.generation = generation, .is_resident = block->is_resident, .span = 1};
  }
  /* The barrier dirties young objects' cards as well, and nobody has read those. */
  if (generation >= GENERATION_OLD) memset(card_of(block_memory(head)), 0, span * CARDS_PER_BLOCK);
  space.counts[generation] += span;
  space.end = MAX(space.end, head + span);
}

Block *space_take_block(Generation generation, bool *is_zero) {
  Block *block = find_spare();
  if (!block) block = find_run(1);
  if (!block) return NULL;
  take(block, 1, generation);
  if (is_zero) *is_zero = !block->is_resident;
  block->is_resident = true;
  return block;
}

Block *space_take_run(Generation generation, size_t size_bytes, size_t resident_bytes) {
  size_t span = blocks_for(size_bytes), resident_before = space.resident_count;
  Block *head = find_run(span);
  if (!head) return NULL;
  take(head, span, generation);
  for (uint32_t i = 0; i < span; i++) {
    head[i].is_large = true; /* part of one large object */
    head[i].head_distance = i;
  }
  head->span = (uint32_t)span;
  head->used_bytes = (uint32_t)(size_bytes - (span - 1) * BLOCK_BYTES); /* of the last block */
  if (space.resident_count > resident_before) space_trim(resident_bytes);
  return head;
}

void space_take_at(Block *block, Generation generation) {
  take(block, 1, generation);
  block->is_resident = true;
}

Block *space_take_blocks(Generation generation, size_t count, size_t resident_bytes) {
  size_t resident_before = space.resident_count;
  Block *first = find_run(count);
  if (!first) return NULL;
  for (size_t i = 0; i < count; i++) space_take_at(first + i, generation);
  if (space.resident_count > resident_before) space_trim(resident_bytes);
  return first;
}

void space_zero_run(Block *head, size_t size_bytes) {
  for (size_t done = 0; done < size_bytes;) {
    size_t from = done;
    for (; done < size_bytes && head[done / BLOCK_BYTES].is_resident;) done += BLOCK_BYTES;
    memset(block_memory(head) + from, 0, MIN(done, size_bytes) - from);
    for (; done < size_bytes && !head[done / BLOCK_BYTES].is_resident; done += BLOCK_BYTES)
      head[done / BLOCK_BYTES].is_resident = true;
  }
}

bool space_has_run(size_t size_bytes) { return find_run(blocks_for(size_bytes)) != NULL; }

void space_set_generation(Block *block, Generation generation) {
  space.counts[block->generation] -= block->span;
  space.counts[generation] += block->span;
  for (uint32_t i = 0; i < block->span; i++) block[i].generation = generation;
}

void space_free(Block *block) {
  space_set_generation(block, GENERATION_FREE);
  cursors.are_stale = true;
}

static void give_back(Block *first, size_t count) { /* a snapshot is mapped below `image_end` */
  char *memory = block_memory(first);
  void (*clear)(void *, size_t) = first < space.image_end ? os_discard : os_decommit;
  clear(memory, count * BLOCK_BYTES);
  os_decommit(card_of(memory), count * CARDS_PER_BLOCK);
  clear(starts_word(memory), count * STARTS_BYTES_PER_BLOCK);
  for (size_t i = 0; i < count; i++) first[i].is_resident = false;
  space.resident_count -= count;
  stat_add(&returned_kb, count * BLOCK_BYTES / KB);
}

void space_trim(size_t resident_bytes) {
  size_t wanted = MAX(resident_bytes / BLOCK_BYTES, used_count());
  /* Pages may be larger than blocks, and only whole ones can go. */
  size_t unit = MAX(os_page_bytes() / BLOCK_BYTES, (size_t)1);
  for (size_t end = (size_t)(space.end - space.blocks); end && space.resident_count > wanted;) {
    size_t first = end, lowest = end - MIN(end, space.resident_count - wanted);
    while (first > lowest && is_spare(&space.blocks[first - 1])) first--;
    size_t from = align_up(first, unit), to = align_down(end, unit);
    if (from < to) give_back(&space.blocks[from], to - from);
    end = first < end ? first : end - 1;
  }
}
