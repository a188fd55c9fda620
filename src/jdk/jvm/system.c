/* The natives of Object, System, Runtime and Reference. The hot ones are direct natives, which
 * compiled code calls without JNI. Their JVM_ forms exist because libraries link to them. */
#include "base/options.h"
#include "base/os/cgroup.h"
#include "base/os/uptime.h"
#include "counters/session.h"
#include "jdk/entry.h"
#include "jdk/options/arguments.h"
#include "runtime/accounting.h"
#include "runtime/classes/layout/methods.h"
#include "runtime/classes/load/loader.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/roots/references.h"
#include "runtime/scheduling.h"
#include "runtime/threads/monitor.h"

/* ---- Object and String ---- */

static Object *get_class(UNUSED Thread *thread, Object *object) {
  return object_class(object)->mirror;
}

static void notify_one(Thread *thread, Object *object) { monitor_notify(thread, object, false); }
static void notify_all(Thread *thread, Object *object) { monitor_notify(thread, object, true); }

EXPORT jint JVM_IHashCode(JNIEnv *env, jobject object) {
  ENTER_VM(thread, env);
  return object_identity_hash(thread, from_jni(object));
}

EXPORT jobject JVM_Clone(JNIEnv *env, jobject object) {
  ENTER_VM(thread, env);
  return to_jni(thread, object_clone(thread, from_jni(object)));
}

EXPORT void JVM_MonitorWait(JNIEnv *env, jobject object, jlong timeout_ms) {
  ENTER_VM(thread, env);
  monitor_wait(thread, from_jni(object), timeout_ms);
}

EXPORT void JVM_MonitorNotify(JNIEnv *env, jobject object) {
  ENTER_VM(thread, env);
  notify_one(thread, from_jni(object));
}

EXPORT void JVM_MonitorNotifyAll(JNIEnv *env, jobject object) {
  ENTER_VM(thread, env);
  notify_all(thread, from_jni(object));
}

EXPORT jstring JVM_InternString(JNIEnv *env, jstring handle) {
  ENTER_VM(thread, env);
  Object *string = from_jni(handle);
  return string ? to_jni(thread, string_intern(thread, string)) : NULL;
}

/* ---- System. The accounting_ clocks are the real ones, unless a counting run fixes them ---- */

static int64_t nano_time(Thread *thread) {
  int64_t time_ns = 0;
  if (UNLIKELY(thread->counters) && schedule_read_clock(thread, &time_ns)) return time_ns;
  return accounting_monotonic_ns(thread);
}

static int64_t current_time_millis(Thread *thread) {
  return accounting_wall_ns(thread) / NS_PER_MS;
}

/* Nanoseconds since an epoch second, or -1 if that is 2^32 seconds or more away. */
static int64_t nanos_since(Thread *thread, int64_t epoch_second) {
  int64_t now_ns = accounting_wall_ns(thread);
  int64_t seconds = 0;
  if (__builtin_sub_overflow(now_ns / NS_PER_SECOND, epoch_second, &seconds) ||
      seconds > UINT32_MAX || seconds < -(int64_t)UINT32_MAX)
    return -1;
  return seconds * NS_PER_SECOND + now_ns % NS_PER_SECOND;
}

EXPORT jlong JVM_NanoTime(UNUSED JNIEnv *env, UNUSED jclass class) {
  return accounting_monotonic_ns(current_thread);
}

EXPORT jlong JVM_CurrentTimeMillis(UNUSED JNIEnv *env, UNUSED jclass class) {
  return current_time_millis(current_thread);
}

EXPORT jlong JVM_GetNanoTimeAdjustment(UNUSED JNIEnv *env, UNUSED jclass class, jlong second) {
  return nanos_since(current_thread, second);
}

EXPORT void JVM_ArrayCopy(JNIEnv *env, UNUSED jclass class, jobject from, jint from_index,
                          jobject to, jint to_index, jint count) {
  ENTER_VM(thread, env);
  array_copy(thread, from_jni(from), from_index, from_jni(to), to_index, count);
}

/* ---- Runtime ---- */

static HeapUsage usage(void) {
  ENTER_VM(thread, thread_env(current_thread));
  return heap_usage();
}

EXPORT void JVM_GC(void) {
  ENTER_VM(thread, thread_env(current_thread));
  if (!vm_arguments.ignore_explicit_gc) heap_collect();
  schedule_serve_references(thread);
}

