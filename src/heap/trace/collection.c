/* The steps of a collection. It condemns blocks, giving each a Fate: whether its live objects are
 * marked in place or copied out, and whether they end up young or old. It then traces from the
 * roots, and sweeps the condemned blocks, freeing those in which nothing is left. */
#include "heap/trace/collection.h"

#include "heap/scan.h"
#include "heap/space/holes.h"
#include "heap/space/packer.h"
#include "heap/trace/evacuation.h"
#include "heap/trace/pins.h"
#include "heap/trace/references.h"
#include "heap/trace/tracer.h"

enum { POISON = 0xdb };

uint8_t block_fates[HEAP_LIMIT >> BLOCK_SHIFT];

static uint8_t *fate_entry(const Block *block) {
  return &block_fates[(uintptr_t)block_memory(block) >> BLOCK_SHIFT];
}

/* ---- Condemning blocks ---- */

static Fate young_fate(const CollectionPlan *plan, const Block *block) {
  if (plan->promotes_in_place) return FATE_MARK_OLD;
  if (block->generation == GENERATION_EDEN && !plan->is_full && !plan->promotes_eden)
    return block->is_large ? FATE_MARK_YOUNG : FATE_COPY_YOUNG;
  return block->is_large ? FATE_MARK_OLD : FATE_COPY_OLD;
}

static void condemn(Block *block, Fate fate) {
  char *memory = block_memory(block);
  *fate_entry(block) = fate;                /* the fates that mark sort below FATE_COPY_OLD */
  if (block->generation != GENERATION_EDEN) /* the bits of objects' starts serve as mark bits */
    memset(starts_word(memory), 0, (block->is_large ? 1 : LINES_PER_BLOCK) * sizeof(uint32_t));
  if (!block->is_large) block->used_bytes = 0;
  block->crossing_object = ref_encode(NULL);
  /* The trace dirties again the cards that matter. */
  if (fate < FATE_COPY_OLD || !block_is_young(block))
    memset(card_of(memory), 0, (size_t)block->span * CARDS_PER_BLOCK);
}

static bool has_dirty_card(const Block *block) {
  const uint64_t *words = (const uint64_t *)card_of(block_memory(block));
  uint64_t any = 0;
  for (size_t i = 0; i < CARDS_PER_BLOCK / sizeof(uint64_t); i++) any |= words[i];
  return any != 0;
}

static void condemn_young_block(Collection *collection, Block *block) {
  if (!block->is_large) collection->outcome.young_bytes += block->used_bytes;
  condemn(block, young_fate(&collection->plan, block));
}

static void condemn_young(Collection *collection) {
  FOR_EACH_USED_BLOCK(block) {
    if (block_is_young(block)) {
      condemn_young_block(collection, block);
    } else if (!block->is_large ||
               object_shape(block_large_object(block))->kind != SHAPE_PRIMITIVE_ARRAY) {
      for (Block *part = block; part < block + block->span; part++)
        if (has_dirty_card(part)) tracer_cards(part);
    }
  }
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

static void poison(const Block *block) {
  memset(block_memory(block), POISON, block->is_large ? sizeof(Array) : BLOCK_BYTES);
}

static void clear_stay_flags(const Block *block) {
  char *memory = block_memory(block);
  FOR_EACH_START(object, memory, memory + BLOCK_BYTES) {
    uint32_t flags = atomic_load_explicit(&object->flags, memory_order_relaxed);
    atomic_store_explicit(&object->flags, flags & ~(uint32_t)FLAG_STAYS, memory_order_relaxed);
  }
}

static void sweep_block(const CollectionPlan *plan, Block *block, Fate fate) {
  if (block->is_large ? !starts_test(block_memory(block)) : block->used_bytes == 0) {
    if (plan->poisons) poison(block);
    space_free(block);
    return;
  }
  if (fate >= FATE_COPY_OLD) clear_stay_flags(block); /* of objects that could not be moved */
  if (fate == FATE_COPY_YOUNG || fate == FATE_MARK_YOUNG) {
    space_set_generation(block, GENERATION_SURVIVOR);
    return;
  }
  if (block_is_young(block)) space_set_generation(block, GENERATION_OLD);
  if (block->is_large) return;
  block_pool_offer(block->generation == GENERATION_FIXED ? &fixed_pool : &old_pool, block);
}

static void measure(CollectionOutcome *outcome, const Block *block) {
  outcome->live_bytes += block_used_bytes(block);
  if (block->generation == GENERATION_OLD && !block->is_large &&
      block->used_bytes <= BLOCK_BYTES / 2)
    outcome->sparse_waste_bytes += BLOCK_BYTES - block->used_bytes;
}

static void sweep_all(Collection *collection) {
  FOR_EACH_USED_BLOCK(block) {
    Fate fate = *fate_entry(block);
    if (fate != FATE_NONE) {
      *fate_entry(block) = FATE_NONE;
      if (block_is_young(block) && !block->is_large)
        collection->outcome.kept_bytes += block->used_bytes;
      sweep_block(&collection->plan, block, fate);
    }
    if (block->generation != GENERATION_FREE) measure(&collection->outcome, block);
  }
  block_pool_clear(&survivor_pool);
}

CollectionOutcome collection_run(CollectionPlan plan) {
  Collection collection = {.plan = plan};
  survivor_pool.occupied_limit_bytes = old_pool.occupied_limit_bytes = plan.occupied_limit_bytes;
  packer_begin(plan.packed_run_bytes, plan.occupied_limit_bytes);
  tracer_begin(&collection);
  pins_find(&collection);
  if (plan.is_full)
    condemn_all(&collection);
  else
    condemn_young(&collection);

  pins_trace();
  host_trace_roots(&collection);
  tracer_drain();
  PendingList pending = references_process(&collection);
  tracer_end(&collection.outcome);
  packer_end();

  host_sweep_weak(&collection);
  sweep_all(&collection);
  if (pending.first) host_add_pending_references(pending.first, pending.last);
  return collection.outcome;
}

/* ---- For the host, which is the rest of the VM ---- */

bool collection_is_full(const Collection *collection) { return collection->plan.is_full; }

void heap_observe_roots(void (*report)(Collection *observer, void *context), ObjectVisitor *visit,
                        void *context) {
  report(&(Collection){.plan.is_full = true, .observe = visit, .context = context}, context);
}

void collection_trace(Collection *collection, Object **root) {
  if (UNLIKELY(collection->observe)) {
    if (*root) collection->observe(*root, collection->context);
    return;
  }
  if (fate_of(*root) == FATE_NONE) return;
  Object *object = tracer_object(*root);
  if (object != *root) *root = object;
}

Object *collection_survivor(UNUSED const Collection *collection, Object *object) {
  Fate fate = fate_of(object);
  if (fate == FATE_NONE) return object;
  if (fate >= FATE_COPY_OLD && object->flags & FLAG_FORWARDED)
    return ref_decode((Ref){object->shape});
  return starts_test(object) ? object : NULL;
}

bool collection_is_young(UNUSED const Collection *collection, const Object *object) {
  Fate fate = fate_of(object);
  if (fate == FATE_NONE) return block_is_young(block_of(object));
  return fate == FATE_COPY_YOUNG || fate == FATE_MARK_YOUNG;
}
