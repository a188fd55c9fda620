/* The records of threads, and stopping a thread to look at it. A platform thread is stopped alone.
 * A virtual one could mount at any time and on any carrier, so for that the world is stopped. */
#include "jdk/jvmti/threads/targets.h"

#include "jdk/jvmti/events.h"
#include "jdk/jvmti/heap/object_map.h"
#include "runtime/threads/continuation.h"
#include "runtime/threads/thread_list.h"
#include "runtime/threads/virtual_thread.h"

bool virtual_threads_are_suspended;

static Mutex lock; /* guards `records`; never held across a safepoint */
static ObjectMap records;

/* ---- Records ---- */

ThreadRecord *thread_record_find(const Object *java_thread) {
  mutex_lock(&lock);
  ThreadRecord *record = (ThreadRecord *)object_map_get(&records, java_thread);
  mutex_unlock(&lock);
  return record;
}

ThreadRecord *thread_record_of(const Object *java_thread) {
  bool is_virtual = is_virtual_thread(java_thread);
  mutex_lock(&lock);
  ThreadRecord *record = (ThreadRecord *)object_map_get(&records, java_thread);
  if (!record) {
    record = checked_calloc(1, sizeof *record);
    record->is_virtual = is_virtual;
    record->is_suspended = is_virtual && virtual_threads_are_suspended;
    object_map_put(&records, java_thread, (int64_t)record);
    STORE_RELAXED(&agents_join_collections, true);
    STORE_RELAXED(&agents_are_following_threads, true);
  }
  mutex_unlock(&lock);
  return record;
}

typedef struct RecordVisit {
  void (*visit)(ThreadRecord *record, void *context);
  void *context;
} RecordVisit;

static void visit_record(UNUSED Object *java_thread, int64_t record, void *context) {
  const RecordVisit *it = context;
  it->visit((ThreadRecord *)record, it->context);
}

void thread_records_visit(void (*visit)(ThreadRecord *record, void *context), void *context) {
  object_map_visit(&records, visit_record, &(RecordVisit){visit, context});
}

static void free_record(UNUSED Object *java_thread, int64_t value, UNUSED void *context) {
  ThreadRecord *record = (ThreadRecord *)value;
  debug_release(&record->debuggee);
  for (Storage *next = NULL; record->storage; record->storage = next) {
    next = record->storage->next;
    free(record->storage);
  }
  free(record);
}

void thread_records_sweep(const Collection *collection) {
  object_map_sweep(&records, collection, free_record, NULL);
}

/* ---- Who runs whom ---- */

ThreadStatus thread_status_of(const Object *java_thread) {
  return is_virtual_thread(java_thread) ? virtual_thread_status(java_thread)
                                        : java_thread_status(java_thread);
}

bool thread_is_alive(const Object *java_thread) {
  if (!is_virtual_thread(java_thread)) return java_thread_owner(java_thread) != NULL;
  ThreadStatus status = virtual_thread_status(java_thread);
  return status != STATUS_NEW && status != STATUS_TERMINATED;
}

jvmtiError jvmti_live_thread(Thread *thread, jthread handle, Object **java_thread) {
  RETURN_IF_ERROR(jvmti_thread(thread, handle, java_thread));
  RETURN_UNLESS(thread_is_alive(*java_thread), THREAD_NOT_ALIVE);
  return JVMTI_ERROR_NONE;
}

Object *thread_occupant(const Thread *thread) {
  return (Object *)java_stack_of_mounted(thread).java_thread;
}

bool thread_is_visible(const Thread *thread) {
  if (!thread->java_thread || !java_thread_owner(thread->java_thread)) return false;
  bool is_in_virtual = java_stack_of_mounted(thread).end != NULL;
  return java_thread_status(thread->java_thread) != STATUS_NEW &&
         is_in_virtual == (thread->mounted_thread != thread->java_thread);
}

/* On JDK 21 a virtual thread sometimes passes for its carrier, and goes on with its own frames. */
static bool occupies(const Object *virtual_thread, const Thread *thread) {
  const Object *continuation = known_get(virtual_thread, KNOWN_VirtualThread_cont);
  const Continuation *entry = thread->continuation;
  while (entry && entry->object != continuation) entry = entry->outer;
  return entry != NULL;
}

static const ThreadRecord *record_taken_on(const Thread *thread) {
  return CONTAINER_OF(thread->debuggee, ThreadRecord, debuggee);
}

void thread_take_on(Thread *thread, const Object *java_thread) {
  thread->debuggee = &thread_record_of(java_thread)->debuggee;
  thread_follow_suspension(thread);
}

void thread_follow_suspension(Thread *thread) {
  if (record_taken_on(thread)->is_suspended) {
    thread_request(thread, ATTENTION_HOLD);
  } else if (thread_must_hold(thread)) {
    thread_release(thread);
  }
}

/* ---- Targets ---- */

/* A virtual thread that has yielded appears to be in the method that called Continuation.yield. */
DebugStack target_frames(const Target *target) {
  DebugStack stack = {.runner = target->runner,
                      .anchor = target->stack.anchor,
                      .end = target->stack.end,
                      .is_copy = target->is_frozen};
  JavaFrame frame;
  for (bool more = target->is_frozen && java_stack_first(&target->stack, &frame);
       more && known_is(frame.method->holder, KNOWN_Continuation); more = frames_next(&frame))
    stack.hidden_count++;
  return stack;
}

