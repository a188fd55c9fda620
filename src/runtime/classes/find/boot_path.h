/* The folders and jars that the boot loader searches besides the JDK's image: the patches of its
 * modules, and the path of -Xbootclasspath/a. An agent may add to the latter. A jar is opened when
 * a search first reaches it, and collections may run while files are read. */
#pragma once

#include "runtime/classes/find/path_files.h"
#include "runtime/runtime.h"

typedef struct PathClass {
  PathFile file;
  const char *path; /* of the folder or jar */
} PathClass;

/* `append_path` may be NULL. Each patch is "module=path". */
void boot_path_init(const char *append_path, const char *const *patches, uint32_t patch_count);
/* Searches the patches of `module` or, if that is NULL, the appended path. Never throws. */
PathClass boot_path_find(Thread *thread, const Symbol *module, const Symbol *class_name);
/* Adds a jar to the appended path. False if the file is none. */
bool boot_path_append_jar(Thread *thread, const char *path);
/* Whether the appended path has the class. */
bool boot_path_has(Thread *thread, const Symbol *class_name);
/* Whether --patch-module names the module. */
bool boot_path_patches(const Symbol *module);
