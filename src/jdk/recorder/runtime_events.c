/* Turns what the runtime and the heap report into events. */
#include "jdk/recorder/runtime_events.h"

#include "base/stats.h"
#include "jdk/recorder/buffers.h"
#include "jdk/recorder/vm_events.h"
#include "runtime/objects/strings.h"
#include "runtime/recording.h"
#include "runtime/threads/continuation.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/thread_list.h"

/* What the format takes for "no such time". */
#define NO_TIME INT64_MIN

enum { HANDOVER_SLOTS = 256 };

/* Nothing else knows who last held a lock. The monitor itself guards its entry, so that contended
 * ones do not meet at another lock. Those that share a slot forget each other. */
typedef struct Handover {
  const Object *_Atomic monitor;
  _Atomic int64_t thread_id;
  _Atomic uint64_t epoch;
} Handover;

_Atomic bool recorder_exists, recording_is_on;

static Handover (*handovers)[2]; /* of leaving, and of notifying */

static _Thread_local int64_t last_park_start_ns;

static Emission until_now(VmEvent event, const Thread *thread, int64_t start_ns) {
  return (Emission){event, thread, start_ns, os_monotonic_ns()};
}

static Emission just_now(VmEvent event, const Thread *thread) {
  int64_t now_ns = os_monotonic_ns();
  return (Emission){event, thread, now_ns, now_ns};
}

/* ---- Threads ---- */

void recording_note_sleep(const Thread *thread, int64_t start_ns, int64_t duration_ms) {
  vm_event_emit(until_now(EVENT_ThreadSleep, thread, start_ns),
                FIELD_VALUES({"time", .number = duration_ms}));
}

void recording_note_park(const Thread *thread, int64_t start_ns, bool is_absolute, int64_t time) {
  last_park_start_ns = start_ns;
  Emission it = until_now(EVENT_ThreadPark, thread, start_ns);
  if (!vm_event_begin(&it)) return;
  const Object *blocker = known_get(thread->mounted_thread, KNOWN_Thread_parkBlocker);
  int64_t class = blocker ? constants_class(object_class(blocker)) : 0;
  vm_event_end(&it, FIELD_VALUES({"parkedClass", .number = class},
                                 {"timeout", .number = time && !is_absolute ? time : NO_TIME},
                                 {"until", .number = is_absolute ? time : NO_TIME},
                                 {"address", .number = (intptr_t)blocker}));
}

void recording_note_pinned(const Thread *thread, const Object *operation) {
  Emission it = until_now(EVENT_VirtualThreadPinned, thread, last_park_start_ns);
  last_park_start_ns = 0;
  if (!it.start_ns || !vm_event_begin(&it)) return;
  bool was_asked = continuation_pin_reason(thread, NULL) == PINNED_BY_REQUEST;
  char *text = string_to_text(operation);
  vm_event_end(&it,
               FIELD_VALUES({"blockingOperation", .text = text},
                            {"pinnedReason", .text = was_asked ? "In critical section"
                                                               : "Native or VM frame on stack"},
                            {"carrierThread", .number = constants_thread(thread->java_thread)}));
  free(text);
}

/* The thread that waits keeps the monitor from moving, so its address will do. */
static Handover *handover_of(const Object *monitor, bool notifies) {
  return &handovers[(uintptr_t)monitor / OBJECT_ALIGNMENT % HANDOVER_SLOTS][notifies];
}

/* The constant of the calling thread, for which it takes the lock only once in an epoch. */
static int64_t own_thread_constant(void) {
  static _Thread_local int64_t known_id;
  static _Thread_local uint64_t known_epoch;
  const Object *java_thread = current_thread->mounted_thread;
  if (!java_thread) return 0;
  if (known_id != java_thread_id(java_thread) || known_epoch != constants_epoch) {
    mutex_lock(&recorder_lock);
    known_id = constants_thread(java_thread);
    known_epoch = constants_epoch;
    mutex_unlock(&recorder_lock);
  }
  return known_id;
}

void recording_note_handover(const Object *monitor, bool notifies) {
  if (!vm_event_settings(notifies ? EVENT_JavaMonitorWait : EVENT_JavaMonitorEnter)) return;
  Handover *it = handover_of(monitor, notifies);
  atomic_store_explicit(&it->monitor, monitor, memory_order_relaxed);
  atomic_store_explicit(&it->thread_id, own_thread_constant(), memory_order_relaxed);
  atomic_store_explicit(&it->epoch, constants_epoch, memory_order_relaxed);
}

