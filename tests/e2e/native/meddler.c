/* An agent that does to a running program all that a debugger could do without changing it. It
 * keeps suspending a thread at random, writes each variable back to itself, and then steps the
 * thread, follows its calls, or sets a breakpoint or a watch. The program's output and counts must
 * stay the same. With the option "report" it prints how often it met each kind of event. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 6, EVENTS_IN_A_ROW = 40, FIRST_PAUSE_US = 300, PAUSE_GROWTH_US = 20 };

static jvmtiEnv *jvmti;
static jrawMonitorID lock; /* held for each round, so that the VM does not end in one */
static bool has_ended, reports;
static atomic_long locals, steps, calls, breakpoints, watches, pops, throws;

#define TI(function, ...) (*jvmti)->function(jvmti, __VA_ARGS__)
#define FREE(memory) TI(Deallocate, (unsigned char *)(memory))

static unsigned pick(jint count) {
  static unsigned seed;
  return (unsigned)rand_r(&seed) % (unsigned)count;
}

static void set_events(jvmtiEventMode mode, jthread thread, jvmtiEvent first, jvmtiEvent second) {
  TI(SetEventNotificationMode, mode, first, thread);
  TI(SetEventNotificationMode, mode, second, thread);
}

/* ---- Events: each takes back what caused it ---- */

static void JNICALL on_step(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                            jlocation location) {
  if (++steps % EVENTS_IN_A_ROW == 0)
    set_events(JVMTI_DISABLE, thread, JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_EXCEPTION_CATCH);
}

static void JNICALL on_entry(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method) {
  if (++calls % EVENTS_IN_A_ROW == 0)
    set_events(JVMTI_DISABLE, thread, JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT);
}

static void JNICALL on_leave(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                             jboolean is_by_exception, jvalue result) {
  on_entry(env, jni, thread, method);
}

static void JNICALL on_breakpoint(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                  jlocation location) {
  breakpoints++;
  TI(ClearBreakpoint, method, location);
}

static void JNICALL on_read(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                            jlocation location, jclass class, jobject object, jfieldID field) {
  watches++;
  TI(ClearFieldAccessWatch, class, field);
}

static void JNICALL on_pop(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                           jboolean is_by_exception) {
  pops++;
}

static void JNICALL on_throw(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                             jlocation location, jobject exception, jmethodID catcher,
                             jlocation handler) {
  throws++;
}

static void JNICALL on_catch(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                             jlocation location, jobject exception) {
  if (!(*jni)->IsInstanceOf(jni, exception, (*jni)->FindClass(jni, "java/lang/Throwable"))) abort();
}

/* ---- A round ---- */

