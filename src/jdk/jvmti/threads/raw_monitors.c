/* Raw monitors, the locks that JVMTI gives agents for their own data. They work on any thread, even
 * before the VM has any, and inside a collection. A suspended thread never takes one: it waits to
 * be resumed first, so that it does not hold up the debugger that suspended it. */
#include "jdk/jvmti/environment.h"
#include "runtime/threads/park.h"

enum { MONITOR_MAGIC = 0x7261776d };

typedef struct RawWaiter {
  Event *event;
  _Atomic bool is_notified;
  struct RawWaiter *next;
} RawWaiter;

typedef struct RawMonitor {
  uint32_t magic;
  Mutex mutex;
  _Atomic pthread_t owner; /* 0 while it is free */
  /* The rest belongs to the owner. */
  uint32_t entry_count;
  RawWaiter *waiters; /* the oldest first */
} RawMonitor;

/* NULL if the VM does not know the caller, or it is a callback inside a pause. */
static Thread *safe_caller(void) {
  Thread *thread = current_thread;
  return thread && thread->state == THREAD_SAFE ? thread : NULL;
}

static void take(RawMonitor *monitor, uint32_t entry_count) {
  Thread *thread = safe_caller();
  for (mutex_lock(&monitor->mutex); thread && thread_must_hold_while_safe(thread);
       mutex_lock(&monitor->mutex)) {
    mutex_unlock(&monitor->mutex);
    thread_hold_while_safe(thread);
  }
  monitor->owner = pthread_self();
  monitor->entry_count = entry_count;
}

static void let_go(RawMonitor *monitor) {
  monitor->owner = 0;
  mutex_unlock(&monitor->mutex);
}

static jvmtiError check(jvmtiEnv *env, Phases phases, const RawMonitor *monitor) {
  RETURN_IF_ERROR(jvmti_check(env, phases));
  RETURN_UNLESS(monitor && monitor->magic == MONITOR_MAGIC, INVALID_MONITOR);
  return JVMTI_ERROR_NONE;
}

static jvmtiError check_owned(jvmtiEnv *env, const RawMonitor *monitor) {
  RETURN_IF_ERROR(check(env, IN_ANY_PHASE, monitor));
  RETURN_UNLESS(monitor->owner == pthread_self(), NOT_MONITOR_OWNER);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL CreateRawMonitor(jvmtiEnv *env, const char *name, jrawMonitorID *id) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ONLOAD_OR_LIVE));
  RETURN_UNLESS(name && id, NULL_POINTER);
  RawMonitor *monitor = checked_calloc(1, sizeof *monitor);
  monitor->magic = MONITOR_MAGIC;
  mutex_set_rank(&monitor->mutex, RANK_FOREIGN);
  *id = (jrawMonitorID)monitor;
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL DestroyRawMonitor(jvmtiEnv *env, jrawMonitorID id) {
  RawMonitor *monitor = (RawMonitor *)id;
  RETURN_IF_ERROR(check(env, IN_ONLOAD_OR_LIVE, monitor));
  RETURN_UNLESS(monitor->owner == pthread_self() || mutex_try_lock(&monitor->mutex),
                NOT_MONITOR_OWNER);
  let_go(monitor);
  STORE_RELAXED(&monitor->magic, 0);
  free(monitor);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL RawMonitorEnter(jvmtiEnv *env, jrawMonitorID id) {
  RawMonitor *monitor = (RawMonitor *)id;
  RETURN_IF_ERROR(check(env, IN_ANY_PHASE, monitor));
  if (monitor->owner == pthread_self()) {
    monitor->entry_count++;
  } else {
    take(monitor, 1);
  }
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL RawMonitorExit(jvmtiEnv *env, jrawMonitorID id) {
  RawMonitor *monitor = (RawMonitor *)id;
  RETURN_IF_ERROR(check_owned(env, monitor));
  if (--monitor->entry_count == 0) let_go(monitor);
  return JVMTI_ERROR_NONE;
}

/* ---- Waiting ---- */

/* Clears the caller's interrupt, and tells whether it had one. A virtual thread keeps its own.
 * This waits out a collection, whose callbacks may need the monitor, so that must not be held. */
static bool take_interrupt(Thread *thread) {
  if (!thread) return false;
  thread_become_running(thread);
  bool was_interrupted = thread->java_thread && thread->mounted_thread == thread->java_thread &&
                         thread_take_interrupt(thread);
  thread_become_safe(thread);
  return was_interrupted;
}

static RawWaiter **link_to(RawMonitor *monitor, const RawWaiter *waiter) {
  RawWaiter **link = &monitor->waiters;
  while (*link != waiter) link = &(*link)->next;
  return link;
}

/* A thread of the VM sleeps on the event that an interrupt sets. */
static jvmtiError JNICALL RawMonitorWait(jvmtiEnv *env, jrawMonitorID id, jlong timeout_ms) {
  RawMonitor *monitor = (RawMonitor *)id;
  RETURN_IF_ERROR(check_owned(env, monitor));
  Thread *thread = safe_caller();
  int64_t deadline_ns = timeout_ms > 0 ? deadline_after(timeout_ms, NS_PER_MS) : NO_DEADLINE;
  Event own_event = {0};
  RawWaiter waiter = {.event = thread ? &thread->wakeup : &own_event};
  *link_to(monitor, NULL) = &waiter;
  uint32_t entry_count = monitor->entry_count;
  let_go(monitor);
  bool is_interrupted = take_interrupt(thread);
  while (!waiter.is_notified && !is_interrupted && !deadline_has_passed(deadline_ns)) {
    event_wait(waiter.event, deadline_ns);
    is_interrupted = !waiter.is_notified && take_interrupt(thread);
  }
  take(monitor, entry_count);
  if (!waiter.is_notified) *link_to(monitor, &waiter) = waiter.next;
  return is_interrupted ? JVMTI_ERROR_INTERRUPT : JVMTI_ERROR_NONE;
}

/* A waiter can't return before it has the monitor again, so its record is still there. */
static jvmtiError notify(jvmtiEnv *env, RawMonitor *monitor, bool all) {
  RETURN_IF_ERROR(check_owned(env, monitor));
  while (monitor->waiters) {
    RawWaiter *waiter = monitor->waiters;
    monitor->waiters = waiter->next;
    waiter->is_notified = true;
    event_set(waiter->event);
    if (!all) break;
  }
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL RawMonitorNotify(jvmtiEnv *env, jrawMonitorID id) {
  return notify(env, (RawMonitor *)id, false);
}

static jvmtiError JNICALL RawMonitorNotifyAll(jvmtiEnv *env, jrawMonitorID id) {
  return notify(env, (RawMonitor *)id, true);
}

JVMTI_PART(part) {
  part->table->CreateRawMonitor = CreateRawMonitor;
  part->table->DestroyRawMonitor = DestroyRawMonitor;
  part->table->RawMonitorEnter = RawMonitorEnter;
  part->table->RawMonitorExit = RawMonitorExit;
  part->table->RawMonitorWait = RawMonitorWait;
  part->table->RawMonitorNotify = RawMonitorNotify;
  part->table->RawMonitorNotifyAll = RawMonitorNotifyAll;
}
