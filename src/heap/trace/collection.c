/* The steps of a collection. It condemns blocks, giving each a Fate: whether its live objects are
 * marked in place or copied out, and whether they end up young or old. It then traces from the
 * roots, and sweeps the condemned blocks, freeing those in which nothing is left. */
#include "heap/trace/collection.h"

#include "base/os/os.h"
#include "heap/scan.h"
#include "heap/space/holes.h"
#include "heap/space/packer.h"
#include "heap/trace/candidates.h"
#include "heap/trace/evacuation.h"
#include "heap/trace/pins.h"
#include "heap/trace/references.h"
#include "heap/trace/tracer.h"
#include "heap/trace/workers.h"

/* What a minor collection has condemned, and the objects of the candidates among those blocks. */
static TaskStack condemned_blocks, candidates_objects;

/* ---- Condemning blocks ---- */

static Fate young_fate(const CollectionPlan *plan, const Block *block) {
  if (plan->promotes_in_place) return FATE_MARK_OLD;
  if (block->generation == GENERATION_EDEN && !plan->is_full && !plan->promotes_eden)
    return block->is_large ? FATE_MARK_YOUNG : FATE_COPY_YOUNG;
  return block->is_large ? FATE_MARK_OLD : FATE_COPY_OLD;
}

static void condemn(Block *block, Fate fate) {
  char *memory = block_memory(block);
  block_set_fate(block, fate);
  if (block->generation != GENERATION_EDEN) /* the bits of objects' starts serve as mark bits */
    memset(starts_word(memory), 0, (block->is_large ? 1 : LINES_PER_BLOCK) * sizeof(uint32_t));
  if (!block->is_large) block->used_bytes = 0;
  block->crossing_object = ref_encode(NULL);
  /* The trace dirties again the cards that matter. */
  if (fate < FATE_COPY_OLD || !block_is_young(block))
    memset(card_of(memory), 0, (size_t)block->span * CARDS_PER_BLOCK);
}

static void condemn_young_block(Collection *collection, Block *block) {
  if (!block->is_large) collection->outcome.young_bytes += block->used_bytes;
  condemn(block, young_fate(&collection->plan, block));
}

static void condemn_candidate(Block *block, void *context) {
  Collection *collection = context;
  char *memory = block_memory(block);
  FOR_EACH_START(object, memory, memory + BLOCK_BYTES) {
    tasks_push(&candidates_objects, (uintptr_t)object);
  }
  collection->outcome.moved_old_bytes += block->used_bytes;
  space.old_used_bytes -= block->used_bytes;
  condemn(block, FATE_COPY_OLD);
  tasks_push(&condemned_blocks, (uintptr_t)block);
}

static void condemn_young(Collection *collection) {
  for (Block *block = space_next_in_state(space.blocks, STATE_YOUNG); block < space.end;
       block = space_next_in_state(block + block->span, STATE_YOUNG)) {
    condemn_young_block(collection, block);
    tasks_push(&condemned_blocks, (uintptr_t)block);
  }
  collection->outcome.candidate_work =
      candidates_take(collection->plan.candidate_work, condemn_candidate, collection);
}

/* A minor collection lets no old object die, as the host reports no root that it knows to be old.
 */
static void keep_candidates_objects(void) {
  while (tasks_count(&candidates_objects) > 0) tracer_object((Object *)*--candidates_objects.top);
  tasks_shrink(&candidates_objects);
  tracer_drain();
}

static void condemn_all(Collection *collection) {
  block_pool_clear(&old_pool);
  block_pool_clear(&fixed_pool);
  Evacuation evacuation = evacuation_begin(&collection->plan);
  Fate chains_fate = FATE_MARK_OLD; /* blocks that an object crosses between share one fate */
  FOR_EACH_USED_BLOCK(block) {
    if (block_is_young(block)) {
      condemn_young_block(collection, block);
      continue;
    }
    if (!block->crossing_object.bits)
      chains_fate = evacuation_takes(&evacuation, block) ? FATE_COPY_OLD : FATE_MARK_OLD;
    condemn(block, chains_fate);
  }
}

/* ---- Sweeping blocks ---- */

static void clear_stay_flags(const Block *block) {
  char *memory = block_memory(block);
  FOR_EACH_START(object, memory, memory + BLOCK_BYTES) {
    uint32_t flags = atomic_load_explicit(&object->flags, memory_order_relaxed);
    atomic_store_explicit(&object->flags, flags & ~(uint32_t)FLAG_STAYS, memory_order_relaxed);
  }
}

static void sweep_block(Collection *collection, Block *block) {
  Fate fate = fate_of(block_memory(block));
  block_set_fate(block, FATE_NONE);
  if (block_is_young(block) && !block->is_large)
    collection->outcome.kept_bytes += block->used_bytes;
  if (block->is_large ? !starts_test(block_memory(block)) : block->used_bytes == 0) {
    if (collection->plan.poisons) block_poison(block);
    space_free(block);
    return;
  }
  if (fate >= FATE_COPY_OLD) clear_stay_flags(block); /* of objects that could not be moved */
  if (fate == FATE_COPY_YOUNG || fate == FATE_MARK_YOUNG) {
    space_set_generation(block, GENERATION_SURVIVOR);
    return;
  }
  if (block_is_young(block)) space_set_generation(block, GENERATION_OLD);
  if (!block->is_large) block_pool_return(block);
}

