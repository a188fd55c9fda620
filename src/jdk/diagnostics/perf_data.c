/* Lays out and refreshes the performance data. A prologue is followed by entries, each of which has
 * a header, a name and a value, all in the machine's byte order.
 *
 * Every sample lists the same counters in the same order, so one pass serves both to add an entry
 * and to find it again. */
#include "jdk/diagnostics/perf_data.h"

#include "base/os/uptime.h"
#include "base/stats.h"
#include "jdk/diagnostics/perf_file.h"
#include "jdk/options/arguments.h"
#include "jit/policy/compile_queue.h"
#include "runtime/threads/java_thread.h"

#include <endian.h>

enum { MAX_TEXT_BYTES = 4096, CAUSE_BYTES = 80 };

typedef struct Prologue {
  uint32_t magic; /* big-endian, unlike the rest */
  uint8_t is_little_endian, major_version, minor_version, is_accessible;
  uint32_t used_bytes, overflow_bytes;
  int64_t changed_ticks; /* when an entry was last added */
  uint32_t first_offset, entry_count;
} Prologue;

typedef struct Entry {
  uint32_t size_bytes, name_offset;
  uint32_t length; /* of an array of bytes; 0 for a long */
  uint8_t type, is_supported, unit, variability;
  uint32_t value_offset;
  char name[];
} Entry;

/* A counter of jdk.internal.perf.Perf. It is in metadata, as the buffer that points to its value
 * may be saved with the heap. */
typedef struct JavaCounter {
  struct JavaCounter *next;
  const char *name;
  PerfUnit unit;
  PerfVariability variability;
  int32_t length;
  int64_t value[];
} JavaCounter;

static PERSISTENT JavaCounter *first_java_counter, *last_java_counter;

static Mutex lock = MUTEX(PERF_DATA);
static Prologue *prologue;
static uint32_t cursor; /* the offset of the next entry in this pass */

/* ---- Entries ---- */

/* Returns where the value of the next entry is, or NULL if the memory is full. */
static void *next_value(const char *name, PerfUnit unit, PerfVariability variability,
                        uint32_t length) {
  Entry *entry = (Entry *)((char *)prologue + cursor);
  if (cursor >= prologue->used_bytes) {
    uint32_t value_offset = align_up(sizeof(Entry) + strlen(name) + 1, sizeof(int64_t));
    uint32_t size_bytes = align_up(value_offset + MAX(length, 1U), sizeof(int64_t));
    if (prologue->overflow_bytes || size_bytes > PERF_FILE_BYTES - cursor) {
      prologue->overflow_bytes = size_bytes;
      return NULL;
    }
    *entry = (Entry){size_bytes,
                     sizeof(Entry),
                     length,
                     length ? 'B' : 'J',
                     starts_with(name, "java."),
                     (uint8_t)unit,
                     (uint8_t)variability,
                     value_offset};
    memcpy(entry->name, name, strlen(name));
    prologue->used_bytes += size_bytes;
  }
  cursor += entry->size_bytes;
  return (char *)entry + entry->value_offset;
}

static void put_number(const char *name, PerfUnit unit, PerfVariability variability,
                       int64_t number) {
  int64_t *value = next_value(name, unit, variability, 0);
  /* A store that changes nothing would still have the kernel write the page to disk. */
  if (value && *value != number) STORE_RELAXED(value, number);
}

static void put_bytes(const char *name, size_t size_bytes) {
  put_number(name, UNIT_BYTES, PERF_VARIABLE, (int64_t)size_bytes);
}

static void put_count(const char *name, uint64_t count) {
  put_number(name, UNIT_EVENTS, PERF_MONOTONIC, (int64_t)count);
}

static void put_time(const char *name, int64_t time_ns) {
  put_number(name, UNIT_TICKS, PERF_MONOTONIC, time_ns);
}

static void put_constant(const char *name, int64_t number) {
  put_number(name, UNIT_NONE, PERF_CONSTANT, number);
}

/* A `room` of 0 is for a text that never changes. */
static void put_text(const char *name, const char *text, size_t room) {
  PerfVariability variability = room ? PERF_VARIABLE : PERF_CONSTANT;
  if (!room) room = strnlen(text, MAX_TEXT_BYTES - 1) + 1;
  char *value = next_value(name, UNIT_STRING, variability, (uint32_t)room);
  if (value) snprintf(value, room, "%.*s", (int)room - 1, text);
}

/* ---- The counters ---- */

static void put_property(const char *prefix, const char *key) {
  put_text(name_format("%s.property.%s", prefix, key).text, arguments_property(key) ?: "", 0);
}

