/* Mirrors: the java.lang.Class object of each class. A mirror never moves, and its tail holds the
 * class's static fields, so compiled code reaches those at constant addresses. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Makes the mirror, or takes over the one that a snapshot has made for the class. Nothing keeps it
 * alive yet, and its module is unset. `domain` may be NULL. */
bool mirror_create(Thread *thread, Class *class, Object *domain);
/* Sets the mirror's module, and those of its array classes. The caller holds loading_lock, which
 * orders this with the definition of java.base. */
void mirror_set_module(const Class *class);
/* Gives the static fields the strings of their ConstantValue attributes (JVMS 4.7.2). The numbers
 * are there from the start. */
bool mirror_set_string_values(Thread *thread, const Class *class);
