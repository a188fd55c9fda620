/* A class's place among its supertypes and subclasses. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Fills in what subtype tests read, from `super` and `interfaces`. For an array, the array classes
 * of all its component's supertypes must exist. */
void hierarchy_describe(Class *class);
/* Makes a class known to its supertypes, and so to the optimizer. */
void hierarchy_add(Class *class);
/* Tells the compilers of it. This follows its publication, so whoever is about to make its
 * instances or arrays possible calls this too, in case the defining thread has not got that far. */
void hierarchy_announce(Thread *thread, Class *class);
/* The world is stopped, and every dying lifetime is marked. */
void hierarchy_remove(Class *class);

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
