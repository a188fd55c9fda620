/* Following waiting threads to the holders of their locks, and matching held monitors to frames. */
#include "runtime/threads/lock_graph.h"

#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/stack_trace.h"

Object *thread_wanted_monitor(const Thread *thread) {
  if (thread->blocked_on) return thread->blocked_on; /* to enter; `waiting_on` is Object.wait's */
  /* A notified thread has not woken to say so. */
  return java_thread_status(thread->java_thread) == STATUS_BLOCKED ? thread->waiting_on : NULL;
}

Object *synchronizer_owner(const Object *object) {
  if (!known_is_instance(object, KNOWN_AbstractOwnableSynchronizer)) return NULL;
  return known_get(object, KNOWN_AbstractOwnableSynchronizer_exclusiveOwnerThread);
}

Object *monitor_holder(const Object *monitor) {
  const Thread *owner = monitor_owner(monitor);
  if (!owner) return NULL;
  JavaStack carrier = java_stack_of_carrier(owner);
  for (const uintptr_t *entry = carrier.lock_base; entry < carrier.lock_top; entry++)
    if (lock_entry_object(*entry) == monitor) return owner->java_thread;
  return owner->mounted_thread;
}

Thread *thread_blocker(const Thread *thread, bool counts_synchronizers) {
  if (!thread->java_thread) return NULL;
  const Object *monitor = thread_wanted_monitor(thread);
  if (monitor) return monitor_owner(monitor);
  if (!counts_synchronizers) return NULL;
  const Object *owner =
      synchronizer_owner(known_get(thread->java_thread, KNOWN_Thread_parkBlocker));
  return owner ? java_thread_owner(owner) : NULL;
}

/* Brent's method, as the chain may end in a cycle that `thread` is no part of. */
bool thread_is_deadlocked(const Thread *thread, bool counts_synchronizers) {
  const Thread *marker = thread, *at = thread_blocker(thread, counts_synchronizers);
  /* A thread that has just been given a lock may not yet have said that it stopped waiting. */
  if (at == thread) return false;
  for (uint32_t steps = 1; at && at != thread && at != marker; steps++) {
    if ((steps & (steps - 1)) == 0) marker = at;
    at = thread_blocker(at, counts_synchronizers);
  }
  return at == thread;
}

/* ---- Held monitors ----
 *
 * The lock stack does not say which frame took a lock, and keeping that would slow every lock down.
 * But compilers guard each synchronized block with a handler that unlocks, so the handlers around a
 * frame's position tell how many locks it holds. */

static bool handler_unlocks(const Bytecode *code, Handler handler) {
  enum { MOST_INSTRUCTIONS = 3 }; /* astore, aload, monitorexit */
  uint32_t bci = handler.target;
  for (int i = 0; i < MOST_INSTRUCTIONS && bci < code->length; i++) {
    if (code->bytes[bci] == OP_monitorexit) return handler.catch_type == 0;
    bci += instruction_length(code->bytes, bci);
  }
  return false;
}

uint32_t frame_lock_count(const JavaFrame *frame) {
  uint32_t count = (frame->method->access & ACC_SYNCHRONIZED) != 0;
  Bytecode code;
  if (!method_bytecode(frame->method, &code)) return count;
  for (uint32_t i = 0; i < code.handler_count; i++) {
    Handler handler = bytecode_handler(&code, i);
    count +=
        handler.start <= frame->bci && frame->bci < handler.end && handler_unlocks(&code, handler);
  }
  return count;
}

/* The depth of the frame that the next lock belongs to. */
static int32_t claim_lock(HeldMonitor *held) {
  while (held->left_in_frame == 0) {
    held->frame_depth += !method_is_hidden(held->frame.method);
    frames_next(&held->frame);
    held->left_in_frame = frame_lock_count(&held->frame);
  }
  held->left_in_frame--;
  return held->frame_depth;
}

bool held_monitors_first(const JavaStack *stack, HeldMonitor *held) {
  *held = (HeldMonitor){.stack = *stack, .entry = stack->lock_top};
  uint32_t claims = 0, count = (uint32_t)(stack->lock_top - stack->lock_base);
  JavaFrame frame;
  for (bool more = java_stack_first(stack, &frame); more; more = frames_next(&frame))
    claims += frame_lock_count(&frame);
  if (java_stack_first(stack, &held->frame)) held->left_in_frame = frame_lock_count(&held->frame);
  /* The newest frame may still be waiting for its lock, and JNI takes locks for no frame. */
  for (; claims > count; claims--) claim_lock(held);
  held->unclaimed = count - claims; /* the newest locks, which belong to no frame */
  return held_monitors_next(held);
}

bool held_monitors_next(HeldMonitor *held) {
  while (held->entry > held->stack.lock_base) {
    held->object = lock_entry_object(*--held->entry);
    held->depth = held->unclaimed ? -1 : claim_lock(held);
    held->unclaimed -= held->unclaimed > 0;
    if (held->object != held->stack.waiting_on) return true;
  }
  return false;
}
