/* Entering and leaving continuations. jit/frozen_frames.h says how the frames are copied. */
#include "runtime/threads/continuation.h"

#include "runtime/accounting.h"
#include "runtime/debugging.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/known/known.h"
#include "runtime/thread_events.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/park.h"

/* How far resumed frames may reach past the stack's limit. They fitted when they were frozen, but
 * the next carrier may enter from a little deeper. */
#define THAW_SLACK_BYTES (32 * KB)

static Object *chunk_of(const Object *object) { return known_get(object, KNOWN_Continuation_tail); }

Object *continuation_frames(const Object *object) {
  const Object *chunk = chunk_of(object);
  return chunk ? known_get(chunk, KNOWN_StackChunk_vm_frames) : NULL;
}

static bool has_scope(const Continuation *continuation, const Object *scope) {
  return known_get(continuation->object, KNOWN_Continuation_scope) == scope;
}

const Continuation *continuation_of_scope(const Thread *thread, const Object *scope) {
  const Continuation *continuation = thread->continuation;
  while (continuation && !has_scope(continuation, scope)) continuation = continuation->outer;
  return continuation;
}

/* ---- Monitors ----
 *
 * A virtual thread is another owner than its carrier. So its entries in the lock stack start above
 * a zero, at which every search of that stack ends. */

static uintptr_t *own_locks(const Thread *thread, const Continuation *continuation) {
  return thread->lock_base + continuation->lock_count + continuation->is_virtual_thread;
}

/* An Object[] from the oldest entry on, with a null before each recursive one. */
static bool pack_locks(Thread *thread, Object **out) {
  const uintptr_t *first = own_locks(thread, thread->continuation);
  int32_t length = 0;
  for (const uintptr_t *entry = first; entry < thread->lock_top; entry++)
    length += 1 + (int32_t)(*entry & LOCK_ENTRY_RECURSIVE);
  if (length == 0) return true;
  const Class *class = known_class_now(KNOWN_Object)->array_class;
  *out = heap_new_array(&thread->allocator, &class->shape, length);
  for (const uintptr_t *entry = thread->lock_top; *out && entry-- > first;) {
    array_set(*out, --length, lock_entry_object(*entry));
    length -= (int32_t)(*entry & LOCK_ENTRY_RECURSIVE);
  }
  return *out != NULL;
}

uintptr_t *continuation_unpack_locks(const Object *locks, uintptr_t *entries) {
  for (int32_t i = 0; i < array_length(locks); i++) {
    bool is_recursive = !array_get(locks, i);
    i += is_recursive;
    *entries++ = (uintptr_t)array_get(locks, i) | (is_recursive ? LOCK_ENTRY_RECURSIVE : 0);
  }
  return entries;
}

/* ---- Leaving ---- */

/* `inner` is the continuation that this one has entered, or NULL. */
static PinReason pin_reason(const Thread *thread, const Continuation *continuation,
                            const Continuation *inner) {
  const VmSegment *segments = inner ? inner->segments : thread->segments;
  const uintptr_t *lock_top = inner ? thread->lock_base + inner->lock_count : thread->lock_top;
  bool takes_monitors = continuation->is_virtual_thread && jdk_is(JDK_25);
  if (continuation->pin_count) return PINNED_BY_REQUEST;
  /* A method whose locking is unbalanced keeps records that name its frame by its address. */
  if ((inner ? inner->frame_locks : thread->frame_locks) != continuation->frame_locks ||
      (!takes_monitors && lock_top > own_locks(thread, continuation)))
    return PINNED_BY_MONITOR;
  /* Each call from C into Java has pushed a segment, and one of those entered the continuation. */
  return segments->older == continuation->segments ? NOT_PINNED : PINNED_BY_NATIVE_FRAME;
}

PinReason continuation_pin_reason(const Thread *thread, const Object *scope) {
  const Continuation *inner = NULL;
  for (const Continuation *next = thread->continuation; next; inner = next, next = next->outer) {
    PinReason reason = pin_reason(thread, next, inner);
    if (reason || !scope || has_scope(next, scope)) return reason;
  }
  return NOT_PINNED;
}

bool continuation_capture(Thread *thread, Capture *out) {
  *out = (Capture){.chunk = chunk_of(thread->continuation->object)};
  bool has_yielded_before = out->chunk != NULL;
  if (!has_yielded_before)
    out->chunk = heap_new_instance(&thread->allocator, &known_class_now(KNOWN_StackChunk)->shape);
  if (out->chunk && pack_locks(thread, &out->locks))
    out->frames = execution_freeze(thread, has_yielded_before);
  return out->frames != NULL;
}

/* Java code takes a chunk for empty if its `bottom` equals its `sp`, which stays 0. */
static void set_frames(Object *chunk, Object *frames) {
  known_set(chunk, KNOWN_StackChunk_vm_frames, frames);
  KNOWN_FIELD(int32_t, chunk, KNOWN_StackChunk_bottom) = frames != NULL;
}

/* These fields are null but for a continuation that has left with a monitor, or for one. */
static void set_monitors(Object *chunk, Object *locks, Object *monitor, struct Waiter *waiter) {
  known_set(chunk, KNOWN_StackChunk_vm_locks, locks);
  known_set(chunk, KNOWN_StackChunk_vm_monitor, monitor);
  KNOWN_FIELD(struct Waiter *, chunk, KNOWN_StackChunk_vm_waiter) = waiter;
}

