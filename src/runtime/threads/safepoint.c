/* Stopping threads. A "running" one may touch the heap; a "safe" one may not, and needs no
 * stopping.
 *
 * The requester sets ATTENTION_STOP and then reads the target's state. The target sets its state to
 * running and then reads its attention. Both pairs are sequentially consistent, so one side sees
 * the other: a target that has once been seen safe touches nothing more until the request is
 * withdrawn. That is the only fence of a round trip. Becoming safe is a plain release store, which
 * may miss a request made in the same instant and so not wake the requester, who therefore sleeps
 * only briefly.
 *
 * Compiled code does not read `attention`. The requester also raises stack_limit, and the next
 * stack check ends up in thread_poll. */
#include "runtime/threads/safepoint.h"

#include "base/fault_injection.h"
#include "base/log/log.h"
#include "base/os/uptime.h"
#include "base/stats.h"
#include "runtime/debugging.h"
#include "runtime/exception.h"
#include "runtime/scheduling.h"
#include "runtime/threads/thread_list.h"

#include <inttypes.h>
#include <limits.h>

#define RESERVED_STACK_BYTES (16 * KB)

enum { STOP_SPINS = 100, STOP_RECHECK_NS = 200 * 1000, RESERVED_SEARCH_FRAMES = 32 };

STAT(world_stops, "threads", "safepoints");
STAT(stop_wait_us, "threads", "microseconds spent reaching safepoints");
STAT(handshakes, "threads", "handshakes");

uint64_t thread_stop_count;

/* Stopped and suspended threads all sleep on this word, so that one system call lets them go. */
static _Atomic uint32_t release_count;
static _Atomic uint32_t held_count;

/* Records a stretch of the VM's C frames for the collector to scan. It ends where Java code last
 * called C (`anchor`), or where foreign C entered the VM (`entry_base`), whichever is newer. */
NOINLINE void thread_link_segment(Thread *thread, VmSegment *segment) {
  char *anchor = thread->anchor;
  char *entry = thread->entry_base;
  segment->low = __builtin_dwarf_cfa();
  segment->base = anchor && (!entry || anchor < entry) ? anchor : entry;
  segment->older = thread->segments;
  thread->segments = segment;
}

/* ---- The target's side ---- */

void thread_report_stopped(Thread *thread) { futex_wake(&thread->state, 1); }

/* Sleeps while any of these requests stands. The thread is safe. */
static void sleep_while(const Thread *thread, uint32_t attention) {
  atomic_fetch_add(&held_count, 1);
  for (;;) {
    uint32_t seen = atomic_load(&release_count);
    if (!(atomic_load(&thread->attention) & attention)) break;
    futex_wait(&release_count, seen, NO_DEADLINE);
  }
  atomic_fetch_sub(&held_count, 1);
}

void thread_block_while_stopped(Thread *thread) {
  do {
    thread_become_safe(thread);
    sleep_while(thread, ATTENTION_STOP);
    IF_CHECKED(checked_transition(CHECKED_RUNNING));
    atomic_store(&thread->state, THREAD_RUNNING);
  } while (atomic_load(&thread->attention) & ATTENTION_STOP);
}

uintptr_t thread_normal_limit(const Thread *thread) {
  bool always_polls = fault_is_planned(RESOURCE_STACK) || thread->hooks & HOOKS_EVERYWHERE;
  return always_polls ? UINTPTR_MAX : thread->overflow_limit;
}

static void wait_out(Thread *thread, uint32_t attention) {
  while (atomic_load(&thread->attention) & attention) {
    VmSegment segment;
    atomic_store(&thread->is_held, true);
    thread_begin_safe(thread, &segment);
    sleep_while(thread, attention);
    thread_end_safe(thread, &segment);
    atomic_store(&thread->is_held, false);
  }
}

void thread_hold(Thread *thread) { wait_out(thread, ATTENTION_HOLD); }

static uint32_t holds_while_safe(const Thread *thread) {
  return ATTENTION_HOLD | (thread->agent_body ? ATTENTION_SUSPEND : 0);
}

void thread_hold_while_safe(Thread *thread) { sleep_while(thread, holds_while_safe(thread)); }

bool thread_must_hold_while_safe(const Thread *thread) {
  return atomic_load(&thread->attention) & holds_while_safe(thread);
}

void thread_serve_requests(Thread *thread) {
  /* Lowered before the requests are read, so that a later one raises it again. */
  atomic_store(&thread->stack_limit, thread_normal_limit(thread));
  for (;; schedule_await_turn(thread)) {
    wait_out(thread, ATTENTION_STOP | ATTENTION_SUSPEND | ATTENTION_HOLD);
    if (!(atomic_load(&thread->attention) & ATTENTION_TURN)) break;
  }
  if (atomic_load(&thread->attention) & ATTENTION_THROW) {
    atomic_fetch_and(&thread->attention, ~(uint32_t)ATTENTION_THROW);
    throw_object(thread, thread->async_exception);
    thread->async_exception = NULL;
  }
}

/* A method marked @ReservedStackAccess, and what it calls, may go on below the limit, so that a
 * lock is never left half taken. Each of those calls comes here, and nothing needs resetting
 * afterwards. */
static bool may_use_reserve(const Thread *thread, uintptr_t needed_sp) {
  if (needed_sp < thread->overflow_limit - RESERVED_STACK_BYTES) return false;
  JavaFrame frame;
  bool more = frames_first(thread, &frame);
  for (int i = 0; more && i < RESERVED_SEARCH_FRAMES; i++, more = frames_next(&frame))
    if (frame.method->annotations & ANNOTATION_RESERVED_STACK) return true;
  return false;
}

