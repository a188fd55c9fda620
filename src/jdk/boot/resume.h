/* Resuming: takes a JDK that a snapshot has saved, booted as far as `stage`, and makes it this
 * process's own. These run Java code on the main thread, and return false if that throws. */
#pragma once

#include "jdk/boot/snapshot_options.h"
#include "runtime/runtime.h"

/* Renews all that belongs to one run. What the thread has counted so far is dropped, as that
 * depends on whether there was a snapshot. */
bool resume_jdk(Thread *thread, BootStage stage);
/* Why this VM could not be resumed, or NULL. */
const char *resume_obstacle(void);
/* Clears the JDK's pointers into this process. Native libraries are unusable until resume_jdk. */
bool resume_prepare_saving(Thread *thread);
