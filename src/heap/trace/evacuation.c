/* Chooses the old blocks that a full collection empties by copying: the sparsest, within a budget.
 * It judges by chains, which are rows of blocks that objects cross between; most are one block. */
#include "heap/trace/evacuation.h"

enum { DENSITY_STEPS = 32 };

typedef struct Chain {
  size_t span, used_bytes;
} Chain;

static Chain chain_at(const Block *first) {
  Chain chain = {first->span, block_used_bytes(first)};
  for (const Block *next = first + chain.span;
       next < space.end && next->generation != GENERATION_FREE && next->crossing_object.bits;
       next++) {
    chain.span++;
    chain.used_bytes += next->used_bytes;
  }
  return chain;
}

static uint32_t density_step(Chain chain) {
  return (uint32_t)(chain.used_bytes / chain.span / (BLOCK_BYTES / DENSITY_STEPS));
}

/* Only packing, which lays copies end to end across blocks, makes a large object take less room. */
static bool is_sparse(const CollectionPlan *plan, const Block *first, Chain chain) {
  if (first->generation != GENERATION_OLD) return false;
  if (first->is_large && (!plan->packs || chain.used_bytes > chain.span * DENSE_BYTES))
    return false;
  return chain.used_bytes <= chain.span * plan->sparse_bytes;
}

/* In a sliding compaction, the blocks to empty are a window of the heap. Its free blocks are taken,
 * so that no copy goes there; as nothing lives in them, the collection frees them again. No other
 * free block stays resident, as those would be used before lower ones. */
static void reserve_window(const CollectionPlan *plan) {
  for (Block *block = plan->window; block < plan->window_end; block++)
    if (block->generation == GENERATION_FREE) space_take_at(block, GENERATION_OLD);
  space_trim(0, SIZE_MAX);
}

Evacuation evacuation_begin(const CollectionPlan *plan) {
  Evacuation evacuation = {plan, .left_bytes = plan->evacuation_bytes};
  if (plan->window) {
    reserve_window(plan);
    return evacuation;
  }
  size_t bytes_by_step[DENSITY_STEPS + 1] = {0};
  FOR_EACH_USED_BLOCK(block) {
    if (block->crossing_object.bits) continue; /* it continues a chain */
    Chain chain = chain_at(block);
    if (is_sparse(plan, block, chain)) bytes_by_step[density_step(chain)] += chain.used_bytes;
  }
  while (evacuation.step <= DENSITY_STEPS && /* finds the density at which the budget runs out */
         bytes_by_step[evacuation.step] <= evacuation.left_bytes)
    evacuation.left_bytes -= bytes_by_step[evacuation.step++];
  return evacuation;
}

bool evacuation_takes(Evacuation *evacuation, const Block *first) {
  const CollectionPlan *plan = evacuation->plan;
  if (plan->window)
    return first->generation == GENERATION_OLD && first >= plan->window && first < plan->window_end;
  Chain chain = chain_at(first);
  if (!is_sparse(plan, first, chain) || density_step(chain) > evacuation->step) return false;
  if (density_step(chain) == evacuation->step) {
    if (chain.used_bytes > evacuation->left_bytes) return false;
    evacuation->left_bytes -= chain.used_bytes;
  }
  return true;
}
