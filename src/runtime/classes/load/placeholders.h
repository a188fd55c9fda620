/* Classes that are their own supertypes (JVMS 5.3.5).
 *
 * The VM never waits for another thread's class, so a thread usually finds a circle by going all
 * the way round it. But a loader holds a lock for each class that it is loading, and two threads
 * that enter a circle at different classes would each wait for the other's. */
#pragma once

#include "runtime/classes/load/loader.h"

/* Loads a direct supertype of `draft`. If other threads are loading it, and need `draft` for that,
 * throws ClassCircularityError instead. */
Class *circles_load_supertype(Thread *thread, const Class *draft, Symbol *name);
