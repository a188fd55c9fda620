/* A class's methods and its vtable (JVMS 5.4.5). The vtable is the tail of the Class, so its length
 * is worked out on a draft of the class, before that is allocated. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Makes the draft's Methods, gives them their slots, and sets vtable_length and the flags that
 * follow from methods. Throws if a final method is overridden. */
bool methods_plan(Thread *thread, Class *draft);
/* Hands the Methods to the class that was copied from the draft, and fills its vtable. */
void methods_install(Class *class);
/* Iterates over what `method` of `class` overrides, from the nearest, and from NULL to NULL. */
const Method *next_overridden(const Class *class, const Method *method, const Method *previous);
