/* Links the invokedynamic sites that javac emits without running their bootstrap methods.
 *
 * For a lambda, a string concatenation or a record's method, the JDK builds method handles and
 * generates classes: a hundred classes to load before the first site, and a chain of lambda forms
 * behind each that only the optimizer flattens. The specifications of these bootstrap methods fix
 * what the site does, so the VM generates one small hidden class that does just that. It takes only
 * sites that it is sure the JDK would accept. All others run their bootstrap method, so every error
 * has the JDK's own words. */
#pragma once

#include "runtime/classes/link/pool_cache.h"

/* What a site calls, before it is stored as a DynamicLink. */
typedef struct Linkage {
  Method *target;
  Object *target_mirror; /* keeps the target alive */
  Object *appendix;
} Linkage;

/* For the InvokeDynamic entry `index`. With no target and nothing pending, it is declined. */
Linkage generate_call_site(Thread *thread, Class *from, uint32_t index, PoolKey site);
/* Whether a site with this target was linked here. */
bool call_site_target_is_generated(const Method *target);
