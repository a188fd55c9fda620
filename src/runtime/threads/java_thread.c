/* The life of a java.lang.Thread, and the deferred start of the JDK's threads for references. */
#include "runtime/threads/java_thread.h"

#include "base/options.h"
#include "runtime/accounting.h"
#include "runtime/exception.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/object_list.h"
#include "runtime/objects/strings.h"
#include "runtime/recording.h"
#include "runtime/scheduling.h"
#include "runtime/thread_events.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/thread_list.h"

enum { NORMAL_PRIORITY = 5, MAX_DEFERRED = 3, KERNEL_NAME_BYTES = 16 };
/* The main thread gives itself a lower id than this. */
enum { FIRST_COUNTED_ID = 4 };

static PERSISTENT Handle system_group;
static PERSISTENT Handle main_group;
/* The threads of a snapshot: the main one, and then the deferred ones. */
static PERSISTENT Handle saved_threads[1 + MAX_DEFERRED];
/* It lies in metadata, as Java code keeps its address. */
static PERSISTENT int64_t *next_id;
static bool ignores_starts;

static Mutex lock; /* guards what follows; never held across a safepoint */
static ThreadCounts counts;
static Thread *deferred[MAX_DEFERRED]; /* alive, but with no native thread until a collection */
static uint32_t deferred_count;
static bool has_collected;

ThreadCounts java_thread_counts(void) {
  mutex_lock(&lock);
  ThreadCounts copy = counts;
  mutex_unlock(&lock);
  return copy;
}

void java_thread_reset_peak(void) {
  mutex_lock(&lock);
  counts.peak = counts.live;
  mutex_unlock(&lock);
}

Object *java_thread_system_group(void) { return handle_get(system_group); }

char *java_thread_copy_name(const Object *java_thread) {
  const Object *name = known_get(java_thread, KNOWN_Thread_name);
  return name ? string_to_text(name) : checked_strdup("");
}

static void become_alive(Thread *thread, Object *java_thread, bool is_daemon) {
  thread->mounted_thread = java_thread;
  STORE_RELEASE(&thread->java_thread, java_thread);
  STORE_RELEASE(&thread->is_daemon, is_daemon);
  STORE_RELEASE(&KNOWN_FIELD(Thread *, java_thread, KNOWN_Thread_eetop), thread);
  mutex_lock(&lock);
  counts.started++;
  counts.live++;
  counts.daemons += is_daemon;
  counts.peak = MAX(counts.peak, counts.live);
  mutex_unlock(&lock);
}

static void cease_to_be_alive(Thread *thread, ThreadStatus status) {
  mutex_lock(&lock);
  counts.live--;
  counts.daemons -= thread->is_daemon;
  mutex_unlock(&lock);
  thread_set_status(thread, status);
  STORE_RELEASE(&KNOWN_FIELD(Thread *, thread->java_thread, KNOWN_Thread_eetop), NULL);
}

/* JDK 17's constructor copies these from the current thread, and later ones overwrite them. */
static void set_attached_fields(const Object *java_thread, bool is_daemon) {
  Object *fields = java_thread_fields(java_thread);
  KNOWN_FIELD(int32_t, fields, KNOWN_Thread_priority) = NORMAL_PRIORITY;
  KNOWN_FIELD(bool, fields, KNOWN_Thread_daemon) = is_daemon;
}

/* The constructor asks for the current thread, so the object is that already when it runs. */
bool java_thread_attach(Thread *thread, Object *group, const char *name, bool is_daemon) {
  if (!group) group = handle_get(main_group);
  Object *java_name = name ? string_from_text(thread, name) : NULL;
  if (exception_pending(thread)) return false;
  Object *java_thread = known_allocate(thread, KNOWN_Thread);
  if (!java_thread) return false;
  if (jdk_is(JDK_17)) set_attached_fields(java_thread, is_daemon);
  become_alive(thread, java_thread, is_daemon);
  known_call(thread, name ? KNOWN_Thread_new_named : KNOWN_Thread_new_unnamed, java_thread, group,
             java_name);
  /* The first phase of boot adds the main thread to its group. */
  if (jdk_is(JDK_17) && !exception_pending(thread) && counts.started > 1)
    known_call(thread, KNOWN_ThreadGroup_add, group, java_thread);
  if (exception_pending(thread)) {
    cease_to_be_alive(thread, STATUS_NEW);
    thread->java_thread = thread->mounted_thread = NULL;
    return false;
  }
  if (jdk_is(SINCE_21)) set_attached_fields(java_thread, is_daemon);
  thread_set_status(thread, STATUS_RUNNABLE);
  if (agents_follow_threads()) agents_note_thread_start(thread);
  return true;
}

