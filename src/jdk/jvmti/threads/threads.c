/* JVMTI's functions on threads: listing and describing them, interrupting and stopping them, their
 * storage and clocks, and agents' own threads. */
#include "base/os/os.h"
#include "base/os/thread_times.h"
#include "jdk/jvmti/events.h"
#include "jdk/jvmti/threads/targets.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/park.h"
#include "runtime/threads/thread_list.h"

/* ---- Listing and describing ---- */

static Object *group_of(const Object *java_thread) {
  const Object *fields = java_thread_fields(java_thread);
  return fields ? known_get(fields, KNOWN_Thread_group) : NULL;
}

jint threads_list(Thread *thread, const Object *group, jthread **handles) {
  Scratch found = {0};
  thread_lock(thread, &thread_list_lock);
  for (const Thread *other = NULL; (other = thread_next(other));) {
    Object *java_thread = LOAD_ACQUIRE(&other->java_thread);
    if (java_thread && java_thread_owner(java_thread) && java_thread_status(java_thread) &&
        (!group || group_of(java_thread) == group))
      *(jthread *)scratch_push(&found, sizeof(jthread)) = to_jni(thread, java_thread);
  }
  mutex_unlock(&thread_list_lock);
  *handles = found.items;
  return (jint)found.count;
}

static jvmtiError JNICALL GetAllThreads(jvmtiEnv *env, jint *count, jthread **handles) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(count && handles, NULL_POINTER);
  *count = threads_list(thread, NULL, handles);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetCurrentThread(jvmtiEnv *env, jthread *handle) {
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);
  RETURN_UNLESS(handle, NULL_POINTER);
  *handle = to_jni(thread, event_thread(thread));
  return JVMTI_ERROR_NONE;
}

static jvmtiError read_state(const Target *target, void *state) {
  *(jint *)state = target_state(target);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetThreadState(jvmtiEnv *env, jthread handle, jint *state) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(state, NULL_POINTER);
  Object *java_thread = NULL;
  RETURN_IF_ERROR(jvmti_thread(thread, handle, &java_thread));
  if (target_inspect(thread, handle, read_state, state) == JVMTI_ERROR_NONE)
    return JVMTI_ERROR_NONE;
  *state = thread_status_of(java_thread) == STATUS_TERMINATED ? STATUS_TERMINATED : STATUS_NEW;
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetThreadInfo(jvmtiEnv *env, jthread handle, jvmtiThreadInfo *info) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(info, NULL_POINTER);
  Object *java_thread = NULL;
  RETURN_IF_ERROR(jvmti_thread(thread, handle, &java_thread));
  const Object *fields = java_thread_fields(java_thread); /* a virtual thread has none */
  Object *group = is_virtual_thread(java_thread)
                      ? known_call(thread, KNOWN_Thread_virtualThreadGroup).object
                      : group_of(java_thread);
  if (thread_status_of(java_thread) == STATUS_TERMINATED) group = NULL;
  *info = (jvmtiThreadInfo){.name = java_thread_copy_name(java_thread),
                            .priority = fields ? KNOWN_FIELD(int32_t, fields, KNOWN_Thread_priority)
                                               : JVMTI_THREAD_NORM_PRIORITY,
                            .is_daemon = !fields || KNOWN_FIELD(bool, fields, KNOWN_Thread_daemon),
                            .thread_group = to_jni(thread, group),
                            .context_class_loader = to_jni(
                                thread, known_get(java_thread, KNOWN_Thread_contextClassLoader))};
  return JVMTI_ERROR_NONE;
}

/* ---- Signals ---- */

static jvmtiError send_exception(const Target *target, void *exception) {
  if (is_virtual_thread(target->java_thread))
    RETURN_IF_ERROR(target_check_suspended_or_caller(target));
  RETURN_UNLESS(target->runner, OPAQUE_FRAME);
  java_thread_send_exception(target->runner, exception);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL StopThread(jvmtiEnv *env, jthread handle, jobject exception) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_signal_thread);
  RETURN_UNLESS(handle, INVALID_THREAD);
  RETURN_UNLESS(exception, NULL_POINTER);
  RETURN_UNLESS(known_is_instance(from_jni(exception), KNOWN_Throwable), INVALID_OBJECT);
  return target_inspect(thread, handle, send_exception, from_jni(exception));
}

/* Only Java code knows how to wake a virtual thread. */
static jvmtiError JNICALL InterruptThread(jvmtiEnv *env, jthread handle) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_signal_thread);
  RETURN_UNLESS(handle, INVALID_THREAD);
  Object *java_thread = NULL;
  RETURN_IF_ERROR(jvmti_live_thread(thread, handle, &java_thread));
  if (is_virtual_thread(java_thread)) {
    known_call(thread, KNOWN_Thread_interrupt, java_thread);
  } else {
    __atomic_store_n(&KNOWN_FIELD(bool, java_thread, KNOWN_Thread_interrupted), true,
                     __ATOMIC_SEQ_CST);
    thread_interrupt(java_thread);
  }
  return JVMTI_ERROR_NONE;
}

/* ---- Agents' threads ---- */

static void run_agent_body(Thread *thread) {
  const ThreadRecord *record = thread_record_of(thread->java_thread);
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  record->body(record->body_environment, thread_env(thread), record->body_argument);
  thread_end_safe(thread, &segment);
}

