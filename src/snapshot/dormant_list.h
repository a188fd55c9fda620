/* The part of a request that lists the classes which a snapshot is to hold dormant, with their
 * bytes, their supertypes, and which of their methods have run. The writer reads no file of the
 * program's, so nothing that happens to those files matters. */
#pragma once

#include "snapshot/load_list.h"

/* Lists the classes that a load list does not take. */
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
