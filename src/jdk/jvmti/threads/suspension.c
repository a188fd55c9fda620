/* Suspending and resuming threads. Being suspended is a property of a java.lang.Thread, and holds
 * up whichever thread that occupies: so a suspended carrier goes on until its virtual thread
 * leaves, and a suspended virtual thread that is scheduled stops its carrier as it mounts. */
#include "base/os/os.h"
#include "jdk/jvmti/events.h"
#include "jdk/jvmti/threads/targets.h"
#include "runtime/scheduling.h"
#include "runtime/threads/park.h"
#include "runtime/threads/thread_list.h"

enum { SETTLING_TRIES = 100, SETTLING_PAUSE_NS = 200 * 1000 };

/* A virtual thread that waits to mount has been taken on by its carrier, but is not yet on it. */
static void update_carriers(void) {
  for (Thread *thread = NULL; (thread = thread_next(thread));)
    if (thread->debuggee) thread_follow_suspension(thread);
}

static jvmtiError set_suspended(const Target *target, void *suspends) {
  ThreadRecord *record = thread_record_of(target->java_thread);
  if (target_is_suspended(target) == *(bool *)suspends)
    return *(bool *)suspends ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  record->is_suspended = *(bool *)suspends;
  if (target->runner && !record->is_suspended && jvmti_is_in(IN_LIVE))
    thread_resume(target->runner); /* from Thread.suspend too */
  if (target->runner) thread_take_on(target->runner, target->java_thread);
  if (target->is_frozen) update_carriers();
  return JVMTI_ERROR_NONE;
}

/* A thread that was waiting for a collection goes on to its next poll, and its frames may change on
 * the way. One that is blocked, or in native code, stops as it comes back. */
static jvmtiError check_settled(const Target *target, void *is_settled) {
  const Thread *runner = target->runner;
  JavaFrame frame;
  *(bool *)is_settled = !runner || runner == target->caller || !thread_must_hold(runner) ||
                        runner->is_held || runner->blocked_on || runner->waiting_on ||
                        runner->callback_depth > 0 || !java_stack_first(&target->stack, &frame) ||
                        frame.method->access & ACC_NATIVE;
  return JVMTI_ERROR_NONE;
}

/* The pauses grow to a second in all, as a busy machine may be slow to run the thread. */
static void let_settle(Thread *thread, jthread handle) {
  bool is_settled = false;
  for (int i = 0; i < SETTLING_TRIES; i++) {
    if (target_inspect(thread, handle, check_settled, &is_settled) || is_settled) return;
    thread_await_event(thread, &(Event){0},
                       schedule_deadline_after(thread, i + 1, SETTLING_PAUSE_NS));
  }
}

static jvmtiError change(Thread *thread, jthread handle, bool suspends) {
  RETURN_IF_ERROR(target_inspect(thread, handle, set_suspended, &suspends));
  if (suspends) let_settle(thread, handle);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL SuspendThread(jvmtiEnv *env, jthread handle) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_suspend);
  RETURN_IF_ERROR(change(thread, handle, true));
  thread_hold(thread);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL ResumeThread(jvmtiEnv *env, jthread handle) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_suspend);
  RETURN_UNLESS(handle, INVALID_THREAD);
  return change(thread, handle, false);
}

/* The caller, if it is listed, stops only once all the others have. */
static jvmtiError change_list(jvmtiEnv *env, jint count, const jthread *handles,
                              jvmtiError *results, bool suspends) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_suspend);
  RETURN_UNLESS(count >= 0, ILLEGAL_ARGUMENT);
  RETURN_UNLESS(handles && results, NULL_POINTER);
  for (jint i = 0; i < count; i++)
    results[i] = handles[i] ? change(thread, handles[i], suspends) : JVMTI_ERROR_INVALID_THREAD;
  if (suspends) thread_hold(thread);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL SuspendThreadList(jvmtiEnv *env, jint count, const jthread *handles,
                                            jvmtiError *results) {
  return change_list(env, count, handles, results, true);
}

static jvmtiError JNICALL ResumeThreadList(jvmtiEnv *env, jint count, const jthread *handles,
                                           jvmtiError *results) {
  return change_list(env, count, handles, results, false);
}

/* ---- All virtual threads ---- */

typedef struct Sweep {
  bool suspends;
  jint exception_count;
  const jthread *exceptions;
} Sweep;

static void change_if_virtual(ThreadRecord *record, void *sweep) {
  if (record->is_virtual) record->is_suspended = ((const Sweep *)sweep)->suspends;
}

static void change_all_stopped(void *context) {
  const Sweep *sweep = context;
  bool *kept = JVMTI_NEW(bool, sweep->exception_count);
  for (jint i = 0; i < sweep->exception_count; i++)
    kept[i] = thread_record_of(from_jni(sweep->exceptions[i]))->is_suspended;
  virtual_threads_are_suspended = sweep->suspends;
  STORE_RELAXED(&agents_are_following_threads, true);
  thread_records_visit(change_if_virtual, context);
  for (jint i = 0; i < sweep->exception_count; i++)
    thread_record_of(from_jni(sweep->exceptions[i]))->is_suspended = kept[i];
  free(kept);
  for (Thread *thread = NULL; (thread = thread_next(thread));)
    if (thread_occupant(thread) != thread->java_thread)
      thread_take_on(thread, thread_occupant(thread));
  update_carriers();
}

static jvmtiError change_all(jvmtiEnv *env, Sweep sweep) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_suspend);
  RETURN_UNLESS(environment_of(env)->capabilities.later.can_support_virtual_threads,
                MUST_POSSESS_CAPABILITY);
  RETURN_UNLESS(sweep.exception_count >= 0, ILLEGAL_ARGUMENT);
  RETURN_UNLESS(sweep.exceptions || sweep.exception_count == 0, NULL_POINTER);
  for (jint i = 0; i < sweep.exception_count; i++)
    RETURN_UNLESS(is_virtual_thread(from_jni(sweep.exceptions[i])), INVALID_THREAD);
  thread_stop_world(thread, change_all_stopped, &sweep);
  if (sweep.suspends) thread_hold(thread);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL SuspendAllVirtualThreads(jvmtiEnv *env, jint count,
                                                   const jthread *exceptions) {
  return change_all(env, (Sweep){true, count, exceptions});
}

static jvmtiError JNICALL ResumeAllVirtualThreads(jvmtiEnv *env, jint count,
                                                  const jthread *exceptions) {
  return change_all(env, (Sweep){false, count, exceptions});
}

JVMTI_PART(part) {
  part->table->SuspendThread = SuspendThread;
  part->table->ResumeThread = ResumeThread;
  part->table->SuspendThreadList = SuspendThreadList;
  part->table->ResumeThreadList = ResumeThreadList;
  LATER_JVMTI_FUNCTION(part->table, 118) = SuspendAllVirtualThreads;
  LATER_JVMTI_FUNCTION(part->table, 119) = ResumeAllVirtualThreads;
  part->always.named.can_suspend = true;
  part->solo.named.can_suspend = true;
}
