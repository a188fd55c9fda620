/* The heap image: the heap as a start-up snapshot saves it. Its objects are mapped back where they
 * were, as objects that never move. A collection writes nothing into them, so their pages stay
 * shared between processes. Only one thread runs while an image is saved or adopted. */
#pragma once

#include "base/os/address_space.h"

/* Collects until all that lives is old and packed, and clears no reference. */
void heap_compact(void);
/* The table of Blocks, which describes the image. It is valid until the next allocation. */
Extent heap_image_table(void);
/* Commits the memory for the image that `table` describes. Returns false if the system refuses, or
 * if a heap of this run's size would have too little room beside the image. */
bool heap_image_try_commit(Extent table);
/* Takes the table into a heap that has never been used. The caller then fills in the memory. */
void heap_image_adopt(Extent table);
/* Visits the memory of the image, in the same order after heap_compact as after adoption. */
void heap_image_visit(ExtentVisitor *visit, void *context);
