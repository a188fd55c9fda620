/* The heap verifier, which checks every object, reference and card under gc-stress. Eden has no
 * bits in the bitmap of object starts, so the verifier sets them while it tests references. */
#include "heap/space/verify.h"

#include "base/memory/metaspace.h"
#include "heap/scan.h"
#include "heap/space/start_bits.h"

static size_t checked_size_bytes(const Object *object) {
  ASSERT(object->shape - address_space.metadata.start < metaspace_committed_bytes(),
         "object %p has shape %#x", (void *)object, object->shape);
  const Shape *shape = object_shape(object);
  ASSERT(shape->kind <= SHAPE_PRIMITIVE_ARRAY && shape->instance_bytes >= sizeof(Object),
         "object %p has shape %#x, of kind %d and %u bytes", (void *)object, object->shape,
         shape->kind, shape->instance_bytes);
  ASSERT(!(object->flags & FLAGS_COLLECTOR_MASK), "object %p has flags %#x", (void *)object,
         object->flags);
  ASSERT((uintptr_t)object % heap_alignment() == 0, "object %p is not aligned", (void *)object);
  return object_padded_bytes(object);
}

static void note_eden_start(Object *object, UNUSED void *context) {
  checked_size_bytes(object); /* before the walk trusts that size */
  if (block_of(object)->generation == GENERATION_EDEN) starts_set(object);
}

static bool is_object(const Object *object) {
  return space_contains((uintptr_t)object) && state_of(object) >= STATE_YOUNG &&
         starts_test(object);
}

static void check_slots(Ref *first, size_t count, void *context) {
  const Object *holder = context;
  bool is_old = !block_is_young(block_of(holder));
  for (Ref *slot = first; slot < first + count; slot++) {
    const Object *target = ref_load(slot);
    if (!target) continue;
    ptrdiff_t offset = (char *)slot - (char *)holder;
    ASSERT(is_object(target), "%p (shape %#x) holds %p at offset %td, which is no object", context,
           holder->shape, (void *)target, offset);
    ASSERT(!is_old || !block_is_young(block_of(target)) || *card_of(slot),
           "old %p (shape %#x) holds young %p at offset %td, under a clean card", context,
           holder->shape, (void *)target, offset);
  }
}

/* Checks the blocks that a packed object reaches into. */
static void check_crossed_blocks(const Object *object, const char *end) {
  for (const Block *block = block_of(object) + 1; block_memory(block) < end; block++)
    ASSERT(block < space.end && block->generation == block_of(object)->generation &&
               ref_decode(block->crossing_object) == object,
           "object %p reaches into block %p, which does not know it", (void *)object,
           (void *)block_memory(block));
}

static void check_block(const Block *block) {
  char *memory = block_memory(block), *free_from = memory;
  char *limit = memory + (size_t)block->span * BLOCK_BYTES;
  const Object *crossing_object = ref_decode(block->crossing_object); /* from an earlier block */
  if (crossing_object && (block < space.unswept || block >= space.unswept_end)) {
    ASSERT(is_object(crossing_object), "block %p starts with %p, which is no object",
           (void *)memory, (void *)crossing_object);
    free_from = MIN((char *)crossing_object + checked_size_bytes(crossing_object), limit);
  }
  size_t used_bytes = (size_t)(free_from - memory);
  FOR_EACH_START(object, memory, memory + BLOCK_BYTES) {
    ASSERT((char *)object >= free_from, "object %p overlaps another", (void *)object);
    free_from = (char *)object + checked_size_bytes(object);
    if (free_from > limit) check_crossed_blocks(object, free_from);
    used_bytes += (size_t)(MIN(free_from, limit) - (char *)object);
    const Object *keep_alive = object_shape(object)->keep_alive; /* every instance keeps it alive */
    ASSERT(!keep_alive ||
               (is_object(keep_alive) && block_of(keep_alive)->generation == GENERATION_FIXED),
           "the keep-alive %p of object %p is not a fixed object", (void *)keep_alive,
           (void *)object);
    object_visit_slots(object, check_slots, object);
  }
  ASSERT(used_bytes <= block_used_bytes(block), "block %p holds %zu bytes, but counts %u",
         (void *)memory, used_bytes, block->used_bytes);
  ASSERT(block->card_scan == SCAN_DONE, "block %p was not scanned", (void *)memory);
}

static bool state_fits(const Block *block) {
  BlockState state = block_state(block);
  switch (block->generation) {
  case GENERATION_FREE: return state == (block->is_resident ? STATE_SPARE : STATE_ABSENT);
  case GENERATION_UNBORN: return state == STATE_UNBORN;
  case GENERATION_OLD: return state == STATE_OLD || state == STATE_CANDIDATE;
  case GENERATION_FIXED: return state == STATE_OLD;
  default: return state == STATE_YOUNG;
  }
}

static void check_counts(void) {
  size_t counts[GENERATION_COUNT] = {0}, resident_count = 0;
  for (const Block *block = space.blocks; block < space.end; block++) {
    counts[block->generation]++;
    resident_count += block->is_resident || block->generation == GENERATION_UNBORN;
    ASSERT(state_fits(block), "block %p of generation %d is in state %d",
           (void *)block_memory(block), block->generation, block_state(block));
  }
  for (int i = GENERATION_EDEN; i < GENERATION_COUNT; i++)
    ASSERT(counts[i] == space.counts[i], "generation %d has %zu blocks, but counts %zu", i,
           counts[i], space.counts[i]);
  ASSERT(resident_count == space.resident_count, "%zu blocks are resident, but the count is %zu",
         resident_count, space.resident_count);
}

void heap_verify(void) {
  check_counts();
  heap_walk(note_eden_start, NULL);
  FOR_EACH_USED_BLOCK(block) { check_block(block); }
  FOR_EACH_USED_BLOCK(block) {
    if (block->generation == GENERATION_EDEN)
      memset(starts_word(block_memory(block)), 0, LINES_PER_BLOCK * sizeof(uint32_t));
  }
}
