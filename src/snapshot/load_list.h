/* A load list says which of the JDK's classes a run loaded, which of their methods it ran, and
 * which of their instructions it linked. The process that writes a start-up snapshot does the same
 * ahead of need, as JVMS 5.4 allows, without running any of the program's code. */
#pragma once

#include "base/memory/arena.h"
#include "runtime/metadata/class.h"

#include <stdio.h>

/* Whether a load list has the class, if that is not hidden. A snapshot that ends before the module
 * system starts `is_base_only`: it can load no class outside java.base. */
bool load_list_takes(const Class *class, bool is_base_only);
void load_list_write(FILE *out, bool is_base_only);

typedef struct LoadList {
  Arena arena;
  LIST(struct LoadEntry) entries; /* by their addresses in the run */
} LoadList;

/* Loads the listed classes, or only the boot loader's, and passes over what can't be loaded. The
 * result points into `bytes`. */
LoadList load_list_load(Thread *thread, Extent bytes, bool is_boot_only);
/* The class that the run had at `address`, or NULL. */
Class *load_list_find(const LoadList *list, MetaRef address);
/* Links the listed instructions, and compiles the listed methods. */
void load_list_prepare(Thread *thread, const LoadList *list);
