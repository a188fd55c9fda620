#include "agent.h"

static int steps_left, forced_number;
static jchar armed_action;

static void set_event(jvmtiEventMode mode, jvmtiEvent event) {
  TI(SetEventNotificationMode, mode, event, NULL);
}

/* The slot of a variable of the frame that is `depth` above the native method's caller. */
static jint slot_of(JNIEnv *jni, jint depth, jstring name) {
  jmethodID method;
  jlocation location;
  jint count;
  jvmtiLocalVariableEntry *table;
  TI(GetFrameLocation, NULL, depth + 1, &method, &location);
  TI(GetLocalVariableTable, method, &count, &table);
  while (strcmp(table->name, (*jni)->GetStringUTFChars(jni, name, NULL)) != 0) table++;
  return table->slot;
}

JNIEXPORT jobject JNICALL Java_Frames_object(JNIEnv *jni, jclass type, jint depth, jstring name) {
  jobject value;
  TI(GetLocalObject, NULL, depth + 1, slot_of(jni, depth, name), &value);
  return value;
}

JNIEXPORT jlong JNICALL Java_Frames_number(JNIEnv *jni, jclass type, jint depth, jstring name) {
  jlong value;
  TI(GetLocalLong, NULL, depth + 1, slot_of(jni, depth, name), &value);
  return value;
}

JNIEXPORT void JNICALL Java_Frames_setObject(JNIEnv *jni, jclass type, jint depth, jstring name,
                                             jobject value) {
  TI(SetLocalObject, NULL, depth + 1, slot_of(jni, depth, name), value);
}

JNIEXPORT void JNICALL Java_Frames_setInt(JNIEnv *jni, jclass type, jint depth, jstring name,
                                          jint value) {
  TI(SetLocalInt, NULL, depth + 1, slot_of(jni, depth, name), value);
}

/* The caller is main, whose slots are `args` and `sum`. */
JNIEXPORT void JNICALL Java_Frames_showErrors(JNIEnv *jni, jclass type) {
  jint number;
  jobject object;
  jmethodID main = (*jni)->GetStaticMethodID(jni, type, "main", "([Ljava/lang/String;)V");
  SAY("a native frame: %d", (*jvmti)->GetLocalInt(jvmti, NULL, 0, 0, &number));
  SAY("no such frame: %d", (*jvmti)->GetLocalInt(jvmti, NULL, 9, 0, &number));
  SAY("no such slot: %d", (*jvmti)->GetLocalInt(jvmti, NULL, 1, 99, &number));
  SAY("an object as an int: %d", (*jvmti)->SetLocalInt(jvmti, NULL, 1, 0, 1));
  SAY("an int as an object: %d", (*jvmti)->GetLocalObject(jvmti, NULL, 1, 1, &object));
  SAY("an object of the wrong class: %d", (*jvmti)->SetLocalObject(jvmti, NULL, 1, 0, type));
  SAY("the receiver of a static method: %d", (*jvmti)->GetLocalInstance(jvmti, NULL, 1, &object));
  SAY("a return from a native method: %d", (*jvmti)->ForceEarlyReturnVoid(jvmti, NULL));
  SAY("a breakpoint past the end: %d", (*jvmti)->SetBreakpoint(jvmti, main, 60000));
  SAY("a breakpoint that is not set: %d", (*jvmti)->ClearBreakpoint(jvmti, main, 0));
  TI(SetBreakpoint, main, 0);
  SAY("a breakpoint that is set: %d", (*jvmti)->SetBreakpoint(jvmti, main, 0));
  TI(ClearBreakpoint, main, 0);
}

/* ---- Steps ---- */

JNIEXPORT jint JNICALL Java_Frames_step(JNIEnv *jni, jclass type, jint count) {
  steps_left = count;
  set_event(JVMTI_ENABLE, JVMTI_EVENT_SINGLE_STEP);
  return 1;
}

/* A VM may report the instruction again that was waiting for a class's initializer. */
static void JNICALL on_step(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                            jlocation location) {
  enum { GETSTATIC = 178 };
  jclass type;
  jint length;
  unsigned char *code;
  TI(GetMethodDeclaringClass, method, &type);
  TI(GetBytecodes, method, &length, &code);
  if (strncmp(class_signature(type), "LFrames", 7) != 0 || code[location] == GETSTATIC) return;
  SAY("step to %s@%ld", method_name(method), location);
  if (--steps_left == 0) set_event(JVMTI_DISABLE, JVMTI_EVENT_SINGLE_STEP);
}

JNIEXPORT jint JNICALL Java_Frames_notifyPop(JNIEnv *jni, jclass type, jint depth) {
  TI(NotifyFramePop, NULL, depth + 1);
  return depth;
}

static void JNICALL on_pop(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                           jboolean thrown) {
  SAY("%s ends by an exception: %s", method_name(method), truth(thrown));
}

/* ---- Ending frames ---- */

