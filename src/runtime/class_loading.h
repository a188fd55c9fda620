/* The four services of runtime/classes/ that the folders before it use. A JVM is recursive here:
 * making an object or calling Java code may need a class, and loading a class makes objects and
 * calls Java code. All of them can run any Java code, collect and throw. */
#pragma once

#include "runtime/runtime.h"

/* Loads a class by a name with slashes, or an array descriptor. What ClassLoader.loadClass throws
 * is passed on as it is. A class that is missing otherwise gives NULL with nothing pending. */
Class *loader_try_load(Thread *thread, Loader *loader, Symbol *name);
/* Verifies the class and its supertypes, and imposes their loader constraints (JVMS 5.4). */
bool class_link(Thread *thread, Class *class);
/* Links and initializes the class. Also true while this very thread is doing so (JVMS 5.5). */
bool class_initialize(Thread *thread, Class *class);
/* The class of arrays of `component`, which is made on first use. */
Class *class_array_of(Thread *thread, Class *component);
