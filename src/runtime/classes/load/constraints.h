/* Loader constraints (JVMS 5.3.4). When a class uses or overrides a member of another loader's
 * class, both loaders must mean the same by each class name in the descriptor, even one that
 * neither has loaded yet. The constraints are guarded by loading_lock. Nothing here loads or
 * throws. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Whether loaders could differ on what a descriptor means. */
bool constraints_concern(const Symbol *descriptor);
/* Makes two loaders agree on every class that a field or method descriptor names. Returns NULL, or
 * the first name on which they already differ. */
const Symbol *constraints_impose(const Symbol *descriptor, Loader *a, Loader *b);
/* Notes that `loader` is about to load `class`. Returns NULL, or the other class of that name that
 * it is bound to load. The caller holds loading_lock. */
const Class *constraints_check_load(Loader *loader, Class *class);

/* The world is stopped for these: the first is for a dying loader, the second for a survivor. */
void constraints_detach(Loader *loader);
void constraints_sweep(Loader *loader);
