/* The classes that a snapshot is to hold dormant, with their
 * bytes, their supertypes, and which of their methods have run. The writer reads no file of the
 * program's, so nothing that happens to those matters. */
#pragma once

#include "snapshot/recipe.h"

void dormant_list_write(FILE *out);

typedef struct DormantList {
  Arena arena;
  const Recipe *recipe;
  LIST(struct ListedClass) classes; /* by their addresses in the run */
} DormantList;

/* Defines the classes, once the same run's recipe has been loaded. What can't be defined is passed
 * over. The result points into `bytes`. */
DormantList dormant_list_define(Thread *thread, Extent bytes, const Recipe *recipe);
void dormant_list_compile(const DormantList *list);
/* The class, of the list or of its recipe, that the run had at `address`; or NULL. */
Class *dormant_list_find(const DormantList *list, MetaRef address);