static void sweep_condemned(Collection *collection) {
  CollectionOutcome *outcome = &collection->outcome;
  size_t old_bytes = outcome->promoted_bytes, young_bytes = outcome->aged_bytes;
  for (const Task *entry = condemned_blocks.base; entry < condemned_blocks.top; entry++) {
    Block *block = (Block *)*entry;
    sweep_block(collection, block);
    if (block->generation != GENERATION_FREE)
      *(block_is_young(block) ? &young_bytes : &old_bytes) += block_used_bytes(block);
  }
  condemned_blocks.top = condemned_blocks.base;
  space.old_used_bytes += old_bytes;
  outcome->live_bytes = space.old_used_bytes + young_bytes;
}

static void measure(CollectionOutcome *outcome, const Block *block) {
  outcome->live_bytes += block_used_bytes(block);
  if (block->generation == GENERATION_OLD && !block->is_large &&
      block->used_bytes <= BLOCK_BYTES / 2)
    outcome->sparse_waste_bytes += BLOCK_BYTES - block->used_bytes;
}

static void sweep_all(Collection *collection) {
  FOR_EACH_USED_BLOCK(block) {
    if (is_condemned(block_memory(block))) sweep_block(collection, block);
    if (block->generation != GENERATION_FREE) measure(&collection->outcome, block);
  }
  space.old_used_bytes = collection->outcome.live_bytes;
}

/* ---- The steps ---- */

static void begin(Collection *collection) {
  const CollectionPlan *plan = &collection->plan;
  survivor_pool.occupied_limit_bytes = old_pool.occupied_limit_bytes = plan->occupied_limit_bytes;
  packer_begin(plan->packed_run_bytes, plan->occupied_limit_bytes);
  tracer_begin(collection);
  pins_find(collection);
  if (plan->is_full) {
    condemn_all(collection);
  } else {
    condemn_young(collection);
    tracer_find_dirty_cards();
  }
  pins_trace();
  host_trace_roots(collection);
}

static void end(Collection *collection) {
  host_sweep_weak(collection);
  (collection->plan.is_full ? sweep_all : sweep_condemned)(collection);
  block_pool_clear(&survivor_pool);
  tracer_hand_over_remembered();
}

CollectionOutcome collection_run(CollectionPlan plan) {
  Collection collection = {.plan = plan};
  int64_t start_ns = os_thread_cpu_ns();
  begin(&collection);
  collection.outcome.fixed_ns = os_thread_cpu_ns() - start_ns;

  tracer_drain();
  keep_candidates_objects();
  PendingList pending = references_process(&collection);
  tracer_end(&collection.outcome);
  packer_end();
  end(&collection);
  if (pending.first) host_add_pending_references(pending.first, pending.last);
  return collection.outcome;
}

/* ---- For the host, which is the rest of the VM ---- */

bool collection_is_full(const Collection *collection) { return collection->plan.is_full; }

bool collection_keeps_interned(const Collection *collection) {
  return collection->plan.keeps_interned;
}

bool collection_changes_old(const Collection *collection) {
  return collection->plan.is_full || collection->outcome.moved_old_bytes > 0;
}

uint32_t collection_marking(const Collection *collection) { return collection->marking; }

bool collection_has_time(const Collection *collection) {
  return !collection->observe || os_monotonic_ns() < collection->deadline_ns;
}

void heap_observe_roots(void (*report)(Collection *observer, void *context), ObjectVisitor *visit,
                        void *context) {
  report(&(Collection){.plan.is_full = true, .observe = visit, .context = context}, context);
}

void collection_trace(Collection *collection, Object **root) {
  if (UNLIKELY(collection->observe)) {
    if (*root) collection->observe(*root, collection->context);
    return;
  }
  if (!is_condemned(*root)) return;
  Object *object = tracer_object(*root);
  if (object != *root) *root = object;
}

Object *collection_survivor(const Collection *collection, Object *object) {
  if (collection->marking) return object && marks_test(object) ? object : NULL;
  if (!is_condemned(object)) return object;
  if (fate_of(object) >= FATE_COPY_OLD && object->flags & FLAG_FORWARDED)
    return ref_decode((Ref){object->shape});
  return starts_test(object) ? object : NULL;
}

bool collection_is_young(UNUSED const Collection *collection, const Object *object) {
  Fate fate = fate_of(object);
  if (!is_condemned(object)) return state_of(object) == STATE_YOUNG;
  return fate == FATE_COPY_YOUNG || fate == FATE_MARK_YOUNG;
}

bool collection_settle(Collection *collection, const Object *object) {
  if (collection->marking && state_of(object) >= STATE_OLD)
    block_notes(block_of(object))->is_held = true;
  return fate_of(object) != FATE_REMEMBER && !collection_is_young(collection, object);
}
