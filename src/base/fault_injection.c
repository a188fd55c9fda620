/* Makes a resource run out on purpose, for tests. Each request for it is a "point"; this counts
 * them, and fails those that the plan names. */
#include "base/fault_injection.h"

#include <inttypes.h>

_Atomic(Resource) failing_resource;

static FaultPlan plan;
static _Atomic uint64_t points_passed;

void fault_injection_start(FaultPlan given) {
  if (failing_resource != RESOURCE_NONE) return;
  plan = given;
#define X(name, word) \
  if (strcmp(plan.resource, word) == 0) failing_resource = RESOURCE_##name;
  RESOURCES(X)
#undef X
}

/* The line on standard error tells a test that the program had that many points. */
bool fault_injection_pass_point(void) {
  uint64_t point = ++points_passed;
  if (point == plan.first_point)
    fprintf(stderr, "tally: injecting a failure of %s at point %" PRIu64 "\n", plan.resource,
            point);
  return point >= plan.first_point && point - plan.first_point < plan.count;
}
