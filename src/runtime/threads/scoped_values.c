/* The cache of scoped values, and the search for their bindings. */
#include "runtime/threads/scoped_values.h"

#include "runtime/execution.h"
#include "runtime/known/known.h"

/* The first parameter of both runWith methods, after the receiver. */
enum { BINDINGS_LOCAL = 1 };

Object *scoped_values_cache(Thread *thread) {
  return known_get(thread->java_thread, KNOWN_Thread_vm_scoped_value_cache);
}

void scoped_values_set_cache(Thread *thread, Object *cache) {
  known_set(thread->java_thread, KNOWN_Thread_vm_scoped_value_cache, cache);
}

static bool sets_bindings(const Method *method) {
  return method->name == SYMBOL("runWith") && (known_is(method->holder, KNOWN_Thread) ||
                                               known_is(method->holder, KNOWN_ScopedValue$Carrier));
}

Object *scoped_values_find_bindings(Thread *thread) {
  JavaFrame frame;
  for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame))
    if (sets_bindings(frame.method)) return frame_local_object(&frame, BINDINGS_LOCAL);
  return NULL;
}

void scoped_values_forget(Thread *thread) {
  if (jdk_is(JDK_17) || !thread->java_thread) return;
  scoped_values_set_cache(thread, NULL);
  known_set(thread->mounted_thread, KNOWN_Thread_scopedValueBindings, NULL);
}
