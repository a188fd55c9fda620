/* jdk.internal.vm.ThreadSnapshot, from which JDK 25 writes a thread dump to a file: one thread's
 * state, frames and monitors, as they were at one moment. */
#include "jdk/entry.h"
#include "jdk/reflect/reflect.h"
#include "runtime/objects/known_calls.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/lock_graph.h"
#include "runtime/threads/stack_trace.h"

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

static void take_sample(Thread *target, void *context) {
  Sample *sample = context;
  Object *snapshot = sample->snapshot;
  const Object *java_thread = target->java_thread;
  known_set(snapshot, KNOWN_ThreadSnapshot_name, known_get(java_thread, KNOWN_Thread_name));
  KNOWN_FIELD(int32_t, snapshot, KNOWN_ThreadSnapshot_threadStatus) =
      java_thread_status(java_thread);
  note_blocker(snapshot, PARK_BLOCKER, known_get(java_thread, KNOWN_Thread_parkBlocker));
  note_blocker(snapshot, WAITING_ON, target->waiting_on);
  note_blocker(snapshot, WAITING_TO_LOCK, thread_wanted_monitor(target));
  stack_take_sample(sample->taker, target, -1, &sample->frames);
  HeldMonitor held;
  for (bool more = held_monitors_first(target, &held); more; more = held_monitors_next(&held))
    *(HeldLock *)scratch_push(&sample->locks, sizeof(HeldLock)) =
        (HeldLock){handle_new_local(sample->taker, held.object), held.depth};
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

/* Returns null for a thread that is not alive. */
EXPORT jobject JVM_CreateThreadSnapshot(JNIEnv *env, jobject java_thread) {
  ENTER_VM(thread, env);
  Sample sample = {.taker = thread, .snapshot = known_allocate(thread, KNOWN_ThreadSnapshot)};
  Thread *target = sample.snapshot ? java_thread_owner(from_jni(java_thread)) : NULL;
  if (!target || !thread_handshake(thread, target, take_sample, &sample)) return NULL;
  bool is_done = reflect_fill(thread, sample.snapshot, KNOWN_ThreadSnapshot_stackTrace,
                              stack_describe_sample(thread, &sample.frames)) &&
                 reflect_fill(thread, sample.snapshot, KNOWN_ThreadSnapshot_locks,
                              describe_locks(thread, &sample.locks));
  free(sample.locks.items);
  return is_done ? to_jni(thread, sample.snapshot) : NULL;
}
