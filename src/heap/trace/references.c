/* Decides which referents are dead, and lists their References for the JDK's handler thread. */
#include "heap/trace/references.h"

#include "base/memory/arena.h"
#include "base/stats.h"
#include "heap/scan.h"
#include "heap/trace/tracer.h"

typedef LIST(Object *) ObjectList;

STAT(references_cleared, "heap", "references cleared");

static bool is_stale(const CollectionPlan *plan, const Object *soft_reference) {
  int64_t last_use_ms =
      LOAD_RELAXED(&FIELD_AT(int64_t, soft_reference, reference_layout.timestamp));
  return reference_layout.clock && *reference_layout.clock - last_use_ms > plan->soft_lifetime_ms;
}

bool reference_may_clear(const CollectionPlan *plan, Object *reference, const Shape *shape) {
  if (plan->clearing == CLEAR_NOTHING) return false;
  if (shape->kind == SHAPE_SOFT_REFERENCE)
    return plan->clearing == CLEAR_ALL ||
           (plan->clearing == CLEAR_STALE_SOFT && is_stale(plan, reference));
  /* A FinalReference that has been handed over keeps its referent for the finalizer. */
  return shape->kind != SHAPE_FINAL_REFERENCE || !object_get(reference, reference_layout.next);
}

static void add_pending(PendingList *pending, Object *reference) {
  object_set(reference, reference_layout.discovered, pending->first);
  pending->first = reference;
  if (!pending->last) pending->last = reference;
  stat_add(&references_cleared, 1);
}

static void set_referent(const Collection *collection, Object *reference, Object *referent) {
  *referent_slot(reference) = ref_encode(referent);
  if (referent && collection_is_young(collection, referent)) card_mark(referent_slot(reference));
}

/* Points a Reference at its referent's new place, if that has survived. */
static bool follow_referent(const Collection *collection, Object *reference) {
  Object *referent = collection_survivor(collection, ref_load(referent_slot(reference)));
  if (referent) set_referent(collection, reference, referent);
  return referent != NULL;
}

void reference_clear(PendingList *pending, Object *reference) {
  *referent_slot(reference) = ref_encode(NULL);
  add_pending(pending, reference);
}

void reference_hand_to_finalizer(PendingList *pending, Object *reference) {
  object_set(reference, reference_layout.next, reference); /* marks it as handed over */
  add_pending(pending, reference);
}

static void resurrect(const Collection *collection, PendingList *pending, Object *reference) {
  set_referent(collection, reference, tracer_object(ref_load(referent_slot(reference))));
  reference_hand_to_finalizer(pending, reference);
}

PendingList references_process(const Collection *collection) {
  PendingList pending = {0};
  Arena arena = {0};
  ObjectList finals = {0}, phantoms = {0};
  /* The objects that finalizers will need may hold further References, hence the rounds. A round
   * judges all its References before it resurrects any referent. */
  do {
    finals.count = 0;
    for (Object *reference; (reference = tracer_take_discovered());) { /* met by the trace */
      if (follow_referent(collection, reference)) continue;
      switch (object_shape(reference)->kind) {
      case SHAPE_FINAL_REFERENCE: LIST_PUSH(&arena, &finals, reference); break;
      case SHAPE_PHANTOM_REFERENCE: LIST_PUSH(&arena, &phantoms, reference); break;
      default: reference_clear(&pending, reference); break;
      }
    }
    for (uint32_t i = 0; i < finals.count; i++) resurrect(collection, &pending, finals.items[i]);
    tracer_drain();
  } while (finals.count > 0);

  for (uint32_t i = 0; i < phantoms.count; i++)
    if (!follow_referent(collection, phantoms.items[i]))
      reference_clear(&pending, phantoms.items[i]);
  arena_free(&arena);
  if (reference_layout.clock) *reference_layout.clock = collection->plan.clock_ms;
  return pending;
}
