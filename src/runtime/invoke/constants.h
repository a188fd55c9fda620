/* What dynamic constants and call sites have in common (JVMS 5.4.3.6). */
#pragma once

#include "runtime/classes/link/member_access.h"

/* The operands of the upcall that runs a bootstrap method. */
typedef struct Specifier {
  Object *method; /* a MethodHandle */
  Object *name;
  Object *type;      /* a Class or a MethodType */
  Object *arguments; /* null for none, an Object[], or the only one if that is unambiguous */
} Specifier;

/* Resolves the parts of a Dynamic or InvokeDynamic entry. */
bool specifier_resolve(Thread *thread, Class *from, uint32_t index, Specifier *out);
/* A class loader may throw anything, but linking fails only with an Error: makes the pending
 * exception one. */
void specifier_wrap_exception(Thread *thread);
/* The member that a MethodHandle entry names. Its class is NULL if that cannot be resolved. */
MemberQuery handle_constant_query(Thread *thread, Class *from, uint32_t index);
