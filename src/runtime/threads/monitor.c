/* Monitors with no monitor objects.
 *
 * An object's two lock bits say whether it is locked. Who holds it, and how often, is recorded only
 * in the holder's lock stack. Threads that wait, to enter or to be notified, are queued in a table
 * (monitor_queues.h) keyed by the object's address. Each queue entry is a local variable of the
 * waiting thread, which pins the object, so the address is stable and the collector has nothing to
 * do here.
 *
 * LOCK_INFLATED tells the holder to look in the table when it leaves. It then frees the lock, and
 * wakes the first entrant to compete for it. The lock is thin again at once, so the threads that
 * are running go on using the compiled fast path, and wake nobody else. In return the woken thread
 * inherits the duty of inflating the lock again if more were queued behind it:
 *
 *   while an entrant is queued, the lock is inflated or a woken thread is about to inflate it.
 *
 * Notification moves an entry from the waiting queue to the entering queue, and wakes nobody: the
 * thread could not run before the notifier leaves anyway.
 *
 * A virtual thread may leave its carrier while it waits. Its entry is then in C memory, and pins
 * the object in the same way. Such entrants have a queue of their own, and leaving a monitor wakes
 * the first of each queue. Otherwise the turn could go to a virtual thread while all the carriers
 * that could run it were queued behind it. */
#include "runtime/threads/monitor.h"

#include "base/os/os.h"
#include "base/stats.h"
#include "runtime/accounting.h"
#include "runtime/exception.h"
#include "runtime/recording.h"
#include "runtime/scheduling.h"
#include "runtime/thread_events.h"
#include "runtime/threads/continuation.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitor_queues.h"
#include "runtime/threads/park.h"
#include "runtime/threads/thread_list.h"
#include "runtime/threads/virtual_thread.h"

enum { FIRST_LOCK_STACK_ENTRIES = 32 };
/* In calls of cpu_relax. */
enum { MIN_SPINS = 32, MAX_SPINS = 1024, MAX_BACKOFF = 128 };

STAT(times_queued, "monitors", "entries that had to queue");

typedef enum WaiterState {
  WAITER_WAITING,
  WAITER_ENTERING,
  WAITER_WOKEN,
  WAITER_WOKEN_TO_INFLATE,
} WaiterState;

typedef struct Waiter {
  struct Waiter *next, *previous;
  Object *object;
  Thread *thread;
  Object *virtual_thread; /* in place of `thread`, for one that has left its carrier */
  Resumption ending;      /* of such a thread, once it has the monitor */
  _Atomic uint32_t state; /* a WaiterState; changed under its queues' lock */
} Waiter;

static _Atomic size_t unmounted_count;

static WaiterQueue *entering_queue(MonitorQueues *queues, const Waiter *waiter) {
  return waiter->thread ? &queues->entering : &queues->entering_unmounted;
}

/* Puts `waiter` after `previous`, which is NULL for the front. */
static void queue_insert(WaiterQueue *queue, Waiter *previous, Waiter *waiter) {
  Waiter **link = previous ? &previous->next : &queue->first;
  waiter->previous = previous;
  waiter->next = *link;
  *(*link ? &(*link)->previous : &queue->last) = waiter;
  *link = waiter;
}

static void queue_remove(WaiterQueue *queue, const Waiter *waiter) {
  *(waiter->previous ? &waiter->previous->next : &queue->first) = waiter->next;
  *(waiter->next ? &waiter->next->previous : &queue->last) = waiter->previous;
}

/* ---- The lock bits ---- */

static uint32_t lock_bits(const Object *object) {
  return atomic_load_explicit(&object->flags, memory_order_relaxed) & FLAGS_LOCK_MASK;
}

/* Fails only if the lock bits are not `from`; the hash may be set meanwhile. */
static bool change_lock_bits(Object *object, uint32_t from, uint32_t to) {
  uint32_t flags = atomic_load_explicit(&object->flags, memory_order_relaxed);
  while ((flags & FLAGS_LOCK_MASK) == from)
    if (atomic_compare_exchange_weak(&object->flags, &flags, flags - from + to)) return true;
  return false;
}

/* False if the lock is free. */
static bool inflate(Object *object) {
  return change_lock_bits(object, LOCK_HELD, LOCK_INFLATED) || lock_bits(object) == LOCK_INFLATED;
}

