/* Signature-polymorphic methods (JVMS 2.9.3). Java code links the public ones to lambda forms. The
 * forms are written in five primitives, invokeBasic and linkTo*, which the VM makes for any
 * descriptor. */
#pragma once

#include "runtime/classes/link/member_access.h"
#include "runtime/classes/link/resolve.h"

bool polymorphic_is_named(const Symbol *class_name, const Symbol *name);
/* NULL unless `class` has a polymorphic method of that name. */
Method *polymorphic_declaration(const Class *class, const Symbol *name);
/* METHOD_DECLARED for a polymorphic method that is no primitive. */
MethodKind polymorphic_kind(const Symbol *name);
/* The call of the primitive that `query` names, after its access check. It lives for ever, and all
 * descriptors that erase alike share it. */
const DynamicLink *polymorphic_primitive(Thread *thread, const MemberQuery *query);
