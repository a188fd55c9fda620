/* Recognizing the signature-polymorphic methods of MethodHandle and VarHandle (JVMS 2.9.3), which
 * resolve at any descriptor. It goes by names alone, and loads nothing. */
#pragma once

#include "runtime/metadata/class.h"

bool polymorphic_is_named(const Symbol *class_name, const Symbol *name);
/* The declaration of the polymorphic method of that name in `class`, or NULL. */
Method *polymorphic_declaration(const Class *class, const Symbol *name);
/* Which primitive a name stands for: METHOD_DECLARED unless it is invokeBasic or linkTo*. */
MethodKind polymorphic_kind(const Symbol *name);
/* Whether the pool entry is a Methodref to such a method, and `opcode` can call it. */
bool resolve_is_polymorphic(const Class *from, uint32_t index, Opcode opcode);