/* Backs off between tries, as each takes the cache line from the holder. A thread spins for longer
 * while that pays. */
static bool spin_to_acquire(Thread *thread, Object *object, uint32_t held) {
  if (change_lock_bits(object, LOCK_FREE, held)) return true;
  if (os_cpu_count() == 1 || thread->member) return false; /* the holder is not running */
  uint32_t limit = MAX(thread->lock_spins, (uint32_t)MIN_SPINS);
  for (uint32_t spent = 0, backoff = 8; spent < limit; spent += backoff) {
    for (uint32_t i = 0; i < backoff; i++) cpu_relax();
    if (change_lock_bits(object, LOCK_FREE, held)) {
      thread->lock_spins = MIN(limit + MIN_SPINS, (uint32_t)MAX_SPINS);
      return true;
    }
    backoff = MIN(2 * backoff, (uint32_t)MAX_BACKOFF);
  }
  thread->lock_spins = limit / 2;
  return false;
}

/* The lock bits with which a thread takes the lock when its turn has come. */
static uint32_t bits_for_turn(const Waiter *waiter) {
  return atomic_load(&waiter->state) == WAITER_WOKEN_TO_INFLATE ? LOCK_INFLATED : LOCK_HELD;
}

/* Waits in the entering queue, and gives the lock bits with which to take the lock. */
static uint32_t await_turn(Thread *thread, Waiter *waiter) {
  thread->blocked_on = waiter->object;
  thread->blocked_count++;
  if (!thread->member) accounting_note_variation(thread, PROFILE_VARIATION_WAIT);
  thread_set_status(thread, STATUS_BLOCKED);
  while (atomic_load(&waiter->state) == WAITER_ENTERING)
    thread_await_event(thread, &thread->wakeup, NO_DEADLINE);
  thread->blocked_on = NULL;
  thread_set_status(thread, STATUS_RUNNABLE);
  return bits_for_turn(waiter);
}

/* False if the lock is free. A thread that lost the race after its turn came keeps its place at the
 * front. */
static bool queue_to_enter(Waiter *waiter, bool has_had_turn) {
  atomic_store_explicit(&waiter->state, WAITER_ENTERING, memory_order_relaxed);
  MonitorQueues *queues = monitor_queues_lock(waiter->object);
  WaiterQueue *queue = entering_queue(queues, waiter);
  bool is_held = inflate(waiter->object);
  if (is_held) queue_insert(queue, has_had_turn ? NULL : queue->last, waiter);
  monitor_queues_unlock(queues);
  stat_add(&times_queued, is_held);
  return is_held;
}

static void acquire(Thread *thread, Object *object, uint32_t held) {
  bool has_had_turn = false;
  int64_t queued_ns = 0; /* A recording has no event for a spin, or for the end of a wait. */
  while (!spin_to_acquire(thread, object, held)) {
    Waiter waiter = {.object = object, .thread = thread};
    if (!queue_to_enter(&waiter, has_had_turn)) continue;
    if (!has_had_turn && !thread->waiting_on) queued_ns = recording_begin_wait();
    has_had_turn = true;
    held = await_turn(thread, &waiter);
  }
  if (queued_ns) recording_note_monitor_enter(thread, queued_ns, object);
}

/* Takes the first entrant off a queue, and returns a copy of it, which is zero if there is none. */
static Waiter give_turn(WaiterQueue *queue) {
  Waiter *waiter = queue->first;
  if (!waiter) return (Waiter){0};
  Waiter copy = {.thread = waiter->thread, .virtual_thread = waiter->virtual_thread};
  queue_remove(queue, waiter);
  /* The entry may vanish as soon as its state is stored. */
  atomic_store(&waiter->state, queue->first ? WAITER_WOKEN_TO_INFLATE : WAITER_WOKEN);
  return copy;
}

static void release(Object *object) {
  if (change_lock_bits(object, LOCK_HELD, LOCK_FREE)) return;
  if (UNLIKELY(recording_is_on)) recording_note_handover(object, false);
  MonitorQueues *queues = monitor_queues_lock(object);
  change_lock_bits(object, LOCK_INFLATED, LOCK_FREE);
  Thread *successor = give_turn(&queues->entering).thread;
  Object *virtual_successor = give_turn(&queues->entering_unmounted).virtual_thread;
  monitor_queues_unlock(queues);
  if (successor) schedule_set_event(&successor->wakeup);
  if (virtual_successor) virtual_thread_unblock(virtual_successor);
}

