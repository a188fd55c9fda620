/* Finds, takes and frees the heap's 32 KB blocks, singly or in runs. Low addresses are taken first,
 * and resident blocks before others, so the heap stays dense and its top is what goes back to the
 * system. Searches only move up until a block is freed, so all searches between two collections
 * cost one pass over the table of states. */
#include "heap/space/space.h"

#include "base/os/os.h"
#include "base/stats.h"
#include "heap/space/start_bits.h"

/* Small programs stay below this, and never pay for a huge page. */
#define HUGE_PAGES_FROM_BYTES (4 * MB)

enum { STARTS_BYTES_PER_BLOCK = LINES_PER_BLOCK * sizeof(uint32_t) }; /* of object-start bits */

Space space;

/* The two bitmaps take turns as start bits and mark bits. A snapshot is mapped into the first. */
static Range bitmap_ranges[2], blocks_range, notes_range;

/* The block index at which each kind of search goes on. Searches for runs have one for each power
 * of two of their length. */
static struct {
  bool are_stale;
  uint32_t resident, absent;
  uint32_t by_span[32];
} cursors;

STAT(returned_kb, "heap", "KB returned to the system");

static uintptr_t bitmap_origin(const Range *range) {
  return range->start - (address_space.heap.start >> LINE_SHIFT) * sizeof(uint32_t);
}

void space_init(void) {
  const Range *heap = &address_space.heap;
  os_prefer_huge_pages((char *)heap->start + HUGE_PAGES_FROM_BYTES,
                       heap->size_bytes - HUGE_PAGES_FROM_BYTES);
  space.capacity = heap->size_bytes / BLOCK_BYTES;
  bitmap_ranges[0].size_bytes = space.capacity * STARTS_BYTES_PER_BLOCK;
  blocks_range.size_bytes = space.capacity * sizeof(Block);
  /* There is room to read a whole word at the last state. */
  size_t table_bytes = (heap->start >> BLOCK_SHIFT) + space.capacity + sizeof(uint64_t);
  space.states = os_reserve(2 * table_bytes);
  if (!space.states || !range_reserve(&bitmap_ranges[0]) || !range_reserve(&blocks_range) ||
      !space_commit(1))
    fatal_no_memory("the heap");
  space.fates = space.states + table_bytes;
  space.starts = bitmap_origin(&bitmap_ranges[0]);
  space.blocks = space.end = space.image_end = (Block *)blocks_range.start;
}

static bool commit_marking_tables(size_t count) {
  return range_commit(&bitmap_ranges[1], count * STARTS_BYTES_PER_BLOCK) &&
         range_commit(&notes_range, count * sizeof(BlockNotes));
}

/* The tables come first, as the heap's own step would otherwise take the last of a limit. */
bool space_commit(size_t count) {
  return range_commit(&blocks_range, count * sizeof(Block)) &&
         range_commit(&bitmap_ranges[0], count * STARTS_BYTES_PER_BLOCK) &&
         (!space.notes || commit_marking_tables(count)) &&
         range_commit(&address_space.cards, count * CARDS_PER_BLOCK) &&
         range_commit(&address_space.heap, count * BLOCK_BYTES);
}

static bool reserve_once(Range *range, size_t size_bytes) {
  if (range->start) return true;
  range->size_bytes = size_bytes;
  return range_reserve(range);
}

bool space_prepare_marking(void) {
  if (space.notes) return true;
  if (!reserve_once(&bitmap_ranges[1], space.capacity * STARTS_BYTES_PER_BLOCK) ||
      !reserve_once(&notes_range, space.capacity * sizeof(BlockNotes)) ||
      !commit_marking_tables((size_t)(space.end - space.blocks)))
    return false;
  space.marks = bitmap_origin(&bitmap_ranges[1]);
  space.notes = (BlockNotes *)notes_range.start;
  return true;
}

void space_exchange_bitmaps(void) {
  uintptr_t starts = space.starts;
  space.starts = space.marks;
  space.marks = starts;
}

/* Whole pages only. A snapshot is mapped below `image_end`. */
static void drop_pages(const Block *first, void *memory, size_t size_bytes) {
  (first < space.image_end ? os_discard : os_decommit)(memory, size_bytes);
}

