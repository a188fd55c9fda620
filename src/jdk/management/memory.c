/* The beans of memory pools and collectors. The heap is three pools: eden, the young
 * survivors of the last collection, and the old generation. Their names end as the stock JVM's do,
 * as monitoring libraries go by that. A thread that starts with the first listener notifies of
 * collections and thresholds. */
#include "base/options.h"
#include "base/os/uptime.h"
#include "jdk/management/management.h"
#include "jdk/options/arguments.h"
#include "jdk/reflect/reflect.h"
#include "jit/code/code.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/thread_list.h"

typedef enum Pool {
  POOL_EDEN = HEAP_EDEN,
  POOL_SURVIVORS = HEAP_SURVIVORS,
  POOL_OLD = HEAP_OLD,
  POOL_METADATA,
  POOL_CODE,
  POOL_COUNT
} Pool;

typedef enum Manager { MINOR, FULL, METADATA_MANAGER, CODE_MANAGER, MANAGER_COUNT } Manager;

static const char *const POOL_NAMES[] = {"Tally Eden Space", "Tally Survivor Space",
                                         "Tally Old Gen", "Metaspace", "CodeCache"};

static const struct {
  const char *name;
  Pool first_pool, last_pool;
} MANAGERS[] = {{"Tally Minor", POOL_EDEN, POOL_OLD},
                {"Tally Full", POOL_EDEN, POOL_OLD},
                {"Metaspace Manager", POOL_METADATA, POOL_METADATA},
                {"CodeCacheManager", POOL_CODE, POOL_CODE}};

static bool is_in_heap(Pool pool) { return pool <= POOL_OLD; }

static bool manages(Manager manager, Pool pool) {
  return MANAGERS[manager].first_pool <= pool && pool <= MANAGERS[manager].last_pool;
}

/* Global handles, made on first use. */
static Handle pool_beans[POOL_COUNT], manager_beans[MANAGER_COUNT];

static int index_of(const Handle *beans, int count, const Object *bean) {
  for (int i = 0; i < count; i++)
    if (handle_get(LOAD_ACQUIRE(&beans[i])) == bean) return i;
  UNREACHABLE("%s is not a bean of the VM's", class_java_name(object_class(bean)).text);
}

static Pool pool_of(const Object *bean) { return index_of(pool_beans, POOL_COUNT, bean); }

static Manager manager_of(const Object *bean) {
  return index_of(manager_beans, MANAGER_COUNT, bean);
}