/* A thread that a debugger has suspended while it waited must not keep the monitor. It takes it all
 * the same, as leaving it is what passes the turn on. */
static void acquire_unless_suspended(Thread *thread, Object *object, uint32_t held) {
  for (acquire(thread, object, held); thread_must_hold(thread);
       acquire(thread, object, LOCK_HELD)) {
    release(object);
    thread->blocked_on = object;
    thread_set_status(thread, STATUS_BLOCKED);
    thread_hold(thread);
    thread_set_status(thread, STATUS_RUNNABLE);
    thread->blocked_on = NULL;
  }
}

/* ---- The lock stack ---- */

static void resize_lock_stack(Thread *thread, size_t capacity) {
  size_t count = (size_t)(thread->lock_top - thread->lock_base);
  uintptr_t *memory = checked_realloc(thread->lock_base ? thread->lock_base - 1 : NULL,
                                      (capacity + 1) * sizeof *memory);
  memory[0] = 0; /* ends the search of find_entry */
  thread->lock_base = memory + 1;
  thread->lock_top = thread->lock_base + count;
  thread->lock_end = thread->lock_base + capacity;
}

void monitor_attach(Thread *thread) { resize_lock_stack(thread, FIRST_LOCK_STACK_ENTRIES); }

void monitor_detach(Thread *thread) { free(thread->lock_base - 1); }

void monitor_reserve_entries(Thread *thread, size_t count) {
  if (UNLIKELY((size_t)(thread->lock_end - thread->lock_top) < count))
    resize_lock_stack(thread, 2 * (size_t)(thread->lock_top - thread->lock_base) + count);
}

static void push_entry(Thread *thread, uintptr_t entry) {
  monitor_reserve_entries(thread, 1);
  *thread->lock_top++ = entry;
}

/* The newest entry for the object, or NULL. */
static uintptr_t *find_entry(const Thread *thread, const Object *object) {
  for (uintptr_t *entry = thread->lock_top - 1; *entry; entry--)
    if (lock_entry_object(*entry) == object) return entry;
  return NULL;
}

bool monitor_is_held(const Thread *thread, const Object *object) {
  return lock_bits(object) != LOCK_FREE && thread->waiting_on != object &&
         find_entry(thread, object);
}

Thread *monitor_owner(const Object *object) {
  Thread *thread = thread_next(NULL);
  while (thread && !monitor_is_held(thread, object)) thread = thread_next(thread);
  return thread;
}

static void tell_agents(Thread *thread, AgentEvent event, Object *object, int64_t detail) {
  if (agents_want(event)) agents_post_monitor(thread, event, object, detail);
}

static void enter_contended(Thread *thread, Object *object) {
  tell_agents(thread, AGENT_EVENT_MONITOR_CONTENDED_ENTER, object, 0);
  acquire_unless_suspended(thread, object, LOCK_HELD);
  push_entry(thread, (uintptr_t)object);
  tell_agents(thread, AGENT_EVENT_MONITOR_CONTENDED_ENTERED, object, 0);
}

void monitor_enter(Thread *thread, Object *object) {
  IF_CHECKED(checked_may_collect());
  bool is_recursive = monitor_is_held(thread, object);
  if (is_recursive || change_lock_bits(object, LOCK_FREE, LOCK_HELD)) {
    push_entry(thread, (uintptr_t)object | (is_recursive ? LOCK_ENTRY_RECURSIVE : 0));
  } else {
    enter_contended(thread, object);
  }
}

static void throw_not_owner(Thread *thread) {
  throw_format(thread, KNOWN_IllegalMonitorStateException, "current thread is not owner");
}

void monitor_exit(Thread *thread, Object *object) {
  uintptr_t *entry = find_entry(thread, object);
  if (UNLIKELY(!entry)) {
    throw_not_owner(thread);
    return;
  }
  if (!(*entry & LOCK_ENTRY_RECURSIVE)) release(object);
  /* JNI and hand-written bytecode may leave monitors in any order. */
  for (thread->lock_top--; entry < thread->lock_top; entry++) entry[0] = entry[1];
}

