/* A class's Methods and its vtable, by the rules of overriding (JVMS 5.4.5). The vtable is the tail
 * of the Class, so its length must be known before that is allocated. It is worked out on a draft:
 * a temporary Class, which has its supertypes and which no other thread sees. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Makes the draft's Methods, gives them their slots, and sets vtable_length and the flags that
 * follow from methods. Throws if a final method is overridden. */
bool methods_plan(Thread *thread, Class *draft);
/* Fills in a Method from the class's file, but for its holder and its slot. */
void method_declare(Method *method, const Class *class, uint32_t index);
/* Hands the Methods to the class that was copied from the draft, and fills its vtable. */
void methods_install(Class *class);
/* Iterates, from NULL to NULL, over the methods that `method` overrides, the nearest first. */
const Method *next_overridden(const Class *class, const Method *method, const Method *previous);

/* --finalization=disabled: no class has a finalizer. */
extern bool finalizers_are_ignored;
