/* A recipe: which classes a run loaded through the JDK's own three loaders, which of their methods
 * it ran, and which of their calls it linked. Another process can do the same ahead of need, as
 * JVMS 5.4 allows, without initializing a class or running any of the program's code. */
#pragma once

#include "base/arena.h"
#include "runtime/class.h"

#include <stdio.h>

void recipe_write(FILE *out);

typedef struct Recipe {
  Arena arena;
  LIST(struct RecipeEntry) entries;
} Recipe;

/* The recipe points into `bytes`. */
Recipe recipe_read(Extent bytes, bool is_boot_only);
/* What can't be loaded is passed over. Returns NULL, or why the result must not be kept. */
const char *recipe_load(Thread *thread, Recipe *recipe);
/* Links and compiles. The classes must be those that the recipe was written from. */
void recipe_prepare(Thread *thread, const Recipe *recipe);
