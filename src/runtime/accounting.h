/* What the runtime tells the counters, which implement all of this in counters/. Outside a counting
 * run they count nothing. Only the call of Java code can collect, block or throw. */
#pragma once

#include "base/profile_format.h"
#include "runtime/thread.h"

void accounting_attach(Thread *thread);
/* `thread` is the caller, or has never run. */
void accounting_detach(Thread *thread);
/* Before `started` runs its java.lang.Thread. */
void accounting_start(Thread *creator, Thread *started);

/* execution_call, for Java code that is the VM's work and not the program's. */
Value accounting_call_as_vm(Thread *thread, Method *method, const Value *arguments);

/* The sequence from which the thread's next identity hash comes. */
uint32_t *accounting_hash_state(Thread *thread);
/* Notes that something happened to the thread that need not happen in the next run. */
void accounting_note_variation(Thread *thread, ProfileVariation kind);
