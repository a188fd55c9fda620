/* A run that wants a better start-up snapshot leaves a request for the process that writes one.
 * This part of it lists the classes to hold "dormant": built ahead, but unknown to any loader until
 * a later run defines the same bytes. It has their bytes, their supertypes, and which methods have
 * run, so the writer reads none of the program's files. */
#pragma once

#include "snapshot/load_list.h"

/* Lists the classes that the load list, which names the JDK's own, does not take. */
void dormant_list_write(FILE *out, bool is_base_only);

typedef struct DormantList {
  Arena arena;
  const LoadList *loaded;
  LIST(struct ListedClass) classes; /* by their addresses in the run */
} DormantList;

/* Defines the classes, once those of the same run's load list have been loaded, and passes over
 * what can't be defined. The result points into `bytes`. */
DormantList dormant_list_define(Thread *thread, Extent bytes, const LoadList *loaded);
/* Compiles the methods that have run. */
void dormant_list_compile(const DormantList *list);
/* The class, of either list, that the run had at `address`; or NULL. */
Class *dormant_list_find(const DormantList *list, MetaRef address);