void space_clear_marks(const Block *first, const Block *end) {
  char *from = (char *)marks_word(block_memory(first)), *to = (char *)marks_word(block_memory(end));
  char *pages = MIN((char *)align_up((uintptr_t)from, os_page_bytes()), to);
  char *pages_end = MAX((char *)align_down((uintptr_t)to, os_page_bytes()), pages);
  memset(from, 0, (size_t)(pages - from));
  drop_pages(first, pages, (size_t)(pages_end - pages));
  memset(pages_end, 0, (size_t)(to - pages_end));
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

Block *space_next_in_state(Block *from, BlockState state) {
  const uint8_t *states = &space.states[block_number(from)];
  const uint8_t *found = memchr(states, (int)state, (size_t)(space.end - from));
  return found ? from + (found - states) : space.end;
}

/* Tests eight states at a time. All blocks from `space.end` on are free. */
static Block *next_free(Block *block) {
  const uint64_t ones = UINT64_MAX / UINT8_MAX;
  for (uint64_t word;; block += sizeof word) {
    memcpy(&word, &space.states[block_number(block)], sizeof word);
    word &= ~(ones * STATE_SPARE); /* which leaves a zero byte for each free block */
    if ((word - ones) & ~word & ones << 7) break;
  }
  while (block_state(block) > STATE_SPARE) block++;
  return block;
}

static Block *find_run(size_t span) {
  refresh_cursors();
  uint32_t *cursor = &cursors.by_span[63 - __builtin_clzl(span)];
  for (int attempt = 0; attempt < 2; attempt++, *cursor = 0) {
    Block *first = next_free(space.blocks + *cursor);
    for (Block *block = first; block < space.end && block < first + span; block++)
      if (block_state(block) > STATE_SPARE) first = block = next_free(block);
    *cursor = (uint32_t)(first - space.blocks);
    if (*cursor + span <= space.capacity && space_commit(*cursor + span)) return first;
  }
  return NULL;
}

static Block *find_spare(void) {
  if (space.resident_count == used_count()) return NULL;
  refresh_cursors();
  Block *block = space_next_in_state(space.blocks + cursors.resident, STATE_SPARE);
  ASSERT(block < space.end, "%zu blocks are resident, but none is spare", space.resident_count);
  cursors.resident = (uint32_t)(block - space.blocks);
  return block;
}

static void set_generation(Block *block, Generation generation) {
  static const uint8_t states[] = {[GENERATION_EDEN] = STATE_YOUNG,
                                   [GENERATION_SURVIVOR] = STATE_YOUNG,
                                   [GENERATION_OLD] = STATE_OLD,
                                   [GENERATION_FIXED] = STATE_OLD,
                                   [GENERATION_UNBORN] = STATE_UNBORN};
  bool is_spare = generation == GENERATION_FREE && block->is_resident;
  block->generation = generation;
  block_set_state(block, is_spare ? STATE_SPARE : states[generation]);
  if (block >= space.unswept && block < space.unswept_end) block_notes(block)->is_new = true;
}

/* Leaves `is_resident` for the caller to read, and then set. */
static void take(Block *head, size_t span, Generation generation) {
  for (Block *block = head; block < head + span; block++) {
    space.resident_count += !block->is_resident;
    *block = (Block){.is_resident = block->is_resident, .span = 1};
    set_generation(block, generation);
  }
  /* The barrier dirties young objects' cards as well, and nobody has read those. */
  if (generation >= GENERATION_OLD) memset(card_of(block_memory(head)), 0, span * CARDS_PER_BLOCK);
  space.counts[generation] += span;
  space.end = MAX(space.end, head + span);
}

Block *space_take_block(Generation generation) {
  Block *block = find_spare() ?: find_run(1);
  if (block) space_take_at(block, generation);
  return block;
}

static Block *find_absent(void) {
  refresh_cursors();
  Block *block = space_next_in_state(space.blocks + cursors.absent, STATE_ABSENT);
  cursors.absent = (uint32_t)(block - space.blocks);
  return cursors.absent < space.capacity && space_commit(cursors.absent + 1) ? block : NULL;
}

Block *space_take_eden_block(size_t kept_bytes, bool *is_zero) {
  bool has_plenty = (space.resident_count - used_count()) * BLOCK_BYTES > kept_bytes;
  Block *block = has_plenty ? find_spare() : find_absent() ?: find_spare();
  if (!block) return NULL;
  *is_zero = !block->is_resident;
  space_take_at(block, GENERATION_EDEN);
  return block;
}

Block *space_take_run(Generation generation, size_t size_bytes) {
  size_t span = blocks_for(size_bytes);
  Block *head = find_run(span);
  if (!head) return NULL;
  take(head, span, generation);
  for (uint32_t i = 0; i < span; i++) {
    head[i].is_large = true; /* part of one large object */
    head[i].head_distance = i;
  }
  head->span = (uint32_t)span;
  head->used_bytes = (uint32_t)(size_bytes - (span - 1) * BLOCK_BYTES); /* of the last block */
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
  if (space.resident_count > resident_before) space_trim(resident_bytes, SIZE_MAX);
  return first;
}

size_t space_zero_run(Block *first, size_t size_bytes) {
  size_t fresh_bytes = 0;
  for (size_t done = 0; done < size_bytes;) {
    size_t from = done;
    for (; done < size_bytes && first[done / BLOCK_BYTES].is_resident;) done += BLOCK_BYTES;
    memset(block_memory(first) + from, 0, MIN(done, size_bytes) - from);
    for (; done < size_bytes && !first[done / BLOCK_BYTES].is_resident; done += BLOCK_BYTES) {
      first[done / BLOCK_BYTES].is_resident = true;
      fresh_bytes += BLOCK_BYTES;
    }
  }
  return fresh_bytes;
}

bool space_has_run(size_t size_bytes) { return find_run(blocks_for(size_bytes)) != NULL; }

void space_set_generation(Block *block, Generation generation) {
  space.counts[block->generation] -= block->span;
  space.counts[generation] += block->span;
  for (uint32_t i = 0; i < block->span; i++) set_generation(block + i, generation);
}

void space_free(Block *block) {
  space_set_generation(block, GENERATION_FREE);
  cursors.are_stale = true;
}

void block_poison(const Block *block) {
  enum { POISON = 0xdb };
  memset(block_memory(block), POISON, block->is_large ? sizeof(Array) : BLOCK_BYTES);
}

static void give_back(Block *first, size_t count) {
  char *memory = block_memory(first);
  drop_pages(first, memory, count * BLOCK_BYTES);
  os_decommit(card_of(memory), count * CARDS_PER_BLOCK);
  drop_pages(first, starts_word(memory), count * STARTS_BYTES_PER_BLOCK);
  for (Block *block = first; block < first + count; block++) {
    block->is_resident = false;
    block_set_state(block, STATE_ABSENT);
  }
  space.resident_count -= count;
  cursors.absent = MIN(cursors.absent, (uint32_t)(first - space.blocks));
  stat_add(&returned_kb, count * BLOCK_BYTES / KB);
}

bool space_trim(size_t resident_bytes, size_t most_bytes) {
  size_t before = space.resident_count, wanted = MAX(resident_bytes / BLOCK_BYTES, used_count());
  wanted = MAX(wanted, before - MIN(most_bytes / BLOCK_BYTES, before));
  /* Pages may be larger than blocks, and only whole ones can go. */
  size_t unit = MAX(os_page_bytes() / BLOCK_BYTES, (size_t)1);
  const uint8_t *states = &space.states[block_number(space.blocks)];
  for (size_t first = (size_t)(space.end - space.blocks); space.resident_count > wanted;) {
    const uint8_t *last = memrchr(states, STATE_SPARE, first);
    if (!last) break;
    size_t end = (size_t)(last - states) + 1,
           lowest = end - MIN(end, space.resident_count - wanted);
    for (first = end; first > lowest && states[first - 1] == STATE_SPARE;) first--;
    size_t from = align_up(first, unit), to = align_down(end, unit);
    if (from < to) give_back(&space.blocks[from], to - from);
  }
  return space.resident_count < before;
}
