/* The class path, searched as the application's loader would, but by the VM. */
#pragma once

#include "runtime/classes/origins.h"
#include "runtime/classes/path_files.h"

typedef struct PathFind {
  PathFile file; /* empty if none was found */
  Origin *origin;
  const char *path;
  bool takes_java; /* the loader's Java code may still find one */
} PathFind;

/* Never throws. It finds nothing unless loader_take_class_path has been called. */
PathFind application_path_find(Thread *thread, const Symbol *class_name);
