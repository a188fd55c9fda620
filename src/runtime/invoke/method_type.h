/* Conversions between descriptors and the Java objects that stand for them: a
 * java.lang.invoke.MethodType for a method descriptor, and a Class for a field descriptor. */
#pragma once

#include "runtime/metadata/class.h"

/* Loads the classes of `descriptor`, and checks that `from` may access them (JVMS 5.4.3.5). */
Object *method_type_resolve(Thread *thread, Class *from, Symbol *descriptor);
/* The same for the one class at `*cursor`, which moves past it. */
Class *method_type_next_class(Thread *thread, Class *from, const char **cursor);
/* The descriptor of a MethodType or a Class; NULL if it is too long for a class file to hold. */
Symbol *method_type_descriptor(const Object *type);
