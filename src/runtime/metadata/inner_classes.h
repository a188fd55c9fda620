/* Reads the InnerClasses attribute (JVMS 4.7.6), which says how classes are nested and has the
 * modifiers that their source gave them. Nothing here loads a class. */
#pragma once

#include "runtime/metadata/class.h"

/* The first three are indexes in the pool, or 0. */
typedef struct InnerEntry {
  uint16_t inner, outer, name, access;
} InnerEntry;

/* The length of an attribute that is a counted table; 0 if it is absent. */
static inline uint32_t attribute_table_count(Attribute table) {
  return table.length >= 2 ? read_u16(table.bytes) : 0;
}

InnerEntry inner_entry(Attribute table, uint32_t index);
/* What a class says of itself; all zero if it is not nested. */
InnerEntry inner_entry_of(const Class *class);
/* Whether the Class entry at `index` in the pool of `from` has the name of `class`. */
bool pool_entry_names(const Class *from, uint32_t index, const Class *class);

/* What Class.getModifiers gives. */
int32_t class_modifiers(Class *class);
