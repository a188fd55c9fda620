/* The threads' Java frames as roots. Where there are many, a pause passes over the stacks of
 * dormant threads. A thread is dormant if it has not run since its frames were last traced, and
 * they held nothing that a minor collection could move.
 *
 * A marking needs every stack once after its thread last ran. It takes the dormant ones a few in
 * each pause that tries to end it. */
#pragma once

#include "heap/host.h"

/* At the start of each of the collector's pauses. */
void stacks_begin_pause(void);
/* Returns false if a marking had no time for some. `*lag` becomes the number of times that this has
 * been called since it last traced the stack that it has passed over for longest. */
bool stacks_trace(Collection *collection, uint32_t *lag);
