/* The threads' Java frames as roots. Where there are many, a pause passes over the dormant ones. A
 * deep stack is divided into parts for that (runtime/stack_part.h). A part is dormant if none of
 * its frames has run since they were last traced, and they held nothing that a minor collection
 * could move.
 *
 * A marking needs every part once after it last ran. It takes the dormant ones a few in each pause
 * that tries to end it. */
#pragma once

#include "heap/host.h"

/* At the start of each of the collector's pauses. */
void stacks_begin_pause(void);
/* Returns false if a marking had no time for some. `*lag` becomes the number of times that this has
 * been called since it last traced the part that it has passed over for longest. */
bool stacks_trace(Collection *collection, uint32_t *lag);
