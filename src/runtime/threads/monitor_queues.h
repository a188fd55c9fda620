/* The threads that are queued at each monitor, in a hash table keyed by the object's address. An
 * object has an entry only while a thread is queued at it, and that thread pins it. The table's
 * locks are never held across a safepoint, and nothing here collects. */
#pragma once

#include "runtime/thread.h"

struct Waiter;

typedef struct WaiterQueue {
  struct Waiter *first, *last;
} WaiterQueue;

typedef struct MonitorQueues {
  WaiterQueue entering, entering_unmounted;
  WaiterQueue waiting;
  const Object *object;
  struct MonitorQueues *next; /* in its chain of the table */
} MonitorQueues;

/* Locks the object's queues, which may all be empty. */
MonitorQueues *monitor_queues_lock(const Object *object);
void monitor_queues_unlock(MonitorQueues *queues);
/* Takes no lock. False only if no thread is queued at the object. */
bool monitor_queues_may_exist(const Object *object);
/* The world is stopped. */
void monitor_queues_visit(void (*visit)(const MonitorQueues *queues, void *context), void *context);
