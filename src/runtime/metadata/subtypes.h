/* The tables behind class_is_subtype, which class.h lays out: a display of the superclasses, and a
 * hashed set of all other supertypes. They never change once the class is published. */
#pragma once

#include "runtime/metadata/class.h"

/* Builds the tables from `super` and `interfaces`. For an array, the array classes of all its
 * component's supertypes must exist. */
void subtypes_build_tables(Class *class);
/* The superclass or direct superinterface that has this name, or NULL. */
Class *class_direct_supertype(const Class *class, const Symbol *name);

/* Iterates over the supertypes that are not in the display; `cursor` starts at 0. */
static inline Class *next_distant_supertype(const Class *class, uint32_t *cursor) {
  const MetaRef *set = meta_address(class->supertype_set);
  while (*cursor <= class->supertype_mask) {
    MetaRef entry = set[(*cursor)++];
    if (entry) return meta_address(entry);
  }
  return NULL;
}

/* Likewise over all superinterfaces, direct or not. */
static inline Class *next_superinterface(const Class *class, uint32_t *cursor) {
  Class *next;
  do next = next_distant_supertype(class, cursor);
  while (next && !class_is_interface(next));
  return next;
}

/* The class after `class` in a depth-first walk of the subclasses of `root`. The caller holds
 * class_hierarchy_lock, or the world is stopped. */
static inline Class *class_next_below(const Class *root, const Class *class) {
  if (class->first_subclass) return class->first_subclass;
  while (class != root && !class->next_sibling) class = class->super;
  return class == root ? NULL : class->next_sibling;
}
