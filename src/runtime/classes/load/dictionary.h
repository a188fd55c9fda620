/* A loader's dictionary: the classes that it has defined or initiated (JVMS 5.3), by name. Adding a
 * class to its own loader's dictionary publishes it. An entry never changes, keeps its class alive
 * as long as the loader, and is read without a lock. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Records that `loader` defines `class`, or has found it elsewhere, and returns the class that the
 * name now stands for. An earlier class of that name wins if `may_race`, and is otherwise an error.
 * With a NULL `thread`, the class must be another loader's, never unloaded; nothing is thrown. */
Class *dictionary_add(Thread *thread, Loader *loader, Class *class, bool may_race);
/* Lists a new class for unloading and in the hierarchy. The caller holds loading_lock. */
void dictionary_register(Class *class);
