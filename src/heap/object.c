/* The sizes and summaries of shapes (objects' layouts), and copying references with the barrier. */
#include "heap/scan.h"

ReferenceLayout reference_layout;

void heap_set_reference_layout(ReferenceLayout layout) { reference_layout = layout; }

void shape_summarize(Shape *shape) {
  bool fits = shape->kind == SHAPE_INSTANCE && shape->instance_bytes <= 64 * sizeof(Ref);
  uint64_t mask = fits; /* bit 0 marks the mask as valid; bit n is a reference at offset 4n */
  for (uint32_t i = 0; fits && i < shape->run_count; i++)
    mask |= ((UINT64_C(1) << shape->runs[i].count) - 1) << shape->runs[i].offset / sizeof(Ref);
  shape->slot_mask = mask;
}

size_t object_size_bytes(const Object *object) {
  return shaped_size_bytes(object, object_shape(object));
}

static ALWAYS_INLINE void move_all(Ref *to, const Ref *from, size_t count) {
  if ((uintptr_t)to - (uintptr_t)from >= count * sizeof(Ref)) {
    for (; count > FEW_REFS; count -= FEW_REFS, to += FEW_REFS, from += FEW_REFS)
      refs_move_few_raw(to, from, FEW_REFS);
  } else {
    for (; count > FEW_REFS; count -= FEW_REFS)
      refs_move_few_raw(to + count - FEW_REFS, from + count - FEW_REFS, FEW_REFS);
  }
  if (count > 0) refs_move_few_raw(to, from, count);
}

void refs_move_raw(Ref *to, const Ref *from, size_t count) { move_all(to, from, count); }

static ALWAYS_INLINE void mark_cards(const Ref *to, size_t count) {
  uint8_t *first = card_of(to), *last = card_of(to + count - 1);
  *first = *last = CARD_DIRTY;
  if (last - first > 1) memset(first, CARD_DIRTY, (size_t)(last - first));
}

void refs_move(Ref *to, const Ref *from, size_t count) {
  if (count == 0) return;
  move_all(to, from, count);
  mark_cards(to, count);
}

void refs_fill(Ref *to, const Object *value, size_t count) {
  uint32_t bits = ref_encode(value).bits;
  size_t done = 0;
  for (; done + 4 <= count; done += 4)
    *(volatile FourRefs *)(to + done) = (FourRefs){bits, bits, bits, bits};
  for (; done < count; done++) *(volatile OneRef *)(to + done) = bits;
  if (value && count > 0) mark_cards(to, count);
}