void continuation_leave(Thread *thread, const Capture *capture, Object *monitor,
                        struct Waiter *waiter) {
  DOES_NOT_COLLECT;
  const Continuation *continuation = thread->continuation;
  accounting_suspend(thread, (const char *)continuation);
  if (capture->locks || monitor) set_monitors(capture->chunk, capture->locks, monitor, waiter);
  set_frames(capture->chunk, capture->frames);
  KNOWN_FIELD(uint8_t, capture->chunk, KNOWN_StackChunk_vm_bank) = continuation->bank;
  if (!chunk_of(continuation->object))
    known_set(continuation->object, KNOWN_Continuation_tail, capture->chunk);
  thread->lock_top = own_locks(thread, continuation);
  throw_object(thread, continuation->object);
}

PinReason continuation_yield(Thread *thread) {
  PinReason reason = continuation_pin_reason(thread, NULL);
  if (reason) return reason;
  Capture capture;
  if (continuation_capture(thread, &capture)) {
    continuation_leave(thread, &capture, NULL, NULL);
  } else {
    throw_out_of_memory(thread, "Java heap space");
  }
  return NOT_PINNED;
}

/* ---- Entering ---- */

static void tell_agents(Thread *thread, AgentEvent event) {
  if (agents_want(event) && thread->continuation->is_virtual_thread)
    agents_post_virtual_thread(thread, event);
}

static void start(Thread *thread) {
  Value arguments[] = {object_value(thread->continuation->object), int_value(false)};
  tell_agents(thread, AGENT_EVENT_VIRTUAL_THREAD_START);
  execution_call(thread, known_method(KNOWN_Continuation_enter), arguments);
}

static void finish_resuming(Thread *thread) {
  const Continuation *continuation = thread->continuation;
  set_frames(chunk_of(continuation->object), NULL);
  accounting_resume(thread, (const char *)continuation);
  if (agents_follow_threads()) debug_refresh_own(thread);
  if (continuation->has_given_up_waiting && thread_must_wake(thread))
    thread_throw_interrupted(thread, NULL);
}

/* A virtual thread that left for a monitor takes that first. False if it can't yet. */
static NOINLINE bool regain_monitors(Thread *thread, Object *chunk) {
  const Object *locks = known_get(chunk, KNOWN_StackChunk_vm_locks);
  struct Waiter *waiter = KNOWN_FIELD(struct Waiter *, chunk, KNOWN_StackChunk_vm_waiter);
  Object *monitor = known_get(chunk, KNOWN_StackChunk_vm_monitor);
  Resumption resumption = waiter ? monitor_resume(thread, monitor, waiter) : RESUMED_NOTIFIED;
  if (resumption == RESUMED_TOO_EARLY) return false;
  thread->continuation->has_given_up_waiting = resumption == RESUMED_UNNOTIFIED;
  monitor_reserve_entries(thread, 1 + (locks ? (size_t)array_length(locks) : 0));
  if (locks) thread->lock_top = continuation_unpack_locks(locks, thread->lock_top);
  if (resumption == RESUMED_ENTERED) *thread->lock_top++ = (uintptr_t)monitor;
  set_monitors(chunk, NULL, NULL, NULL);
  return true;
}

static void resume(Thread *thread) {
  const Continuation *continuation = thread->continuation;
  Object *chunk = chunk_of(continuation->object);
  const Object *frames = known_get(chunk, KNOWN_StackChunk_vm_frames);
  if ((uintptr_t)continuation + THAW_SLACK_BYTES <
      thread->overflow_limit + execution_frozen_bytes(frames)) {
    throw_stack_overflow(thread);
    return;
  }
  bool has_monitors =
      known_get(chunk, KNOWN_StackChunk_vm_locks) || known_get(chunk, KNOWN_StackChunk_vm_monitor);
  if (!has_monitors || regain_monitors(thread, chunk))
    execution_thaw(thread, frames, finish_resuming);
}

void continuation_enter(Thread *thread, Object *object, bool resumes, bool is_virtual_thread) {
  if (agents_follow_threads() && is_virtual_thread) agents_note_mount(thread);
  Continuation continuation = {
      .outer = thread->continuation,
      .object = object,
      .anchor = thread->anchor,
      .segments = thread->segments,
      .frame_locks = thread->frame_locks,
      .lock_count = (size_t)(thread->lock_top - thread->lock_base),
      .bank = resumes ? KNOWN_FIELD(uint8_t, chunk_of(object), KNOWN_StackChunk_vm_bank) : 0,
      .is_virtual_thread = is_virtual_thread};
  if (is_virtual_thread) {
    monitor_reserve_entries(thread, 1);
    *thread->lock_top++ = 0;
  }
  thread->continuation = &continuation;
  accounting_run_continuation(thread, &continuation.bank, resumes ? resume : start);
  if (continuation_is_leaving(thread)) {
    exception_take(thread);
  } else if (agents_follow_threads() && !continuation_frames(object)) {
    tell_agents(thread, AGENT_EVENT_VIRTUAL_THREAD_END);
  }
  thread->continuation = continuation.outer;
  if (!is_virtual_thread) return;
  if (thread->lock_top[-1])
    monitor_exit_all(thread); /* what JNI has left locked at the virtual thread's end */
  thread->lock_top--;
  if (agents_follow_threads()) agents_note_unmount(thread);
}
