/* The variables that the headers of this folder declare. runtime/classes/ fills and uses them. */
#include "runtime/metadata/loader_data.h"

Mutex loading_lock = MUTEX(LOADING);
Mutex class_hierarchy_lock = MUTEX(HIERARCHY);
PERSISTENT Loader *built_in_loaders[LOADER_APPLICATION + 1];
PERSISTENT Class *primitive_classes[TYPE_VOID + 1];
