/* Conservative roots. Words from C frames may point anywhere and cannot be updated, so the objects
 * that they point at or into are pinned. Only the collecting thread calls these. */
#pragma once

#include "heap/trace/collection.h"

/* Asks the VM for the words, and finds their objects. This needs the bitmap of object starts that
 * the last collection left, so it comes before that is cleared. */
void pins_find(Collection *collection);
/* Keeps those objects in place. */
void pins_trace(void);
