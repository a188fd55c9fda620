/* The VM's side of java.lang.VirtualThread. Java code schedules virtual threads and keeps their
 * states. The VM takes part only on JDK 25, where one that has to wait for a monitor leaves its
 * carrier: the VM then sets its state, and says when it is worth running again. A `virtual_thread`
 * is a java.lang.VirtualThread. Only virtual_thread_take_unblocked can block or collect. */
#pragma once

#include "heap/host.h"
#include "runtime/threads/java_thread.h"

/* Whether the caller is a virtual thread that could leave its carrier to wait for a monitor. */
bool virtual_thread_may_unmount(const Thread *thread);
/* These come as it leaves: to enter a monitor, or to be notified. A timeout of 0 has no limit. */
void virtual_thread_begin_blocking(Object *virtual_thread);
void virtual_thread_begin_waiting(Object *virtual_thread, int64_t timeout_ms);
/* It has been moved from waiting for a notification to waiting for the monitor. */
void virtual_thread_notify(Object *virtual_thread);
/* Has it scheduled, as the monitor may be free. */
void virtual_thread_unblock(Object *virtual_thread);
/* For the JDK's thread that schedules those: waits for any, and gives a list linked by `next`. */
Object *virtual_thread_take_unblocked(Thread *thread);

/* On JDK 25, the status that its state stands for. */
ThreadStatus virtual_thread_status(const Object *virtual_thread);

void virtual_thread_trace_roots(Collection *collection);