void monitor_exit_all(Thread *thread) {
  while (thread->lock_top[-1]) monitor_exit(thread, lock_entry_object(thread->lock_top[-1]));
}

/* ---- Waiting and notification ---- */

/* False if a notification came first. */
static bool give_up_waiting(Waiter *waiter) {
  if (atomic_load(&waiter->state) != WAITER_WAITING) return false;
  MonitorQueues *queues = monitor_queues_lock(waiter->object);
  bool is_waiting = atomic_load(&waiter->state) == WAITER_WAITING;
  if (is_waiting) queue_remove(&queues->waiting, waiter);
  monitor_queues_unlock(queues);
  return is_waiting;
}

static void release_to_wait(Waiter *waiter) {
  MonitorQueues *queues = monitor_queues_lock(waiter->object);
  queue_insert(&queues->waiting, queues->waiting.last, waiter);
  monitor_queues_unlock(queues);
  release(waiter->object);
}

/* The lock stack stays as it is throughout, and so remembers the depth of recursion. */
static bool wait_for_notification(Thread *thread, Object *object, int64_t timeout_ms) {
  Timeout timeout =
      timeout_ms ? accounting_begin_timeout(thread, timeout_ms, NS_PER_MS) : NO_TIMEOUT;
  Waiter waiter = {.object = object, .thread = thread, .state = WAITER_WAITING};
  int64_t start_ns = recording_begin_wait();
  thread->waiting_on = object;
  thread->waited_count++;
  thread_set_status(thread, timeout_ms ? STATUS_TIMED_WAITING : STATUS_WAITING);
  release_to_wait(&waiter);

  while (atomic_load(&waiter.state) == WAITER_WAITING && !thread_must_wake(thread) &&
         !schedule_has_passed(thread, timeout.deadline_ns))
    thread_await_event(thread, &thread->wakeup, timeout.deadline_ns);
  accounting_end_timeout(thread, timeout);
  bool was_notified = !give_up_waiting(&waiter);
  acquire_unless_suspended(thread, object, was_notified ? await_turn(thread, &waiter) : LOCK_HELD);
  thread->waiting_on = NULL;
  thread_set_status(thread, STATUS_RUNNABLE);
  if (start_ns) recording_note_monitor_wait(thread, start_ns, object, timeout_ms, was_notified);
  return was_notified;
}

void monitor_wait(Thread *thread, Object *object, int64_t timeout_ms) {
  if (timeout_ms < 0) {
    throw_format(thread, KNOWN_IllegalArgumentException, "timeout value is negative");
  } else if (!find_entry(thread, object)) {
    throw_not_owner(thread);
  } else {
    tell_agents(thread, AGENT_EVENT_MONITOR_WAIT, object, timeout_ms);
    bool was_notified =
        !thread_must_wake(thread) && wait_for_notification(thread, object, timeout_ms);
    tell_agents(thread, AGENT_EVENT_MONITOR_WAITED, object,
                !was_notified && !thread_must_wake(thread));
    /* A thread that was notified returns normally, so that no notification is lost (JLS 17.2.4). */
    if (!was_notified && thread_must_wake(thread)) thread_throw_interrupted(thread, NULL);
  }
}

void monitor_await(Thread *thread, Object *object) { wait_for_notification(thread, object, 0); }

void monitor_notify(Thread *thread, Object *object, bool all) {
  if (!find_entry(thread, object)) {
    throw_not_owner(thread);
    return;
  }
  /* Whoever waits on this object joined the queue while holding it, so no lock is needed to see. */
  if (!monitor_queues_may_exist(object)) return;
  if (UNLIKELY(recording_is_on)) recording_note_handover(object, true);
  MonitorQueues *queues = monitor_queues_lock(object);
  for (Waiter *waiter = queues->waiting.first; waiter;) {
    Waiter *next = all ? waiter->next : NULL;
    queue_remove(&queues->waiting, waiter);
    WaiterQueue *entering = entering_queue(queues, waiter);
    queue_insert(entering, entering->last, waiter);
    if (waiter->thread) {
      thread_set_status(waiter->thread, STATUS_BLOCKED);
    } else {
      virtual_thread_notify(waiter->virtual_thread);
    }
    atomic_store(&waiter->state, WAITER_ENTERING);
    inflate(object);
    waiter = next;
  }
  monitor_queues_unlock(queues);
}