static void put_constants(void) {
  static const char keys[][32] = {"java.vm.name",
                                  "java.vm.vendor",
                                  "java.vm.version",
                                  "java.vm.info",
                                  "java.vm.specification.name",
                                  "java.vm.specification.vendor",
                                  "java.vm.specification.version",
                                  "java.home",
                                  "java.class.path",
                                  "java.library.path"};
  for (size_t i = 0; i < COUNT_OF(keys); i++) put_property("java", keys[i]);
  put_property("sun", "sun.boot.library.path");
  const char *version = arguments_property("java.vm.version");
  put_text("java.property.java.version",
           name_format("%.*s", (int)strcspn(version, "+-"), version).text, 0);
  char *given = arguments_joined();
  put_text("java.rt.vmArgs", given, 0);
  free(given);
  put_text("java.rt.vmFlags", "", 0);
  put_text("sun.rt.javaCommand", arguments_property("sun.java.command") ?: "", 0);
  /* The first digit says whether tools can attach. */
  put_text("sun.rt.jvmCapabilities", name_format("%d%063d", !vm_arguments.refuses_attach, 0).text,
           0);
  put_constant("sun.rt.createVmBeginTime", uptime_start_wall_ns / NS_PER_MS);
  put_number("sun.os.hrt.frequency", UNIT_HERTZ, PERF_CONSTANT, NS_PER_SECOND);
  put_text("sun.gc.policy.name", "Tally", 0);
  put_text("sun.gc.collector.0.name", "Tally Minor", 0);
  put_text("sun.gc.collector.1.name", "Tally Full", 0);
  /* An object becomes old at the second collection that it survives. */
  put_constant("sun.gc.policy.tenuringThreshold", 1);
  put_constant("sun.gc.policy.maxTenuringThreshold", 1);
}

/* jstat shows a dash for a counter that is missing, and for every sum that has it as a term. */
static void put_zeros(void) {
  static const char names[][48] = {"java.cls.sharedLoadedClasses",
                                   "java.cls.sharedUnloadedClasses",
                                   "sun.cls.sharedLoadedBytes",
                                   "sun.cls.sharedUnloadedBytes",
                                   "sun.gc.collector.2.invocations",
                                   "sun.gc.collector.2.time",
                                   "sun.gc.generation.0.minCapacity",
                                   "sun.gc.generation.1.minCapacity",
                                   "sun.gc.metaspace.minCapacity",
                                   "sun.gc.policy.desiredSurvivorSize",
                                   "sun.gc.compressedclassspace.minCapacity"};
  for (size_t i = 0; i < COUNT_OF(names); i++) put_constant(names[i], 0);
}

/* No capacity is 0, as jstat divides by it, and would show a dash where scripts expect a number. */
static void put_space(const char *space, size_t used_bytes, size_t capacity_bytes,
                      size_t max_bytes) {
  put_bytes(name_format("sun.gc.%s.used", space).text, used_bytes);
  put_bytes(name_format("sun.gc.%s.capacity", space).text,
            MAX(MAX(used_bytes, capacity_bytes), (size_t)OBJECT_ALIGNMENT));
  put_bytes(name_format("sun.gc.%s.maxCapacity", space).text, max_bytes);
}

static void put_collector(int number, uint64_t count, int64_t time_ns, CollectionRecord last) {
  put_count(name_format("sun.gc.collector.%d.invocations", number).text, count);
  put_time(name_format("sun.gc.collector.%d.time", number).text, time_ns);
  put_time(name_format("sun.gc.collector.%d.lastEntryTime", number).text,
           count ? last.start_ns - uptime_start_ns : 0);
  put_time(name_format("sun.gc.collector.%d.lastExitTime", number).text,
           count ? last.end_ns - uptime_start_ns : 0);
}

/* The generations share their blocks. Eden is given the room of the nursery, and the old generation
 * the rest. Scripts take a full old generation for a bad sign, so it must not always seem so. */
static void put_heap(void) {
  HeapUsage heap = heap_usage();
  size_t eden_bytes = heap.used_bytes - heap.held_bytes;
  size_t old_bytes = heap.held_bytes - heap.survivor_bytes;
  size_t eden_room = MIN(MAX(heap.nursery_bytes, eden_bytes), heap.max_bytes - heap.held_bytes);
  size_t young_room = eden_room + heap.survivor_bytes;
  size_t old_room = MIN(MAX(heap.old_limit_bytes, old_bytes), heap.max_bytes - young_room);
  put_space("generation.0", eden_bytes + heap.survivor_bytes, young_room, heap.max_bytes);
  put_space("generation.0.space.0", eden_bytes, eden_room, heap.max_bytes);
  put_space("generation.0.space.1", 0, 0, 0);
  put_space("generation.0.space.2", heap.survivor_bytes, 0, heap.max_bytes);
  put_space("generation.1", old_bytes, old_room, heap.max_bytes);
  put_space("generation.1.space.0", old_bytes, old_room, heap.max_bytes);
  put_space("metaspace", metaspace_used_bytes(), metaspace_committed_bytes(),
            address_space.metadata.size_bytes);
  put_space("compressedclassspace", 0, 0, 0);
  put_collector(0, heap.minor_count, heap.minor_ns, heap.last_minor);
  put_collector(1, heap.full_count, heap.full_ns, heap.last_full);
  CollectionRecord last =
      heap.last_full.end_ns > heap.last_minor.end_ns ? heap.last_full : heap.last_minor;
  put_text("sun.gc.cause", "No GC", CAUSE_BYTES);
  put_text("sun.gc.lastCause", last.cause ?: "No GC", CAUSE_BYTES);
}

