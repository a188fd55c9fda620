/* The two ends of a JNI call. In between the thread is "safe": collections do not wait for it. */
#include "runtime/threads/native_call.h"

#include "runtime/debugging.h"
#include "runtime/native.h"
#include "runtime/objects/handles.h"
#include "runtime/objects/objects.h"
#include "runtime/scheduling.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/safepoint.h"

_Static_assert(sizeof(LocalHandles) <= sizeof(NativeCall), "the caller's handles fit in the stub");

const void *native_enter(Thread *thread, Method *method, Object **receiver, NativeCall *call) {
  const void *function = native_find_jni(thread, method);
  if (UNLIKELY(!function)) return NULL;
  if (UNLIKELY(method->access & ACC_SYNCHRONIZED)) monitor_enter(thread, *receiver);
  if (UNLIKELY(thread->hooks)) debug_enter_native(thread, method);
  *(LocalHandles *)call = handle_begin_call(thread); /* `call` is room in the stub's frame */
  thread_become_safe(thread);
  return function;
}

const void *native_enter_socket_wait(Thread *thread, Method *method, Object **receiver,
                                     NativeCall *call) {
  schedule_note_socket_wait(thread);
  return native_enter(thread, method, receiver, call);
}

COLD Object *native_report_return(Thread *thread, Method *method, const void *primitive,
                                  Object *object) {
  Type type = method_signature(method)->result;
  bool is_primitive = type != TYPE_VOID && type != TYPE_REFERENCE;
  debug_leave_native(thread, method,
                     is_primitive ? value_load(primitive, type) : object_value(object));
  return object;
}

Object *native_leave(Thread *thread, Method *method, Object **receiver, NativeCall *call,
                     Object **result) {
  thread_become_running(thread);
  if (UNLIKELY(atomic_load_explicit(&thread->attention, memory_order_relaxed)))
    thread_serve_requests(thread); /* of other threads: to stop, suspend or throw */
  /* A method that throws may return anything. */
  Object *object = thread->exception ? NULL : handle_get(result);
  thread->unchecked_jni_call = NULL; /* -Xcheck:jni's note that an exception check is due */
  handle_end_call(thread, *(LocalHandles *)call);
  /* The stub keeps a primitive result in the word after `call`. */
  if (UNLIKELY(thread->hooks || thread->exception))
    object = native_report_return(thread, method, call + 1, object);
  if (UNLIKELY(method->access & ACC_SYNCHRONIZED)) monitor_exit(thread, *receiver);
  return object;
}

void native_serve_requests(Thread *thread) {
  /* A collection may have found the thread safe, and be reading its record. */
  if (atomic_load(&thread->attention) & ATTENTION_STOP) thread_block_while_stopped(thread);
  thread_serve_requests(thread);
}
