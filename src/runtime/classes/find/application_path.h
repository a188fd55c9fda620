/* The class path, searched as the application's loader would, but by the VM. */
#pragma once

#include "runtime/classes/load/origins.h"

typedef struct PathFind {
  const uint8_t *bytes; /* NULL if none was found, though the loader's Java code still may */
  size_t length;
  void *allocation; /* for the caller to free; NULL if the bytes are those of a dormant class */
  Origin *origin;
  const char *path;
} PathFind;

/* Never throws. It finds nothing unless loader_take_class_path has been called. */
PathFind application_path_find(Thread *thread, const Symbol *class_name);
