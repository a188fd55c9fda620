/* A thread's two states, and the ways to stop other threads: all at a safepoint, or one in a
 * handshake. A "running" thread may touch the heap, and stops at its next poll. A "safe" one is
 * blocked or in native code; it counts as stopped, and waits for the stop to end before it runs. */
#pragma once

#include "runtime/thread.h"

/* Where compiled code goes when it finds the stack pointer below stack_limit. Serves safepoints,
 * handshakes and Thread.stop; throws StackOverflowError if `needed_sp` is too low. */
void thread_poll(Thread *thread, uintptr_t needed_sp);

/* The stack_limit of a thread with no request. It fails every check to inject overflows, and
 * while a debugger follows the thread into each method. */
uintptr_t thread_normal_limit(const Thread *thread);

/* For C code about to return to Java: serves Thread.suspend and Thread.stop, and waits for a
 * turn that the thread has lost. */
void thread_serve_requests(Thread *thread);

/* Waits while a debugger has the thread suspended. The caller holds none of the VM's locks. */
void thread_hold(Thread *thread);
/* The same for a thread that is safe. An agent's own thread never reaches Java code, so this is
 * also where it stops for good once the VM has ended. */
void thread_hold_while_safe(Thread *thread);
bool thread_must_hold_while_safe(const Thread *thread);

static inline bool thread_must_hold(const Thread *thread) {
  return UNLIKELY(atomic_load(&thread->attention) & ATTENTION_HOLD);
}

/* The out-of-line parts of what follows. */
void thread_link_segment(Thread *thread, VmSegment *segment);
void thread_report_stopped(Thread *thread);
void thread_block_while_stopped(Thread *thread);

/* Brackets a call to Java code, so that the caller's C frames stay roots. `segment` is a local of
 * the caller. Neither can collect. */
static ALWAYS_INLINE void thread_push_segment(Thread *thread, VmSegment *segment) {
  cpu_capture_registers(&segment->registers);
  thread_link_segment(thread, segment);
}

static inline void thread_pop_segment(Thread *thread, VmSegment *segment) {
  thread->segments = segment->older;
}

/* The thread's Java frames may have changed: see roots/stacks.h. */
static inline void thread_forget_dormancy(Thread *thread) {
  STORE_RELAXED(&thread->newest_frames.is_dormant, false);
}

/* The bare transitions, for a thread whose newest C frames hold no object. */
static inline void thread_become_safe(Thread *thread) {
  CHECKED_ASSERT(thread == current_thread, "%p changes the state of %p", (void *)current_thread,
                 (void *)thread);
  IF_CHECKED(checked_transition(CHECKED_SAFE));
  thread_forget_dormancy(thread);
  atomic_store_explicit(&thread->state, THREAD_SAFE, memory_order_release);
  if (UNLIKELY(atomic_load_explicit(&thread->attention, memory_order_relaxed) & ATTENTION_STOP))
    thread_report_stopped(thread);
}

static inline void thread_become_running(Thread *thread) {
  CHECKED_ASSERT(thread == current_thread, "%p changes the state of %p", (void *)current_thread,
                 (void *)thread);
  IF_CHECKED(checked_transition(CHECKED_RUNNING));
  atomic_store(&thread->state, THREAD_RUNNING);
  if (UNLIKELY(atomic_load(&thread->attention) & ATTENTION_STOP))
    thread_block_while_stopped(thread);
}

/* Brackets what may block, or a call to foreign C. The thread is safe in between, and the objects
 * that its C frames point at stay alive and in place. */
static ALWAYS_INLINE void thread_begin_safe(Thread *thread, VmSegment *segment) {
  thread_push_segment(thread, segment);
  thread_become_safe(thread);
}

static inline void thread_end_safe(Thread *thread, VmSegment *segment) {
  thread_become_running(thread);
  thread_pop_segment(thread, segment);
}

/* Takes a mutex, being safe while it waits. A mutex that is held across a safepoint must always be
 * taken this way. */
void thread_lock(Thread *thread, Mutex *mutex);
/* Whoever changes what the thread waits for calls schedule_broadcast. */
bool thread_wait(Thread *thread, Condition *condition, Mutex *mutex, int64_t deadline_ns);

/* Brackets a call from foreign C into the VM. `base` is above all of the VM's frames. jdk/entry.h
 * wraps these. */
static inline char *thread_enter_vm(Thread *thread, char *base) {
  thread_become_running(thread);
  char *older_base = thread->entry_base;
  thread->entry_base = base;
  return older_base;
}

static inline void thread_leave_vm(Thread *thread, char *older_base) {
  thread->entry_base = older_base;
  thread_become_safe(thread);
}

/* How often the world has been stopped. */
extern uint64_t thread_stop_count;
/* Runs `work` with every other thread stopped. */
void thread_stop_world(Thread *thread, void (*work)(void *context), void *context);
/* Runs `work`, which must not run a GC, while `target` is stopped or safe. False if it has ended.
 * The target may be the caller. A pointer to another thread is good until the caller's next
 * safepoint. */
bool thread_handshake(Thread *thread, Thread *target, void (*work)(Thread *target, void *context),
                      void *context);

/* Gets the attention of a thread, which the caller knows not to have ended. */
void thread_request(Thread *target, uint32_t attention);
/* Takes ATTENTION_SUSPEND back. */
void thread_resume(Thread *target);
/* Takes ATTENTION_HOLD back. */
void thread_release(Thread *target);
