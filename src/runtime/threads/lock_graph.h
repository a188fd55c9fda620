/* Which thread holds which lock, and which it waits for, for thread dumps and the search for
 * deadlocks. The world is stopped for all of these, and the threads have a java.lang.Thread. A
 * synchronizer is a lock of java.util.concurrent that knows its owner. */
#pragma once

#include "runtime/threads/java_stack.h"

/* The monitor that the thread needs in order to go on, or NULL. */
Object *thread_wanted_monitor(const Thread *thread);
/* The java.lang.Thread that holds `object`; NULL if it is free, null or no synchronizer. */
Object *synchronizer_owner(const Object *object);
/* The java.lang.Thread that holds a monitor, which may be a mounted virtual one, or NULL. */
Object *monitor_holder(const Object *monitor);
/* The thread that holds the lock for which `thread` waits, or NULL. */
Thread *thread_blocker(const Thread *thread, bool counts_synchronizers);
/* Whether following thread_blocker leads back to the thread itself. */
bool thread_is_deadlocked(const Thread *thread, bool counts_synchronizers);

/* How many monitors an activation holds, going by its method and its handlers. */
uint32_t frame_lock_count(const JavaFrame *frame);

typedef struct HeldMonitor {
  Object *object;
  int32_t depth; /* in the stack trace, of the frame that locked it; -1 for native code */
  /* The walk's own state. */
  JavaStack stack;
  const uintptr_t *entry;
  JavaFrame frame;
  int32_t frame_depth;
  uint32_t left_in_frame, unclaimed;
} HeldMonitor;

/* Walks from the newest lock to the oldest. */
bool held_monitors_first(const JavaStack *stack, HeldMonitor *held);
bool held_monitors_next(HeldMonitor *held);
