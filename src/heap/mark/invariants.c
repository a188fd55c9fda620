/* Checks every slot of the old generation against what a marking cycle promises of it. */
#include "heap/mark/invariants.h"

#include "heap/scan.h"
#include "heap/space/cards.h"
#include "heap/space/start_bits.h"
#include "heap/trace/candidates.h"

static void check_marked_slots(Ref *first, size_t count, void *context) {
  Object *holder = context;
  if (shape_is_reference(object_shape(holder)) && first == referent_slot(holder)) return;
  for (Ref *slot = first; slot < first + count; slot++) {
    const Object *target = ref_load(slot);
    if (state_of(target) < STATE_OLD || marks_test(target)) continue;
    ASSERT(*card_of(slot) || block_notes(block_of(slot))->rescan_cards & card_bit(slot),
           "marked %p (shape %#x) holds unmarked %p at offset %td, and no card says so", context,
           holder->shape, (void *)target, (char *)slot - (char *)holder);
  }
}

static void check_marked(Object *object, UNUSED void *context) {
  if (state_of(object) < STATE_OLD || !marks_test(object)) return;
  const Object *keep_alive = object_shape(object)->keep_alive;
  ASSERT(!keep_alive || marks_test(keep_alive), "marked %p has the unmarked keep-alive %p",
         (void *)object, (void *)keep_alive);
  object_visit_slots(object, check_marked_slots, object);
}

void verify_marking(void) { heap_walk(check_marked, NULL); }

static void check_remembered_slots(Ref *first, size_t count, void *context) {
  const Object *holder = context;
  for (Ref *slot = first; slot < first + count; slot++) {
    const Object *target = ref_load(slot);
    if (state_of(target) != STATE_CANDIDATE || block_of(slot) == block_of(target)) continue;
    ASSERT(*card_of(slot) || candidates_know(slot),
           "%p (shape %#x) holds %p at offset %td, which its candidate does not remember", context,
           holder->shape, (void *)target, (char *)slot - (char *)holder);
  }
}

static void check_remembered(Object *object, UNUSED void *context) {
  if (state_of(object) >= STATE_OLD) object_visit_slots(object, check_remembered_slots, object);
}

void verify_remembered_sets(void) { heap_walk(check_remembered, NULL); }
