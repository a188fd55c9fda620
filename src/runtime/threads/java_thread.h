/* Starting, attaching and ending the threads that Java code sees. Each is a Thread of the VM
 * (thread_list.h) that runs a java.lang.Thread, which is called `java_thread` here. The two point
 * to each other for as long as it is alive. */
#pragma once

#include "runtime/known/known.h"
#include "runtime/thread.h"

/* The values of Thread.threadStatus, which are sums of JVMTI's thread state bits. */
typedef enum ThreadStatus {
  STATUS_NEW = 0,
  STATUS_TERMINATED = 0x2,
  STATUS_RUNNABLE = 0x5,
  STATUS_SLEEPING = 0xe1,
  STATUS_WAITING = 0x191,
  STATUS_TIMED_WAITING = 0x1a1,
  STATUS_PARKED = 0x291,
  STATUS_TIMED_PARKED = 0x2a1,
  STATUS_BLOCKED = 0x401,
} ThreadStatus;

/* The Thread that runs a java.lang.Thread; NULL unless that is alive. */
static inline Thread *java_thread_owner(const Object *java_thread) {
  return LOAD_ACQUIRE(&KNOWN_FIELD(Thread *, java_thread, KNOWN_Thread_eetop));
}

/* The object that has a thread's status, priority, daemon, group and stackSize. Since JDK 21 that
 * is a holder, which the thread's constructor makes: until then this gives NULL. */
static inline Object *java_thread_fields(const Object *java_thread) {
  return jdk_is(JDK_17) ? (Object *)java_thread : known_get(java_thread, KNOWN_Thread_holder);
}

static inline ThreadStatus java_thread_status(const Object *java_thread) {
  const Object *fields = java_thread_fields(java_thread);
  if (!fields) return STATUS_NEW;
  return (ThreadStatus)LOAD_ACQUIRE(&KNOWN_FIELD(int32_t, fields, KNOWN_Thread_threadStatus));
}

static inline int64_t java_thread_id(const Object *java_thread) {
  return KNOWN_FIELD(int64_t, java_thread, KNOWN_Thread_tid);
}

/* The caller frees the name, which is empty while the thread's constructor has not set it. */
char *java_thread_copy_name(const Object *java_thread);

static inline void thread_set_status(const Thread *thread, ThreadStatus status) {
  Object *fields = thread->java_thread ? java_thread_fields(thread->java_thread) : NULL;
  if (fields) STORE_RELEASE(&KNOWN_FIELD(int32_t, fields, KNOWN_Thread_threadStatus), status);
}

/* Builds the first thread groups, and makes the caller the main thread. */
bool java_thread_init(Thread *thread);
Object *java_thread_system_group(void);

/* Gives the caller a java.lang.Thread. `group` is NULL for the main group; `name` may be NULL. */
bool java_thread_attach(Thread *thread, Object *group, const char *name, bool is_daemon);
/* Ends the caller's java.lang.Thread, and treats a pending exception as uncaught. */
void java_thread_end(Thread *thread);

/* Thread.start and Thread.stop. */
void java_thread_start(Thread *thread, Object *java_thread);
void java_thread_stop(Thread *thread, Object *java_thread, Object *exception);
/* Starts a thread that calls `body` in place of its method run. */
void java_thread_start_for_agent(Thread *thread, Object *java_thread, void (*body)(Thread *thread));
/* Has a stopped thread, or the caller, throw the exception at its next poll. */
void java_thread_send_exception(Thread *target, void *exception);
/* Tells the kernel the caller's name, a String, for ps and perf. */
void java_thread_name_native(const Object *name);
/* The live threads, as a Thread[]. */
Object *java_thread_all(Thread *thread);
/* The same, with those that a program is not shown: agents' own, and bound virtual threads. */
Object *java_thread_all_with_unlisted(Thread *thread);

/* The JDK's threads that process references have nothing to do before the first collection, so they
 * are alive from their start but get native threads only when this is called. */
void java_thread_launch_deferred(void);

/* Since JDK 21, the counter from which Java code takes the ids of threads. */
int64_t *java_thread_next_id(void);
/* Since JDK 21 the first phase of boot starts the threads for references, and a snapshot has those
 * already. This runs `phase`, and leaves no trace of the threads that it starts. */
void java_thread_call_without_starts(Thread *thread, KnownMethod phase);

/* For the management beans. */
typedef struct ThreadCounts {
  uint32_t live, daemons, peak;
  uint64_t started;
} ThreadCounts;

ThreadCounts java_thread_counts(void);
void java_thread_reset_peak(void);
