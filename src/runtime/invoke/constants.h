/* What dynamic constants and call sites have in common (JVMS 5.4.3.6). */
#pragma once

#include "runtime/class.h"

/* The operands of the upcall that runs a bootstrap method. */
typedef struct Specifier {
  Object *method; /* a MethodHandle */
  Object *name;
  Object *type;      /* a Class or a MethodType */
  Object *arguments; /* null for none, an Object[], or the only one if that is unambiguous */
} Specifier;

/* Resolves the parts of a Dynamic or InvokeDynamic entry. */
bool specifier_resolve(Thread *thread, Class *from, uint32_t index, Specifier *out);
