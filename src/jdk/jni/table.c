/* JNI's function table, and its functions for handles, exceptions, monitors and direct buffers. */
#include "jdk/jni/table.h"

#include "base/options.h"
#include "jdk/reflect/reflect.h"
#include "runtime/accounting.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/faults/error_actions.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/stack_trace.h"

/* Frames grow as they need to, so this only keeps the stock JVM's refusal of absurd requests. */
enum { MAX_LOCAL_CAPACITY = 65536 };

static JavaVM *java_vm;

static jint GetVersion(UNUSED JNIEnv *env) { return jni_newest_version(); }

static jint GetJavaVM(UNUSED JNIEnv *env, JavaVM **vm) {
  *vm = java_vm;
  return JNI_OK;
}

/* ---- Handles ---- */

static jint EnsureLocalCapacity(UNUSED JNIEnv *env, jint capacity) {
  return capacity >= 0 && capacity <= MAX_LOCAL_CAPACITY ? JNI_OK : JNI_ERR;
}

static jint PushLocalFrame(JNIEnv *env, jint capacity) {
  if (EnsureLocalCapacity(env, capacity) != JNI_OK) return JNI_ERR;
  ENTER_VM(thread, env);
  handle_push_frame(thread);
  return JNI_OK;
}

static jobject PopLocalFrame(JNIEnv *env, jobject result) {
  ENTER_VM(thread, env);
  Object *object = from_jni(result);
  handle_pop_frame(thread);
  return to_jni(thread, object);
}

static jobject NewLocalRef(JNIEnv *env, jobject handle) {
  ENTER_VM(thread, env);
  return to_jni(thread, from_jni(handle));
}

static jobject NewGlobalRef(JNIEnv *env, jobject handle) {
  ENTER_VM(thread, env);
  return metaspace_is_exhausted() ? NULL : (jobject)handle_new_global(from_jni(handle));
}

static jweak NewWeakGlobalRef(JNIEnv *env, jobject handle) {
  ENTER_VM(thread, env);
  return metadata_ensure_room(thread) ? (jweak)handle_new_weak(from_jni(handle)) : NULL;
}

static void DeleteLocalRef(JNIEnv *env, jobject handle) {
  ENTER_VM(thread, env);
  handle_delete_local(thread, (Handle)handle);
}

static void DeleteGlobalRef(JNIEnv *env, jobject handle) {
  ENTER_VM(thread, env);
  handle_delete((Handle)handle);
}

static jboolean IsSameObject(JNIEnv *env, jobject first, jobject second) {
  ENTER_VM(thread, env);
  return from_jni(first) == from_jni(second);
}

static jobjectRefType GetObjectRefType(UNUSED JNIEnv *env, jobject handle) {
  if (!handle) return JNIInvalidRefType;
  if (handle_is_weak((Handle)handle)) return JNIWeakGlobalRefType;
  return handle_is_global((Handle)handle) ? JNIGlobalRefType : JNILocalRefType;
}

/* ---- Exceptions ---- */

static jint Throw(JNIEnv *env, jthrowable exception) {
  ENTER_VM(thread, env);
  if (require_non_null(thread, from_jni(exception))) throw_object(thread, from_jni(exception));
  return JNI_OK;
}

static jint ThrowNew(JNIEnv *env, jclass class, const char *message) {
  ENTER_JNI(thread, env); /* ENTER_VM for a function that may throw */
  throw_with_cause(thread, class_from_jni(class), message, NULL);
  return JNI_OK;
}

static jthrowable ExceptionOccurred(JNIEnv *env) {
  ENTER_VM(thread, env);
  return to_jni(thread, thread->exception);
}

/* A collection may be moving the exception, but never makes it null. */
static jboolean ExceptionCheck(JNIEnv *env) {
  return __atomic_load_n(&env_thread(env)->exception, __ATOMIC_RELAXED) != NULL;
}

static void ExceptionClear(JNIEnv *env) {
  ENTER_VM(thread, env);
  exception_take(thread);
}

static void ExceptionDescribe(JNIEnv *env) {
  ENTER_VM(thread, env);
  Object *exception = exception_take(thread);
  if (!exception) return;
  /* This is how the launcher ends when the initializer of the main class throws. */
  if (!thread->anchor) accounting_note_uncaught(thread, exception); /* no Java frames are left */
  if (jdk_is(JDK_17) && known_is_instance(exception, KNOWN_ThreadDeath)) return;
  char *name = string_to_text(known_get(thread->java_thread, KNOWN_Thread_name));
  fprintf(stderr, "Exception in thread \"%s\" ", name);
  free(name);
  known_call(thread, KNOWN_Throwable_printStackTrace, exception);
  if (exception_take(thread))
    fprintf(stderr, ". Uncaught exception of type %s.",
            class_java_name(object_class(exception)).text);
}

