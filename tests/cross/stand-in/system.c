/* The system, threads, stacks, references and mathematics. */
#include "stand_in.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void JVM_Halt(jint status);
void JVM_InitStackTraceElementArray(JNIEnv *, jobjectArray elements, jobject throwable);
void JVM_InitStackTraceElement(JNIEnv *, jobject element, jobject frame);
jint JVM_FindSignal(const char *name);
void *JVM_RegisterSignal(jint number, void *handler);

/* ---- What the other files share ---- */

Text text_of(JNIEnv *env, jstring string) {
  Text text = {""};
  if (!string) return text;
  const char *bytes = (*env)->GetStringUTFChars(env, string, NULL);
  snprintf(text.bytes, sizeof text.bytes, "%s", bytes);
  (*env)->ReleaseStringUTFChars(env, string, bytes);
  return text;
}

jbyteArray bytes_of(JNIEnv *env, const char *text) {
  jsize length = (jsize)strlen(text);
  jbyteArray array = (*env)->NewByteArray(env, length);
  if (array) (*env)->SetByteArrayRegion(env, array, 0, length, (const jbyte *)text);
  return array;
}

jfieldID field_of(JNIEnv *env, jobject object, const char *name, const char *descriptor) {
  return (*env)->GetFieldID(env, (*env)->GetObjectClass(env, object), name, descriptor);
}

void throw_new(JNIEnv *env, const char *class_name, const char *message) {
  (*env)->ThrowNew(env, (*env)->FindClass(env, class_name), message);
}

JNIEXPORT jstring JNU_NewStringPlatform(JNIEnv *env, const char *text) {
  return (*env)->NewStringUTF(env, text);
}

/* ---- Properties and the environment ---- */

BOUND(jdk_internal_util_SystemProps_00024Raw_vmProperties, JVM_GetProperties);

static jint constant_of(JNIEnv *env, jclass class, const char *name) {
  return (*env)->GetStaticIntField(env, class, (*env)->GetStaticFieldID(env, class, name, "I"));
}

NATIVE(jboolean, java_lang_StringUTF16_isBigEndian) {
  return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
}

NATIVE(jobjectArray, jdk_internal_util_SystemProps_00024Raw_platformProperties) {
  char folder[PATH_MAX];
  const char *const properties[][2] = {{"display_language", "en"},
                                       {"format_language", "en"},
                                       {"file_encoding", "UTF-8"},
                                       {"sun_jnu_encoding", "UTF-8"},
                                       {"file_separator", "/"},
                                       {"path_separator", ":"},
                                       {"line_separator", "\n"},
                                       {"java_io_tmpdir", "/tmp"},
                                       {"os_name", "Linux"},
                                       {"os_arch", "sparcv9"},
                                       {"os_version", "0"},
                                       {"sun_arch_data_model", "64"},
                                       {"sun_cpu_endian", "big"},
                                       {"sun_io_unicode_encoding", "UnicodeBig"},
                                       {"user_name", "?"},
                                       {"user_home", "?"},
                                       {"user_dir", getcwd(folder, sizeof folder)}};
  jobjectArray values = (*env)->NewObjectArray(env, constant_of(env, self, "FIXED_LENGTH"),
                                               (*env)->FindClass(env, "java/lang/String"), NULL);
  for (size_t i = 0; i < sizeof properties / sizeof *properties; i++) {
    char index_name[64];
    snprintf(index_name, sizeof index_name, "_%s_NDX", properties[i][0]);
    (*env)->SetObjectArrayElement(env, values, constant_of(env, self, index_name),
                                  (*env)->NewStringUTF(env, properties[i][1]));
  }
  return values;
}

/* Names and values in turn. */
NATIVE(jobjectArray, java_lang_ProcessEnvironment_environ) {
  jsize count = 0;
  while (environ[count]) count++;
  jobjectArray parts = (*env)->NewObjectArray(env, 2 * count, (*env)->FindClass(env, "[B"), NULL);
  for (jsize i = 0; i < count; i++) {
    char *value = strdup(environ[i]);
    char *name = strsep(&value, "=");
    (*env)->SetObjectArrayElement(env, parts, 2 * i, bytes_of(env, name));
    (*env)->SetObjectArrayElement(env, parts, 2 * i + 1, bytes_of(env, value ? value : ""));
    free(name);
  }
  return parts;
}

/* ---- System and Runtime ---- */

EMPTY(java_lang_System_registerNatives)
EMPTY(jdk_internal_misc_VM_initialize)
BOUND(java_lang_String_intern, JVM_InternString);
BOUND(java_lang_Runtime_availableProcessors, JVM_ActiveProcessorCount);
BOUND(java_lang_Runtime_freeMemory, JVM_FreeMemory);
BOUND(java_lang_Runtime_totalMemory, JVM_TotalMemory);
BOUND(java_lang_Runtime_maxMemory, JVM_MaxMemory);
BOUND(java_lang_Runtime_gc, JVM_GC);
BOUND(java_lang_Shutdown_beforeHalt, JVM_BeforeHalt);
BOUND(java_util_concurrent_atomic_AtomicLong_VMSupportsCS8, JVM_SupportsCX8);
BOUND(jdk_internal_misc_VM_getRuntimeArguments, JVM_GetVmArguments);
BOUND(jdk_internal_misc_CDS_isDumpingClassList0, JVM_IsDumpingClassList);
BOUND(jdk_internal_misc_CDS_isDumpingArchive0, JVM_IsCDSDumpingEnabled);
BOUND(jdk_internal_misc_CDS_isSharingEnabled0, JVM_IsSharingEnabled);
BOUND(jdk_internal_misc_CDS_getRandomSeedForDumping, JVM_GetRandomSeedForDumping);
EMPTY(jdk_internal_misc_CDS_initializeFromArchive)

