/* The functions behind ThreadMXBean: CPU time, allocation, ThreadInfo and deadlocks. What one call
 * reports is captured in one stop of the world, so it is consistent. The objects that describe it
 * are made afterwards. */
#include "base/os/thread_times.h"
#include "jdk/management/management.h"
#include "jdk/reflect/reflect.h"
#include "runtime/objects/object_list.h"
#include "runtime/objects/objects.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/lock_graph.h"
#include "runtime/threads/park.h"
#include "runtime/threads/stack_trace.h"
#include "runtime/threads/thread_list.h"

enum { STATE_SUSPENDED = 0x100000, STATE_IN_NATIVE = 0x400000, NOT_MEASURED = -1 };

/* `threads` is a Thread[]. NULL if the thread is not among them. */
static Object *find_by_id(const Object *threads, int64_t id) {
  for (int32_t i = 0; threads && i < array_length(threads); i++)
    if (java_thread_id(array_get(threads, i)) == id) return array_get(threads, i);
  return NULL;
}

/* ---- CPU time and allocation ---- */

typedef enum Quantity { CPU_TIME, USER_TIME, ALLOCATED_BYTES } Quantity;

static void read_allocated(Thread *target, void *out) {
  *(int64_t *)out = (int64_t)thread_allocated_bytes(target);
}

static int64_t measure(Thread *thread, const Object *java_thread, Quantity quantity) {
  Thread *target = java_thread ? java_thread_owner(java_thread) : NULL;
  if (!target) return NOT_MEASURED;
  if (quantity != ALLOCATED_BYTES)
    return thread_times_cpu_ns(LOAD_ACQUIRE(&target->os_id), quantity == CPU_TIME);
  int64_t size_bytes = NOT_MEASURED;
  thread_handshake(thread, target, read_allocated, &size_bytes); /* with `target` stopped */
  return size_bytes;
}

/* The id 0 is the caller's. */
static jlong measure_one(JNIEnv *env, jlong id, Quantity quantity) {
  ENTER_VM(thread, env);
  return measure(thread, id ? find_by_id(java_thread_all(thread), id) : thread->java_thread,
                 quantity);
}

static void measure_many(JNIEnv *env, jlongArray id_array, jlongArray out_array,
                         Quantity quantity) {
  ENTER_VM(thread, env);
  Object *ids = from_jni(id_array), *out = from_jni(out_array), *threads = java_thread_all(thread);
  for (int32_t i = 0; i < array_length(ids); i++) {
    int64_t result = measure(thread, find_by_id(threads, ELEMENTS(int64_t, ids)[i]), quantity);
    ELEMENTS(int64_t, out)[i] = result;
  }
}

static jlong thread_time(JNIEnv *env, jlong id, jboolean with_system) {
  return measure_one(env, id, with_system ? CPU_TIME : USER_TIME);
}

static void thread_times(JNIEnv *env, jlongArray ids, jlongArray out, jboolean with_system) {
  measure_many(env, ids, out, with_system ? CPU_TIME : USER_TIME);
}

static jlong one_allocated(JNIEnv *env, jlong id) { return measure_one(env, id, ALLOCATED_BYTES); }

static void many_allocated(JNIEnv *env, jlongArray ids, jlongArray out) {
  measure_many(env, ids, out, ALLOCATED_BYTES);
}

static void read_total_allocated(void *out) {
  *(jlong *)out = (jlong)thread_total_allocated_bytes();
}

static jlong total_allocated(JNIEnv *env) {
  ENTER_VM(thread, env);
  jlong total_bytes = 0;
  thread_stop_world(thread, read_total_allocated, &total_bytes);
  return total_bytes;
}

/* ---- ThreadInfo ---- */

typedef struct ThreadSnapshot {
  bool is_alive;
  int32_t state;
  Handle lock, lock_owner;
  int64_t blocked_count, blocked_ms, waited_count, waited_ms;
  Scratch frames; /* a growing array */
  ObjectList monitors, synchronizers;
  Scratch monitor_depths;
} ThreadSnapshot;

typedef struct DumpRequest {
  Thread *thread;
  int32_t max_depth;
  bool wants_monitors, wants_synchronizers;
  Object *subjects; /* a Thread[], which may hold nulls */
  ThreadSnapshot *snapshots;
} DumpRequest;

/* A carrier is shown as waiting for the virtual thread that it runs. */
static bool is_carrying(const Thread *target) {
  return target->mounted_thread != target->java_thread;
}

