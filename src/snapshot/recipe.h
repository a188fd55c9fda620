/* A recipe: which of the JDK's classes a run loaded, which of their methods it ran, and which of
 * their calls it linked. Another process can do the same ahead of need, as
 * JVMS 5.4 allows, without initializing a class or running any of the program's code. */
#pragma once

#include "base/memory/arena.h"
#include "runtime/metadata/class.h"

#include <stdio.h>

void recipe_write(FILE *out);

typedef struct Recipe {
  Arena arena;
  LIST(struct RecipeEntry) entries; /* by their addresses in the run */
} Recipe;

/* The recipe points into `bytes`. */
Recipe recipe_read(Extent bytes, bool is_boot_only);
/* What can't be loaded is passed over. */
void recipe_load(Thread *thread, Recipe *recipe);
/* The class that the run had at that address, once it has been loaded; or NULL. */
Class *recipe_find(const Recipe *recipe, MetaRef address);
/* Links and compiles. */
void recipe_prepare(Thread *thread, const Recipe *recipe);
