/* Posts what hooked code and the unwinder report (runtime/debugging.h): steps, entries, exits and
 * exceptions. */
#include "jdk/jvalue.h"
#include "jdk/jvmti/events.h"
#include "jdk/jvmti/members.h"
#include "jdk/jvmti/threads/targets.h"
#include "runtime/class_loading.h"
#include "runtime/objects/known_calls.h"

void agents_post_step(Thread *thread, Method *method, Bci bci) {
  if (!thread_is_visible(thread)) return;
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_SINGLE_STEP); delivery_next(&it);)
    DELIVER(&it, jvmtiEventSingleStep, it.jni, it.java_thread, jvmti_method_id(method), bci.value);
}

void agents_post_entry(Thread *thread, Method *method) {
  if (!thread_is_visible(thread)) return;
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_METHOD_ENTRY); delivery_next(&it);)
    DELIVER(&it, jvmtiEventMethodEntry, it.jni, it.java_thread, jvmti_method_id(method));
}

void agents_post_exit(Thread *thread, Method *method, const Value *result) {
  if (!thread_is_visible(thread)) return;
  Type type = result ? method_signature(method)->result : TYPE_VOID;
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_METHOD_EXIT); delivery_next(&it);) {
    jvalue value = value_to_jni(thread, type, result ? *result : long_value(0));
    DELIVER(&it, jvmtiEventMethodExit, it.jni, it.java_thread, jvmti_method_id(method), !result,
            value);
  }
}

void agents_post_pop(Thread *thread, void *asker, Method *method, bool is_by_exception) {
  Delivery it = delivery_begin(thread, AGENT_EVENT_FRAME_POP);
  for (it.only = asker; delivery_next(&it);)
    DELIVER(&it, jvmtiEventFramePop, it.jni, it.java_thread, jvmti_method_id(method),
            is_by_exception);
}

void agents_post_throw(Thread *thread, const JavaFrame *thrower, Method *catcher, Bci handler) {
  if (!thread_is_visible(thread)) return;
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_EXCEPTION); delivery_next(&it);) {
    jobject exception = to_jni(thread, it.exception);
    DELIVER(&it, jvmtiEventException, it.jni, it.java_thread, jvmti_method_id(thrower->method),
            frame_location(thrower), exception, catcher ? jvmti_method_id(catcher) : NULL,
            handler.value);
  }
}

void agents_post_catch(Thread *thread, Method *method, Bci bci, Object *exception) {
  if (!thread_is_visible(thread)) return;
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_EXCEPTION_CATCH); delivery_next(&it);) {
    jobject handle = to_jni(thread, exception);
    DELIVER(&it, jvmtiEventExceptionCatch, it.jni, it.java_thread, jvmti_method_id(method),
            bci.value, handle);
  }
}

/* The stock JVM prepares the exceptions of instructions as it starts, and a debugger may look one
 * up by name without waiting for it to load. */
static void prepare_exceptions(Thread *thread) {
  static const KnownClass thrown[] = {KNOWN_NullPointerException, KNOWN_ClassCastException,
                                      KNOWN_ArrayStoreException, KNOWN_ArithmeticException,
                                      KNOWN_IllegalMonitorStateException};
  static _Atomic bool has_prepared;
  if (!thread || !jvmti_is_in(IN_LIVE) || !jvmti_acquired.named.can_generate_exception_events ||
      atomic_exchange(&has_prepared, true))
    return;
  for (size_t i = 0; i < COUNT_OF(thrown); i++) {
    Class *class = known_class(thread, thrown[i]);
    if (class) class_link(thread, class);
    exception_take(thread);
  }
}

/* Running code can be made to report all these, so an agent that is loaded late may have them too.
 */
JVMTI_PART(part) {
  jvmtiCapabilities *always = &part->always.named;
  always->can_generate_single_step_events = true;
  always->can_generate_method_entry_events = true;
  always->can_generate_method_exit_events = true;
  always->can_generate_exception_events = true;
  part->events_changed = prepare_exceptions;
}