JNIEXPORT void JNICALL Java_Frames_arm(JNIEnv *jni, jclass type, jstring name, jstring descriptor,
                                       jint line, jchar action, jint number) {
  jmethodID method =
      (*jni)->GetStaticMethodID(jni, type, (*jni)->GetStringUTFChars(jni, name, NULL),
                                (*jni)->GetStringUTFChars(jni, descriptor, NULL));
  jint count;
  jvmtiLineNumberEntry *lines;
  TI(GetLineNumberTable, method, &count, &lines);
  TI(SetBreakpoint, method, lines[line].start_location);
  armed_action = action;
  forced_number = number;
}

/* Only another thread can pop a frame. */
static void JNICALL pop_when_suspended(jvmtiEnv *env, JNIEnv *jni, void *thread) {
  for (jint state = 0; !(state & JVMTI_THREAD_STATE_SUSPENDED);) TI(GetThreadState, thread, &state);
  TI(PopFrame, thread);
  TI(ResumeThread, thread);
}

static void have_popped(JNIEnv *jni, jthread thread) {
  jclass type = (*jni)->FindClass(jni, "java/lang/Thread");
  jobject popper = (*jni)->NewObject(jni, type, (*jni)->GetMethodID(jni, type, "<init>", "()V"));
  TI(RunAgentThread, popper, pop_when_suspended, (*jni)->NewGlobalRef(jni, thread),
     JVMTI_THREAD_NORM_PRIORITY);
  TI(SuspendThread, thread);
}

static void JNICALL on_breakpoint(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                  jlocation location) {
  const char *name = method_name(method);
  TI(ClearBreakpoint, method, location);
  if (armed_action == 'p') {
    have_popped(jni, thread);
  } else if (strcmp(name, "small") == 0) {
    SAY("a result of the wrong type: %d", (*jvmti)->ForceEarlyReturnLong(jvmti, thread, 1));
    TI(ForceEarlyReturnInt, thread, forced_number);
  } else if (strcmp(name, "real") == 0) {
    TI(ForceEarlyReturnDouble, thread, forced_number);
  } else {
    SAY("a result of the wrong class: %d", (*jvmti)->ForceEarlyReturnObject(jvmti, thread, thread));
    TI(ForceEarlyReturnObject, thread, (*jni)->NewStringUTF(jni, "forced"));
    (*jvmti)->ForceGarbageCollection(jvmti);
  }
}

/* ---- Watches ---- */

static jfieldID watched;

JNIEXPORT void JNICALL Java_Frames_watch(JNIEnv *jni, jclass type, jstring name) {
  watched = (*jni)->GetStaticFieldID(jni, type, (*jni)->GetStringUTFChars(jni, name, NULL), "I");
  TI(SetFieldModificationWatch, type, watched);
}

JNIEXPORT void JNICALL Java_Frames_bumpInC(JNIEnv *jni, jclass type) {
  (*jni)->SetStaticIntField(jni, type, watched, -1);
}

static void JNICALL on_write(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                             jlocation location, jclass type, jobject object, jfieldID field,
                             char letter, jvalue value) {
  SAY("%.6s sets a field of type %c to %d", method_name(method), letter, value.i);
}

/* ---- Native methods of the JDK ---- */

JNIEXPORT void JNICALL Java_Frames_showNatives(JNIEnv *jni, jclass type, jboolean shows) {
  set_event(shows ? JVMTI_ENABLE : JVMTI_DISABLE, JVMTI_EVENT_METHOD_EXIT);
}

static void JNICALL on_leave(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                             jboolean thrown, jvalue result) {
  const char *name = method_name(method);
  if (strcmp(name, "arraycopy") == 0) SAY("arraycopy returns");
  if (strcmp(name, "getLength") == 0) SAY("getLength returns %d", result.i);
  if (strcmp(name, "getLong") == 0) SAY("getLong returns %ld", result.j);
  if (strcmp(name, "get") != 0) return;
  (*jvmti)->ForceGarbageCollection(jvmti);
  SAY("get returns %s", (*jni)->GetStringUTFChars(jni, result.l, NULL));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities capabilities = {.can_access_local_variables = 1,
                                    .can_get_line_numbers = 1,
                                    .can_get_bytecodes = 1,
                                    .can_suspend = 1,
                                    .can_pop_frame = 1,
                                    .can_force_early_return = 1,
                                    .can_generate_breakpoint_events = 1,
                                    .can_generate_single_step_events = 1,
                                    .can_generate_frame_pop_events = 1,
                                    .can_generate_method_exit_events = 1,
                                    .can_generate_field_modification_events = 1};
  TI(AddCapabilities, &capabilities);
  jvmtiEventCallbacks callbacks = {.SingleStep = on_step,
                                   .FramePop = on_pop,
                                   .MethodExit = on_leave,
                                   .Breakpoint = on_breakpoint,
                                   .FieldModification = on_write};
  TI(SetEventCallbacks, &callbacks, sizeof callbacks);
  set_event(JVMTI_ENABLE, JVMTI_EVENT_FRAME_POP);
  set_event(JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT);
  set_event(JVMTI_ENABLE, JVMTI_EVENT_FIELD_MODIFICATION);
  return JNI_OK;
}
