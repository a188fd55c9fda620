/* jdk.internal.vm.Continuation, on which the JDK builds virtual threads. A continuation runs on the
 * stack of whichever thread enters it, its carrier:
 *
 *     ... Continuation.run | enterSpecial | C | Continuation.enter ... | doYield
 *
 * To yield, it copies the Java frames below that C to its StackChunk in the heap, with the monitors
 * that they hold, and drops them from the stack so that enterSpecial returns. The next enterSpecial
 * copies them back. C frames can't be moved, so a continuation that has any among its Java frames
 * is "pinned", and can't yield.
 *
 * The frames are dropped as an exception would drop them. The Continuation object itself becomes
 * the pending exception, and the unwinder then goes straight to the C that entered. */
#pragma once

#include "runtime/thread.h"

struct Waiter;

/* A continuation while it runs. This is a local of the C that entered it, so its own frames are
 * those at lower addresses. */
typedef struct Continuation {
  struct Continuation *outer;
  Object *object;
  /* The carrier's state when it entered. */
  char *anchor;
  const VmSegment *segments;
  const struct FrameLock *frame_locks;
  size_t lock_count;

  uint32_t pin_count; /* of Continuation.pin */
  uint8_t bank;       /* see accounting_run_continuation */
  bool is_virtual_thread;
  bool has_given_up_waiting; /* it resumes in Object.wait, and was not notified */
} Continuation;

/* Why a continuation can't yield, by the JDK's numbers. */
typedef enum PinReason {
  NOT_PINNED = 0,
  PINNED_BY_REQUEST = 2,
  PINNED_BY_NATIVE_FRAME = 3,
  PINNED_BY_MONITOR = 4,
} PinReason;

/* The natives enterSpecial, doYield and isPinned0. A NULL scope stands for the innermost. */
void continuation_enter(Thread *thread, Object *object, bool resumes, bool is_virtual_thread);
PinReason continuation_yield(Thread *thread);
PinReason continuation_pin_reason(const Thread *thread, const Object *scope);

/* What a continuation takes with it. Until it has left, the copy can just be forgotten. */
typedef struct Capture {
  Object *chunk, *frames, *locks;
} Capture;

/* Yielding in two steps, with no safepoint between. The first is false, with no exception, if the
 * heap is full. After the second the caller must return to Java code at once. `monitor` is NULL, or
 * one that the thread needs before it goes on, for which it is queued as `waiter`. */
bool continuation_capture(Thread *thread, Capture *out);
void continuation_leave(Thread *thread, const Capture *capture, Object *monitor,
                        struct Waiter *waiter);

/* For the unwinder: whether the pending exception only means that a continuation is leaving. */
static inline bool continuation_is_leaving(const Thread *thread) {
  return thread->continuation && thread->exception == thread->continuation->object;
}

/* The innermost continuation that the thread runs in this ContinuationScope, or NULL. */
const Continuation *continuation_of_scope(const Thread *thread, const Object *scope);
/* The frozen frames of a continuation object; NULL unless it has yielded. */
Object *continuation_frames(const Object *object);
/* Writes a chunk's locks as the entries of a lock stack, of which there are at most as many as the
 * array is long, and returns their end. */
uintptr_t *continuation_unpack_locks(const Object *locks, uintptr_t *entries);
