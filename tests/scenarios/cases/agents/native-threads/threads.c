#include <stdatomic.h>
#include <unistd.h>

#include "agent.h"

static jrawMonitorID raw;
static atomic_int starts, ends, contentions, entries, waits, wakings;

static const char *name_of(jthread thread) {
  jvmtiThreadInfo info;
  TI(GetThreadInfo, thread, &info);
  return info.name;
}

static const char *class_of(JNIEnv *jni, jobject object) {
  return object ? class_signature((*jni)->GetObjectClass(jni, object)) : "nothing";
}

/* The frames of the program's own methods, without its lambdas. */
static void show_frames(const jvmtiFrameInfo *frames, jint count) {
  for (int i = 0; i < count; i++) {
    jclass type;
    TI(GetMethodDeclaringClass, frames[i].method, &type);
    if (strcmp(class_signature(type), "LThreads;") == 0)
      SAY("  at %s", method_name(frames[i].method));
  }
}

JNIEXPORT void JNICALL Java_Threads_describe(JNIEnv *jni, jclass type, jthread thread) {
  jvmtiThreadInfo info;
  jvmtiStackInfo *stack;
  jvmtiMonitorStackDepthInfo *owned;
  jobject contended;
  jint count;
  void *stored;
  TI(GetThreadInfo, thread, &info);
  TI(GetThreadListStackTraces, 1, &thread, 20, &stack);
  TI(GetCurrentContendedMonitor, thread, &contended);
  TI(GetThreadLocalStorage, thread, &stored);
  SAY("%s: priority %d, daemon %d, state %#x, stored \"%s\", wants %s", info.name, info.priority,
      info.is_daemon, stack->state, (char *)stored, class_of(jni, contended));
  show_frames(stack->frame_buffer, stack->frame_count);
  TI(GetFrameCount, thread, &count);
  SAY("  the count of frames agrees: %s", truth(count == stack->frame_count));
  TI(GetOwnedMonitorStackDepthInfo, thread, &count, &owned);
  for (int i = 0; i < count; i++)
    SAY("  holds %s at depth %d", class_of(jni, owned[i].monitor), owned[i].stack_depth);
}

JNIEXPORT jint JNICALL Java_Threads_ownedCount(JNIEnv *jni, jclass type, jboolean counts) {
  jint count = 0;
  jvmtiMonitorStackDepthInfo *owned;
  if (counts) TI(GetOwnedMonitorStackDepthInfo, NULL, &count, &owned);
  return count;
}

JNIEXPORT void JNICALL Java_Threads_describeMonitor(JNIEnv *jni, jclass type, jobject object) {
  jvmtiMonitorUsage usage;
  TI(GetObjectMonitorUsage, object, &usage);
  SAY("%s holds it %d times; %d want it, the first to be notified is the %s", name_of(usage.owner),
      usage.entry_count, usage.waiter_count, name_of(usage.notify_waiters[0]));
}

JNIEXPORT void JNICALL Java_Threads_describeGroup(JNIEnv *jni, jclass type, jthreadGroup group) {
  jvmtiThreadGroupInfo info, parent, child;
  jint thread_count, group_count;
  jthread *threads;
  jthreadGroup *groups;
  TI(GetThreadGroupInfo, group, &info);
  TI(GetThreadGroupInfo, info.parent, &parent);
  TI(GetThreadGroupChildren, group, &thread_count, &threads, &group_count, &groups);
  TI(GetThreadGroupInfo, groups[0], &child);
  SAY("%s in %s has %d threads and %d group, %s", info.name, parent.name, thread_count, group_count,
      child.name);
}

JNIEXPORT void JNICALL Java_Threads_suspend(JNIEnv *jni, jclass type, jthread thread) {
  jint state;
  TI(SuspendThread, thread);
  TI(GetThreadState, thread, &state);
  if (!(state & JVMTI_THREAD_STATE_SUSPENDED)) SAY("not suspended");
  if ((*jvmti)->SuspendThread(jvmti, thread) != JVMTI_ERROR_THREAD_SUSPENDED)
    SAY("suspended twice");
}

JNIEXPORT void JNICALL Java_Threads_resume(JNIEnv *jni, jclass type, jthread thread) {
  TI(ResumeThread, thread);
}

JNIEXPORT void JNICALL Java_Threads_stop(JNIEnv *jni, jclass type, jthread thread, jobject thrown) {
  jlong cpu_ns;
  TI(GetThreadCpuTime, thread, &cpu_ns);
  SAY("it has used the processor: %s", truth(cpu_ns > 0));
  TI(StopThread, thread, thrown);
}

JNIEXPORT void JNICALL Java_Threads_interrupt(JNIEnv *jni, jclass type, jthread thread) {
  TI(InterruptThread, thread);
}