static Object *new_main_group(Thread *thread, Object *system) {
  Object *name = string_from_text(thread, "main");
  if (!name) return NULL;
  if (jdk_is(SINCE_21))
    return known_construct(thread, KNOWN_ThreadGroup_new_child_21, system, name);
  return known_construct(thread, KNOWN_ThreadGroup_new_child, (Object *)NULL, system, name);
}

int64_t *java_thread_next_id(void) { return next_id; }

bool java_thread_init(Thread *thread) {
  next_id = META_NEW(&immortal_arena, int64_t, 1);
  *next_id = FIRST_COUNTED_ID;
  Object *system = known_construct(thread, KNOWN_ThreadGroup_new_system);
  Object *group = system ? new_main_group(thread, system) : NULL;
  if (!group) return false;
  system_group = handle_new_global(system);
  main_group = handle_new_global(group);
  return java_thread_attach(thread, group, "main", false);
}

static void dispatch_uncaught(Thread *thread, Object *exception) {
  accounting_note_uncaught(thread, exception);
  schedule_note_uncaught(thread, exception);
  known_call(thread, KNOWN_Thread_dispatchUncaughtException, thread->java_thread, exception);
  Object *second = exception_take(thread);
  if (!second) return;
  char *name = java_thread_copy_name(thread->java_thread);
  fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
          class_java_name(object_class(second)).text, name);
  free(name);
}

void java_thread_end(Thread *thread) {
  Object *exception = exception_take(thread);
  if (exception) dispatch_uncaught(thread, exception);
  known_call(thread, KNOWN_Thread_exit, thread->java_thread);
  exception_take(thread);
  if (agents_follow_threads()) agents_note_thread_end(thread);
  monitor_exit_all(thread);
  if (UNLIKELY(recorder_exists)) recording_note_thread_end(thread);

  /* Thread.join waits on the thread's own monitor until it is no longer alive. */
  monitor_enter(thread, thread->java_thread);
  cease_to_be_alive(thread, STATUS_TERMINATED);
  monitor_notify(thread, thread->java_thread, true);
  monitor_exit(thread, thread->java_thread);
}

void java_thread_name_native(const Object *name) {
  char *text = string_to_text(name);
  text[strnlen(text, KERNEL_NAME_BYTES - 1)] = '\0';
  pthread_setname_np(pthread_self(), text);
  free(text);
}

static void run(Thread *thread) {
  schedule_await_turn(thread);
  java_thread_name_native(known_get(thread->java_thread, KNOWN_Thread_name));
  if (agents_follow_threads()) agents_note_thread_start(thread);
  if (thread->agent_body) {
    thread->agent_body(thread);
  } else if (jdk_is(SINCE_21) || !KNOWN_FIELD(bool, thread->java_thread, KNOWN_Thread_stillborn)) {
    known_call(thread, KNOWN_Thread_run, thread->java_thread);
  }
  java_thread_end(thread);
}

/* An agent's own threads stay off the repeatable schedule, as a debugger's must run at all times.
 */
static bool launch(Thread *creator, Thread *thread) {
  if (!thread->agent_body && !schedule_admit(creator, thread)) return false;
  int64_t asked_bytes =
      KNOWN_FIELD(int64_t, java_thread_fields(thread->java_thread), KNOWN_Thread_stackSize);
  size_t java_bytes = asked_bytes > 0 ? (size_t)asked_bytes : thread_default_stack_bytes;
  if (thread_launch(thread, thread_stack_bytes(java_bytes), run)) return true;
  schedule_leave(thread);
  return false;
}

static bool only_serves_references(const Object *java_thread) {
  const Symbol *class_name = object_class(java_thread)->name;
  if (class_name == SYMBOL("java/lang/ref/Reference$ReferenceHandler") ||
      class_name == SYMBOL("java/lang/ref/Finalizer$FinalizerThread"))
    return true;
  return class_name == SYMBOL("jdk/internal/misc/InnocuousThread") &&
         string_to_symbol(known_get(java_thread, KNOWN_Thread_name)) == SYMBOL("Common-Cleaner");
}

static bool defer_launch(Thread *thread) {
  thread->serves_references = only_serves_references(thread->java_thread);
  if (!thread->serves_references) return false;
  mutex_lock(&lock);
  bool may_wait = !has_collected && deferred_count < MAX_DEFERRED;
  if (may_wait) {
    thread_set_status(thread, STATUS_WAITING);
    deferred[deferred_count++] = thread;
  }
  mutex_unlock(&lock);
  return may_wait;
}

/* A snapshot can hold only threads that have not begun. */
static bool defers_for_good;
SNAPSHOT_HOOK(SNAPSHOT_PLANNED) { defers_for_good = true; }

static Thread *take_deferred(void) {
  mutex_lock(&lock);
  has_collected = true;
  Thread *thread = deferred_count > 0 ? deferred[--deferred_count] : NULL;
  mutex_unlock(&lock);
  return thread;
}

