/* What the VM keeps for scoped values, since JDK 21. Java code holds a thread's bindings in a
 * field, and a cache of them in a slot of the VM's. It can also find them again on the stack. */
#pragma once

#include "runtime/thread.h"

Object *scoped_values_cache(Thread *thread);
void scoped_values_set_cache(Thread *thread, Object *cache);
/* The bindings of the newest frame that has set any; NULL if none has. */
Object *scoped_values_find_bindings(Thread *thread);
/* Comes with an overflow of the stack or the heap, after which Java code may fail to restore the
 * field and the cache. It then searches the stack. Runs no Java code. */
void scoped_values_forget(Thread *thread);