/* The first bean to be published is the one that every thread gets. */
static Object *publish(Handle *slot, Object *bean) {
  Handle none = NULL, handle = handle_new_global(bean);
  if (!__atomic_compare_exchange_n(slot, &none, handle, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    handle_delete(handle);
  return bean ? handle_get(*slot) : NULL;
}

static Object *pool_bean(Thread *thread, Pool pool) {
  if (LOAD_ACQUIRE(&pool_beans[pool])) return handle_get(pool_beans[pool]);
  Object *name = string_from_text(thread, POOL_NAMES[pool]);
  if (!name) return NULL;
  /* A threshold is off at 0, and not supported at -1. */
  int64_t of_usage = pool < POOL_OLD ? -1 : 0, of_collected = pool == POOL_OLD ? 0 : -1;
  return publish(&pool_beans[pool], known_call(thread, KNOWN_ManagementFactoryHelper_createPool,
                                               name, is_in_heap(pool), of_usage, of_collected)
                                        .object);
}

static Object *manager_bean(Thread *thread, Manager manager) {
  if (LOAD_ACQUIRE(&manager_beans[manager])) return handle_get(manager_beans[manager]);
  Object *name = string_from_text(thread, MANAGERS[manager].name);
  if (!name) return NULL;
  KnownMethod create = KNOWN_ManagementFactoryHelper_createManager;
  if (manages(manager, POOL_OLD)) {
    /* The richer bean is in jdk.management, which the program's modules need not include. */
    create = known_class_if_present(thread, KNOWN_GarbageCollectorExtImpl)
                 ? KNOWN_GarbageCollectorExtImpl_create
                 : KNOWN_ManagementFactoryHelper_createCollector;
    if (exception_pending(thread)) return NULL;
  }
  return publish(&manager_beans[manager], known_call(thread, create, name, NULL).object);
}

static jobjectArray memory_pools(JNIEnv *env, jobject manager) {
  ENTER_VM(thread, env);
  Pool first = manager ? MANAGERS[manager_of(from_jni(manager))].first_pool : 0;
  Pool last = manager ? MANAGERS[manager_of(from_jni(manager))].last_pool : POOL_COUNT - 1;
  int32_t count = (int32_t)(last - first + 1);
  Object *beans = reflect_new_array(thread, KNOWN_MemoryPoolMXBean, count);
  for (int32_t i = 0; i < count && !exception_pending(thread); i++)
    array_set(beans, i, pool_bean(thread, first + i));
  return to_jni(thread, beans);
}

static jobjectArray memory_managers(JNIEnv *env, jobject pool) {
  ENTER_VM(thread, env);
  Manager wanted[MANAGER_COUNT];
  int32_t count = 0;
  for (Manager manager = 0; manager < MANAGER_COUNT; manager++)
    if (!pool || manages(manager, pool_of(from_jni(pool)))) wanted[count++] = manager;
  Object *beans = reflect_new_array(thread, KNOWN_MemoryManagerMXBean, count);
  for (int32_t i = 0; i < count && !exception_pending(thread); i++)
    array_set(beans, i, manager_bean(thread, wanted[i]));
  return to_jni(thread, beans);
}

/* ---- Usage ---- */

typedef struct Usage {
  size_t initial_bytes, used_bytes, committed_bytes;
  int64_t max_bytes; /* -1 for no limit */
} Usage;

/* The peaks of the pools outside the heap, as far as anyone has looked. */
static size_t peak_bytes[POOL_COUNT];

static Usage whole_heap_usage(HeapUsage heap) {
  return (Usage){vm_arguments.heap.initial_bytes, heap.used_bytes, heap.committed_bytes,
                 (int64_t)heap.max_bytes};
}

/* The pools share their blocks, so the old one has the heap's limit, and eden all that is free. */
static Usage heap_pool_usage(Pool pool) {
  HeapUsage heap = heap_usage(); /* its held_bytes have survived a collection */
  size_t old_bytes = heap.held_bytes - heap.survivor_bytes;
  if (pool == POOL_OLD) return (Usage){0, old_bytes, old_bytes, (int64_t)heap.max_bytes};
  if (pool == POOL_SURVIVORS) return (Usage){0, heap.survivor_bytes, heap.survivor_bytes, -1};
  return (Usage){vm_arguments.heap.initial_bytes, heap.used_bytes - heap.held_bytes,
                 heap.committed_bytes - heap.held_bytes, -1};
}

static Usage usage_of(Pool pool) {
  if (is_in_heap(pool)) return heap_pool_usage(pool);
  Usage usage = {.max_bytes = -1};
  if (pool == POOL_METADATA) {
    usage.used_bytes = metaspace_used_bytes();
    usage.committed_bytes = metaspace_committed_bytes();
    if (options.max_metaspace_bytes) usage.max_bytes = (int64_t)options.max_metaspace_bytes;
  } else {
    usage.used_bytes = usage.committed_bytes = code_space_used_bytes();
    usage.max_bytes = (int64_t)address_space.code.size_bytes;
  }
  peak_bytes[pool] = MAX(peak_bytes[pool], usage.used_bytes);
  return usage;
}

/* MemoryUsage insists that used <= committed <= max, which figures of different moments may not. */
static Object *new_usage(Thread *thread, Usage usage) {
  size_t limit_bytes = usage.max_bytes < 0 ? SIZE_MAX : (size_t)usage.max_bytes;
  size_t committed_bytes = MIN(MAX(usage.committed_bytes, usage.used_bytes), limit_bytes);
  return known_construct(thread, KNOWN_MemoryUsage_new, (int64_t)usage.initial_bytes,
                         (int64_t)MIN(usage.used_bytes, committed_bytes), (int64_t)committed_bytes,
                         usage.max_bytes);
}

static Object *new_usage_at(Thread *thread, Pool pool, size_t used_bytes) {
  Usage usage = usage_of(pool);
  usage.used_bytes = used_bytes;
  return new_usage(thread, usage);
}

static jobject pool_usage(JNIEnv *env, jobject pool) {
  ENTER_VM(thread, env);
  return to_jni(thread, new_usage(thread, usage_of(pool_of(from_jni(pool)))));
}

static jobject peak_pool_usage(JNIEnv *env, jobject bean) {
  ENTER_VM(thread, env);
  Pool pool = pool_of(from_jni(bean));
  Usage usage = usage_of(pool);
  usage.used_bytes = pool == POOL_EDEN        ? heap_usage().peak_eden_bytes
                     : pool == POOL_SURVIVORS ? heap_usage().peak_survivor_bytes
                     : pool == POOL_OLD       ? heap_usage().peak_old_bytes
                                              : peak_bytes[pool];
  return to_jni(thread, new_usage(thread, usage));
}

void management_reset_pool_peak(const Object *pool) {
  peak_bytes[pool_of(pool)] = 0;
  if (is_in_heap(pool_of(pool))) heap_reset_peak((HeapPart)pool_of(pool));
}

/* Only a full collection tells how much of the old generation is live. */
static jobject pool_collection_usage(JNIEnv *env, jobject bean) {
  ENTER_VM(thread, env);
  Pool pool = pool_of(from_jni(bean));
  if (!is_in_heap(pool)) return NULL;
  size_t live_bytes = pool == POOL_OLD         ? heap_usage().last_full.held_after_bytes
                      : pool == POOL_SURVIVORS ? heap_usage().survivor_bytes
                                               : 0;
  return to_jni(thread, new_usage_at(thread, pool, live_bytes));
}

static jobject memory_usage(JNIEnv *env, jboolean is_heap) {
  ENTER_VM(thread, env);
  if (is_heap) return to_jni(thread, new_usage(thread, whole_heap_usage(heap_usage())));
  Usage metadata = usage_of(POOL_METADATA), code = usage_of(POOL_CODE);
  Usage both = {0, metadata.used_bytes + code.used_bytes,
                metadata.committed_bytes + code.committed_bytes, -1};
  return to_jni(thread, new_usage(thread, both));
}

/* ---- Collectors ---- */

/* These two structures are libmanagement's. */
typedef struct CollectorAttribute {
  const char *name;
  char type;
  const char *description;
} CollectorAttribute;

typedef struct CollectionReport {
  jlong index, start_ms, end_ms;
  jobjectArray usage_before, usage_after;
  jint attribute_capacity;
  jvalue *attributes;
  jint attribute_count;
} CollectionReport;

static uint64_t count_of(const HeapUsage *heap, Manager collector) {
  return collector == FULL ? heap->full_count : heap->minor_count;
}

static CollectionRecord last_of(const HeapUsage *heap, Manager collector) {
  return collector == FULL ? heap->last_full : heap->last_minor;
}

int64_t management_collection_count(const Object *collector) {
  HeapUsage heap = heap_usage();
  return (int64_t)count_of(&heap, manager_of(collector));
}

int64_t management_collection_ms(const Object *collector) {
  HeapUsage heap = heap_usage();
  return (manager_of(collector) == FULL ? heap.full_ns : heap.minor_ns) / NS_PER_MS;
}

/* The JDK needs each collector to have at least one attribute. */
static jint collector_attributes(UNUSED JNIEnv *env, UNUSED jobject collector,
                                 CollectorAttribute *out, jint capacity) {
  if (capacity > 0) *out = (CollectorAttribute){"PauseNanos", 'J', "The pause in nanoseconds"};
  return capacity > 0;
}

/* The collection of which the notifying thread is telling. Later ones may have run by now. */
static _Thread_local const CollectionRecord *being_notified;

static void last_collection(JNIEnv *env, jobject bean, CollectionReport *out) {
  ENTER_VM(thread, env);
  HeapUsage heap = heap_usage();
  Manager collector = manager_of(from_jni(bean));
  CollectionRecord last = being_notified ? *being_notified : last_of(&heap, collector);
  out->index = (jlong)last.number;
  out->start_ms = (last.start_ns - uptime_start_ns) / NS_PER_MS;
  out->end_ms = (last.end_ns - uptime_start_ns) / NS_PER_MS;
  out->attribute_count = out->attribute_capacity > 0;
  if (out->attribute_count) out->attributes[0].j = last.end_ns - last.start_ns;
  const size_t before_bytes[] = {[POOL_EDEN] = last.eden_bytes,
                                 [POOL_SURVIVORS] = last.survivor_before_bytes,
                                 [POOL_OLD] = last.held_before_bytes - last.survivor_before_bytes};
  const size_t after_bytes[] = {[POOL_EDEN] = 0,
                                [POOL_SURVIVORS] = last.survivor_after_bytes,
                                [POOL_OLD] = last.held_after_bytes - last.survivor_after_bytes};
  for (Pool pool = 0; pool < POOL_COUNT; pool++) {
    size_t now_bytes = usage_of(pool).used_bytes;
    Object *before = new_usage_at(thread, pool, is_in_heap(pool) ? before_bytes[pool] : now_bytes);
    if (!before) return;
    Object *after = new_usage_at(thread, pool, is_in_heap(pool) ? after_bytes[pool] : now_bytes);
    if (!after) return;
    array_set(from_jni(out->usage_before), (int32_t)pool, before);
    array_set(from_jni(out->usage_after), (int32_t)pool, after);
  }
}

/* ---- Notifications ---- */

/* The JDK's kinds of threshold, counted from its first. Its low ones always equal the high. */
enum { FIRST_THRESHOLD_KIND = 901, USAGE_HIGH = 0, COLLECTED_HIGH = 2, THRESHOLD_KINDS = 4 };

static _Atomic int64_t thresholds[POOL_COUNT][THRESHOLD_KINDS]; /* 0 is off */
static Handle sensors[POOL_COUNT][THRESHOLD_KINDS];
static _Atomic bool has_listeners[MANAGER_COUNT];

/* Listeners may be slower than the collector. Past this many, collections go untold. */
enum { MAX_UNTOLD = 4096, POLL_MS = 100 };

static Scratch untold; /* CollectionRecords. The collector adds to it while the world is stopped */
static _Atomic bool has_new_threshold;
static Event news;

static void note_collection(const CollectionRecord *record) {
  if (untold.count < MAX_UNTOLD)
    *(CollectionRecord *)scratch_push(&untold, sizeof *record) = *record;
  event_set(&news);
}

static void notify_of_collection(Thread *thread, const CollectionRecord *record) {
  Manager collector = record->is_full ? FULL : MINOR;
  if (!has_listeners[collector]) return;
  Object *bean = handle_get(manager_beans[collector]);
  const char *texts[] = {MANAGERS[collector].name,
                         collector == FULL ? "end of major GC" : "end of minor GC", record->cause};
  Object *strings[COUNT_OF(texts)];
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (!(strings[i] = string_from_text(thread, texts[i]))) return;
  being_notified = record;
  Object *info = known_call(thread, KNOWN_GarbageCollectorExtImpl_getLastGcInfo, bean).object;
  being_notified = NULL;
  if (info)
    known_call(thread, KNOWN_GarbageCollectorExtImpl_notify, bean, os_wall_ns() / NS_PER_MS,
               strings[0], strings[1], strings[2], info);
}

/* Returns whether the threshold is exceeded. The sensor fires unless it `was_exceeded` already. */
static bool check_threshold(Thread *thread, Pool pool, int kind, size_t used_bytes,
                            bool was_exceeded) {
  int64_t threshold = thresholds[pool][kind];
  Object *sensor = handle_get(LOAD_ACQUIRE(&sensors[pool][kind]));
  bool is_exceeded = sensor && threshold > 0 && used_bytes >= (size_t)threshold;
  Object *usage = is_exceeded && !was_exceeded ? new_usage_at(thread, pool, used_bytes) : NULL;
  if (usage) known_call(thread, KNOWN_Sensor_trigger, sensor, 1, usage);
  if (sensor && !is_exceeded) known_call(thread, KNOWN_Sensor_clear, sensor, 0);
  exception_take(thread);
  return is_exceeded;
}

static void tell_of_collections(Thread *thread, bool *is_old_over) {
  Scratch batch = untold;
  untold = (Scratch){0};
  for (uint32_t i = 0; i < batch.count; i++) {
    const CollectionRecord *record = (CollectionRecord *)batch.items + i;
    size_t before_bytes = record->held_before_bytes - record->survivor_before_bytes;
    size_t old_bytes = record->held_after_bytes - record->survivor_after_bytes;
    /* The stock JVM of JDK 17 notices that the usage has fallen only at the next collection. */
    bool lags = jdk_is(JDK_17) && *is_old_over;
    if (lags) *is_old_over = check_threshold(thread, POOL_OLD, USAGE_HIGH, before_bytes, true);
    if (!lags || !*is_old_over)
      *is_old_over = check_threshold(thread, POOL_OLD, USAGE_HIGH, old_bytes, *is_old_over);
    if (record->is_full) check_threshold(thread, POOL_OLD, COLLECTED_HIGH, old_bytes, false);
    handle_push_frame(thread);
    notify_of_collection(thread, record);
    handle_pop_frame(thread);
    exception_take(thread);
  }
  free(batch.items);
}

static void run_notifier(Thread *thread) {
  if (!java_thread_attach(thread, java_thread_system_group(), "Notification Thread", true)) return;
  for (bool is_over[POOL_COUNT] = {false};;) {
    tell_of_collections(thread, &is_over[POOL_OLD]);
    for (Pool pool = POOL_OLD; pool < POOL_COUNT; pool++)
      if (pool != POOL_OLD || atomic_exchange(&has_new_threshold, false))
        is_over[pool] =
            check_threshold(thread, pool, USAGE_HIGH, usage_of(pool).used_bytes, is_over[pool]);
    /* The pools outside the heap grow without any collection. */
    bool polls = thresholds[POOL_METADATA][USAGE_HIGH] || thresholds[POOL_CODE][USAGE_HIGH];
    VmSegment segment;
    thread_begin_safe(thread, &segment);
    event_wait(&news, polls ? deadline_after(POLL_MS, NS_PER_MS) : NO_DEADLINE);
    thread_end_safe(thread, &segment);
  }
}

static void start_notifier(Thread *thread) {
  static atomic_flag is_started = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&is_started)) return;
  if (thread_start_service("Notification", run_notifier)) {
    heap_add_collection_listener(note_collection);
    return;
  }
  atomic_flag_clear(&is_started);
  throw_format(thread, KNOWN_OutOfMemoryError,
               "unable to create the thread for memory notifications");
}

