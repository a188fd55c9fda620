/* Finds the JDK's caches of Integer and Long boxes. */
#include "jit/deopt/boxes.h"

#include "runtime/classes/load/loader.h"
#include "runtime/objects/objects.h"

const Field *box_field(const Class *class) { /* its one instance field, `value` */
  const Field *field = class->fields;
  while (field_is_static(field)) field++;
  return field;
}

Object *box_cache(const Class *class) {
  bool is_int = box_field(class)->type == TYPE_INT;
  const Class *holder =
      loader_find_loaded(loader_boot(), is_int ? SYMBOL("java/lang/Integer$IntegerCache")
                                               : SYMBOL("java/lang/Long$LongCache"));
  if (!holder || !class_is_initialized(holder)) return NULL;
  const Field *field =
      class_declared_field(holder, SYMBOL("cache"),
                           is_int ? SYMBOL("[Ljava/lang/Integer;") : SYMBOL("[Ljava/lang/Long;"));
  Object *cache = field ? ref_load(field_static_address(field)) : NULL;
  return cache && array_length(cache) == CACHED_BOX_COUNT ? cache : NULL;
}

Object *box_share(Object *box) { /* returns the cache's box of the same value, if there is one */
  Value value;
  int64_t number = value_unbox(box, &value) == TYPE_INT ? value.i : value.j;
  uint64_t index = (uint64_t)number - (uint64_t)LEAST_CACHED_BOX;
  return index < CACHED_BOX_COUNT ? array_get(box_cache(object_class(box)), (int32_t)index) : box;
}
