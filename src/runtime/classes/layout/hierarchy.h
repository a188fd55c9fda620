/* A class's place among its supertypes and subclasses. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Makes a class known to its supertypes, and so to the optimizer. */
void hierarchy_add(Class *class);
/* Tells the compilers of it. This follows its publication, so whoever is about to make its
 * instances or arrays possible calls this too, in case the defining thread has not got that far. */
void hierarchy_notify_compilers(Thread *thread, Class *class);
/* The world is stopped, and every dying lifetime is marked. */
void hierarchy_remove(Class *class);
