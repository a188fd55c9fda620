/* The JDK's methods whose cost does not follow from their bytecode: natives, and those that an
 * optimizing compiler replaces. They are known by name alone, as a caller's constant pool gives it,
 * so nothing has to be loaded. */
#pragma once

#include "base/memory/symbol.h"
#include "counters/cost/prices.h"

typedef enum KnownRole {
  /* The caller pays for these, and the method itself is free. */
  ROLE_OPERATION, /* like an instruction, with no effect */
  ROLE_POWER,     /* Math.pow, which squares by multiplying */
  ROLE_COPY,      /* from here to ROLE_ACCESS, the machine looks at the arguments */
  ROLE_EQUALS,
  ROLE_COMPARE,
  ROLE_FIND_BYTE,
  ROLE_FIND_CHAR,
  ROLE_FIND_TEXT,
  ROLE_FIND_TEXT_FROM,
  ROLE_PRODUCT,
  ROLE_SQUARE,
  ROLE_MONTGOMERY_PRODUCT,
  ROLE_MONTGOMERY_SQUARE,
  /* The method pays for these. */
  ROLE_ACCESS,      /* of Unsafe, to an object and an offset */
  ROLE_FLAT,        /* in place of all that its body does */
  ROLE_SURCHARGE,   /* on top of that */
  ROLE_PER_ELEMENT, /* for each of an intrinsic's elements */
} KnownRole;

typedef struct KnownCost {
  /* The name and the descriptor are prefixes if they end in an asterisk. */
  const char *class, *name, *descriptor;
  uint8_t role;     /* a KnownRole */
  uint8_t item;     /* a CostItem, or NO_ITEM */
  uint8_t quantity; /* of that item */
  uint8_t latency;  /* of an operation, in clocks */
} KnownCost;

/* Whether the natives of the class are there to make system calls. */
bool known_cost_is_system_class(const Symbol *class);
/* NULL for any other method. */
const KnownCost *known_cost_of(const Symbol *class, const Symbol *name, const Symbol *descriptor);

static inline bool known_cost_is_operation(const KnownCost *known) {
  return known && known->role <= ROLE_POWER;
}

static inline bool known_cost_reads_arguments(const KnownCost *known) {
  return known && known->role >= ROLE_COPY && known->role <= ROLE_ACCESS;
}
