/* Conservative roots: finds the objects that the words of C frames point at or into, and pins them
 * so that the collection does not move them. */
#include "heap/trace/pins.h"

#include "base/stats.h"
#include "heap/space/start_bits.h"
#include "heap/trace/tracer.h"
#include "heap/trace/workers.h"

/* The words that the VM has reported, until pins_find has replaced them with their objects. */
static TaskStack pins;

STAT(pinned_words, "heap", "ambiguous words that pinned an object");

/* Eden has no start bits. Its blocks are walked instead, over the zeros that end each buffer.
 * `*walked` is an object's start at or before `address`, or else in an earlier block. */
static Object *walk_eden(const Block *block, const char *address, char **walked) {
  if (address >= block_memory(block) + block->used_bytes) return NULL;
  if ((uintptr_t)*walked < (uintptr_t)block_memory(block)) *walked = block_memory(block);
  for (;;) {
    Object *object = (Object *)*walked;
    char *end = *walked + (object->shape ? object_size_bytes(object) : OBJECT_ALIGNMENT);
    if (address < end) return object->shape ? object : NULL;
    *walked = end;
  }
}

static Object *object_around(const char *address, char **walked) {
  const Block *block = block_of(address);
  bool is_eden = block->generation == GENERATION_EDEN;
  if (is_eden && !block->is_large) return walk_eden(block, address, walked);
  Object *object = is_eden ? block_large_object(block) : starts_nearest(address);
  return object && address < (char *)object + object_size_bytes(object) ? object : NULL;
}

static bool may_be_condemned(const CollectionPlan *plan, BlockState state) {
  if (plan->is_full) return state >= STATE_YOUNG;
  return state == STATE_YOUNG || (state == STATE_CANDIDATE && plan->candidate_work > 0);
}

void collection_pin(Collection *collection, uintptr_t word) {
  if (!space_contains(word) || !may_be_condemned(&collection->plan, state_of((void *)word))) return;
  if (UNLIKELY(collection->observe)) {
    Object *object = object_around((char *)word, &(char *){NULL});
    if (object) collection->observe(object, collection->context);
  } else {
    tasks_push(&pins, word);
  }
}

void pins_find(Collection *collection) {
  host_pin_roots(collection); /* the VM calls collection_pin for each word */
  size_t word_count = tasks_count(&pins);
  if (word_count == 0) return;
  /* In order, so that no block is walked twice. */
  qsort(pins.base, word_count, sizeof(Task), compare_u64);
  pins.top = pins.base;
  char *walked = NULL;
  for (size_t i = 0; i < word_count; i++) {
    Object *object = object_around((char *)pins.base[i], &walked);
    if (object) *pins.top++ = (uintptr_t)object;
  }
  stat_add(&pinned_words, tasks_count(&pins));
}

void pins_trace(void) {
  while (tasks_count(&pins) > 0) tracer_pin((Object *)*--pins.top);
  tasks_shrink(&pins);
}