/* ---- Virtual threads that leave their carriers ---- */

/* Agents are told of a wait by the code that waits, which a thread that leaves does not run. */
static bool may_leave_carrier(const Thread *thread) {
  return virtual_thread_may_unmount(thread) && !agents_watch_monitors();
}

static Waiter *new_unmounted_waiter(Thread *thread, Object *object, Resumption ending) {
  Waiter *waiter = checked_calloc(1, sizeof *waiter);
  *waiter = (Waiter){.object = object, .virtual_thread = thread->mounted_thread, .ending = ending};
  atomic_fetch_add(&unmounted_count, 1);
  if (!thread->member) accounting_note_variation(thread, PROFILE_VARIATION_WAIT);
  return waiter;
}

static void free_unmounted_waiter(Waiter *waiter) {
  atomic_fetch_sub(&unmounted_count, 1);
  free(waiter);
}

/* False if the thread has been queued instead, and so is to leave. */
static bool acquire_or_block(Waiter *waiter, uint32_t held, bool has_had_turn) {
  while (!change_lock_bits(waiter->object, LOCK_FREE, held)) {
    if (!queue_to_enter(waiter, has_had_turn)) continue;
    virtual_thread_begin_blocking(waiter->virtual_thread);
    return false;
  }
  return true;
}

void monitor_enter_or_unmount(Thread *thread, Object *object) {
  Capture capture;
  bool may_leave = may_leave_carrier(thread) && !monitor_is_held(thread, object);
  if (may_leave && spin_to_acquire(thread, object, LOCK_HELD)) {
    push_entry(thread, (uintptr_t)object);
  } else if (may_leave && continuation_capture(thread, &capture)) {
    Waiter *waiter = new_unmounted_waiter(thread, object, RESUMED_ENTERED);
    if (acquire_or_block(waiter, LOCK_HELD, false)) {
      free_unmounted_waiter(waiter);
      push_entry(thread, (uintptr_t)object);
    } else {
      continuation_leave(thread, &capture, object, waiter);
    }
  } else {
    monitor_enter(thread, object);
  }
}

void monitor_wait_or_unmount(Thread *thread, Object *object, int64_t timeout_ms) {
  Capture capture;
  if (!may_leave_carrier(thread) || !find_entry(thread, object) || timeout_ms < 0 ||
      thread_must_wake(thread) || !continuation_capture(thread, &capture)) {
    monitor_wait(thread, object, timeout_ms);
    return;
  }
  Waiter *waiter = new_unmounted_waiter(thread, object, RESUMED_NOTIFIED);
  virtual_thread_begin_waiting(thread->mounted_thread, timeout_ms);
  release_to_wait(waiter);
  continuation_leave(thread, &capture, object, waiter);
}

Resumption monitor_resume(Thread *thread, Object *object, Waiter *waiter) {
  DOES_NOT_COLLECT;
  bool has_given_up = give_up_waiting(waiter);
  if (has_given_up) waiter->ending = RESUMED_UNNOTIFIED;
  if (atomic_load(&waiter->state) == WAITER_ENTERING) {
    virtual_thread_begin_blocking(thread->mounted_thread);
    return RESUMED_TOO_EARLY;
  }
  /* Since the entry left its queue, both may have moved. */
  waiter->object = object;
  waiter->virtual_thread = thread->mounted_thread;
  if (!acquire_or_block(waiter, bits_for_turn(waiter), !has_given_up)) return RESUMED_TOO_EARLY;
  Resumption ending = waiter->ending;
  free_unmounted_waiter(waiter);
  return ending;
}

static void pin_queue(Collection *collection, const WaiterQueue *queue) {
  for (const Waiter *waiter = queue->first; waiter; waiter = waiter->next) {
    collection_pin(collection, (uintptr_t)waiter->virtual_thread);
  }
}

static void pin_unmounted(const MonitorQueues *queues, void *collection) {
  collection_pin(collection, (uintptr_t)queues->object);
  pin_queue(collection, &queues->waiting);
  pin_queue(collection, &queues->entering_unmounted);
}

void monitor_pin_unmounted(Collection *collection) {
  if (atomic_load(&unmounted_count) > 0) monitor_queues_visit(pin_unmounted, collection);
}
