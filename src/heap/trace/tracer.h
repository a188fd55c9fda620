/* The trace: finds all reachable objects, and copies or marks each as the Fate of its block says.
 * Only the collecting thread calls these functions. They push tasks, which tracer_drain carries
 * out. */
#pragma once

#include "heap/trace/collection.h"

void tracer_begin(const Collection *collection);
/* Keeps an object where it is. All pinning comes before anything is copied. */
void tracer_pin(Object *object);
/* Keeps an object, and gives its new address. */
Object *tracer_object(Object *object);
/* Treats the slots under old blocks' dirty cards as roots. It comes before any other task, and
 * searches the card table with the GC workers if that is large. */
void tracer_find_dirty_cards(void);
/* Traces until no task is left, with the GC workers if that takes long. */
void tracer_drain(void);
/* Takes the next live Reference whose referent the trace has passed over; NULL at the end. */
Object *tracer_take_discovered(void);
/* Adds up what was copied. */
void tracer_end(CollectionOutcome *outcome);
/* Passes on the slots that point into candidates, once each block has its new generation. */
void tracer_hand_over_remembered(void);
