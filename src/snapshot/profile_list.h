/* The part of a request that holds the run's profiles, for jit/profile/remembered.h. */
#pragma once

#include "snapshot/dormant_list.h"

void profile_list_write(FILE *out);
/* Restores the profiles, once the methods of the same run's classes have been compiled. */
void profile_list_restore(Extent bytes, const DormantList *classes);
