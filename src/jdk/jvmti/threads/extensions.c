/* JVMTI's extensions. Profilers use two of the stock JVM's to relate virtual threads to their
 * carriers, so those are here under the same names. There are no extension events. */
#include "jdk/jvmti/threads/targets.h"

static jvmtiError find_guest(const Target *target, void *result) {
  RETURN_UNLESS(!is_virtual_thread(target->java_thread), INVALID_THREAD);
  Object *occupant = thread_occupant(java_thread_owner(target->java_thread));
  *(jthread *)result = occupant == target->java_thread ? NULL : to_jni(target->caller, occupant);
  return JVMTI_ERROR_NONE;
}

static jvmtiError find_carrier(const Target *target, void *result) {
  RETURN_UNLESS(is_virtual_thread(target->java_thread), INVALID_THREAD);
  *(jthread *)result = target->runner ? to_jni(target->caller, target->runner->java_thread) : NULL;
  return JVMTI_ERROR_NONE;
}

static jvmtiError relate(jvmtiEnv *env, va_list *arguments, Inspector *find) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(environment_of(env)->capabilities.later.can_support_virtual_threads,
                MUST_POSSESS_CAPABILITY);
  jthread handle = va_arg(*arguments, jthread);
  jthread *result = va_arg(*arguments, jthread *);
  RETURN_UNLESS(result, NULL_POINTER);
  return target_inspect(thread, handle, find, result);
}

#define DEFINE_EXTENSION(name, find)                   \
  static jvmtiError JNICALL name(jvmtiEnv *env, ...) { \
    va_list arguments;                                 \
    va_start(arguments, env);                          \
    jvmtiError error = relate(env, &arguments, find);  \
    va_end(arguments);                                 \
    return error;                                      \
  }

DEFINE_EXTENSION(GetVirtualThread, find_guest)
DEFINE_EXTENSION(GetCarrierThread, find_carrier)

/* The agent frees each part by itself. */
static jvmtiExtensionFunctionInfo describe(jvmtiExtensionFunction function, const char *id,
                                           const char *description) {
  jvmtiParamInfo *parameters = JVMTI_NEW(jvmtiParamInfo, 2);
  parameters[0] =
      (jvmtiParamInfo){checked_strdup("thread"), JVMTI_KIND_IN, JVMTI_TYPE_JTHREAD, true};
  parameters[1] =
      (jvmtiParamInfo){checked_strdup("result"), JVMTI_KIND_OUT, JVMTI_TYPE_JTHREAD, false};
  jvmtiError *errors = JVMTI_NEW(jvmtiError, 2);
  errors[0] = JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  errors[1] = JVMTI_ERROR_INVALID_THREAD;
  return (jvmtiExtensionFunctionInfo){
      function, checked_strdup(id), checked_strdup(description), 2, parameters, 2, errors};
}

static jvmtiError JNICALL GetExtensionFunctions(jvmtiEnv *env, jint *count,
                                                jvmtiExtensionFunctionInfo **infos) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ONLOAD_OR_LIVE));
  RETURN_UNLESS(count && infos, NULL_POINTER);
  *count = jdk_is(SINCE_21) ? 2 : 0;
  *infos = JVMTI_NEW(jvmtiExtensionFunctionInfo, *count);
  if (*count == 0) return JVMTI_ERROR_NONE;
  (*infos)[0] = describe(GetVirtualThread, "com.sun.hotspot.functions.GetVirtualThread",
                         "The virtual thread that a platform thread is carrying");
  (*infos)[1] = describe(GetCarrierThread, "com.sun.hotspot.functions.GetCarrierThread",
                         "The platform thread that is carrying a virtual thread");
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetExtensionEvents(jvmtiEnv *env, jint *count,
                                             jvmtiExtensionEventInfo **infos) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ONLOAD_OR_LIVE));
  RETURN_UNLESS(count && infos, NULL_POINTER);
  *count = 0;
  *infos = NULL;
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL SetExtensionEventCallback(jvmtiEnv *env, UNUSED jint index,
                                                    UNUSED jvmtiExtensionEvent callback) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ONLOAD_OR_LIVE));
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

JVMTI_PART(part) {
  part->table->GetExtensionFunctions = GetExtensionFunctions;
  part->table->GetExtensionEvents = GetExtensionEvents;
  part->table->SetExtensionEventCallback = SetExtensionEventCallback;
}
