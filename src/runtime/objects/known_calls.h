/* How C code uses the JDK's classes that known/known.h names: loading them, making instances, and
 * calling their methods. A counting run charges these calls to the VM, except those that run the
 * program. */
#pragma once

#include "runtime/known/known.h"
#include "runtime/runtime.h"

/* Loads the class, without initializing it. An exception that is pending stays so. */
Class *known_class(Thread *thread, KnownClass class);
/* For a class of a module that the program may have left out. NULL if it has, or if this throws. */
Class *known_class_if_present(Thread *thread, KnownClass class);
/* A zeroed instance of the class, which is initialized first. No constructor runs. */
Object *known_allocate(Thread *thread, KnownClass class);
/* Calls a method with C arguments of its parameters' types, the receiver first. A static method's
 * class is initialized, and a virtual method is dispatched. The result is zero if it throws. */
Value known_call(Thread *thread, KnownMethod method, ...);
/* Allocates an instance and runs the constructor on it. */
Object *known_construct(Thread *thread, KnownMethod constructor, ...);
