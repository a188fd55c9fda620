/* System.arraycopy. Nearly every call is in bounds and between arrays of one class; that case is
 * decided in a few compares, and all the rest is out of line.
 *
 * A long copy goes in parts, so that no pause has to wait for all of it. The runtime polls between
 * them. Optimized code cannot, so its copy gives up, and is done again after a deoptimization. */
#include "heap/host.h"
#include "runtime/exception.h"
#include "runtime/objects/objects.h"

#define PART_BYTES (256 * KB)

/* A copy in bounds, between arrays with elements of one size. */
typedef struct Copy {
  const Object *from;
  Object *to;
  int32_t from_index, to_index, count;
} Copy;

static ALWAYS_INLINE bool is_in_bounds(const Object *array, int32_t index, int32_t count) {
  return (index | count) >= 0 && count <= array_length(array) - index;
}

static ALWAYS_INLINE void move_elements(const Shape *shape, const Object *from, int32_t from_index,
                                        Object *to, int32_t to_index, int32_t count) {
  if (shape->kind == SHAPE_REFERENCE_ARRAY) {
    refs_move(ELEMENTS(Ref, to) + to_index, ELEMENTS(Ref, from) + from_index, (size_t)count);
  } else {
    uint32_t shift = shape->element_shift;
    memmove(ELEMENTS(char, to) + ((size_t)to_index << shift),
            ELEMENTS(char, from) + ((size_t)from_index << shift), (size_t)count << shift);
  }
}

static ALWAYS_INLINE bool is_long(const Shape *shape, int32_t count) {
  return UNLIKELY((size_t)count << shape->element_shift > LONG_COPY_BYTES);
}

static void move_part(Copy copy, int32_t offset, int32_t count) {
  const Shape *shape = object_shape(copy.to);
  int32_t from_index = copy.from_index + offset, to_index = copy.to_index + offset;
  if (shape->kind == SHAPE_REFERENCE_ARRAY)
    heap_move_many_refs(ELEMENTS(Ref, copy.to) + to_index, ELEMENTS(Ref, copy.from) + from_index,
                        (size_t)count);
  else
    move_elements(shape, copy.from, from_index, copy.to, to_index, count);
}

/* Without `may_poll` it gives up if a pause is waiting and much is left. A copy within one array
 * cannot be done twice, so that gives up before it starts. */
static NOINLINE bool move_in_parts(Copy copy, bool may_poll) {
  uint32_t shift = object_shape(copy.to)->element_shift;
  bool is_within = copy.from == copy.to, goes_down = is_within && copy.to_index > copy.from_index;
  for (int32_t left = copy.count; left > 0;) {
    if (may_poll) {
      host_poll();
    } else if ((size_t)left << shift > UNPOLLED_COPY_BYTES &&
               (is_within || current_thread->attention & ATTENTION_STOP)) {
      return false;
    }
    int32_t count = MIN(left, (int32_t)(PART_BYTES >> shift));
    move_part(copy, goes_down ? left - count : copy.count - left, count);
    left -= count;
  }
  return true;
}

static const char *element_word(const Class *array_class) {
  const Class *component = array_class->component;
  return class_is_primitive(component) ? type_name(component->type) : "object array";
}

static bool check_types(Thread *thread, const Class *from, const Class *to) {
  if (!class_is_array(from) || !class_is_array(to))
    return fail_with(thread, KNOWN_ArrayStoreException, "arraycopy: %s type %s is not an array",
                     class_is_array(from) ? "destination" : "source",
                     class_java_name(class_is_array(from) ? to : from).text);
  if (from->component->type == to->component->type) return true;
  return fail_with(thread, KNOWN_ArrayStoreException,
                   "arraycopy: type mismatch: can not copy %s[] into %s[]", element_word(from),
                   element_word(to));
}

static void throw_bad_index(Thread *thread, const char *what, int64_t index, const Object *array) {
  throw_format(thread, KNOWN_ArrayIndexOutOfBoundsException,
               "arraycopy: %s index %lld out of bounds for %s[%d]", what, (long long)index,
               element_word(object_class(array)), array_length(array));
}

static bool check_bounds(Thread *thread, const Object *from, int32_t from_index, const Object *to,
                         int32_t to_index, int32_t count) {
  if (from_index < 0) {
    throw_bad_index(thread, "source", from_index, from);
  } else if (to_index < 0) {
    throw_bad_index(thread, "destination", to_index, to);
  } else if (count < 0) {
    throw_format(thread, KNOWN_ArrayIndexOutOfBoundsException, "arraycopy: length %d is negative",
                 count);
  } else if (!is_in_bounds(from, from_index, count)) {
    throw_bad_index(thread, "last source", (int64_t)from_index + count, from);
  } else if (!is_in_bounds(to, to_index, count)) {
    throw_bad_index(thread, "last destination", (int64_t)to_index + count, to);
  } else {
    return true;
  }
  return false;
}

