/* Makes a JDK that was booted by another process this one's own. */
#pragma once

#include "runtime/runtime.h"

/* Brings up to date all that belongs to one run. The caller is the main thread already. What
 * it has counted is dropped, as that depends on whether there was a snapshot. */
bool resume_jdk(Thread *thread);
/* Why this VM could not be resumed, or NULL. */
const char *resume_obstacle(void);
/* Gives the application's loader the class path that the properties now name. */
bool resume_class_path(Thread *thread);
/* Clears the JDK's pointers into this process. No native library can be used until the next
 * resume_jdk. */
bool resume_prepare_saving(Thread *thread);
