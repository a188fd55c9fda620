/* The pending list: the java.lang.ref.References that the collector has cleared, on their way to
 * the JDK's Reference Handler thread. The list is a root until that thread takes it. */
#pragma once

#include "heap/host.h"
#include "runtime/thread.h"

/* Loads the Reference classes, and tells the collector their layout. */
bool references_init(Thread *thread);

bool references_are_pending(void);
/* The whole list, linked through `discovered`; NULL if it is empty. */
Object *references_take_pending(void);
void references_await_pending(Thread *thread);

void references_trace_roots(Collection *collection);