static void capture_lock(Thread *thread, const Thread *target, ThreadSnapshot *out) {
  Object *lock = target->blocked_on ? target->blocked_on : target->waiting_on;
  Object *owner = lock ? monitor_holder(lock) : NULL;
  if (owner == target->java_thread) owner = NULL;
  ThreadStatus status = java_thread_status(target->java_thread);
  if (status == STATUS_PARKED || status == STATUS_TIMED_PARKED) {
    lock = known_get(target->java_thread, KNOWN_Thread_parkBlocker);
    owner = synchronizer_owner(lock);
  }
  if (is_carrying(target)) lock = owner = target->mounted_thread;
  out->lock = handle_new_local(thread, lock);
  out->lock_owner = handle_new_local(thread, owner);
}

static bool is_in_native(const Thread *target) {
  JavaFrame frame;
  return java_thread_status(target->java_thread) == STATUS_RUNNABLE && target != current_thread &&
         frames_first(target, &frame) && frame.method->access & ACC_NATIVE;
}

static void capture_thread(const DumpRequest *request, const Thread *target, ThreadSnapshot *out) {
  out->is_alive = true;
  out->state = (int32_t)java_thread_status(target->java_thread) |
               (target->attention & ATTENTION_SUSPEND ? STATE_SUSPENDED : 0) |
               (is_in_native(target) ? STATE_IN_NATIVE : 0);
  if (is_carrying(target)) out->state = STATUS_WAITING;
  out->blocked_count = (int64_t)target->blocked_count;
  out->waited_count = (int64_t)target->waited_count;
  out->blocked_ms = thread_times_waits ? target->blocked_ns / NS_PER_MS : NOT_MEASURED;
  out->waited_ms = thread_times_waits ? target->waited_ns / NS_PER_MS : NOT_MEASURED;
  capture_lock(request->thread, target, out);
  JavaStack stack = java_stack_of_carrier(target);
  stack_take_sample(request->thread, &stack, request->max_depth, &out->frames);
  HeldMonitor held;
  for (bool more = request->wants_monitors && held_monitors_first(&stack, &held);
       more && held.depth < (int32_t)out->frames.count; more = held_monitors_next(&held)) {
    object_list_add(request->thread, &out->monitors, held.object);
    *(int32_t *)scratch_push(&out->monitor_depths, sizeof(int32_t)) = held.depth;
  }
}

static void capture_synchronizer(Object *object, void *context) {
  const DumpRequest *request = context;
  const Object *owner = synchronizer_owner(object);
  for (int32_t i = 0; owner && i < array_length(request->subjects); i++)
    if (array_get(request->subjects, i) == owner)
      object_list_add(request->thread, &request->snapshots[i].synchronizers, object);
}

static void capture_all(void *context) {
  const DumpRequest *request = context;
  for (int32_t i = 0; i < array_length(request->subjects); i++) {
    const Object *subject = array_get(request->subjects, i);
    const Thread *target = subject ? java_thread_owner(subject) : NULL;
    if (target && target->java_thread) capture_thread(request, target, &request->snapshots[i]);
  }
  /* Nothing lists a thread's synchronizers. */
  if (request->wants_synchronizers) heap_walk(capture_synchronizer, context);
}

static Object *new_thread_info(Thread *thread, Object *subject, ThreadSnapshot *seen) {
  Class *object = known_class_now(KNOWN_Object);
  Object *trace = stack_describe_sample(thread, &seen->frames);
  Object *monitors = trace ? object_list_to_array(thread, &seen->monitors, object) : NULL;
  Object *locks = monitors ? object_list_to_array(thread, &seen->synchronizers, object) : NULL;
  Object *depths =
      locks ? array_new(thread, class_primitive_array(TYPE_INT), array_length(monitors)) : NULL;
  if (!depths) return NULL;
  for (int32_t i = 0; i < array_length(depths); i++)
    ELEMENTS(int32_t, depths)[i] = ((int32_t *)seen->monitor_depths.items)[i];
  return known_construct(thread, KNOWN_ThreadInfo_new, subject, seen->state, handle_get(seen->lock),
                         handle_get(seen->lock_owner), seen->blocked_count, seen->blocked_ms,
                         seen->waited_count, seen->waited_ms, trace, monitors, depths, locks);
}

static void free_snapshot(ThreadSnapshot *seen) {
  free(seen->frames.items);
  free(seen->monitors.handles.items);
  free(seen->synchronizers.handles.items);
  free(seen->monitor_depths.items);
}

