/* Integer.valueOf and Long.valueOf give a shared box for a small number, and otherwise a new one.
 * The optimizer has one node for both, so that a box which is only unboxed, or only named in frame
 * states, is never made. Deoptimization then has to give the box that valueOf would have. */
#pragma once

#include "runtime/metadata/class.h"

enum { LEAST_CACHED_BOX = -128, CACHED_BOX_COUNT = 256 };

/* The array of the shared boxes of Integer or Long. NULL if it has yet to be made, or a property
 * has given it another size. */
Object *box_cache(const Class *class);

/* The box class's only instance field, which holds the value. */
const Field *box_field(const Class *class);

/* The shared box with the same value, or else `box` itself. Its class has a box_cache. */
Object *box_share(Object *box);