void java_thread_launch_deferred(void) {
  for (Thread *thread; !defers_for_good && (thread = take_deferred());) {
    thread_set_status(thread, STATUS_RUNNABLE);
    if (launch(current_thread, thread)) continue;
    mutex_lock(&lock);
    deferred[deferred_count++] = thread; /* the next collection asks the system again */
    mutex_unlock(&lock);
    return;
  }
}

void java_thread_call_without_starts(Thread *thread, KnownMethod phase) {
  int64_t id = *next_id;
  ignores_starts = true;
  known_call(thread, phase);
  ignores_starts = false;
  if (*next_id != id) *next_id = id;
}

void java_thread_start(Thread *thread, Object *java_thread) {
  java_thread_start_for_agent(thread, java_thread, NULL);
}

void java_thread_start_for_agent(Thread *thread, Object *java_thread,
                                 void (*body)(Thread *thread)) {
  if (ignores_starts) return;
  if (java_thread_owner(java_thread)) { /* its Thread, while it is alive */
    throw_new(thread, KNOWN_IllegalThreadStateException);
    return;
  }
  Thread *started = thread_new(thread);
  started->agent_body = body;
  become_alive(started, java_thread,
               KNOWN_FIELD(bool, java_thread_fields(java_thread), KNOWN_Thread_daemon));
  thread_set_status(started, STATUS_RUNNABLE);
  accounting_start(thread, started);
  if (UNLIKELY(recording_is_on)) recording_note_thread_start(thread, java_thread);
  if (defer_launch(started) || launch(thread, started)) return;
  cease_to_be_alive(started, STATUS_NEW);
  thread_remove(thread, started);
  const char *message =
      "unable to create native thread: possibly out of memory or process/resource limits reached";
  if (agents_want(AGENT_EVENT_RESOURCE_EXHAUSTED))
    agents_post_exhaustion(thread, EXHAUSTED_THREADS, message);
  throw_format(thread, KNOWN_OutOfMemoryError, "%s", message);
}

SNAPSHOT_HOOK(SNAPSHOT_SAVING) {
  ASSERT(counts.live == 1 + deferred_count, "%u threads are alive, and %u deferred", counts.live,
         deferred_count);
  saved_threads[0] = handle_new_global(current_thread->java_thread);
  for (uint32_t i = 0; i < deferred_count; i++)
    saved_threads[1 + i] = handle_new_global(deferred[i]->java_thread);
  for (uint32_t i = 0; i <= deferred_count; i++)
    KNOWN_FIELD(Thread *, handle_get(saved_threads[i]), KNOWN_Thread_eetop) = NULL;
}

SNAPSHOT_HOOK(SNAPSHOT_RESUMING) {
  Thread *main = current_thread;
  for (uint32_t i = 0; i < COUNT_OF(saved_threads) && saved_threads[i]; i++) {
    Thread *thread = i == 0 ? main : (deferred[deferred_count++] = thread_new(main));
    become_alive(thread, handle_get(saved_threads[i]), i > 0);
    thread->serves_references = i > 0;
    handle_delete(saved_threads[i]);
    saved_threads[i] = NULL;
  }
}

void java_thread_send_exception(Thread *target, void *exception) {
  target->async_exception = exception;
  thread_request(target, ATTENTION_THROW);
  schedule_set_event(&target->permit); /* ends a park */
  schedule_set_event(&target->wakeup); /* ends a sleep or a wait */
}

void java_thread_stop(Thread *thread, Object *java_thread, Object *exception) {
  Thread *target = java_thread_owner(java_thread);
  if (target == thread) {
    throw_object(thread, exception);
  } else if (target) {
    thread_handshake(thread, target, java_thread_send_exception, exception);
  } else {
    KNOWN_FIELD(bool, java_thread, KNOWN_Thread_stillborn) = true;
  }
}

/* Under -XX:-VMContinuations a virtual thread has a Thread of its own too. */
static bool is_listed(const Thread *thread, const Object *java_thread) {
  return !thread->agent_body && !known_is_instance(java_thread, KNOWN_BaseVirtualThread);
}

static Object *find_threads(Thread *thread, bool only_listed) {
  ObjectList found = {0};
  thread_lock(thread, &thread_list_lock);
  for (const Thread *other = NULL; (other = thread_next(other));) {
    Object *java_thread = LOAD_ACQUIRE(&other->java_thread);
    if (java_thread && java_thread_owner(java_thread) && java_thread_status(java_thread) &&
        (!only_listed || is_listed(other, java_thread)))
      object_list_add(thread, &found, java_thread);
  }
  mutex_unlock(&thread_list_lock);
  return object_list_to_array(thread, &found, known_class_now(KNOWN_Thread));
}

Object *java_thread_all(Thread *thread) { return find_threads(thread, true); }
Object *java_thread_all_with_unlisted(Thread *thread) { return find_threads(thread, false); }