/* The threads with these ids; for null, all of them. */
static Object *find_subjects(Thread *thread, const Object *ids) {
  Object *threads = java_thread_all(thread);
  if (!threads || !ids) return threads;
  Object *subjects = reflect_new_array(thread, KNOWN_Thread, array_length(ids));
  for (int32_t i = 0; subjects && i < array_length(ids); i++)
    array_set(subjects, i, find_by_id(threads, ELEMENTS(int64_t, ids)[i]));
  return subjects;
}

/* Fills a ThreadInfo[], leaving null for a thread that is not alive. */
static void serve_request(DumpRequest *request, Object *out) {
  Thread *thread = request->thread;
  int32_t count = array_length(request->subjects);
  request->snapshots = checked_calloc((size_t)count + 1, sizeof(ThreadSnapshot));
  thread_stop_world(thread, capture_all, request);
  for (int32_t i = 0; i < count; i++) {
    ThreadSnapshot *seen = &request->snapshots[i];
    if (seen->is_alive && !exception_pending(thread))
      array_set(out, i, new_thread_info(thread, array_get(request->subjects, i), seen));
    free_snapshot(seen);
  }
  free(request->snapshots);
}

static jint thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray out) {
  ENTER_VM(thread, env);
  DumpRequest request = {thread, max_depth, .subjects = find_subjects(thread, from_jni(ids))};
  if (request.subjects) serve_request(&request, from_jni(out));
  return 0;
}

static jobjectArray dump_threads(JNIEnv *env, jlongArray ids, jboolean wants_monitors,
                                 jboolean wants_synchronizers, jint max_depth) {
  ENTER_VM(thread, env);
  DumpRequest request = {thread, max_depth, wants_monitors, wants_synchronizers,
                         .subjects = find_subjects(thread, from_jni(ids))};
  if (!request.subjects) return NULL;
  Object *out = reflect_new_array(thread, KNOWN_ThreadInfo, array_length(request.subjects));
  if (out) serve_request(&request, out);
  return to_jni(thread, out);
}

/* ---- Deadlocks ---- */

typedef struct DeadlockSearch {
  Thread *thread;
  bool counts_synchronizers;
  ObjectList found;
} DeadlockSearch;

/* Under -XX:-VMContinuations a virtual thread has a native thread to itself, and no carrier. */
static bool runs_virtual_thread(const Thread *target) {
  return known_is_instance(target->mounted_thread, KNOWN_BaseVirtualThread);
}

/* The bean tells only of cycles of platform threads. */
static bool cycle_has_virtual_thread(const Thread *first, bool counts_synchronizers) {
  const Thread *at = first;
  while (!runs_virtual_thread(at) && (at = thread_blocker(at, counts_synchronizers)) != first)
    continue;
  return runs_virtual_thread(at);
}

static void search_deadlocks(void *context) {
  DeadlockSearch *search = context;
  for (const Thread *other = NULL; (other = thread_next(other));)
    if (thread_is_deadlocked(other, search->counts_synchronizers) &&
        !cycle_has_virtual_thread(other, search->counts_synchronizers))
      object_list_add(search->thread, &search->found, other->java_thread);
}

static jobjectArray deadlocks(JNIEnv *env, jboolean monitors_only) {
  ENTER_VM(thread, env);
  DeadlockSearch search = {thread, .counts_synchronizers = !monitors_only};
  thread_stop_world(thread, search_deadlocks, &search);
  if (search.found.handles.count == 0) return NULL;
  return to_jni(thread, object_list_to_array(thread, &search.found, known_class_now(KNOWN_Thread)));
}

static jobjectArray monitor_deadlocks(JNIEnv *env) { return deadlocks(env, true); }

void management_add_threads(const void **table) {
  table[SLOT_THREAD_CPU_TIME] = thread_time;
  table[SLOT_THREAD_CPU_TIMES] = thread_times;
  table[SLOT_ONE_THREAD_ALLOCATED] = one_allocated;
  table[SLOT_THREADS_ALLOCATED] = many_allocated;
  table[SLOT_TOTAL_ALLOCATED] = total_allocated;
  table[SLOT_THREAD_INFO] = thread_info;
  table[SLOT_DUMP_THREADS] = dump_threads;
  table[SLOT_DEADLOCKS] = deadlocks;
  table[SLOT_MONITOR_DEADLOCKS] = monitor_deadlocks;
}
