/* Finds dominators in one pass in reverse postorder, and each loop by walking back from its back
 * edges to its header. */
#include "counters/cost/regions.h"

static BlockRegion *region_of(const Regions *regions, const FlowBlock *block) {
  return &regions->blocks[block->index];
}

bool regions_inherits(const Regions *regions, const FlowBlock *from, const FlowBlock *to) {
  return from->rank < to->rank &&
         region_of(regions, from)->is_cold == region_of(regions, to)->is_cold;
}

static const FlowBlock *common_dominator(const Regions *regions, const FlowBlock *a,
                                         const FlowBlock *b) {
  while (a && b && a != b) {
    if (a->rank > b->rank) {
      a = region_of(regions, a)->dominator;
    } else {
      b = region_of(regions, b)->dominator;
    }
  }
  return a == b ? a : NULL;
}

bool regions_dominates(const Regions *regions, const FlowBlock *dominator, const FlowBlock *block) {
  while (block && block->rank > dominator->rank) block = region_of(regions, block)->dominator;
  return block == dominator;
}

static void find_dominator(Regions *regions, const FlowBlock *block) {
  BlockRegion *region = region_of(regions, block);
  region->is_cold = block->index != 0;
  for (uint32_t i = 0; i < block->predecessor_count; i++) {
    const FlowBlock *from = block->predecessors[i];
    if (from->rank < block->rank && !region_of(regions, from)->is_cold) region->is_cold = false;
  }
  bool is_first = true;
  for (uint32_t i = 0; i < block->predecessor_count; i++) {
    const FlowBlock *from = block->predecessors[i];
    if (!regions_inherits(regions, from, block)) continue;
    region->dominator = is_first ? from : common_dominator(regions, region->dominator, from);
    is_first = false;
  }
}

/* Adds a block to the loop, or the whole inner loop that it is in. Returns the block whose
 * predecessors are in the loop too, or NULL if it had been added before. */
static const FlowBlock *add_to_loop(Regions *regions, NaturalLoop *loop, const FlowBlock *block) {
  NaturalLoop *inner = region_of(regions, block)->loop;
  if (!inner) {
    region_of(regions, block)->loop = loop;
    loop->block_count++;
    return block;
  }
  while (inner->outer) inner = inner->outer;
  if (inner == loop) return NULL;
  inner->outer = loop;
  loop->block_count += inner->block_count;
  return inner->header;
}

static void find_loop(Regions *regions, Arena *arena, const FlowBlock *header) {
  uint32_t count = header->predecessor_count;
  if (count == 0 || header->predecessors[count - 1]->rank < header->rank) return;
  NaturalLoop *loop = ARENA_NEW(arena, NaturalLoop, 1);
  *loop = (NaturalLoop){.header = header, .index = regions->loops.count};
  LIST_PUSH(arena, &regions->loops, loop);
  LIST(const FlowBlock *) waiting = {0};
  LIST_PUSH(arena, &waiting, header);
  while (waiting.count > 0) {
    const FlowBlock *block = add_to_loop(regions, loop, waiting.items[--waiting.count]);
    for (uint32_t i = 0; block && i < block->predecessor_count; i++) {
      if (block->predecessors[i]->rank > header->rank)
        LIST_PUSH(arena, &waiting, block->predecessors[i]);
    }
  }
}

Regions regions_find(Arena *arena, const Flow *flow) {
  Regions regions = {.flow = flow, .blocks = ARENA_NEW(arena, BlockRegion, flow->block_count)};
  for (uint32_t i = 0; i < flow->reachable_count; i++) find_dominator(&regions, flow->order[i]);
  for (uint32_t i = flow->reachable_count; i-- > 0;) find_loop(&regions, arena, flow->order[i]);
  for (uint32_t i = regions.loops.count; i-- > 0;)
    regions.loops.items[i]->depth = loop_depth(regions.loops.items[i]->outer) + 1;
  return regions;
}

const NaturalLoop *loop_around_both(const NaturalLoop *a, const NaturalLoop *b) {
  while (a && b && a != b) {
    if (a->depth > b->depth) {
      a = a->outer;
    } else {
      b = b->outer;
    }
  }
  return a == b ? a : NULL;
}
