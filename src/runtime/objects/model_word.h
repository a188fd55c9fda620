/* In a --cost run each object has a word for its address on the model machine
 * (counters/machine/placement.h). It is the last four of Shape.instance_bytes: in an array's header
 * they are unused anyway, and an instance is made longer. So every field stays where it is in any
 * other run, and the sizes that programs and profiles see leave the addition out. */
#pragma once

#include "base/options.h"
#include "heap/object.h"

enum { MODEL_WORD_OFFSET = -(int)sizeof(uint32_t) }; /* from the end of instance_bytes */

_Static_assert(offsetof(Array, unused) == sizeof(Array) + MODEL_WORD_OFFSET, "an array's is free");

static inline uint32_t model_word_added_bytes(void) {
  return options.count_cost ? OBJECT_ALIGNMENT : 0;
}

static inline uint32_t shape_counted_bytes(const Shape *instance_shape) {
  return instance_shape->instance_bytes - model_word_added_bytes();
}

static inline size_t object_counted_bytes(const Object *object) {
  bool is_array = object_shape(object)->kind >= SHAPE_REFERENCE_ARRAY;
  return object_size_bytes(object) - (is_array ? 0 : model_word_added_bytes());
}

static inline uint32_t *model_word_address(const Object *object) {
  return &FIELD_AT(uint32_t, object, object_shape(object)->instance_bytes + MODEL_WORD_OFFSET);
}

static inline uint32_t model_word(const Object *object) {
  return LOAD_RELAXED(model_word_address(object));
}

static inline void model_word_set(Object *object, uint32_t word) {
  STORE_RELAXED(model_word_address(object), word);
}
