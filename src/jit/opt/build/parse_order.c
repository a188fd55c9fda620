/* Finds the loops of a method's bytecode, and the order in which its regions are parsed. A region
 * is a block, or a copy of it: a loop that is entered in its middle is copied (peeled) as far as
 * its header, and so keeps one entry. Loops are found in one search, even those with several
 * entries: Wei, Mao, Zou and Chen, "A new algorithm for identifying loops in decompilation". */
#include "jit/opt/build/profiled_flow.h"

enum { MAX_LOOP_DEPTH = 31, MAX_COPIES = 3 }; /* a depth is a bit of `peeled`; copies per block */

/* Weaves `header` into the chain of loops around `block`, which is ordered by position. */
static void put_in_loop(ProfiledBlock *block, ProfiledBlock *header) {
  while (header && block != header) {
    ProfiledBlock *present = block->header; /* of the innermost loop known to be around it */
    if (present && present->position >= header->position) {
      block = present;
      continue;
    }
    block->header = header;
    block = header;
    header = present;
  }
}

static void find_loops(ProfiledFlow *profile, ProfiledBlock *block, uint32_t position) {
  block->is_visited = true;
  block->position = position; /* its depth on the search's path, and 0 once it is off that */
  profile->reached_bytes += block->flow->end - block->flow->start;
  for (uint32_t i = 0; i < block->targets.count; i++) {
    ProfiledBlock *next = block->targets.items[i];
    if (!next->is_visited) find_loops(profile, next, position + 1);
    if (next->position > 0) profile->has_loops = next->is_header = true;
    while (next && next->position == 0) next = next->header;
    put_in_loop(block, next);
  }
  block->position = 0;
}

static const ProfiledBlock *loop_of(const ProfiledBlock *block) {
  return block->is_header ? block : block->header;
}

static uint32_t depth_of(const ProfiledBlock *loop) {
  uint32_t depth = 0;
  for (; loop; loop = loop->header) depth++;
  return depth;
}

static void note_assignments(Arena *arena, const ProfiledFlow *profile, ProfiledBlock *block) {
  const uint8_t *bytes = profile->code->bytes;
  SlotSet assigned = profile->all_locals; /* a subroutine may write any */
  for (uint32_t bci = block->flow->start; bci < block->flow->end;
       bci += instruction_length(bytes, bci)) {
    if (opcode_flags(instruction_opcode(bytes, bci)) & OPCODE_WRITES)
      assigned = slot_set_put(arena, assigned, instruction_local(bytes, bci), true);
  }
  for (ProfiledBlock *loop = block->is_header ? block : block->header; loop; loop = loop->header)
    loop->assigned = slot_set_union(arena, loop->assigned, assigned);
}

/* The loops that are peeled at `to`, as a bit for each depth. `from` is NULL at the entry. */
static uint32_t peeled_at(const Region *from, const ProfiledBlock *to) {
  const ProfiledBlock *left = from ? loop_of(from->block) : NULL, *entered = loop_of(to);
  uint32_t left_depth = depth_of(left), depth = depth_of(entered);
  uint32_t own = to->is_header ? 1U << (depth - 1) : 0, peeled = 0;
  while (left != entered) {
    if (!entered || (left && left_depth > depth)) {
      left = left->header;
      left_depth--;
    } else {
      peeled |= 1U << --depth;
      entered = entered->header;
    }
  }
  if (from) peeled |= from->peeled & ((1U << depth) - 1);
  return peeled & ~own;
}

Region *region_after(const ParseOrder *order, const Region *from, const ProfiledBlock *to) {
  uint32_t peeled = peeled_at(from, to);
  Region *region = order->by_block[to->flow->index];
  while (region && region->peeled != peeled) region = region->sibling;
  return region;
}

/* Adds regions in postorder, for as long as `budget` lasts. */
static void add_regions(Arena *arena, ParseOrder *order, const Region *from, ProfiledBlock *block,
                        int32_t *budget) {
  if (region_after(order, from, block) || --*budget < 0) return;
  Region *region = ARENA_NEW(arena, Region, 1);
  *region = (Region){block, peeled_at(from, block), 0, order->by_block[block->flow->index]};
  order->by_block[block->flow->index] = region;
  for (uint32_t i = block->targets.count; i-- > 0;)
    add_regions(arena, order, region, block->targets.items[i], budget);
  LIST_PUSH(arena, &order->regions, region);
}

bool parse_order_build(Arena *arena, ProfiledFlow *profile, uint32_t entry_bci, ParseOrder *order) {
  ProfiledBlock *entry = profiled_block_at(profile, entry_bci);
  uint32_t block_count = profile->flow->block_count;
  if (!entry->is_visited) {
    find_loops(profile, entry, 1);
    for (uint32_t i = 0; profile->has_loops && i < block_count; i++) {
      const ProfiledBlock *loop = loop_of(&profile->blocks[i]);
      if (depth_of(loop) > MAX_LOOP_DEPTH) return false;
      if (loop) note_assignments(arena, profile, &profile->blocks[i]);
    }
  }
  *order = (ParseOrder){.by_block = ARENA_NEW(arena, Region *, block_count)};
  int32_t budget = (int32_t)MIN(MAX_COPIES * block_count + 64, 6000);
  add_regions(arena, order, NULL, entry, &budget);
  Region **regions = order->regions.items;
  for (uint32_t low = 0, high = order->regions.count - 1; low <= high && high != UINT32_MAX;
       low++, high--) {
    Region *later = regions[low];
    regions[low] = regions[high];
    regions[high] = later;
    regions[low]->rank = low;
    later->rank = high;
  }
  return budget >= 0;
}
