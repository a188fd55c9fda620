/* Finding a java.lang.Thread's frames: on a stack of its own, on a carrier's, or in the heap. */
#include "runtime/threads/java_stack.h"

#include "runtime/threads/continuation.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/safepoint.h"

static const Continuation *virtual_thread_entry(const Thread *thread) {
  const Continuation *entry = thread->continuation;
  while (entry && !entry->is_virtual_thread) entry = entry->outer;
  return entry;
}

JavaStack java_stack_of_mounted(const Thread *thread) {
  const Continuation *entry = virtual_thread_entry(thread);
  return (JavaStack){.java_thread = entry ? thread->mounted_thread : thread->java_thread,
                     .runner = thread,
                     .anchor = thread->anchor,
                     .end = (const char *)entry,
                     .lock_base = thread->lock_base + (entry ? entry->lock_count + 1 : 0),
                     .lock_top = thread->lock_top,
                     .waiting_on = thread->waiting_on};
}

JavaStack java_stack_of_carrier(const Thread *thread) {
  const Continuation *entry = virtual_thread_entry(thread);
  if (!entry) return java_stack_of_mounted(thread);
  return (JavaStack){.java_thread = thread->java_thread,
                     .anchor = entry->anchor,
                     .lock_base = thread->lock_base,
                     .lock_top = thread->lock_base + entry->lock_count};
}

typedef struct Inspection {
  const Object *java_thread;
  StackInspector *inspect;
  void *context;
  bool is_done;
} Inspection;

static void inspect_stopped(Thread *target, void *context) {
  Inspection *inspection = context;
  bool is_carrier = target->java_thread == inspection->java_thread;
  JavaStack stack = is_carrier ? java_stack_of_carrier(target) : java_stack_of_mounted(target);
  inspection->is_done = stack.java_thread == inspection->java_thread;
  if (inspection->is_done) inspection->inspect(&stack, inspection->context);
}

/* The thread may be resumed meanwhile, so its locks need not be those of the same moment. */
bool java_stack_inspect_frozen(const Object *java_thread, StackInspector *inspect, void *context) {
  DOES_NOT_COLLECT;
  const Object *continuation = known_get(java_thread, KNOWN_VirtualThread_cont);
  const Object *frames = continuation_frames(continuation);
  const Object *chunk = known_get(continuation, KNOWN_Continuation_tail);
  if (!frames || !chunk) return false;
  const Object *locks = known_get(chunk, KNOWN_StackChunk_vm_locks);
  uintptr_t *entries =
      checked_calloc(1 + (locks ? (size_t)array_length(locks) : 0), sizeof *entries);
  JavaStack stack = {.java_thread = java_thread,
                     .lock_base = entries,
                     .lock_top = locks ? continuation_unpack_locks(locks, entries) : entries,
                     .waiting_on = known_get(chunk, KNOWN_StackChunk_vm_monitor)};
  void *view = execution_view_frozen(frames, &stack.anchor);
  inspect(&stack, context);
  free(view);
  free(entries);
  return true;
}

bool java_stack_inspect(Thread *thread, const Object *java_thread, StackInspector *inspect,
                        void *context) {
  Inspection inspection = {java_thread, inspect, context, false};
  bool is_virtual = known_is_instance(java_thread, KNOWN_VirtualThread);
  const Object *carrier =
      is_virtual ? known_get(java_thread, KNOWN_VirtualThread_carrierThread) : java_thread;
  Thread *target = carrier ? java_thread_owner(carrier) : NULL;
  if (target) thread_handshake(thread, target, inspect_stopped, &inspection);
  return inspection.is_done ||
         (is_virtual && java_stack_inspect_frozen(java_thread, inspect, context));
}
