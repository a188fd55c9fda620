/* Verification types (JVMS 4.10.1.2). Equal types have equal values:
 *
 *   a class or an array   the address of its name, which is even
 *   uninitialized         4 times the bci of its `new`, plus 3
 *   anything else         0, or 1 more than a multiple of 4 */
#pragma once

#include "base/memory/symbol.h"

typedef uint32_t VType;

/* A long or double fills two slots, with VTYPE_HALF in the second. */
enum {
  VTYPE_TOP = 0,
  VTYPE_INT = 1,
  VTYPE_FLOAT = 5,
  VTYPE_LONG = 9,
  VTYPE_DOUBLE = 13,
  VTYPE_HALF = 17,
  VTYPE_NULL = 21,
  VTYPE_ANY_REFERENCE = 25, /* only ever expected; the uninitialized types are included */
  VTYPE_UNINITIALIZED_THIS = 4 * UINT16_MAX + 3,
};

static inline VType vtype_named(const Symbol *name) { return meta_ref(name); }
static inline bool vtype_is_named(VType type) { return type % 2 == 0 && type != VTYPE_TOP; }
static inline Symbol *vtype_name(VType type) { return meta_address(type); }

static inline bool vtype_is_array(VType type) {
  return vtype_is_named(type) && vtype_name(type)->text[0] == '[';
}

static inline VType vtype_uninitialized(uint32_t new_bci) { return 4 * new_bci + 3; }
static inline bool vtype_is_uninitialized(VType type) { return type % 4 == 3; }
static inline uint32_t vtype_new_bci(VType type) { return type / 4; }

static inline bool vtype_is_reference(VType type) {
  return type == VTYPE_NULL || vtype_is_named(type) || vtype_is_uninitialized(type);
}

static inline bool vtype_has_half(VType type) { return type == VTYPE_LONG || type == VTYPE_DOUBLE; }
