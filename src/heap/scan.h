/* How the collector reads an object: its size, where its references are, and the collector's bits
 * in its header. Only the heap's own files include this. */
#pragma once

#include "heap/heap.h"

/* These header bits are set only during a collection, and only in blocks that it empties. */
enum {
  FLAG_FORWARDED = 0x4, /* the header's shape field holds a Ref to the copy */
  FLAG_STAYS = 0x8,     /* live, but pinned or without room for a copy */
};

_Static_assert(((FLAG_FORWARDED | FLAG_STAYS) & ~FLAGS_COLLECTOR_MASK) == 0,
               "the collector's bits");

extern ReferenceLayout reference_layout;

static inline size_t array_size_bytes(const Shape *shape, int32_t length) {
  return align_up(sizeof(Array) + ((size_t)length << shape->element_shift), OBJECT_ALIGNMENT);
}

static inline size_t shaped_size_bytes(const Object *object, const Shape *shape) {
  if (shape->kind >= SHAPE_REFERENCE_ARRAY) return array_size_bytes(shape, array_length(object));
  if (UNLIKELY(shape->kind == SHAPE_EXTENDED)) return ((const ExtendedObject *)object)->size_bytes;
  return shape->instance_bytes;
}

static inline size_t object_padded_bytes(const Object *object) {
  return padded_bytes(shaped_size_bytes(object, object_shape(object)));
}

static inline bool shape_is_reference(const Shape *shape) {
  return shape->kind >= SHAPE_SOFT_REFERENCE && shape->kind <= SHAPE_PHANTOM_REFERENCE;
}

static inline Ref *referent_slot(Object *reference) {
  return &FIELD_AT(Ref, reference, reference_layout.referent);
}

/* Calls `visit` for each run of reference slots, a Reference's referent included. */
static ALWAYS_INLINE void object_visit_slots(Object *object,
                                             void (*visit)(Ref *first, size_t count, void *context),
                                             void *context) {
  const Shape *shape = object_shape(object);
  if (shape->kind == SHAPE_REFERENCE_ARRAY) {
    visit(ELEMENTS(Ref, object), (size_t)array_length(object), context);
    return;
  }
  for (uint32_t i = 0; i < shape->run_count; i++)
    visit(&FIELD_AT(Ref, object, shape->runs[i].offset), shape->runs[i].count, context);
  if (shape->kind == SHAPE_EXTENDED)
    visit(&FIELD_AT(Ref, object, shape->instance_bytes), ((ExtendedObject *)object)->tail_ref_count,
          context);
  if (shape_is_reference(shape)) visit(referent_slot(object), 1, context);
}