JNIEXPORT void JNICALL Java_Threads_waitInC(JNIEnv *jni, jclass type) {
  TI(RawMonitorEnter, raw);
  TI(RawMonitorEnter, raw);
  SAY("an interrupted wait: %d", (*jvmti)->RawMonitorWait(jvmti, raw, 0));
  SAY("a wait that times out: %d", (*jvmti)->RawMonitorWait(jvmti, raw, 1));
  TI(RawMonitorExit, raw);
  TI(RawMonitorExit, raw);
  SAY("one exit too many: %d", (*jvmti)->RawMonitorExit(jvmti, raw));
}

JNIEXPORT void JNICALL Java_Threads_showErrors(JNIEnv *jni, jclass type, jthread ended) {
  jint count, state;
  jthread self;
  jvmtiFrameInfo frame;
  TI(GetCurrentThread, &self);
  TI(GetThreadState, ended, &state);
  SAY("an ended thread: state %d, frames %d, suspending %d", state,
      (*jvmti)->GetFrameCount(jvmti, ended, &count), (*jvmti)->SuspendThread(jvmti, ended));
  SAY("no thread: %d", (*jvmti)->GetFrameCount(jvmti, type, &count));
  SAY("resuming one that runs: %d", (*jvmti)->ResumeThread(jvmti, self));
  SAY("too deep: %d", (*jvmti)->GetStackTrace(jvmti, self, 50, 1, &frame, &count));
  TI(GetStackTrace, self, -1, 1, &frame, &count);
  show_frames(&frame, count);
}

/* ---- An agent's thread, which stops when the VM has ended ---- */

static void JNICALL outlast(jvmtiEnv *env, JNIEnv *jni, void *vm) {
  TI(RawMonitorEnter, raw);
  do (*jvmti)->RawMonitorWait(jvmti, raw, 1);
  while ((*(JavaVM *)vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_2) == JNI_OK);
  SAY("the agent's thread has outlived the VM");
}

static void linger(void) { usleep(30000); }

JNIEXPORT void JNICALL Java_Threads_runInC(JNIEnv *jni, jclass type, jthread thread) {
  JavaVM *vm;
  (*jni)->GetJavaVM(jni, &vm);
  TI(RunAgentThread, thread, outlast, vm, JVMTI_THREAD_NORM_PRIORITY);
  atexit(linger);
}

/* ---- Events ---- */

static int is_worker(jthread thread) { return strncmp(name_of(thread), "worker", 6) == 0; }
static int is_gate(JNIEnv *jni, jobject object) {
  return strcmp(class_of(jni, object), "LThreads$Gate;") == 0;
}

static void JNICALL on_start(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  starts += is_worker(thread);
  TI(SetThreadLocalStorage, NULL, name_of(thread));
}

static void JNICALL on_end(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  ends += is_worker(thread);
}

static void JNICALL on_contention(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object) {
  contentions += is_gate(jni, object) && is_worker(thread);
}

static void JNICALL on_entry(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object) {
  entries += is_gate(jni, object) && is_worker(thread);
}

static void JNICALL on_wait(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object, jlong ms) {
  waits += is_gate(jni, object) && ms == 0;
}

static void JNICALL on_waking(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                              jboolean has_timed_out) {
  wakings += is_gate(jni, object) && !has_timed_out;
}

JNIEXPORT void JNICALL Java_Threads_showEvents(JNIEnv *jni, jclass type) {
  SAY("starts %d, ends %d, contentions %d, entries %d, waits %d, wakings %d", starts, ends,
      contentions, entries, waits, wakings);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities capabilities = {.can_suspend = 1,
                                    .can_signal_thread = 1,
                                    .can_get_thread_cpu_time = 1,
                                    .can_get_monitor_info = 1,
                                    .can_get_current_contended_monitor = 1,
                                    .can_get_owned_monitor_stack_depth_info = 1,
                                    .can_generate_monitor_events = 1};
  TI(AddCapabilities, &capabilities);
  TI(CreateRawMonitor, "raw", &raw);
  jvmtiEventCallbacks callbacks = {.ThreadStart = on_start,
                                   .ThreadEnd = on_end,
                                   .MonitorContendedEnter = on_contention,
                                   .MonitorContendedEntered = on_entry,
                                   .MonitorWait = on_wait,
                                   .MonitorWaited = on_waking};
  TI(SetEventCallbacks, &callbacks, sizeof callbacks);
  TI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_THREAD_START, NULL);
  TI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_THREAD_END, NULL);
  for (int event = JVMTI_EVENT_MONITOR_WAIT; event <= JVMTI_EVENT_MONITOR_CONTENDED_ENTERED;
       event++)
    TI(SetEventNotificationMode, JVMTI_ENABLE, event, NULL);
  return JNI_OK;
}