static jvmtiError JNICALL RunAgentThread(jvmtiEnv *env, jthread handle, jvmtiStartFunction body,
                                         const void *argument, jint priority) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(body, NULL_POINTER);
  Object *java_thread = from_jni(handle);
  RETURN_UNLESS(known_is_instance(java_thread, KNOWN_Thread), INVALID_THREAD);
  RETURN_UNLESS(!is_virtual_thread(java_thread), UNSUPPORTED_OPERATION);
  Object *fields = java_thread_fields(java_thread);
  RETURN_UNLESS(fields && java_thread_status(java_thread) == STATUS_NEW, INVALID_THREAD);
  RETURN_UNLESS(priority >= JVMTI_THREAD_MIN_PRIORITY && priority <= JVMTI_THREAD_MAX_PRIORITY,
                INVALID_PRIORITY);
  ThreadRecord *record = thread_record_of(java_thread);
  record->body = body;
  record->body_environment = env;
  record->body_argument = (void *)argument;
  KNOWN_FIELD(int32_t, fields, KNOWN_Thread_priority) = priority;
  KNOWN_FIELD(bool, fields, KNOWN_Thread_daemon) = true;
  java_thread_start_for_agent(thread, java_thread, run_agent_body);
  RETURN_UNLESS(!exception_pending(thread), OUT_OF_MEMORY);
  return JVMTI_ERROR_NONE;
}

/* ---- Storage ---- */

static Storage *find_storage(const ThreadRecord *record, jvmtiEnv *env) {
  Storage *storage = record ? LOAD_ACQUIRE(&record->storage) : NULL;
  while (storage && storage->environment != environment_of(env)) storage = storage->next;
  return storage;
}

static jvmtiError JNICALL SetThreadLocalStorage(jvmtiEnv *env, jthread handle, const void *value) {
  static Mutex lock;
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);
  Object *java_thread = NULL;
  RETURN_IF_ERROR(jvmti_live_thread(thread, handle, &java_thread));
  ThreadRecord *record = thread_record_of(java_thread);
  mutex_lock(&lock);
  Storage *storage = find_storage(record, env);
  if (!storage) {
    storage = checked_calloc(1, sizeof *storage);
    *storage = (Storage){environment_of(env), NULL, record->storage};
    STORE_RELEASE(&record->storage, storage);
  }
  storage->value = value;
  mutex_unlock(&lock);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetThreadLocalStorage(jvmtiEnv *env, jthread handle, void **value) {
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);
  RETURN_UNLESS(value, NULL_POINTER);
  *value = NULL;
  if (!handle && !event_thread(thread)) return JVMTI_ERROR_NONE;
  Object *java_thread = NULL;
  RETURN_IF_ERROR(jvmti_live_thread(thread, handle, &java_thread));
  const Storage *storage = find_storage(thread_record_find(java_thread), env);
  if (storage) *value = (void *)storage->value;
  return JVMTI_ERROR_NONE;
}

/* ---- Clocks ---- */

static jvmtiError describe_clock(jvmtiEnv *env, bool is_capable, jvmtiTimerInfo *info) {
  RETURN_IF_ERROR(jvmti_check(env, IN_START_OR_LIVE));
  RETURN_UNLESS(is_capable, MUST_POSSESS_CAPABILITY);
  RETURN_UNLESS(info, NULL_POINTER);
  *info = (jvmtiTimerInfo){.max_value = -1, .kind = JVMTI_TIMER_TOTAL_CPU};
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetCurrentThreadCpuTimerInfo(jvmtiEnv *env, jvmtiTimerInfo *info) {
  return describe_clock(
      env, environment_of(env)->capabilities.named.can_get_current_thread_cpu_time, info);
}

static jvmtiError JNICALL GetThreadCpuTimerInfo(jvmtiEnv *env, jvmtiTimerInfo *info) {
  return describe_clock(env, environment_of(env)->capabilities.named.can_get_thread_cpu_time, info);
}

static jvmtiError JNICALL GetCurrentThreadCpuTime(jvmtiEnv *env, jlong *time_ns) {
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_get_current_thread_cpu_time);
  RETURN_UNLESS(time_ns, NULL_POINTER);
  RETURN_UNLESS(event_thread(thread) == thread->java_thread, UNSUPPORTED_OPERATION);
  *time_ns = os_thread_cpu_ns();
  return JVMTI_ERROR_NONE;
}

/* A thread may be alive before it has a native thread. */
static jvmtiError read_clock(const Target *target, void *time_ns) {
  RETURN_UNLESS(!is_virtual_thread(target->java_thread), UNSUPPORTED_OPERATION);
  const Thread *owner = java_thread_owner(target->java_thread);
  int64_t cpu_ns = thread_times_cpu_ns(LOAD_ACQUIRE(&owner->os_id), true);
  *(jlong *)time_ns = MAX(cpu_ns, 0);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetThreadCpuTime(jvmtiEnv *env, jthread handle, jlong *time_ns) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_get_thread_cpu_time);
  RETURN_UNLESS(time_ns, NULL_POINTER);
  return target_inspect(thread, handle, read_clock, time_ns);
}

JVMTI_PART(part) {
  JvmtiTable *table = part->table;
  table->GetAllThreads = GetAllThreads;
  table->GetCurrentThread = GetCurrentThread;
  table->GetThreadState = GetThreadState;
  table->GetThreadInfo = GetThreadInfo;
  table->StopThread = StopThread;
  table->InterruptThread = InterruptThread;
  table->RunAgentThread = RunAgentThread;
  table->SetThreadLocalStorage = SetThreadLocalStorage;
  table->GetThreadLocalStorage = GetThreadLocalStorage;
  table->GetCurrentThreadCpuTimerInfo = GetCurrentThreadCpuTimerInfo;
  table->GetThreadCpuTimerInfo = GetThreadCpuTimerInfo;
  table->GetCurrentThreadCpuTime = GetCurrentThreadCpuTime;
  table->GetThreadCpuTime = GetThreadCpuTime;
  part->always.named.can_signal_thread = true;
  part->always.named.can_get_current_thread_cpu_time = true;
  part->always.named.can_get_thread_cpu_time = true;
}
