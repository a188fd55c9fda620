/* The frames and monitors of one java.lang.Thread, for traces and dumps. While a virtual thread is
 * mounted, its carrier's stack holds those of both, and each sees only its own. While it is not,
 * its own are in the heap. */
#pragma once

#include "runtime/execution.h"
#include "runtime/thread.h"

/* Valid until its thread runs on, or the next collection. */
typedef struct JavaStack {
  const Object *java_thread;
  const Thread *runner; /* NULL unless these are the frames that a thread is running */
  char *anchor;
  const char *end;
  const uintptr_t *lock_base, *lock_top;
  Object *waiting_on; /* the monitor that it has let go in wait, or that it left its carrier for */
} JavaStack;

/* The stack of the thread's mounted_thread, and that of its java_thread. `thread` is the caller's
 * own, or is stopped. */
JavaStack java_stack_of_mounted(const Thread *thread);
JavaStack java_stack_of_carrier(const Thread *thread);

static inline bool java_stack_first(const JavaStack *stack, JavaFrame *frame) {
  return frames_first_between(stack->anchor, stack->end, frame);
}

typedef void StackInspector(const JavaStack *stack, void *context);

/* Calls `inspect`, which must not collect, with the stack of any platform or virtual thread. False
 * if that is not alive, or is a virtual thread that is just mounting or unmounting. */
bool java_stack_inspect(Thread *thread, const Object *java_thread, StackInspector *inspect,
                        void *context);
/* The same for a virtual thread that has left its carrier. False if it has no frames in the heap.
 */
bool java_stack_inspect_frozen(const Object *java_thread, StackInspector *inspect, void *context);