void thread_poll(Thread *thread, uintptr_t needed_sp) {
  IF_CHECKED(checked_may_collect());
  if (atomic_load_explicit(&thread->stack_limit, memory_order_relaxed) != thread->overflow_limit)
    thread_serve_requests(thread);
  if (needed_sp != UINTPTR_MAX && fault_is_injected(RESOURCE_STACK))
    needed_sp = MIN(needed_sp, thread->overflow_limit - 1);
  if (needed_sp < thread->overflow_limit && !exception_pending(thread) &&
      !may_use_reserve(thread, needed_sp))
    throw_stack_overflow(thread);
}

void thread_lock(Thread *thread, Mutex *mutex) {
  CHECKED_ASSERT(mutex_rank(mutex) >= RANK_THREAD_LIST, "a lock of rank %d", mutex_rank(mutex));
  IF_CHECKED(checked_may_stop());
  if (LIKELY(mutex_try_lock(mutex))) return;
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  mutex_lock(mutex);
  thread_end_safe(thread, &segment);
}

bool thread_wait(Thread *thread, Condition *condition, Mutex *mutex, int64_t deadline_ns) {
  bool in_time = true;
  atomic_store(&thread->is_held, true);
  if (thread->member && deadline_ns == NO_DEADLINE) {
    schedule_await_condition(thread, condition, mutex);
  } else {
    VmSegment segment;
    thread_begin_safe(thread, &segment);
    in_time = condition_wait(condition, mutex, deadline_ns);
    thread_end_safe(thread, &segment);
  }
  atomic_store(&thread->is_held, false);
  return in_time;
}

/* ---- The requester's side ---- */

void thread_request(Thread *target, uint32_t attention) {
  atomic_fetch_or(&target->attention, attention);
  atomic_store(&target->stack_limit, UINTPTR_MAX);
}

static void withdraw(Thread *target, uint32_t attention) {
  atomic_fetch_and(&target->attention, ~attention);
}

static void wake_held_threads(void) {
  atomic_fetch_add(&release_count, 1);
  if (atomic_load(&held_count)) futex_wake(&release_count, INT_MAX);
}

void thread_resume(Thread *target) {
  withdraw(target, ATTENTION_SUSPEND);
  wake_held_threads();
}

void thread_release(Thread *target) {
  withdraw(target, ATTENTION_HOLD);
  wake_held_threads();
}

static void await_safe(Thread *target) {
  for (int tries = 0; atomic_load(&target->state) != THREAD_SAFE; tries++) {
    if (tries < STOP_SPINS) {
      cpu_relax();
    } else {
      futex_wait(&target->state, THREAD_RUNNING, os_monotonic_ns() + STOP_RECHECK_NS);
    }
  }
}

/* The line has the stock JVM's form, which tools parse. */
static COLD void log_safepoint(int64_t start_ns, int64_t stopped_ns, int64_t end_ns) {
  static int64_t last_end_ns;
  log_info(LOG_SAFEPOINT,
           "Safepoint \"StopTheWorld\", Time since last: %" PRId64
           " ns, Reaching safepoint: %" PRId64 " ns, At safepoint: %" PRId64 " ns, Total: %" PRId64
           " ns",
           start_ns - (last_end_ns ?: uptime_start_ns), stopped_ns - start_ns, end_ns - stopped_ns,
           end_ns - start_ns);
  last_end_ns = end_ns;
}

void thread_stop_world(Thread *thread, void (*work)(void *context), void *context) {
  thread_lock(thread, &thread_list_lock);
  int64_t start_ns = os_monotonic_ns();
  for (Thread *other = NULL; (other = thread_next(other));)
    if (other != thread) thread_request(other, ATTENTION_STOP);
  for (Thread *other = NULL; (other = thread_next(other));)
    if (other != thread) await_safe(other);
  thread_stop_count++;
  stat_add(&world_stops, 1);
  int64_t stopped_ns = os_monotonic_ns();
  stat_add(&stop_wait_us, (uint64_t)(stopped_ns - start_ns) / 1000);
  thread_free_removed();

  VmSegment segment;
  thread_push_segment(thread, &segment);
  work(context);
  thread_pop_segment(thread, &segment);

  for (Thread *other = NULL; (other = thread_next(other));) withdraw(other, ATTENTION_STOP);
  int64_t end_ns = os_monotonic_ns(); /* a thread that wakes may take this one's processor */
  wake_held_threads();
  if (log_is_on(LOG_SAFEPOINT)) log_safepoint(start_ns, stopped_ns, end_ns);
  mutex_unlock(&thread_list_lock);
}

/* `target` may have been freed, and its memory reused, while the caller waited for the list. */
static bool is_listed(const Thread *target, const Object *java_thread) {
  for (const Thread *other = NULL; (other = thread_next(other));)
    if (other == target) return other->java_thread == java_thread;
  return false;
}

bool thread_handshake(Thread *thread, Thread *target, void (*work)(Thread *target, void *context),
                      void *context) {
  IF_CHECKED(checked_may_collect());
  if (target == thread) {
    DOES_NOT_COLLECT;
    work(target, context);
    return true;
  }
  Object *java_thread = target->java_thread;
  thread_lock(thread, &thread_list_lock);
  bool is_alive = is_listed(target, java_thread);
  if (is_alive) {
    DOES_NOT_COLLECT;
    thread_request(target, ATTENTION_STOP);
    await_safe(target);
    thread_forget_dormancy(target);
    work(target, context);
    withdraw(target, ATTENTION_STOP);
    wake_held_threads();
    stat_add(&handshakes, 1);
  }
  mutex_unlock(&thread_list_lock);
  return is_alive;
}
