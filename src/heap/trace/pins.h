/* Ambiguous roots: from words that may point anywhere to the objects that they point at or into. */
#pragma once

#include "heap/trace/collection.h"

/* Asks the host for the words, and finds their objects. This needs the start bits of the last
 * collection, so it comes before they are cleared. */
void pins_find(Collection *collection);
/* Keeps those objects in place. */
void pins_trace(void);
