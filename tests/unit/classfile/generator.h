/* Random methods, full of subroutines, branches and handlers. Return addresses are used as a
 * verifier demands, but an `aload` may see anything: a test has to remove those that do not suit.
 */
#pragma once

#include "test_class.h"

enum {
  MAX_REGIONS = 7, /* the main code is region 0, and each subroutine another */
  DATA_LOCALS = 4,
  USED_LOCALS = DATA_LOCALS + MAX_REGIONS, /* then one for each region's return address */
  GENERATED_MAX_STACK = 3,
  MAX_GENERATED_BYTES = 2048,
};

typedef struct Generated {
  TestMethod method;
  uint32_t first_local, local_stride; /* where the locals that it uses lie */
  /* By bci, a bit for each region that can be in progress. */
  uint8_t in_progress[MAX_GENERATED_BYTES];
  uint8_t regions[MAX_GENERATED_BYTES];
} Generated;

void generate_method(Generated *out, unsigned seed);

static inline uint32_t generated_local(const Generated *generated, uint32_t index) {
  return generated->first_local + index * generated->local_stride;
}
