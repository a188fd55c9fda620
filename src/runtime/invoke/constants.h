/* Resolution of the constants that are objects: strings, method types, method handles and dynamic
 * constants (JVMS 5.4.3.5, 5.4.3.6). Dynamic call sites share the part about bootstrap methods. All
 * but strings are made by Java code, so resolving them can throw anything. */
#pragma once

#include "runtime/classes/link/resolve.h"

/* The slot that holds the constant. A primitive Dynamic constant is boxed. */
const Ref *resolve_constant(Thread *thread, Class *from, uint32_t index);
/* The same for a String constant whose Utf8 entry is at `text_index`. */
const Ref *resolve_string(Thread *thread, Class *from, uint32_t index, uint32_t text_index);
/* The same for compilers: NULL unless it has been resolved. */
const Ref *resolve_constant_now(Class *from, uint32_t index);

/* A bootstrap method and its arguments, resolved: the specifier of JVMS 5.4.3.6. */
typedef struct Specifier {
  Object *method; /* a MethodHandle */
  Object *name;
  Object *type;      /* a Class or a MethodType */
  Object *arguments; /* null for none, an Object[], or the only one if that is unambiguous */
} Specifier;

/* Resolves the parts of a Dynamic or InvokeDynamic entry. */
bool specifier_resolve(Thread *thread, Class *from, uint32_t index, Specifier *out);
/* Wraps the pending exception unless it is an Error: linking may fail with nothing else. */
void specifier_wrap_exception(Thread *thread);
/* The member that a MethodHandle entry names. Its class is NULL if that cannot be resolved. */
MemberQuery handle_constant_query(Thread *thread, Class *from, uint32_t index);
