/* Selection for invokespecial. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* The method that `caller` runs when it has resolved `resolved` through the class `named`
 * (JVMS 6.5, invokespecial). `caller` may be NULL, and so may `thread`, for no exception. */
Method *select_special(Thread *thread, const Class *caller, const Class *named, Method *resolved);
