/* Finds all that is reachable, and copies or marks it as the fates of its blocks say. Only the
 * collecting thread calls these. They leave tasks behind, which tracer_drain does. */
#pragma once

#include "heap/trace/collection.h"

void tracer_begin(const Collection *collection);
/* Keeps an object where it is. All pinning comes before anything is copied. */
void tracer_pin(Object *object);
/* Keeps an object, and gives its new address. */
Object *tracer_object(Object *object);
/* Treats the slots under the dirty cards of an old block as roots. */
void tracer_cards(Block *block);
/* Goes on until nothing is left, with helper threads if that takes long. */
void tracer_drain(void);
/* One of the live References whose referent was condemned and left untraced, or NULL. */
Object *tracer_take_discovered(void);
/* Adds up what was copied. */
void tracer_end(CollectionOutcome *outcome);
