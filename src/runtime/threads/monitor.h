/* Java's monitors: `synchronized`, wait and notify (JLS 17). These functions are complete; compiled
 * code only adds fast paths for entering and leaving. A blocked thread does not hold up
 * collections, so one may come in any function that can wait. monitor.c explains the design. */
#pragma once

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
/* Lets go of every monitor, at a thread's end. */
void monitor_exit_all(Thread *thread);
/* The thread that holds the object's monitor, or NULL. The world is stopped. */
Thread *monitor_owner(const Object *object);

/* The object of an entry of a lock stack, which runs from lock_base to lock_top. */
static inline Object *lock_entry_object(uintptr_t entry) {
  return (Object *)(entry & ~(uintptr_t)LOCK_ENTRY_RECURSIVE);
}

/* Make and free a thread's lock stack. */
void monitor_attach(Thread *thread);
void monitor_detach(Thread *thread);
