/* The sweep of the old blocks, from the lowest address up. */
#include "heap/mark/sweeper.h"

#include "heap/space/holes.h"
#include "heap/trace/candidates.h"

enum { STEP_BLOCKS = 512 };

static bool should_poison;
static size_t sparse_waste_bytes;

void sweeper_begin(size_t marked_bytes, bool poisons) {
  space_exchange_bitmaps();
  block_pool_clear(&old_pool);
  block_pool_clear(&fixed_pool);
  candidates_watch();
  space.old_used_bytes = marked_bytes;
  space.unswept = space.blocks;
  space.unswept_end = space.end;
  should_poison = poisons;
  sparse_waste_bytes = 0;
}

static void free_block(Block *block) {
  if (should_poison) block_poison(block);
  space_free(block);
}

static void sweep_small_objects(Block *block) {
  BlockNotes *notes = block_notes(block);
  block->used_bytes = atomic_load_explicit(&notes->marked_bytes, memory_order_relaxed);
  atomic_store_explicit(&notes->marked_bytes, 0, memory_order_relaxed);
  const Object *crossing_object = ref_decode(block->crossing_object);
  if (crossing_object && !starts_test(crossing_object)) block->crossing_object = ref_encode(NULL);
  if (block_state(block) == STATE_CANDIDATE) candidates_review(block);
  if (block_state(block) == STATE_CANDIDATE) return;
  if (block->used_bytes == 0) {
    free_block(block);
    return;
  }
  if (block->generation == GENERATION_OLD && block->used_bytes <= BLOCK_BYTES / 2)
    sparse_waste_bytes += BLOCK_BYTES - block->used_bytes;
  block_pool_return(block);
}

static void sweep_next(void) {
  Block *block = space.unswept++;
  BlockNotes *notes = block_notes(block);
  bool was_judged = !notes->is_new && block_state(block) >= STATE_OLD;
  if (was_judged && block->is_large) {
    space.unswept = block + block->span;
    if (!starts_test(block_memory(block))) free_block(block);
  } else if (was_judged) {
    sweep_small_objects(block);
  }
  notes->is_new = notes->is_held = false;
}

/* A step does not end within a chain of packed blocks. The first could be used again, and a new
 * object's start bit would then pass for that of a dead one which crosses into the next. */
static bool is_within_chain(const Block *next) {
  return block_state(next) >= STATE_OLD && next->crossing_object.bits;
}

bool sweeper_step(void) {
  mutex_lock(&space.lock);
  const Block *first = space.unswept;
  while (space.unswept < space.unswept_end &&
         (space.unswept - first < STEP_BLOCKS || is_within_chain(space.unswept)))
    sweep_next();
  const Block *end = space.unswept;
  mutex_unlock(&space.lock);
  if (first < end) space_clear_marks(first, end);
  return first < end;
}

bool sweeper_is_done(void) {
  mutex_lock(&space.lock);
  bool is_done = space.unswept == space.unswept_end;
  mutex_unlock(&space.lock);
  return is_done;
}

bool marking_settle(const Object *object) {
  if (!starts_test(object)) return false;
  if (state_of(object) == STATE_CANDIDATE) block_notes(block_of(object))->is_held = true;
  return true;
}

size_t sweeper_sparse_waste_bytes(void) { return sparse_waste_bytes; }
