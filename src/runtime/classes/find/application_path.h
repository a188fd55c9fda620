/* The class path, searched by the VM in the order in which the application's loader would. Where
 * the VM cannot be sure what that loader's Java code would find, it finds nothing, and leaves the
 * search to it. Nothing here throws; collections may run while it reads files. */
#pragma once

#include "runtime/classes/find/jar.h"
#include "runtime/metadata/loader_data.h"

/* Where a class was found. A class in a jar is not read yet, as its size and CRC may be enough. */
typedef struct PathFind {
  Origin *origin;   /* NULL if none was found */
  const char *path; /* of the folder or jar */
  const Jar *jar;   /* NULL for a folder */
  JarEntry entry;   /* in the jar */
  PathFile file;    /* from the folder */
} PathFind;

/* Until this is called, the VM leaves the whole class path to Java code. */
void application_path_init(const char *class_path);
PathFind application_path_find(Thread *thread, const Symbol *class_name);
/* Returns the class file, which is empty if the jar's entry is damaged. */
PathFile application_path_read(Thread *thread, const PathFind *found);