static void set_collector_notification(JNIEnv *env, jobject collector, jboolean is_on) {
  ENTER_VM(thread, env);
  has_listeners[manager_of(from_jni(collector))] = is_on;
  start_notifier(thread);
}

static void set_pool_sensor(JNIEnv *env, jobject pool, jint kind, jobject sensor) {
  ENTER_VM(thread, env);
  publish(&sensors[pool_of(from_jni(pool))][kind - FIRST_THRESHOLD_KIND], from_jni(sensor));
  start_notifier(thread);
}

static jlong set_pool_threshold(JNIEnv *env, jobject pool, jint kind, jlong value) {
  ENTER_VM(thread, env);
  jlong before =
      atomic_exchange(&thresholds[pool_of(from_jni(pool))][kind - FIRST_THRESHOLD_KIND], value);
  has_new_threshold = true; /* The pool may be over it already. */
  event_set(&news);
  return before;
}

void management_add_memory(const void **table) {
  table[SLOT_MEMORY_POOLS] = memory_pools;
  table[SLOT_MEMORY_MANAGERS] = memory_managers;
  table[SLOT_POOL_USAGE] = pool_usage;
  table[SLOT_PEAK_POOL_USAGE] = peak_pool_usage;
  table[SLOT_POOL_COLLECTION_USAGE] = pool_collection_usage;
  table[SLOT_MEMORY_USAGE] = memory_usage;
  table[SLOT_COLLECTOR_ATTRIBUTES] = collector_attributes;
  table[SLOT_LAST_COLLECTION] = last_collection;
  table[SLOT_SET_COLLECTOR_NOTIFICATION] = set_collector_notification;
  table[SLOT_SET_POOL_SENSOR] = set_pool_sensor;
  table[SLOT_SET_POOL_THRESHOLD] = set_pool_threshold;
}
