/* The recorder's own thread. It samples the stacks of the threads that are at work, and sees to it
 * that events do not pile up in memory. */
#pragma once

#include "base/base.h"

/* Starts the thread. False if the system refuses. */
bool sampler_start(void);
/* Comes when a recording has begun, or a period of sampling has changed. */
void sampler_wake(void);