void jni_report(Thread *thread, const char *severity, const char *message) {
  fprintf(options_display(), "%s in native method: %s\n", severity, message);
  JavaFrame frame;
  for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame))
    fprintf(options_display(), "\tat %s\n", stack_frame_name(frame.method, frame.bci).text);
  fflush(options_display());
}

/* The caller has said what is wrong: no crash report is wanted. */
static void FatalError(JNIEnv *env, const char *message) {
  ENTER_VM(thread, env);
  jni_report(thread, "FATAL ERROR", message);
  error_actions_abort();
}

static jboolean IsVirtualThread(JNIEnv *env, jobject object) {
  ENTER_VM(thread, env);
  return known_is_instance(from_jni(object), KNOWN_BaseVirtualThread);
}

/* ---- Monitors ---- */

static jint MonitorEnter(JNIEnv *env, jobject handle) {
  ENTER_JNI(thread, env);
  if (!require_non_null(thread, from_jni(handle))) return JNI_ERR;
  monitor_enter(thread, from_jni(handle));
  return JNI_OK;
}

static jint MonitorExit(JNIEnv *env, jobject handle) {
  ENTER_JNI(thread, env);
  if (require_non_null(thread, from_jni(handle))) monitor_exit(thread, from_jni(handle));
  return exception_pending(thread) ? JNI_ERR : JNI_OK;
}

/* ---- Direct buffers ---- */

static jobject NewDirectByteBuffer(JNIEnv *env, void *address, jlong capacity) {
  ENTER_JNI(thread, env);
  if (capacity > INT32_MAX || capacity < INT32_MIN) {
    throw_format(thread, KNOWN_IllegalArgumentException, "capacity does not fit in an int: %lld",
                 (long long)capacity);
    return NULL;
  }
  return to_jni(thread, direct_buffer_new(thread, address, (int32_t)capacity));
}

static void *GetDirectBufferAddress(JNIEnv *env, jobject handle) {
  ENTER_VM(thread, env);
  const Object *buffer = from_jni(handle);
  if (!known_is_instance(buffer, KNOWN_DirectBuffer)) return NULL;
  return (void *)(uintptr_t)KNOWN_FIELD(int64_t, buffer, KNOWN_Buffer_address);
}

static jlong GetDirectBufferCapacity(JNIEnv *env, jobject handle) {
  ENTER_VM(thread, env);
  const Object *buffer = from_jni(handle);
  return known_is_instance(buffer, KNOWN_DirectBuffer)
             ? KNOWN_FIELD(int32_t, buffer, KNOWN_Buffer_capacity)
             : -1;
}

const JniTable *jni_make_table(JavaVM *vm) {
  java_vm = vm;
  static WholeJniTable functions;
  JniTable *table = &functions.table;
  jni_later_functions(table)->IsVirtualThread = IsVirtualThread;
  table->GetVersion = GetVersion;
  table->GetJavaVM = GetJavaVM;
  table->EnsureLocalCapacity = EnsureLocalCapacity;
  table->PushLocalFrame = PushLocalFrame;
  table->PopLocalFrame = PopLocalFrame;
  table->NewLocalRef = NewLocalRef;
  table->NewGlobalRef = NewGlobalRef;
  table->NewWeakGlobalRef = NewWeakGlobalRef;
  table->DeleteLocalRef = DeleteLocalRef;
  table->DeleteGlobalRef = DeleteGlobalRef;
  table->DeleteWeakGlobalRef = DeleteGlobalRef;
  table->IsSameObject = IsSameObject;
  table->GetObjectRefType = GetObjectRefType;
  table->Throw = Throw;
  table->ThrowNew = ThrowNew;
  table->ExceptionOccurred = ExceptionOccurred;
  table->ExceptionCheck = ExceptionCheck;
  table->ExceptionClear = ExceptionClear;
  table->ExceptionDescribe = ExceptionDescribe;
  table->FatalError = FatalError;
  table->MonitorEnter = MonitorEnter;
  table->MonitorExit = MonitorExit;
  table->NewDirectByteBuffer = NewDirectByteBuffer;
  table->GetDirectBufferAddress = GetDirectBufferAddress;
  table->GetDirectBufferCapacity = GetDirectBufferCapacity;
  jni_add_calls(table);
  jni_add_classes(table);
  jni_add_fields(table);
  jni_add_arrays(table);
  jni_add_strings(table);
  return table;
}