NATIVE(void, java_lang_Shutdown_halt0, jint status) { JVM_Halt(status); }

#define STREAM_SETTER(Name, name, type)                                               \
  NATIVE(void, java_lang_System_set##Name##0, jobject stream) {                       \
    jfieldID field = (*env)->GetStaticFieldID(env, self, name, "Ljava/io/" type ";"); \
    (*env)->SetStaticObjectField(env, self, field, stream);                           \
  }

STREAM_SETTER(In, "in", "InputStream")
STREAM_SETTER(Out, "out", "PrintStream")
STREAM_SETTER(Err, "err", "PrintStream")

NATIVE(jint, jdk_internal_misc_Signal_findSignal0, jstring name) {
  return JVM_FindSignal(text_of(env, name).bytes);
}

NATIVE(jlong, jdk_internal_misc_Signal_handle0, jint number, jlong handler) {
  return (intptr_t)JVM_RegisterSignal(number, (void *)(intptr_t)handler);
}

/* ---- Threads ---- */

EMPTY(java_lang_Thread_registerNatives)
BOUND(java_lang_Thread_yield, JVM_Yield);
BOUND(java_lang_Thread_sleep, JVM_Sleep);
BOUND(java_lang_Thread_start0, JVM_StartThread);
BOUND(java_lang_Thread_dumpThreads, JVM_DumpThreads);
BOUND(java_lang_Thread_getThreads, JVM_GetAllThreads);
BOUND(java_lang_Thread_setPriority0, JVM_SetThreadPriority);
BOUND(java_lang_Thread_stop0, JVM_StopThread);
BOUND(java_lang_Thread_suspend0, JVM_SuspendThread);
BOUND(java_lang_Thread_resume0, JVM_ResumeThread);
BOUND(java_lang_Thread_interrupt0, JVM_Interrupt);
BOUND(java_lang_Thread_setNativeName, JVM_SetNativeThreadName);

/* ---- Stacks ---- */

BOUND(java_lang_NullPointerException_getExtendedNPEMessage, JVM_GetExtendedNPEMessage);
BOUND(java_lang_SecurityManager_getClassContext, JVM_GetClassContext);
BOUND(java_lang_StackStreamFactory_00024AbstractStackWalker_callStackWalk, JVM_CallStackWalk);
BOUND(java_lang_StackStreamFactory_00024AbstractStackWalker_fetchStackFrames, JVM_MoreStackWalk);
BOUND(java_security_AccessController_getStackAccessControlContext,
      JVM_GetStackAccessControlContext);
BOUND(java_security_AccessController_getInheritedAccessControlContext,
      JVM_GetInheritedAccessControlContext);
BOUND(jdk_internal_misc_VM_latestUserDefinedLoader0, JVM_LatestUserDefinedLoader);

NATIVE(jboolean, java_lang_StackStreamFactory_checkStackWalkModes) { return true; }

NATIVE(void, java_lang_StackTraceElement_initStackTraceElements, jobjectArray elements,
       jobject throwable) {
  JVM_InitStackTraceElementArray(env, elements, throwable);
}

NATIVE(void, java_lang_StackTraceElement_initStackTraceElement, jobject element, jobject frame) {
  JVM_InitStackTraceElement(env, element, frame);
}

/* ---- References ---- */

BOUND(java_lang_ref_Reference_getAndClearReferencePendingList, JVM_GetAndClearReferencePendingList);
BOUND(java_lang_ref_Reference_hasReferencePendingList, JVM_HasReferencePendingList);
BOUND(java_lang_ref_Reference_waitForReferencePendingList, JVM_WaitForReferencePendingList);

/* ---- StrictMath, from the C library, whose last bit may differ from fdlibm's ---- */

#define FROM_LIBM(name) \
  NATIVE(jdouble, java_lang_StrictMath_##name, jdouble x) { return name(x); }

/* In doubles, the C library loses many bits of some huge angles. */
NATIVE(jdouble, java_lang_StrictMath_sin, jdouble x) { return (jdouble)sinl(x); }
NATIVE(jdouble, java_lang_StrictMath_cos, jdouble x) { return (jdouble)cosl(x); }
NATIVE(jdouble, java_lang_StrictMath_tan, jdouble x) { return (jdouble)tanl(x); }

FROM_LIBM(asin)
FROM_LIBM(acos)
FROM_LIBM(atan)
FROM_LIBM(log)
FROM_LIBM(log10)
FROM_LIBM(sinh)
FROM_LIBM(cosh)
FROM_LIBM(tanh)
FROM_LIBM(expm1)
FROM_LIBM(log1p)

NATIVE(jdouble, java_lang_StrictMath_atan2, jdouble y, jdouble x) { return atan2(y, x); }
NATIVE(jdouble, java_lang_StrictMath_IEEEremainder, jdouble x, jdouble y) {
  return remainder(x, y);
}