static int64_t last_to_hand_over(const Object *monitor, bool notifies) {
  const Handover *last = handover_of(monitor, notifies);
  if (atomic_load(&last->monitor) != monitor || last->epoch != constants_epoch) return 0;
  return last->thread_id;
}

void recording_note_monitor_enter(const Thread *thread, int64_t start_ns, const Object *monitor) {
  Emission it = until_now(EVENT_JavaMonitorEnter, thread, start_ns);
  if (!vm_event_begin(&it)) return;
  vm_event_end(&it, FIELD_VALUES({"monitorClass", .number = constants_class(object_class(monitor))},
                                 {"previousOwner", .number = last_to_hand_over(monitor, false)},
                                 {"address", .number = (intptr_t)monitor}));
}

void recording_note_monitor_wait(const Thread *thread, int64_t start_ns, const Object *monitor,
                                 int64_t timeout_ms, bool was_notified) {
  const Class *class = object_class(monitor);
  Emission it = until_now(EVENT_JavaMonitorWait, thread, start_ns);
  /* The recorder's own threads spend their lives waiting. */
  if (starts_with(class->name->text, "jdk/jfr/internal/") || !vm_event_begin(&it)) return;
  int64_t notifier = was_notified ? last_to_hand_over(monitor, true) : 0;
  vm_event_end(&it,
               FIELD_VALUES({"monitorClass", .number = constants_class(class)},
                            {"notifier", .number = notifier}, {"timeout", .number = timeout_ms},
                            {"timedOut", .number = !was_notified && timeout_ms},
                            {"address", .number = (intptr_t)monitor}));
}

/* The event is the new thread's, but has the stack of the one that starts it. */
void recording_note_thread_start(const Thread *thread, const Object *started) {
  Emission it = just_now(EVENT_ThreadStart, thread);
  if (!vm_event_begin(&it)) return;
  int64_t id = constants_thread(started);
  vm_event_end(&it,
               FIELD_VALUES({"eventThread", .number = id}, {"thread", .number = id},
                            {"parentThread", .number = constants_thread(thread->mounted_thread)}));
}

void recording_note_thread_end(const Thread *thread) {
  buffers_release();
  Emission it = just_now(EVENT_ThreadEnd, thread);
  if (!vm_event_begin(&it)) return;
  vm_event_end(&it, FIELD_VALUES({"thread", .number = constants_thread(thread->java_thread)}));
}

/* ---- Allocations ---- */

/* The threads share the samples of a second. Of those that ask when one is due, the first gets it.
 */
static bool take_sample_turn(const EventSettings *settings, int64_t now_ns) {
  static _Atomic int64_t due_ns;
  int64_t was_due_ns = due_ns;
  return now_ns >= was_due_ns &&
         atomic_compare_exchange_strong(&due_ns, &was_due_ns, now_ns + settings->period_ns);
}

/* A sample's weight is all that its thread has allocated since its last one. */
static void emit_allocation_sample(Thread *thread, const Object *object) {
  static _Thread_local uint64_t weighed_bytes;
  const EventSettings *settings = vm_event_settings(EVENT_ObjectAllocationSample);
  if (!settings) return;
  uint64_t allocated_bytes = thread_allocated_bytes(thread);
  /* What the thread allocated before anything was recorded is not this object's weight. */
  if (!weighed_bytes || weighed_bytes > allocated_bytes)
    weighed_bytes = allocated_bytes - object_size_bytes(object);
  Emission it = just_now(EVENT_ObjectAllocationSample, thread);
  if (!take_sample_turn(settings, it.start_ns) || !vm_event_begin(&it)) return;
  vm_event_end(&it, FIELD_VALUES({"objectClass", .number = constants_class(object_class(object))},
                                 {"weight", .number = (int64_t)(allocated_bytes - weighed_bytes)}));
  weighed_bytes = allocated_bytes;
}

