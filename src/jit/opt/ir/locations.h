/* Locations are alias classes: a store to one leaves the others alone. Each field has one, and so
 * have the elements of each type of array. aliasing.h refines this for single accesses. */
#pragma once

#include "jit/opt/ir/ir.h"

enum {
  LOCATION_ANY, /* overlaps all that can change */
  LOCATION_CLASS,
  LOCATION_LENGTH,
  LOCATION_FIXED, /* whatever else never changes */
  /* Then come arrays, by Type. */
  LOCATION_OFF_HEAP = TYPE_VOID, /* of a store to an address, which only loads of ANY can see */
  LOCATION_THREAD, /* what a virtual thread's move to another carrier changes in the Thread */
  LOCATION_STEPS,  /* Thread.steps_left */
  /* Two fields may share one, which loses precision. */
  FIRST_FIELD_LOCATION,
  LOCATION_COUNT = 1024,
};

_Static_assert((int)LOCATION_FIXED < (int)TYPE_BOOLEAN, "the Types come after");

static inline bool location_is_fixed(uint32_t location) {
  return location >= LOCATION_CLASS && location <= LOCATION_FIXED;
}

/* baload and bastore serve boolean arrays too. */
static inline uint16_t location_of_elements(Type type) {
  return (uint16_t)(type == TYPE_BOOLEAN ? TYPE_BYTE : type);
}

static inline Access access_of_elements(Type type) {
  return (Access){.offset = sizeof(Array),
                  .location = location_of_elements(type),
                  .type = (uint8_t)type,
                  .shift = type_size_shift(type)};
}

static inline Access access_of_metadata(Type type, size_t offset, uint16_t location) {
  return (Access){.offset = (int32_t)offset,
                  .location = location,
                  .type = (uint8_t)type,
                  .is_pointer = type == TYPE_REFERENCE};
}

static inline Access access_of_steps(void) {
  return access_of_metadata(TYPE_LONG, offsetof(Thread, steps_left), LOCATION_STEPS);
}

/* Whether a load may be made elsewhere, if no store comes between. */
static inline bool access_is_movable(Access access) {
  return !access.is_raw && !access.is_ordered && access.location != LOCATION_ANY;
}

Access access_of_field(const Field *field);
/* The instance field of `class` at that offset, or NULL. */
const Field *field_at_offset(const Class *class, int64_t offset);

/* What a stretch of code may write. All zero is nothing. */
typedef struct Writes {
  uint64_t locations[LOCATION_COUNT / 64];
  bool has_store, has_call;
  bool has_raw_store; /* to no known location; unlike a call, it may change a final field */
} Writes;

void writes_add(Writes *writes, const Node *node);
/* Whether a load could give another value after those writes. */
bool writes_affect(const Writes *writes, Access load);
/* What each loop writes, indexed by the id of its header. */
Writes **writes_of_loops(Graph *graph);
/* The class whose constructor the node calls, or NULL. No other call changes its final fields. */
const Class *node_constructs(const Node *node);
/* Whether it may change any memory, or lets this thread see that another has. */
bool node_clobbers_memory(const Node *node);