DebugStack target_debug_stack(const Target *target) {
  DebugStack stack = target_frames(target);
  stack.debuggee = &thread_record_of(target->java_thread)->debuggee;
  return stack;
}

bool target_is_suspended(const Target *target) {
  /* JDK 17 still has Thread.suspend. */
  if (target->runner && atomic_load(&target->runner->attention) & ATTENTION_SUSPEND) return true;
  const ThreadRecord *record = thread_record_find(target->java_thread);
  if (record) return record->is_suspended;
  return virtual_threads_are_suspended && is_virtual_thread(target->java_thread);
}

jvmtiError target_check_suspended_or_caller(const Target *target) {
  RETURN_UNLESS(target->runner == target->caller || target_is_suspended(target),
                THREAD_NOT_SUSPENDED);
  return JVMTI_ERROR_NONE;
}

/* A virtual thread that blocks without leaving its carrier has the carrier's status. */
static ThreadStatus status_of(const Target *target) {
  if (!is_virtual_thread(target->java_thread))
    return target->runner ? java_thread_status(target->java_thread) : STATUS_WAITING;
  ThreadStatus status = virtual_thread_status(target->java_thread);
  return target->runner && status == STATUS_RUNNABLE
             ? java_thread_status(target->runner->java_thread)
             : status;
}

jint target_state(const Target *target) {
  jint state = (jint)status_of(target);
  JavaFrame frame;
  if (state == STATUS_RUNNABLE && target->runner && java_stack_first(&target->stack, &frame) &&
      frame.method->access & ACC_NATIVE)
    state |= JVMTI_THREAD_STATE_IN_NATIVE;
  if (target_is_suspended(target)) state |= JVMTI_THREAD_STATE_SUSPENDED;
  if (KNOWN_FIELD(bool, target->java_thread, KNOWN_Thread_interrupted))
    state |= JVMTI_THREAD_STATE_INTERRUPTED;
  return state;
}

typedef struct Inspection {
  Target target;
  Inspector *inspect;
  void *context;
  jvmtiError error;
} Inspection;

static void inspect_stack(const JavaStack *stack, void *context) {
  Inspection *it = context;
  it->target.stack = *stack;
  it->error = it->inspect(&it->target, it->context);
}

/* A carrier stops being its own occupant when it takes on a virtual thread, before that enters. */
static void inspect_platform(Thread *owner, void *context) {
  Inspection *it = context;
  if (java_thread_owner(it->target.java_thread) != owner) return;
  JavaStack stack = java_stack_of_carrier(owner);
  bool has_guest = owner->debuggee && record_taken_on(owner)->is_virtual;
  it->target.runner = stack.runner && !has_guest ? owner : NULL;
  inspect_stack(&stack, it);
}

static void inspect_on_carrier(Thread *carrier, Inspection *it) {
  JavaStack stack = java_stack_of_mounted(carrier);
  it->target.runner = carrier;
  inspect_stack(&stack, it);
}

/* One that has yet to run has no frames anywhere. */
static void inspect_virtual(void *context) {
  Inspection *it = context;
  const Object *java_thread = it->target.java_thread;
  if (!thread_is_alive(java_thread)) return;
  Thread *carrier = thread_next(NULL);
  while (carrier && !occupies(java_thread, carrier)) carrier = thread_next(carrier);
  it->target.is_frozen = !carrier;
  if (carrier) {
    inspect_on_carrier(carrier, it);
  } else if (!java_stack_inspect_frozen(java_thread, inspect_stack, it)) {
    inspect_stack(&(JavaStack){.java_thread = java_thread}, it);
  }
}

static Inspection inspection_of(Thread *thread, Object *java_thread, Inspector *inspect,
                                void *context) {
  return (Inspection){{.caller = thread, .java_thread = java_thread},
                      inspect,
                      context,
                      JVMTI_ERROR_THREAD_NOT_ALIVE};
}

jvmtiError target_inspect(Thread *thread, jthread handle, Inspector *inspect, void *context) {
  Object *java_thread = NULL;
  RETURN_IF_ERROR(jvmti_thread(thread, handle, &java_thread));
  Inspection it = inspection_of(thread, java_thread, inspect, context);
  if (!is_virtual_thread(java_thread)) {
    Thread *owner = java_thread_owner(java_thread);
    if (owner) thread_handshake(thread, owner, inspect_platform, &it);
  } else if (occupies(java_thread, thread)) {
    inspect_on_carrier(thread, &it);
  } else {
    thread_stop_world(thread, inspect_virtual, &it);
  }
  return it.error;
}

jvmtiError target_inspect_stopped(Thread *thread, Object *java_thread, Inspector *inspect,
                                  void *context) {
  Inspection it = inspection_of(thread, java_thread, inspect, context);
  if (is_virtual_thread(java_thread)) {
    inspect_virtual(&it);
  } else if (java_thread_owner(java_thread)) {
    inspect_platform(java_thread_owner(java_thread), &it);
  }
  return it.error;
}
