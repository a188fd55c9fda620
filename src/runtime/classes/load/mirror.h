/* Mirrors: the java.lang.Class of each class, whose tail holds the static fields. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Or takes over the one that the class had while it was dormant. Nothing keeps the mirror alive
 * yet, and its module is unset. `domain` may be NULL. */
bool mirror_create(Thread *thread, Class *class, Object *domain);
/* Sets the mirror's module, and those of its array classes. The caller holds loading_lock, which
 * orders this with the definition of java.base. */
void mirror_set_module(const Class *class);
/* Gives the static fields the values of their ConstantValue attributes (JVMS 4.7.2). */
bool mirror_set_constant_values(Thread *thread, const Class *class);
