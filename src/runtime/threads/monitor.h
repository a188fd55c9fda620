/* Java's monitors: `synchronized`, wait and notify (JLS 17). These functions are complete; compiled
 * code only adds fast paths for entering and leaving. A blocked thread does not hold up
 * collections, so one may come in any function that can wait. monitor.c explains the design. */
#pragma once

#include "heap/host.h"
#include "runtime/thread.h"

/* Never throws. */
void monitor_enter(Thread *thread, Object *object);
/* Throws IllegalMonitorStateException. An exception that is pending otherwise stays so. */
void monitor_exit(Thread *thread, Object *object);
bool monitor_is_held(const Thread *thread, const Object *object);
/* Object.wait, with its exceptions. A timeout of 0 has no limit. */
void monitor_wait(Thread *thread, Object *object, int64_t timeout_ms);
/* The VM's own wait on a monitor that it holds. An interrupt ends it early, and stays pending. */
void monitor_await(Thread *thread, Object *object);
void monitor_notify(Thread *thread, Object *object, bool all);
/* Lets go of every monitor, at the end of a platform or virtual thread. */
void monitor_exit_all(Thread *thread);
/* The thread that holds the object's monitor, or NULL. The world is stopped. */
Thread *monitor_owner(const Object *object);

/* As monitor_enter and monitor_wait, for a caller that returns to Java code at once. A virtual
 * thread that has to wait then leaves its carrier, if it can (continuation.h). */
void monitor_enter_or_unmount(Thread *thread, Object *object);
void monitor_wait_or_unmount(Thread *thread, Object *object, int64_t timeout_ms);

/* How such a thread's wait has ended. Unless it was too early, the thread holds the monitor. */
typedef enum Resumption {
  RESUMED_TOO_EARLY, /* it is queued again */
  RESUMED_ENTERED,   /* the caller has yet to push the entry of the lock stack */
  RESUMED_NOTIFIED,
  RESUMED_UNNOTIFIED, /* by a timeout or an interrupt */
} Resumption;

struct Waiter;
/* Has the thread try for the monitor, once it is mounted again. Never blocks or collects. */
Resumption monitor_resume(Thread *thread, Object *object, struct Waiter *waiter);
/* Reports the queued threads that are not mounted, and their monitors. */
void monitor_pin_unmounted(Collection *collection);

/* Makes room for more entries in the caller's lock stack. */
void monitor_reserve_entries(Thread *thread, size_t count);

/* The object of an entry of a lock stack, which runs from lock_base to lock_top. */
static inline Object *lock_entry_object(uintptr_t entry) {
  return (Object *)(entry & ~(uintptr_t)LOCK_ENTRY_RECURSIVE);
}

/* Make and free a thread's lock stack. */
void monitor_attach(Thread *thread);
void monitor_detach(Thread *thread);
