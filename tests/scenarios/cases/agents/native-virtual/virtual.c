#include <stdatomic.h>

#include "agent.h"

static atomic_int starts, ends;

JNIEXPORT void JNICALL Java_Virtual_describe(JNIEnv *jni, jclass type, jthread thread) {
  jvmtiThreadInfo info;
  jvmtiThreadGroupInfo group;
  jvmtiFrameInfo frames[32];
  jint state, count;
  void *stored;
  jlong cpu_ns;
  TI(GetThreadInfo, thread, &info);
  TI(GetThreadGroupInfo, info.thread_group, &group);
  TI(GetThreadState, thread, &state);
  TI(GetThreadLocalStorage, thread, &stored);
  SAY("%s in %s: daemon %d, state %#x, stored \"%s\"", info.name, group.name, info.is_daemon, state,
      (char *)stored);
  SAY("its processor time: error %d", (*jvmti)->GetThreadCpuTime(jvmti, thread, &cpu_ns));
  TI(GetStackTrace, thread, 0, 32, frames, &count);
  SAY("  in a native method: %s", truth(frames[0].location < 0));
  for (int i = 0; i < count; i++) {
    TI(GetMethodDeclaringClass, frames[i].method, &type);
    if (strcmp(class_signature(type), "LVirtual;") == 0)
      SAY("  at %s", method_name(frames[i].method));
  }
}

JNIEXPORT void JNICALL Java_Virtual_suspend(JNIEnv *jni, jclass type, jthread thread,
                                            jboolean suspends) {
  check((suspends ? (*jvmti)->SuspendThread : (*jvmti)->ResumeThread)(jvmti, thread), "suspending");
}

JNIEXPORT void JNICALL Java_Virtual_suspendAll(JNIEnv *jni, jclass type, jthread except,
                                               jboolean suspends) {
  jint state;
  if (suspends) TI(SuspendAllVirtualThreads, 1, &except);
  TI(GetThreadState, except, &state);
  if (state & JVMTI_THREAD_STATE_SUSPENDED) SAY("the exception is suspended");
  if (!suspends) TI(ResumeAllVirtualThreads, 0, NULL);
}

JNIEXPORT void JNICALL Java_Virtual_showEvents(JNIEnv *jni, jclass type) {
  SAY("starts %d, ends %d", starts, ends);
}

static void JNICALL on_start(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  starts += (*jni)->IsVirtualThread(jni, thread);
  TI(SetThreadLocalStorage, NULL, "its own");
}

static void JNICALL on_end(jvmtiEnv *env, JNIEnv *jni, jthread thread) { ends++; }

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_21) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities capabilities = {
      .can_suspend = 1, .can_get_thread_cpu_time = 1, .can_support_virtual_threads = 1};
  TI(AddCapabilities, &capabilities);
  jvmtiEventCallbacks callbacks = {.VirtualThreadStart = on_start, .VirtualThreadEnd = on_end};
  TI(SetEventCallbacks, &callbacks, sizeof callbacks);
  TI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VIRTUAL_THREAD_START, NULL);
  TI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VIRTUAL_THREAD_END, NULL);
  return JNI_OK;
}
