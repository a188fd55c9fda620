/* Method selection (JVMS 5.4.6): which method a call runs once its reference has been resolved. It
 * only reads metadata, and loads nothing except to throw. */
#pragma once

#include "runtime/runtime.h"

/* The method that a call of `resolved` runs on an instance of `receiver`. Throws if that is
 * abstract, ambiguous or inaccessible, or if `receiver` is no subtype of the method's holder. */
Method *select_method(Thread *thread, Class *receiver, Method *resolved);
/* NULL where select_method would throw. */
Method *select_method_now(Class *receiver, Method *resolved);
/* Throws the error for calling the abstract `method`; `receiver` may be NULL. */
void throw_abstract_method(Thread *thread, const Class *receiver, const Method *method);
/* The method that `caller` runs when it has resolved `resolved` through the class `named`
 * (JVMS 6.5, invokespecial). `caller` may be NULL, and so may `thread`, for no exception. */
Method *select_special(Thread *thread, const Class *caller, const Class *named, Method *resolved);
