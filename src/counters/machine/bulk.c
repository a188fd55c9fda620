/* Each operation here is done a second time, only to learn how many bytes it reads. */
#include "counters/machine/bulk.h"

#include "counters/cost/known_costs.h"
#include "counters/machine/caches.h"
#include "counters/machine/placement.h"

enum { STEP_BYTES = 32 };

typedef struct Bulk {
  const Visit *visit;
  const uint64_t *arguments;
} Bulk;

static Object *object_at(const Bulk *b, int slot) {
  return *(Object *const *)(b->arguments - slot);
}
static int32_t int_at(const Bulk *b, int slot) { return *(const int32_t *)(b->arguments - slot); }
static uint64_t count_at(const Bulk *b, int slot) { return (uint64_t)MAX(int_at(b, slot), 0); }

static bool is_array(const Object *object) {
  return object && object_shape(object)->kind >= SHAPE_REFERENCE_ARRAY;
}

static size_t element_bytes(const Object *array) {
  return is_array(array) ? (size_t)array_length(array) << object_shape(array)->element_shift : 0;
}

/* `which` is 0 or 1, for the two arrays that an operation may have. */
static void touch(const Bulk *b, int which, Object *object, size_t offset, size_t size_bytes) {
  uint32_t word = placement_locate(b->visit, object);
  AccessState *site = (AccessState *)visit_state(b->visit) + which;
  for (uint32_t line = word_line(word, offset); line <= word_line(word, offset + size_bytes - 1);
       line++)
    if (!caches_filter_has(&b->visit->machine->caches, line)) caches_access(b->visit, site, line);
}

static void touch_elements(const Bulk *b, int which, Object *array, size_t from,
                           size_t size_bytes) {
  if (size_bytes > 0 && from + size_bytes <= element_bytes(array))
    touch(b, which, array, sizeof(Array) + from, size_bytes);
}

/* The routines branch on the length, so one that differs from the last may be mispredicted. */
static void pay_for_bytes(const Bulk *b, size_t size_bytes) {
  AccessState *site = visit_state(b->visit);
  bool is_copy = b->visit->probe->detail == ROLE_COPY;
  visit_pay(b->visit, is_copy ? ITEM_NEW_COPY_LENGTH : ITEM_NEW_LENGTH,
            site->last_word != (uint32_t)size_bytes);
  site->last_word = (uint32_t)size_bytes;
  visit_pay(b->visit, is_copy ? ITEM_COPY_CALL : ITEM_BULK_CALL, 1);
  visit_pay(b->visit, is_copy ? ITEM_COPIED_32_BYTES : ITEM_BULK_32_BYTES, size_bytes / STEP_BYTES);
}

static void copy(const Bulk *b) {
  Object *from = object_at(b, 0), *to = object_at(b, 2);
  if (!is_array(from) || !is_array(to)) return;
  uint32_t shift = object_shape(from)->element_shift;
  size_t size_bytes = MIN(count_at(b, 4) << shift, element_bytes(from));
  pay_for_bytes(b, size_bytes);
  touch_elements(b, 0, from, count_at(b, 1) << shift, size_bytes);
  touch_elements(b, 1, to, count_at(b, 3) << shift, size_bytes);
}

static void compare(const Bulk *b, bool needs_same_length) {
  Object *left = object_at(b, 0), *right = object_at(b, 1);
  if (!left || !right) return;
  size_t limit = MIN(element_bytes(left), element_bytes(right)), same = 0;
  if (needs_same_length && element_bytes(left) != element_bytes(right)) limit = 0;
  while (same < limit && ELEMENTS(char, left)[same] == ELEMENTS(char, right)[same]) same++;
  if (limit > 0) pay_for_bytes(b, same);
  touch(b, 0, left, 0, sizeof(Array) + same);
  touch(b, 1, right, 0, sizeof(Array) + same);
}

static void search(const Bulk *b, size_t from, size_t to, const void *wanted, size_t wanted_bytes) {
  Object *text = object_at(b, 0);
  to = MIN(to, element_bytes(text));
  if (from >= to) return;
  const char *start = ELEMENTS(char, text) + from;
  const char *found = memmem(start, to - from, wanted, wanted_bytes);
  size_t size_bytes = found ? (size_t)(found - start) + wanted_bytes : to - from;
  pay_for_bytes(b, size_bytes);
  touch_elements(b, 0, text, from, size_bytes);
}

static void search_for_text(const Bulk *b, size_t from, size_t to, const Object *wanted,
                            size_t wanted_bytes) {
  if (wanted) search(b, from, to, ELEMENTS(char, wanted), MIN(wanted_bytes, element_bytes(wanted)));
}

/* An access with no object goes to native memory, which has only real addresses. */
static void access_by_offset(const Bulk *b) {
  Object *object = object_at(b, 0);
  uint64_t offset = b->arguments[-1];
  if (object)
    touch(b, 0, object,
          offset < sizeof(Array) + element_bytes(object) && is_array(object) ? offset : 0, 1);
}

/* The JDK's limbs are ints, of which a processor multiplies two by two at a time. */
static void multiply(const Bulk *b, uint64_t limb_products) {
  visit_pay(b->visit, ITEM_BULK_CALL, 1);
  visit_pay(b->visit, ITEM_LIMB_PRODUCT, (limb_products + 1) / 2);
}

void bulk_visit(const Visit *visit, const uint64_t *arguments) {
  const Bulk *b = &(Bulk){visit, arguments};
  switch (visit->probe->detail) {
  case ROLE_COPY: copy(b); break;
  case ROLE_EQUALS: compare(b, true); break;
  case ROLE_COMPARE: compare(b, false); break;
  case ROLE_FIND_BYTE:
    search(b, count_at(b, 2), count_at(b, 3), &(uint8_t){(uint8_t)int_at(b, 1)}, 1);
    break;
  case ROLE_FIND_CHAR:
    search(b, 2 * count_at(b, 2), 2 * count_at(b, 3), &(uint16_t){(uint16_t)int_at(b, 1)}, 2);
    break;
  case ROLE_FIND_TEXT: search_for_text(b, 0, SIZE_MAX, object_at(b, 1), SIZE_MAX); break;
  case ROLE_FIND_TEXT_FROM:
    search_for_text(b, count_at(b, 4), count_at(b, 1), object_at(b, 2), count_at(b, 3));
    break;
  case ROLE_PRODUCT: multiply(b, count_at(b, 1) * count_at(b, 3)); break;
  case ROLE_SQUARE: multiply(b, count_at(b, 1) * count_at(b, 1)); break;
  case ROLE_MONTGOMERY_PRODUCT: multiply(b, count_at(b, 3) * count_at(b, 3)); break;
  case ROLE_MONTGOMERY_SQUARE: multiply(b, count_at(b, 2) * count_at(b, 2)); break;
  default: access_by_offset(b); break;
  }
}
