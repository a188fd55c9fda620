/* jdk.internal.vm.ThreadSnapshot, from which JDK 25 writes a thread dump to a file: one thread's
 * state, frames and monitors, as they were at one moment. */
#include "jdk/entry.h"
#include "jdk/reflect/reflect.h"
#include "runtime/objects/known_calls.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/lock_graph.h"
#include "runtime/threads/stack_trace.h"
#include "runtime/threads/virtual_thread.h"

/* The ordinals of ThreadSnapshot.BlockerLockType. */
typedef enum BlockerType { PARK_BLOCKER, WAITING_TO_LOCK, WAITING_ON } BlockerType;

typedef struct HeldLock {
  Handle object;
  int32_t depth;
} HeldLock;

typedef struct Sample {
  Thread *taker;
  Object *snapshot;
  Scratch frames, locks;
} Sample;

static void note_blocker(Object *snapshot, BlockerType type, const Object *blocker) {
  if (!blocker) return;
  KNOWN_FIELD(int32_t, snapshot, KNOWN_ThreadSnapshot_blockerTypeOrdinal) = type;
  known_set(snapshot, KNOWN_ThreadSnapshot_blockerObject, blocker);
}

/* A virtual thread that is mounted waits on its carrier, if it waits. */
static void note_state(Object *snapshot, const JavaStack *stack) {
  const Object *java_thread = stack->java_thread;
  const Object *carrier = stack->runner ? stack->runner->java_thread : NULL;
  bool is_unmounted = !carrier && known_is_instance(java_thread, KNOWN_VirtualThread);
  ThreadStatus status = is_unmounted ? virtual_thread_status(java_thread)
                                     : java_thread_status(carrier ?: java_thread);
  KNOWN_FIELD(int32_t, snapshot, KNOWN_ThreadSnapshot_threadStatus) = status;
  known_set(snapshot, KNOWN_ThreadSnapshot_name, known_get(java_thread, KNOWN_Thread_name));
  if (carrier != java_thread) known_set(snapshot, KNOWN_ThreadSnapshot_carrierThread, carrier);
  note_blocker(snapshot, PARK_BLOCKER, known_get(java_thread, KNOWN_Thread_parkBlocker));
  note_blocker(snapshot, status == STATUS_BLOCKED ? WAITING_TO_LOCK : WAITING_ON,
               stack->waiting_on);
  if (stack->runner) note_blocker(snapshot, WAITING_TO_LOCK, stack->runner->blocked_on);
}

static void take_sample(const JavaStack *stack, void *context) {
  Sample *sample = context;
  note_state(sample->snapshot, stack);
  stack_take_sample(sample->taker, stack, -1, &sample->frames);
  HeldMonitor held;
  for (bool more = held_monitors_first(stack, &held); more; more = held_monitors_next(&held))
    *(HeldLock *)scratch_push(&sample->locks, sizeof(HeldLock)) =
        (HeldLock){handle_new_local(sample->taker, held.object), held.depth};
}

/* Java code works out how much of its module and loader each element shows. */
static Object *describe_frames(Thread *thread, Scratch *frames) {
  Object *elements = stack_describe_sample(thread, frames);
  return elements ? known_call(thread, KNOWN_StackTraceElement_of, elements).object : NULL;
}

static Object *describe_locks(Thread *thread, const Scratch *locks) {
  Object *array = reflect_new_array(thread, KNOWN_ThreadSnapshot$ThreadLock, (int32_t)locks->count);
  for (uint32_t i = 0; array && i < locks->count; i++) {
    HeldLock held = ((const HeldLock *)locks->items)[i];
    Object *lock = known_allocate(thread, KNOWN_ThreadSnapshot$ThreadLock);
    if (!lock) return NULL;
    KNOWN_FIELD(int32_t, lock, KNOWN_ThreadSnapshot$ThreadLock_depth) = held.depth;
    known_set(lock, KNOWN_ThreadSnapshot$ThreadLock_obj, handle_get(held.object));
    array_set(array, (int32_t)i, lock);
  }
  return array;
}

/* A virtual thread that has not run yet, or is changing its carrier, is shown without frames. */
static bool sample_thread(Thread *thread, const Object *java_thread, Sample *sample) {
  if (java_stack_inspect(thread, java_thread, take_sample, sample)) return true;
  if (!known_is_instance(java_thread, KNOWN_VirtualThread) ||
      virtual_thread_status(java_thread) == STATUS_TERMINATED)
    return false;
  note_state(sample->snapshot, &(JavaStack){.java_thread = java_thread});
  return true;
}

/* Returns null for a thread that is not alive. */
EXPORT jobject JVM_CreateThreadSnapshot(JNIEnv *env, jobject java_thread) {
  ENTER_VM(thread, env);
  Sample sample = {.taker = thread, .snapshot = known_allocate(thread, KNOWN_ThreadSnapshot)};
  if (!sample.snapshot || !sample_thread(thread, from_jni(java_thread), &sample)) return NULL;
  bool is_done = reflect_fill(thread, sample.snapshot, KNOWN_ThreadSnapshot_stackTrace,
                              describe_frames(thread, &sample.frames)) &&
                 reflect_fill(thread, sample.snapshot, KNOWN_ThreadSnapshot_locks,
                              describe_locks(thread, &sample.locks));
  free(sample.locks.items);
  return is_done ? to_jni(thread, sample.snapshot) : NULL;
}
