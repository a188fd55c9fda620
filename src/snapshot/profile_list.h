/* Carries a run's JIT profiles (jit/profile/remembered.h) to the process that writes a start-up
 * snapshot, as part of the run's request for one. `classes` maps the run's classes to its own. */
#pragma once

#include "snapshot/dormant_list.h"

void profile_list_write(FILE *out);
/* Restores the profiles, once the methods of the same run's classes have been compiled. */
void profile_list_restore(Extent bytes, const DormantList *classes);
