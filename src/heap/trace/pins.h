/* Conservative roots. Words from C frames may point anywhere and cannot be updated, so the objects
 * that they point at or into are pinned. Only the collecting thread calls these. */
#pragma once

#include "heap/trace/collection.h"

/* Asks the host for the words, and finds their objects. This needs the start bits of the last
 * collection, so it comes before they are cleared. */
void pins_find(Collection *collection);
/* Keeps those objects in place. */
void pins_trace(void);