/* It never changes, and the other figures take a lock. */
EXPORT jlong JVM_MaxMemory(void) {
  static _Atomic size_t max_bytes;
  if (!max_bytes) max_bytes = usage().max_bytes;
  return (jlong)max_bytes;
}

EXPORT jlong JVM_TotalMemory(void) { return (jlong)usage().committed_bytes; }

EXPORT jlong JVM_FreeMemory(void) {
  HeapUsage now = usage();
  return (jlong)(now.committed_bytes - MIN(now.used_bytes, now.committed_bytes));
}

EXPORT jlong JVM_MaxObjectInspectionAge(void) {
  int64_t last_full_ns = usage().last_full.end_ns;
  return (os_monotonic_ns() - MAX(last_full_ns, uptime_start_ns)) / NS_PER_MS;
}

EXPORT jint JVM_ActiveProcessorCount(void) { return session_processor_count(); }
EXPORT jboolean JVM_IsUseContainerSupport(void) { return !options.ignores_cgroups; }
EXPORT jboolean JVM_SupportsCX8(void) { return JNI_TRUE; }
EXPORT jboolean JVM_IsPreviewEnabled(void) { return loader_settings.preview; }
EXPORT jboolean JVM_IsForeignLinkerSupported(void) { return JNI_TRUE; }

EXPORT jboolean JVM_IsContainerized(void) {
  return !options.ignores_cgroups &&
         (cgroup_memory_limit("") != CGROUP_UNLIMITED || cgroup_cpu_limit("") != CGROUP_UNLIMITED);
}

/* ---- Reference ---- */

static bool refers_to(UNUSED Thread *thread, Object *reference, Object *object) {
  return known_get(reference, KNOWN_Reference_referent) == object;
}

static void clear_referent(UNUSED Thread *thread, Object *reference) {
  known_set(reference, KNOWN_Reference_referent, NULL);
}

EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
  ENTER_VM(thread, env);
  return refers_to(thread, from_jni(reference), from_jni(object));
}

EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
  return JVM_ReferenceRefersTo(env, reference, object);
}

EXPORT void JVM_ReferenceClear(JNIEnv *env, jobject reference) {
  ENTER_VM(thread, env);
  clear_referent(thread, from_jni(reference));
}

EXPORT jobject JVM_ReferenceGet(JNIEnv *env, jobject reference) {
  ENTER_VM(thread, env);
  return to_jni(thread, known_get(from_jni(reference), KNOWN_Reference_referent));
}

EXPORT jboolean JVM_IsFinalizationEnabled(UNUSED JNIEnv *env) { return !finalizers_are_ignored; }
/* This only feeds HotSpot's flight recorder. */
EXPORT void JVM_ReportFinalizationComplete(UNUSED JNIEnv *env, UNUSED jobject object) {}

EXPORT jboolean JVM_HasReferencePendingList(JNIEnv *env) {
  ENTER_VM(thread, env);
  return references_are_pending();
}

EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv *env) {
  ENTER_VM(thread, env);
  return to_jni(thread, references_take_pending());
}

EXPORT void JVM_WaitForReferencePendingList(JNIEnv *env) {
  ENTER_VM(thread, env);
  references_await_pending(thread);
}

DIRECT_NATIVES({"java/lang/Object", "getClass", NULL, get_class},
               {"java/lang/Object", "hashCode", NULL, object_identity_hash},
               {"java/lang/Object", "clone", NULL, object_clone},
               {"java/lang/Object", "wait", "(J)V", monitor_wait},
               {"java/lang/Object", "wait0", NULL, monitor_wait_or_unmount},
               {"java/lang/Object", "notify", NULL, notify_one},
               {"java/lang/Object", "notifyAll", NULL, notify_all},
               {"java/lang/System", "arraycopy", NULL, array_copy},
               {"java/lang/System", "identityHashCode", NULL, object_identity_hash},
               {"java/lang/System", "nanoTime", NULL, nano_time},
               {"java/lang/System", "currentTimeMillis", NULL, current_time_millis},
               {"jdk/internal/misc/VM", "getNanoTimeAdjustment", NULL, nanos_since},
               {"java/lang/ref/Reference", "refersTo0", NULL, refers_to},
               {"java/lang/ref/PhantomReference", "refersTo0", NULL, refers_to},
               {"java/lang/ref/PhantomReference", "clear0", NULL, clear_referent},
               {"java/lang/ref/Reference", "clear0", NULL, clear_referent});