static void rewrite_local(jthread thread, jint depth, jint slot, char type) {
  jvalue value;
#define REWRITE(Name, member)                                          \
  locals += !TI(GetLocal##Name, thread, depth, slot, &value.member) && \
            !TI(SetLocal##Name, thread, depth, slot, value.member)
  switch (type) {
  case 'L':
  case '[': REWRITE(Object, l); break;
  case 'J': REWRITE(Long, j); break;
  case 'F': REWRITE(Float, f); break;
  case 'D': REWRITE(Double, d); break;
  default: REWRITE(Int, i);
  }
}

static void rewrite_locals(jthread thread, jint depth, jvmtiFrameInfo frame) {
  jint count = 0;
  jvmtiLocalVariableEntry *table = NULL;
  if (TI(GetLocalVariableTable, frame.method, &count, &table)) return;
  for (jvmtiLocalVariableEntry *it = table; it < table + count; it++) {
    if (frame.location >= it->start_location && frame.location < it->start_location + it->length)
      rewrite_local(thread, depth, it->slot, it->signature[0]);
    FREE(it->name);
    FREE(it->signature);
    FREE(it->generic_signature);
  }
  FREE(table);
}

/* A breakpoint or a watch that is never met would keep its methods slow, so the next replaces it.
 */
static void break_in(jmethodID method) {
  static jvmtiFrameInfo last;
  if (last.method) TI(ClearBreakpoint, last.method, last.location);
  last.method = NULL;
  jint count = 0;
  jvmtiLineNumberEntry *lines = NULL;
  if (TI(GetLineNumberTable, method, &count, &lines)) return;
  if (count > 0) last = (jvmtiFrameInfo){method, lines[pick(count)].start_location};
  if (count > 0) TI(SetBreakpoint, method, last.location);
  FREE(lines);
}

static void watch_near(JNIEnv *jni, jmethodID method) {
  static jclass last_class;
  static jfieldID last_field;
  if (last_class) TI(ClearFieldAccessWatch, last_class, last_field);
  jclass class = NULL;
  jint count = 0;
  jfieldID *fields = NULL;
  TI(GetMethodDeclaringClass, method, &class);
  if (TI(GetClassFields, class, &count, &fields)) return;
  if (count > 0) {
    last_class = (*jni)->NewGlobalRef(jni, class);
    last_field = fields[pick(count)];
    TI(SetFieldAccessWatch, class, last_field);
  }
  FREE(fields);
}

static void meddle_with(JNIEnv *jni, jthread thread) {
  jvmtiFrameInfo frames[MOST_FRAMES];
  jint count = 0;
  if (TI(GetStackTrace, thread, 0, MOST_FRAMES, frames, &count) || count == 0) return;
  jint depth = (jint)pick(count);
  switch (pick(8)) {
  case 0:
    set_events(JVMTI_ENABLE, thread, JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_EXCEPTION_CATCH);
    break;
  case 1:
    set_events(JVMTI_ENABLE, thread, JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT);
    break;
  case 2: break_in(frames[depth].method); break;
  case 3: watch_near(jni, frames[depth].method); break;
  case 4: TI(NotifyFramePop, thread, depth); break;
  default: rewrite_locals(thread, depth, frames[depth]);
  }
}

static void meddle_once(JNIEnv *jni, jthread self) {
  jint count = 0;
  jthread *threads = NULL;
  (*jni)->PushLocalFrame(jni, 64);
  TI(GetAllThreads, &count, &threads);
  jthread thread = threads[pick(2) ? pick(count) : 0];
  if (!(*jni)->IsSameObject(jni, thread, self) && !TI(SuspendThread, thread)) {
    meddle_with(jni, thread);
    TI(ResumeThread, thread);
  }
  FREE(threads);
  (*jni)->PopLocalFrame(jni, NULL);
}

static void JNICALL run(jvmtiEnv *env, JNIEnv *jni, void *unused) {
  jthread self = NULL;
  TI(GetCurrentThread, &self);
  /* The pauses grow, so that a long program has the time to be optimized between them. */
  useconds_t pause_us = FIRST_PAUSE_US;
  for (bool goes_on = true; goes_on; usleep(pause_us += PAUSE_GROWTH_US)) {
    TI(RawMonitorEnter, lock);
    goes_on = !has_ended;
    if (goes_on) meddle_once(jni, self);
    TI(RawMonitorExit, lock);
  }
}

/* ---- The agent's life ---- */

static void JNICALL on_init(jvmtiEnv *env, JNIEnv *jni, jthread main) {
  jint count = 0;
  jthreadGroup *groups = NULL;
  TI(GetTopThreadGroups, &count, &groups);
  jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
  jmethodID constructor =
      (*jni)->GetMethodID(jni, class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
  jobject name = (*jni)->NewStringUTF(jni, "meddler");
  if (TI(RunAgentThread, (*jni)->NewObject(jni, class, constructor, groups[0], name), run, NULL,
         JVMTI_THREAD_NORM_PRIORITY))
    abort();
}

static void JNICALL on_death(jvmtiEnv *env, JNIEnv *jni) {
  TI(RawMonitorEnter, lock);
  has_ended = true;
  TI(RawMonitorExit, lock);
  if (reports)
    fprintf(stderr,
            "locals=%ld steps=%ld calls=%ld breakpoints=%ld watches=%ld pops=%ld throws=%ld\n",
            locals, steps, calls, breakpoints, watches, pops, throws);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  reports = options && strcmp(options, "report") == 0;
  jvmtiCapabilities capabilities = {.can_suspend = 1,
                                    .can_access_local_variables = 1,
                                    .can_get_line_numbers = 1,
                                    .can_generate_single_step_events = 1,
                                    .can_generate_method_entry_events = 1,
                                    .can_generate_method_exit_events = 1,
                                    .can_generate_breakpoint_events = 1,
                                    .can_generate_field_access_events = 1,
                                    .can_generate_frame_pop_events = 1,
                                    .can_generate_exception_events = 1};
  jvmtiEventCallbacks callbacks = {.VMInit = on_init,
                                   .VMDeath = on_death,
                                   .SingleStep = on_step,
                                   .MethodEntry = on_entry,
                                   .MethodExit = on_leave,
                                   .Breakpoint = on_breakpoint,
                                   .FieldAccess = on_read,
                                   .FramePop = on_pop,
                                   .Exception = on_throw,
                                   .ExceptionCatch = on_catch};
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) || TI(AddCapabilities, &capabilities) ||
      TI(SetEventCallbacks, &callbacks, sizeof callbacks) || TI(CreateRawMonitor, "rounds", &lock))
    return JNI_ERR;
  set_events(JVMTI_ENABLE, NULL, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH);
  set_events(JVMTI_ENABLE, NULL, JVMTI_EVENT_BREAKPOINT, JVMTI_EVENT_FIELD_ACCESS);
  set_events(JVMTI_ENABLE, NULL, JVMTI_EVENT_FRAME_POP, JVMTI_EVENT_EXCEPTION);
  return JNI_OK;
}