static void throw_bad_element(Thread *thread, const Class *from, const Class *to) {
  if (class_is_subtype(to, from)) {
    throw_format(thread, KNOWN_ArrayStoreException,
                 "arraycopy: element type mismatch: can not cast one of the elements of %s[] to "
                 "the type of the destination array, %s",
                 class_java_name(from).text, class_java_name(to).text);
  } else {
    throw_format(thread, KNOWN_ArrayStoreException,
                 "arraycopy: type mismatch: can not copy %s[] into %s[]",
                 class_java_name(from).text, class_java_name(to).text);
  }
}

/* How many of the first references are null or of the class. Neighbours mostly have one class. */
static size_t count_instances(const Ref *refs, size_t count, const Class *wanted) {
  MetaRef last_good = meta_ref(wanted);
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    if (UNLIKELY(!refs[i].bits)) continue;
    const Object *element = ref_decode(refs[i]);
    if (LIKELY(element->shape == last_good)) continue;
    if (!class_is_subtype(object_class(element), wanted)) return i;
    last_good = element->shape;
  }
  return count;
}

/* The arrays differ in class, so they do not overlap. Elements before a bad one stay copied. They
 * go by way of a buffer, so that what is stored is what was checked, and has one barrier. */
static bool copy_checking_each(Copy copy, bool may_poll) {
  enum { BUFFER_LENGTH = 128, PART_LENGTH = PART_BYTES / sizeof(Ref) };
  if (!may_poll && copy.count > (int32_t)(UNPOLLED_COPY_BYTES / sizeof(Ref))) return false;
  for (size_t done = 0; done < (size_t)copy.count; done += BUFFER_LENGTH) {
    if (may_poll && done > 0 && done % PART_LENGTH == 0) host_poll();
    Ref buffer[BUFFER_LENGTH];
    size_t count = MIN((size_t)copy.count - done, BUFFER_LENGTH);
    refs_move_raw(buffer, ELEMENTS(Ref, copy.from) + copy.from_index + done, count);
    size_t good = count_instances(buffer, count, object_class(copy.to)->component);
    refs_move(ELEMENTS(Ref, copy.to) + copy.to_index + done, buffer, good);
    if (good < count) return false;
  }
  return true;
}

static NOINLINE bool copy_between_classes(Copy copy, bool may_poll) {
  const Class *to_class = object_class(copy.to);
  if (to_class->shape.kind != SHAPE_REFERENCE_ARRAY ||
      object_shape(copy.from)->kind != SHAPE_REFERENCE_ARRAY ||
      !is_in_bounds(copy.from, copy.from_index, copy.count) ||
      !is_in_bounds(copy.to, copy.to_index, copy.count))
    return false;
  if (!class_is_subtype(object_class(copy.from), to_class))
    return copy_checking_each(copy, may_poll);
  if (is_long(&to_class->shape, copy.count)) return move_in_parts(copy, may_poll);
  move_elements(&to_class->shape, copy.from, copy.from_index, copy.to, copy.to_index, copy.count);
  return true;
}

static ALWAYS_INLINE bool try_copy(const Object *from, int32_t from_index, Object *to,
                                   int32_t to_index, int32_t count, bool may_poll) {
  if (UNLIKELY(!from || !to)) return false;
  if (from->shape != to->shape)
    return copy_between_classes((Copy){from, to, from_index, to_index, count}, may_poll);
  if (UNLIKELY(!class_is_array(object_class(to)) || !is_in_bounds(from, from_index, count) ||
               !is_in_bounds(to, to_index, count)))
    return false;
  if (is_long(object_shape(to), count))
    return move_in_parts((Copy){from, to, from_index, to_index, count}, may_poll);
  move_elements(object_shape(to), from, from_index, to, to_index, count);
  return true;
}

static NOINLINE bool try_any_copy(const Object *from, int32_t from_index, Object *to,
                                  int32_t to_index, int32_t count) {
  return try_copy(from, from_index, to, to_index, count, false);
}

/* Most copies of references are those of a small list or of a call's arguments. */
bool array_try_copy(const Object *from, int32_t from_index, Object *to, int32_t to_index,
                    int32_t count) {
  if (!from || !to || from->shape != to->shape || (uint32_t)count > FEW_REFS ||
      object_shape(to)->kind != SHAPE_REFERENCE_ARRAY || !is_in_bounds(from, from_index, count) ||
      !is_in_bounds(to, to_index, count))
    return try_any_copy(from, from_index, to, to_index, count);
  refs_move_few(ELEMENTS(Ref, to) + to_index, ELEMENTS(Ref, from) + from_index, (size_t)count);
  return true;
}

static NOINLINE void throw_for_copy(Thread *thread, const Object *from, int32_t from_index,
                                    const Object *to, int32_t to_index, int32_t count) {
  if (!from || !to) {
    throw_new(thread, KNOWN_NullPointerException);
  } else if (check_types(thread, object_class(from), object_class(to)) &&
             check_bounds(thread, from, from_index, to, to_index, count)) {
    throw_bad_element(thread, object_class(from)->component, object_class(to)->component);
  }
}

void array_copy(Thread *thread, Object *from, int32_t from_index, Object *to, int32_t to_index,
                int32_t count) {
  if (UNLIKELY(!try_copy(from, from_index, to, to_index, count, true)))
    throw_for_copy(thread, from, from_index, to, to_index, count);
}
