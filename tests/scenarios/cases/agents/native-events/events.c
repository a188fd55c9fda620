#include "agent.h"

static int is_traced(jclass type) { return strncmp(class_signature(type), "LTraced", 7) == 0; }

static int is_shown(jmethodID method) {
  jclass type;
  jboolean native;
  TI(GetMethodDeclaringClass, method, &type);
  TI(IsMethodNative, method, &native);
  return is_traced(type) && !native;
}

static int line_of(jmethodID method, jlocation location) {
  jint count, line = -1;
  jvmtiLineNumberEntry *table;
  TI(GetLineNumberTable, method, &count, &table);
  for (int i = 0; i < count; i++)
    if (table[i].start_location <= location) line = table[i].line_number;
  TI(Deallocate, (unsigned char *)table);
  return line;
}

static void say_phase(const char *event) {
  jvmtiPhase phase;
  TI(GetPhase, &phase);
  SAY("%s in phase %d", event, phase);
}

static void JNICALL on_init(jvmtiEnv *env, JNIEnv *jni, jthread thread) { say_phase("VMInit"); }

static void JNICALL on_death(jvmtiEnv *env, JNIEnv *jni) { say_phase("VMDeath"); }

static void JNICALL on_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass type) {
  static char last[64]; /* the event may come again for each initiating loader */
  if (!is_traced(type) || strcmp(last, class_signature(type)) == 0) return;
  snprintf(last, sizeof last, "%s", class_signature(type));
  SAY("load %s", last);
}

static void JNICALL on_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass type) {
  jint count;
  jmethodID *methods;
  if (!is_traced(type)) return;
  TI(GetClassMethods, type, &count, &methods);
  SAY("prepare %s with %d methods", class_signature(type), count);
}

static void JNICALL on_entry(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method) {
  if (is_shown(method)) SAY("enter %s", method_name(method));
}

static void JNICALL on_leave(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                             jboolean thrown, jvalue value) {
  if (!is_shown(method)) return;
  if (thrown)
    SAY("leave %s by an exception", method_name(method));
  else
    SAY("leave %s with %d", method_name(method), value.i);
}

static void JNICALL on_throw(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                             jlocation location, jobject exception, jmethodID catcher,
                             jlocation handler) {
  jvmtiFrameInfo frames[8];
  jint count;
  if (!is_shown(method)) return;
  SAY("throw %s, to be caught in %s:%d", class_signature((*jni)->GetObjectClass(jni, exception)),
      method_name(catcher), line_of(catcher, handler));
  TI(GetStackTrace, thread, 0, 8, frames, &count);
  for (int i = 0; i < count; i++)
    SAY("  at %s:%d", method_name(frames[i].method), line_of(frames[i].method, frames[i].location));
}

static void JNICALL on_catch(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                             jlocation location, jobject exception) {
  if (is_shown(method)) SAY("catch in %s:%d", method_name(method), line_of(method, location));
}

JNIEXPORT void JNICALL Java_Traced_trace(JNIEnv *jni, jclass type, jboolean on) {
  jvmtiEvent events[] = {JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT, JVMTI_EVENT_EXCEPTION,
                         JVMTI_EVENT_EXCEPTION_CATCH};
  jthread self;
  TI(GetCurrentThread, &self);
  for (int i = 0; i < 4; i++)
    TI(SetEventNotificationMode, on ? JVMTI_ENABLE : JVMTI_DISABLE, events[i], self);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  if (strcmp(options, "refuse") == 0 ||
      (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
    return JNI_ERR;
  say_phase(options);
  SAY("an event without its capability: error %d",
      (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_METHOD_ENTRY, NULL));
  jvmtiCapabilities capabilities = {.can_generate_method_entry_events = 1,
                                    .can_generate_method_exit_events = 1,
                                    .can_generate_exception_events = 1,
                                    .can_get_line_numbers = 1};
  TI(AddCapabilities, &capabilities);
  jvmtiEventCallbacks callbacks = {.VMInit = on_init,
                                   .VMDeath = on_death,
                                   .ClassLoad = on_load,
                                   .ClassPrepare = on_prepare,
                                   .MethodEntry = on_entry,
                                   .MethodExit = on_leave,
                                   .Exception = on_throw,
                                   .ExceptionCatch = on_catch};
  TI(SetEventCallbacks, &callbacks, sizeof callbacks);
  jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_CLASS_LOAD,
                         JVMTI_EVENT_CLASS_PREPARE};
  for (int i = 0; i < 4; i++) TI(SetEventNotificationMode, JVMTI_ENABLE, events[i], NULL);
  return JNI_OK;
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm) { SAY("unloaded"); }
