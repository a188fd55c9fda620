/* Linking the calls whose target is not a resolved method: invokedynamic, and the
 * signature-polymorphic methods. Each becomes a DynamicLink, which the pool cache of the calling
 * class remembers. Linking may run a bootstrap method, and so any Java code. */
#pragma once

#include "runtime/invoke/polymorphic.h"

/* For the invokedynamic instruction at `bci`. */
const DynamicLink *resolve_call_site(Thread *thread, Method *from, Bci bci);
/* For a Methodref of which resolve_is_polymorphic holds. */
const DynamicLink *resolve_polymorphic(Thread *thread, Class *from, uint32_t index);
/* The same for compilers: NULL unless the call has been linked. */
const DynamicLink *resolve_call_site_now(Method *from, Bci bci);
const DynamicLink *resolve_polymorphic_now(Class *from, uint32_t index);
