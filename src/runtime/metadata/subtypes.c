/* Subtype tests, and their tables. A class has its first superclasses in an array by depth (the
 * display), and all its other ("distant") supertypes in a hash set. */
#include "runtime/metadata/subtypes.h"

#include <frameclear.h>

enum { SMALL_SET_SIZE = 128 };

/* An open-addressed set of classes, probed linearly from a class's `hash`. */
typedef struct ClassSet {
  MetaRef *entries;
  uint32_t mask;
  uint32_t count;
} ClassSet;

/* The entry that holds `class`, or the empty one where it would go. */
static MetaRef *probe(MetaRef *entries, uint32_t mask, const Class *class) {
  uint32_t at = class->hash & mask;
  while (entries[at] && entries[at] != meta_ref(class)) at = (at + 1) & mask;
  return &entries[at];
}

/* `check_offset` is where `super` lies in a subclass's display, if it lies in displays at all. */
FRAMECLEAR_EXEMPT bool class_is_subtype(const Class *class, const Class *super) {
  if (FIELD_AT(const MetaRef, class, super->check_offset) == meta_ref(super)) return true;
  if (class_is_in_display(super)) return false;
  return class == super || *probe(meta_address(class->supertype_set), class->supertype_mask, super);
}

FRAMECLEAR_EXEMPT bool object_is_instance(const Object *object, const Class *class) {
  return object && class_is_subtype(object_class(object), class);
}

/* The size of a set that holds `count` classes, and is at most two thirds full. */
static uint32_t size_for(size_t count) {
  uint32_t size = 2;
  while (2 * (size_t)size < 3 * count) size *= 2;
  return size;
}

static void add(ClassSet *set, const Class *class) {
  if (class_is_in_display(class)) return;
  MetaRef *entry = probe(set->entries, set->mask, class);
  set->count += !*entry;
  *entry = meta_ref(class);
}

static void add_with_supertypes(ClassSet *set, const Class *class) {
  add(set, class);
  const Class *super;
  for (uint32_t at = 0; (super = next_distant_supertype(class, &at));) add(set, super);
}

/* Arrays are covariant: T[] is a supertype of S[] for each supertype T of S. */
static void add_covariant(ClassSet *set, const Class *component) {
  const Class *last = meta_address(component->display[DISPLAY_SIZE - 1]);
  if (last && last != component) add(set, last->array_class);
  const Class *super;
  for (uint32_t at = 0; (super = next_distant_supertype(component, &at));)
    add(set, super->array_class);
}

static size_t supertype_bound(const Class *class) {
  size_t bound = class->super->supertype_mask + 1;
  for (uint32_t i = 0; i < class->interface_count; i++)
    bound += class->interfaces[i]->supertype_mask + 1;
  return class->component ? bound + class->component->supertype_mask + 1 : bound;
}

/* Most classes add nothing to their superclass's set, and share it. */
FRAMECLEAR_EXEMPT NOINLINE static void build_set(Class *class) {
  const Class *super = class->super;
  class->supertype_set = super->supertype_set;
  class->supertype_mask = super->supertype_mask;
  if (!class->interface_count && class_is_in_display(super)) return;

  MetaRef small[SMALL_SET_SIZE];
  uint32_t size = size_for(supertype_bound(class));
  ClassSet all = {size <= SMALL_SET_SIZE ? memset(small, 0, size * sizeof(MetaRef))
                                         : checked_calloc(size, sizeof(MetaRef)),
                  size - 1, 0};
  add_with_supertypes(&all, super);
  uint32_t inherited_count = all.count;
  for (uint32_t i = 0; i < class->interface_count; i++)
    add_with_supertypes(&all, class->interfaces[i]);
  if (class->component) add_covariant(&all, class->component);

  if (all.count > inherited_count || !class_is_in_display(super)) {
    ClassSet set = {.mask = size_for(all.count) - 1};
    set.entries = META_NEW(&class->lifetime->data, MetaRef, set.mask + 1);
    for (uint32_t i = 0; i < size; i++)
      if (all.entries[i]) add(&set, meta_address(all.entries[i]));
    class->supertype_set = meta_ref(set.entries);
    class->supertype_mask = set.mask;
  }
  if (all.entries != small) free(all.entries);
}

/* The display of S[] is Object, then the array class of each entry of S's own. */
static void build_display(Class *class) {
  const Class *component = class->component;
  if (class->super) memcpy(class->display, class->super->display, sizeof class->display);
  for (uint32_t i = 0; component && i + 1 < DISPLAY_SIZE; i++) {
    const Class *entry = meta_address(component->display[i]);
    if (entry && entry != component) class->display[i + 1] = meta_ref(entry->array_class);
  }
  uint32_t depth = 0;
  while (depth < DISPLAY_SIZE && class->display[depth]) depth++;
  if (depth == DISPLAY_SIZE || class_is_interface(class) ||
      (component && !class_is_in_display(component))) {
    class->check_offset = offsetof(Class, never); /* a word that matches no class */
  } else {
    class->display[depth] = meta_ref(class);
    class->check_offset = offsetof(Class, display) + depth * sizeof(MetaRef);
  }
}

void subtypes_build_tables(Class *class) {
  /* Many loaders may define classes of one name, so the address is mixed in too. */
  class->hash = (class->name->hash ^ meta_ref(class->lifetime)) * 0x9e3779b1U >> 8;
  build_display(class);
  if (class->super) {
    build_set(class);
  } else {
    class->supertype_set = meta_ref(&class->never);
  }
}

Class *class_direct_supertype(const Class *class, const Symbol *name) {
  for (uint32_t i = 0; i < class->interface_count; i++)
    if (class->interfaces[i]->name == name) return class->interfaces[i];
  return class->super && class->super->name == name ? class->super : NULL;
}
