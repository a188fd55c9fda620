/* The states of JDK 25's virtual threads, and the list of those that a monitor has woken. */
#include "runtime/threads/virtual_thread.h"

#include "runtime/scheduling.h"
#include "runtime/threads/continuation.h"
#include "runtime/threads/park.h"

/* Values of VirtualThread.state. One that ends in -ING lasts while the thread leaves its carrier.
 */
typedef enum State {
  STATE_NEW = 0,
  STATE_RUNNING = 2,
  STATE_PARKED = 4,
  STATE_PINNED = 5,
  STATE_TIMED_PARKED = 7,
  STATE_TIMED_PINNED = 8,
  STATE_BLOCKING = 12,
  STATE_BLOCKED = 13,
  STATE_WAITING = 15,
  STATE_WAIT = 16,
  STATE_TIMED_WAITING = 17,
  STATE_TIMED_WAIT = 18,
  STATE_TERMINATED = 99,
  STATE_SUSPENDED = 1 << 8, /* a bit, set while another thread reads its frames */
} State;

static Mutex lock; /* guards the list; never held across a safepoint */
static Object *first_unblocked;
static Event has_unblocked;

static _Atomic uint32_t *state_of(const Object *virtual_thread) {
  return &KNOWN_FIELD(_Atomic uint32_t, virtual_thread, KNOWN_VirtualThread_state);
}

static _Atomic bool *flag_of(Object *virtual_thread, KnownField field) {
  return &KNOWN_FIELD(_Atomic bool, virtual_thread, field);
}

bool virtual_thread_may_unmount(const Thread *thread) {
  return thread->continuation && thread->continuation->is_virtual_thread && jdk_is(JDK_25) &&
         thread->mounted_thread != thread->java_thread &&
         atomic_load(state_of(thread->mounted_thread)) == STATE_RUNNING &&
         continuation_pin_reason(thread, NULL) == NOT_PINNED;
}

void virtual_thread_begin_blocking(Object *virtual_thread) {
  atomic_store(state_of(virtual_thread), STATE_BLOCKING);
}

void virtual_thread_begin_waiting(Object *virtual_thread, int64_t timeout_ms) {
  atomic_store(flag_of(virtual_thread, KNOWN_VirtualThread_notified), false);
  KNOWN_FIELD(int64_t, virtual_thread, KNOWN_VirtualThread_timeout) = timeout_ms;
  atomic_store(state_of(virtual_thread), timeout_ms ? STATE_TIMED_WAITING : STATE_WAITING);
}

/* In any other state, whoever changes the state next looks at the flag. */
void virtual_thread_notify(Object *virtual_thread) {
  atomic_store(flag_of(virtual_thread, KNOWN_VirtualThread_notified), true);
  uint32_t state = atomic_load(state_of(virtual_thread));
  if (state == STATE_WAIT || state == STATE_TIMED_WAIT)
    atomic_compare_exchange_strong(state_of(virtual_thread), &state, STATE_BLOCKED);
}

void virtual_thread_unblock(Object *virtual_thread) {
  if (atomic_exchange(flag_of(virtual_thread, KNOWN_VirtualThread_onWaitingList), true)) return;
  mutex_lock(&lock);
  known_set(virtual_thread, KNOWN_VirtualThread_next, first_unblocked);
  first_unblocked = virtual_thread;
  mutex_unlock(&lock);
  schedule_set_event(&has_unblocked);
}

Object *virtual_thread_take_unblocked(Thread *thread) {
  for (;;) {
    mutex_lock(&lock);
    Object *first = first_unblocked;
    first_unblocked = NULL;
    mutex_unlock(&lock);
    if (first) return first;
    thread_await_event(thread, &has_unblocked, NO_DEADLINE);
  }
}

ThreadStatus virtual_thread_status(const Object *virtual_thread) {
  switch (atomic_load(state_of(virtual_thread)) & ~(uint32_t)STATE_SUSPENDED) {
  case STATE_NEW: return STATUS_NEW;
  case STATE_PARKED:
  case STATE_PINNED: return STATUS_PARKED;
  case STATE_TIMED_PARKED:
  case STATE_TIMED_PINNED: return STATUS_TIMED_PARKED;
  case STATE_BLOCKING:
  case STATE_BLOCKED: return STATUS_BLOCKED;
  case STATE_WAIT: return STATUS_WAITING;
  case STATE_TIMED_WAIT: return STATUS_TIMED_WAITING;
  case STATE_TERMINATED: return STATUS_TERMINATED;
  default: return STATUS_RUNNABLE;
  }
}

void virtual_thread_trace_roots(Collection *collection) {
  collection_trace(collection, &first_unblocked);
}