static void note_allocation(Allocator *allocator, const Object *object) {
  Thread *thread = CONTAINER_OF(allocator, Thread, allocator);
  if (!thread->java_thread) return;
  emit_allocation_sample(thread, object);
  int64_t size_bytes = (int64_t)object_size_bytes(object);
  bool starts_buffer = (const char *)object + padded_bytes((size_t)size_bytes) == allocator->next;
  VmEvent event =
      starts_buffer ? EVENT_ObjectAllocationInNewTLAB : EVENT_ObjectAllocationOutsideTLAB;
  if (!vm_event_settings(event)) return;
  Emission it = just_now(event, thread);
  if (!vm_event_begin(&it)) return;
  int64_t buffer_bytes = starts_buffer ? allocator->end - (const char *)object : 0;
  vm_event_end(&it, FIELD_VALUES({"objectClass", .number = constants_class(object_class(object))},
                                 {"allocationSize", .number = size_bytes},
                                 {"tlabSize", .number = buffer_bytes}));
}

/* ---- Collections ---- */

static void emit_summaries(int64_t id, const char *when, int64_t time_ns, size_t used_bytes) {
  HeapUsage heap = heap_usage();
  int64_t base = (int64_t)address_space.heap.start, max_bytes = (int64_t)heap.max_bytes;
  int64_t committed_bytes = (int64_t)MAX(heap.committed_bytes, used_bytes);
  vm_event_emit((Emission){EVENT_GCHeapSummary, NULL, time_ns, time_ns},
                FIELD_VALUES({"gcId", .number = id}, {"when", .text = when},
                             {"heapSpace.start", .number = base},
                             {"heapSpace.committedEnd", .number = base + committed_bytes},
                             {"heapSpace.committedSize", .number = committed_bytes},
                             {"heapSpace.reservedEnd", .number = base + max_bytes},
                             {"heapSpace.reservedSize", .number = max_bytes},
                             {"heapUsed", .number = (int64_t)used_bytes}));
  vm_event_emit(
      (Emission){EVENT_MetaspaceSummary, NULL, time_ns, time_ns},
      FIELD_VALUES({"gcId", .number = id}, {"when", .text = when},
                   {"metaspace.committed", .number = (int64_t)metaspace_committed_bytes()},
                   {"metaspace.used", .number = (int64_t)metaspace_used_bytes()},
                   {"metaspace.reserved", .number = (int64_t)address_space.metadata.size_bytes}));
}

static void forget_unloaded(void) {
  static uint64_t known_count;
  uint64_t count = stats_value("classes", "unloaded");
  mutex_lock(&recorder_lock);
  if (count != known_count) constants_forget_metadata();
  known_count = count;
  mutex_unlock(&recorder_lock);
}

static void note_collection(const CollectionRecord *record) {
  if (record->is_full) forget_unloaded();
  if (!recording_is_on) return;
  int64_t id = (int64_t)record->id, pause_ns = record->end_ns - record->start_ns;
  emit_summaries(id, "Before GC", record->start_ns, record->held_before_bytes + record->eden_bytes);
  emit_summaries(id, "After GC", record->end_ns, record->held_after_bytes);
  FieldValues values = FIELD_VALUES(
      {"gcId", .number = id}, {"name", .text = record->is_full ? "Tally Full" : "Tally Minor"},
      {"cause", .text = record->cause}, {"sumOfPauses", .number = pause_ns},
      {"longestPause", .number = pause_ns}, {"tenuringThreshold", .number = 1});
  const VmEvent events[] = {EVENT_GarbageCollection, EVENT_GCPhasePause,
                            record->is_full ? EVENT_OldGarbageCollection
                                            : EVENT_YoungGarbageCollection};
  for (size_t i = 0; i < COUNT_OF(events); i++)
    vm_event_emit((Emission){events[i], NULL, record->start_ns, record->end_ns}, values);
  /* This one has the stack of whoever asked. */
  if (strcmp(record->cause, "System.gc()") == 0)
    vm_event_emit((Emission){EVENT_SystemGC, current_thread, record->start_ns, record->end_ns},
                  values);
}

void runtime_events_init(void) {
  handovers = checked_calloc(HANDOVER_SLOTS, sizeof *handovers);
  heap_add_collection_listener(note_collection);
}

void runtime_events_follow_recording(void) {
  heap_allocation_sampler = recording_is_on ? note_allocation : NULL;
}
