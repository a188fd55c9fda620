/* The natives of java.lang.Thread: JVM_ functions, and "direct" ones, called without JNI. */
#include "base/os/os.h"
#include "jdk/diagnostics/diagnostics.h"
#include "jdk/entry.h"
#include "runtime/class_loading.h"
#include "runtime/exception.h"
#include "runtime/objects/objects.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/park.h"
#include "runtime/threads/scoped_values.h"
#include "runtime/threads/stack_trace.h"

#include <unistd.h>

static Object *mounted_thread(Thread *thread) { return thread->mounted_thread; }
static Object *carrier_thread(Thread *thread) { return thread->java_thread; }

static bool holds_lock(Thread *thread, Object *object) {
  if (!object) throw_new(thread, KNOWN_NullPointerException);
  return object && monitor_is_held(thread, object);
}

/* Only Windows has such an event. */
static void clear_interrupt_event(UNUSED Thread *thread) {}

EXPORT jobject JVM_CurrentThread(JNIEnv *env, UNUSED jclass class) {
  ENTER_VM(thread, env);
  return to_jni(thread, mounted_thread(thread));
}

EXPORT jobject JVM_CurrentCarrierThread(JNIEnv *env, UNUSED jclass class) {
  ENTER_VM(thread, env);
  return to_jni(thread, carrier_thread(thread));
}

EXPORT jboolean JVM_HoldsLock(JNIEnv *env, UNUSED jclass class, jobject object) {
  ENTER_VM(thread, env);
  return holds_lock(thread, from_jni(object));
}

EXPORT void JVM_StartThread(JNIEnv *env, jobject java_thread) {
  ENTER_VM(thread, env);
  java_thread_start(thread, from_jni(java_thread));
}

EXPORT jboolean JVM_IsThreadAlive(JNIEnv *env, jobject java_thread) {
  ENTER_VM(thread, env);
  return java_thread_owner(from_jni(java_thread)) != NULL; /* its Thread, while it is alive */
}

EXPORT void JVM_Yield(JNIEnv *env, UNUSED jclass class) {
  ENTER_VM(thread, env);
  thread_yield(thread);
}

/* JDK 17 passes milliseconds, and JDK 21 nanoseconds. */
EXPORT void JVM_Sleep(JNIEnv *env, UNUSED jclass class, jlong duration) {
  ENTER_VM(thread, env);
  thread_sleep(thread, duration, jdk_is(JDK_17) ? NS_PER_MS : 1);
}

EXPORT void JVM_SleepNanos(JNIEnv *env, UNUSED jclass class, jlong duration_ns) {
  ENTER_VM(thread, env);
  thread_sleep(thread, duration_ns, 1);
}

EXPORT jlong JVM_GetNextThreadIdOffset(UNUSED JNIEnv *env, UNUSED jclass class) {
  return (jlong)(uintptr_t)java_thread_next_id();
}

EXPORT void JVM_Interrupt(JNIEnv *env, jobject java_thread) {
  ENTER_VM(thread, env);
  thread_interrupt(from_jni(java_thread));
}

/* Like the stock JVM on Linux, this leaves the scheduler alone. */
EXPORT void JVM_SetThreadPriority(JNIEnv *env, jobject java_thread, jint priority) {
  ENTER_VM(thread, env);
  KNOWN_FIELD(int32_t, java_thread_fields(from_jni(java_thread)), KNOWN_Thread_priority) = priority;
}

EXPORT void JVM_SetNativeThreadName(JNIEnv *env, jobject java_thread, jstring name) {
  ENTER_VM(thread, env);
  /* The name of a process's first thread is the name of the process. */
  if (from_jni(java_thread) == thread->java_thread && thread->os_id != getpid())
    java_thread_name_native(from_jni(name));
}

EXPORT void JVM_StopThread(JNIEnv *env, jobject java_thread, jobject exception) {
  ENTER_VM(thread, env);
  java_thread_stop(thread, from_jni(java_thread), from_jni(exception));
}

static void request_suspension(Thread *target, UNUSED void *context) {
  thread_request(target, ATTENTION_SUSPEND);
}

EXPORT void JVM_SuspendThread(JNIEnv *env, jobject java_thread) {
  ENTER_VM(thread, env);
  Thread *target = java_thread_owner(from_jni(java_thread));
  if (target) thread_handshake(thread, target, request_suspension, NULL);
}

EXPORT void JVM_ResumeThread(JNIEnv *env, jobject java_thread) {
  ENTER_VM(thread, env);
  Thread *target = java_thread_owner(from_jni(java_thread));
  if (target) thread_resume(target);
}

EXPORT jobjectArray JVM_GetAllThreads(JNIEnv *env, UNUSED jclass class) {
  ENTER_VM(thread, env);
  return to_jni(thread, java_thread_all(thread));
}

EXPORT jobjectArray JVM_DumpThreads(JNIEnv *env, UNUSED jclass class, jobjectArray java_threads) {
  ENTER_VM(thread, env);
  const Object *asked = from_jni(java_threads);
  Class *element = known_class(thread, KNOWN_StackTraceElement);
  Class *trace = element ? class_array_of(thread, element) : NULL;
  Object *traces = trace ? array_new_of(thread, trace, array_length(asked)) : NULL;
  for (int32_t i = 0; !exception_pending(thread) && i < array_length(asked); i++)
    array_set(traces, i, stack_trace_of(thread, array_get(asked, i), -1));
  return to_jni(thread, traces);
}

EXPORT jobject JVM_GetStackTrace(JNIEnv *env, jobject java_thread) {
  ENTER_VM(thread, env);
  int32_t max_depth = stack_trace_limit ? (int32_t)stack_trace_limit : -1;
  return to_jni(thread, stack_trace_of(thread, from_jni(java_thread), max_depth));
}

EXPORT void JVM_DumpAllStacks(JNIEnv *env, UNUSED jclass class) {
  ENTER_VM(thread, env);
  diagnostics_dump_to_console(thread);
}

/* ---- Scoped values ---- */

EXPORT jobject JVM_ScopedValueCache(JNIEnv *env, UNUSED jclass class) {
  ENTER_VM(thread, env);
  return to_jni(thread, scoped_values_cache(thread));
}

EXPORT void JVM_SetScopedValueCache(JNIEnv *env, UNUSED jclass class, jobject cache) {
  ENTER_VM(thread, env);
  scoped_values_set_cache(thread, from_jni(cache));
}

EXPORT jobject JVM_FindScopedValueBindings(JNIEnv *env, UNUSED jclass class) {
  ENTER_VM(thread, env);
  return to_jni(thread, scoped_values_find_bindings(thread));
}

DIRECT_NATIVES({"java/lang/Thread", "scopedValueCache", NULL, scoped_values_cache},
               {"java/lang/Thread", "setScopedValueCache", NULL, scoped_values_set_cache},
               {"java/lang/Thread", "currentCarrierThread", NULL, carrier_thread},
               {"java/lang/Thread", "currentThread", NULL, mounted_thread},
               {"java/lang/Thread", "holdsLock", NULL, holds_lock},
               {"java/lang/Thread", "clearInterruptEvent", NULL, clear_interrupt_event});
