/* The classes of the Vector API (jdk.incubator.vector), as the optimizer sees them. A vector, a
 * mask or a shuffle is an immutable object with one array, its payload. Each species has a final
 * class for each of the three, and none promises anything of identity. */
#pragma once

#include "jit/opt/ir/facts.h"

typedef enum SpeciesKind {
  SPECIES_NONE, /* any other class, or one whose lanes do not fit in a register */
  SPECIES_VECTOR,
  SPECIES_MASK,
  SPECIES_SHUFFLE,
} SpeciesKind;

typedef struct Species {
  Class *class;
  SpeciesKind kind;
  Type lane;    /* in a register; a mask's and a shuffle's are integers */
  Type element; /* of the payload */
  uint32_t lane_count;
} Species;

/* NULL where the API runs as plain Java. It does so in a counting run, whose counts must not depend
 * on the processor. */
const VectorUnit *vector_api_unit(void);
/* `class` may be NULL. */
Species species_of(Class *class);
const Field *species_payload(Species species);

static inline uint32_t species_payload_bytes(Species species) {
  return species.lane_count << type_size_shift(species.element);
}

/* The class of a value that is known to be a vector, a mask or a shuffle; else NULL. */
static inline Class *exact_vector_class(Fact fact) {
  return fact.is_exact && fact.is_not_null && species_of(fact.class).kind ? fact.class : NULL;
}