/* The classes are those that this run has defined. To count a snapshot's would touch its pages. */
static void put_activity(void) {
  put_time("sun.os.hrt.ticks", uptime_ns());
  put_count("java.cls.loadedClasses", stats_value("classes", "defined"));
  put_count("java.cls.unloadedClasses", stats_value("classes", "unloaded"));
  put_bytes("sun.cls.loadedBytes", stats_value("classes", "bytes of class files"));
  put_count("sun.ci.totalCompiles", stats_value("optimizer", "quick compilations") +
                                        stats_value("optimizer", "full compilations"));
  put_count("sun.ci.totalInvalidates", stats_value("optimizer", "code invalidated"));
  put_time("java.ci.totalTime", compile_queue_busy_ns());
  ThreadCounts threads = java_thread_counts();
  put_count("java.threads.started", threads.started);
  put_number("java.threads.live", UNIT_NONE, PERF_VARIABLE, threads.live);
  put_number("java.threads.livePeak", UNIT_NONE, PERF_VARIABLE, threads.peak);
  put_number("java.threads.daemon", UNIT_NONE, PERF_VARIABLE, threads.daemons);
}

/* Java code writes the value as it likes. */
__attribute__((no_sanitize_thread)) static void put_java_counter(const JavaCounter *counter) {
  if (!counter->length) {
    put_number(counter->name, counter->unit, counter->variability, counter->value[0]);
    return;
  }
  char *value =
      next_value(counter->name, counter->unit, counter->variability, (uint32_t)counter->length);
  const char *bytes = (const char *)counter->value;
  for (int32_t i = 0; value && i < counter->length; i++) value[i] = bytes[i];
}

static void put_java_counters(void) {
  for (const JavaCounter *it = LOAD_ACQUIRE(&first_java_counter); it; it = LOAD_ACQUIRE(&it->next))
    put_java_counter(it);
}

/* ---- Sampling ---- */

static void begin(void) {
  prologue = vm_arguments.hides_perf_data ? NULL : perf_file_create();
  if (!prologue) prologue = checked_calloc(1, PERF_FILE_BYTES);
  *prologue =
      (Prologue){htobe32(0xcafec0c0), __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, .major_version = 2,
                 .used_bytes = sizeof(Prologue), .first_offset = sizeof(Prologue)};
  cursor = sizeof(Prologue);
  put_constants();
  put_zeros();
}

/* A reader learns of new entries from their count, so that is raised once they have values. */
static void publish_entries(void) {
  uint32_t count = 0;
  for (uint32_t at = sizeof(Prologue); at < prologue->used_bytes; count++)
    at += ((Entry *)((char *)prologue + at))->size_bytes;
  if (count == prologue->entry_count) return;
  prologue->changed_ticks = uptime_ns();
  STORE_RELEASE(&prologue->entry_count, count);
  STORE_RELEASE(&prologue->is_accessible, true);
}

void *perf_data_sample(void) {
  static uint32_t first_sampled;
  mutex_lock(&lock);
  if (!prologue) {
    begin();
    first_sampled = cursor;
  }
  cursor = first_sampled;
  put_heap();
  put_activity();
  put_java_counters();
  publish_entries();
  mutex_unlock(&lock);
  return prologue;
}

void *perf_data_add_counter(const char *name, PerfUnit unit, PerfVariability variability,
                            int32_t length) {
  JavaCounter *counter =
      meta_alloc(&immortal_arena, sizeof *counter + MAX((size_t)length, sizeof(int64_t)));
  *counter = (JavaCounter){NULL, meta_copy(&immortal_arena, name, strlen(name) + 1), unit,
                           variability, length};
  /* The list grows without the lock, whose holder may be waiting for the disk. */
  JavaCounter *last = __atomic_exchange_n(&last_java_counter, counter, __ATOMIC_ACQ_REL);
  STORE_RELEASE(last ? &last->next : &first_java_counter, counter);
  return counter->value;
}
