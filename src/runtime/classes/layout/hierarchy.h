/* Class hierarchy analysis: each class's subclasses, each interface's sole implementor, and each
 * method's being overridden. The optimizer binds calls by these. They change under
 * class_hierarchy_lock, and the compilers learn of a new class before it can have instances. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Makes a class known to its supertypes, and so to the optimizer. */
void hierarchy_add(Class *class);
/* Lets the compilers invalidate the code that the class makes wrong, once. This follows its
 * publication, so whoever is about to make its instances or arrays possible calls this too, in case
 * the defining thread has not got that far. */
void hierarchy_notify_compilers(Thread *thread, Class *class);
/* For a class that is being unloaded. The world is stopped, and all that die are marked so. */
void hierarchy_remove(Class *class);
