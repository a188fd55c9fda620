/* The primitives of method handles. Java code links the public signature-polymorphic methods to
 * lambda forms, which are small static methods. The forms are written in six primitives,
 * invokeBasic and linkTo*. The VM makes a Method for each primitive and each erased descriptor. */
#pragma once

#include "runtime/classes/link/resolve.h"

/* A call that Java code has linked: call `target`, which needs no further dispatch or
 * initialization, with the operands and then the appendix. Where `target` takes no appendix the
 * slot holds null, and passing it does no harm. */
typedef struct DynamicLink {
  Method *target;
  const Ref *appendix;
} DynamicLink;

/* The call of the primitive that `query` names, after its access check. It lives for ever, and all
 * descriptors that erase alike share it. */
const DynamicLink *polymorphic_primitive(Thread *thread, const MemberQuery *query);

/* A Method that stands for the stub of a foreign call. It is hidden as a primitive is, and lives
 * for ever. The caller gives it its entry. */
Method *polymorphic_new_downcall(Symbol *descriptor);
