/* DestroyJavaVM and Runtime.halt, and Tally's own work at exit. */
#include "jdk/boot/shutdown.h"

#include "base/options.h"
#include "base/stats.h"
#include "counters/session.h"
#include "jdk/diagnostics/diagnostics.h"
#include "jdk/entry.h"
#include "jdk/jvmti/agents.h"
#include "jdk/options/arguments.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/objects/known_calls.h"
#include "runtime/scheduling.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/thread_list.h"
#include "snapshot/cache.h"

/* All that Tally itself does at exit goes here. It runs once, after the program's shutdown hooks.
 * The other threads will run no more Java code past their next poll. */
static void at_exit(Thread *thread, int exit_status) {
  execution_wind_down();
  cache_leave_requests(); /* asks for a start-up snapshot, if one is due */
  diagnostics_finish();
  schedule_end(exit_status);
  if (options.stats) stats_print(stderr);
  if (!session_end(thread, exit_status)) exit(EXIT_FAILURE); /* writes a counting run's profile */
}

/* Threads stop only on their way into Java code, so that C's exit handlers can still use JNI. */
static void suspend_others(Thread *thread) {
  thread_lock(thread, &thread_list_lock);
  for (Thread *other = NULL; (other = thread_next(other));)
    if (other != thread) thread_request(other, ATTENTION_SUSPEND);
  mutex_unlock(&thread_list_lock);
}

static void finish(Thread *thread, int exit_status) {
  static Mutex lock = MUTEX(SHUTDOWN);
  static bool is_finished;
  thread_lock(thread, &lock);
  if (!is_finished) {
    is_finished = true;
    suspend_others(thread);
    at_exit(thread, exit_status);
  }
  mutex_unlock(&lock);
}

void shutdown_when_idle(Thread *thread) {
  schedule_attach(thread); /* if that fails, it ends the VM out of turn */
  /* A program with no hooks, agents or threads left ends without running any more Java. */
  ThreadCounts counts = java_thread_counts();
  const Class *shutdown = known_class_now(KNOWN_Shutdown);
  if (counts.live > counts.daemons || agents_are_present() ||
      (shutdown && shutdown->state > CLASS_LINKED)) {
    if (!thread->java_thread) java_thread_attach(thread, NULL, "DestroyJavaVM", false);
    exception_take(thread);
    thread_await_non_daemons(thread);
    if (thread->java_thread) {
      known_call(thread, KNOWN_Shutdown_shutdown);
      exception_take(thread);
    }
  }
  agents_end(thread);
  if (thread->java_thread) java_thread_end(thread);
  finish(thread, NO_EXIT_STATUS);
}

EXPORT void JVM_BeforeHalt(void) {}

EXPORT void JVM_Halt(jint status) {
  {
    ENTER_VM(thread, thread_env(current_thread));
    agents_end(thread);
    finish(thread, (uint8_t)status); /* the kernel keeps only these bits */
  }
  if (vm_arguments.exit_hook) vm_arguments.exit_hook(status);
  /* exit flushes without the lock, and would repeat what another thread is still writing. */
  (void)fflush(stdout);
  exit(status);
}
