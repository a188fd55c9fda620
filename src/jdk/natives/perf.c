/* The natives of jdk.internal.perf.Perf. With them the JDK adds counters to the VM's performance
 * data, and tools such as jps and jstat map that of any VM. */
#include "base/os/os.h"
#include "jdk/diagnostics/perf_data.h"
#include "jdk/diagnostics/perf_file.h"
#include "jdk/entry.h"
#include "jdk/reflect/reflect.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

#include <sys/mman.h>
#include <unistd.h>

/* The buffer over this VM's own data, which is never unmapped. */
static void *_Atomic own_memory;

static Object *new_counter(Thread *thread, Object *name, int32_t variability, int32_t unit,
                           int32_t length, Extent initial) {
  if (!require_non_null(thread, name)) return NULL;
  if (variability < PERF_CONSTANT || variability > PERF_VARIABLE || unit < UNIT_NONE ||
      unit > UNIT_HERTZ || length < 0) {
    throw_format(thread, KNOWN_IllegalArgumentException, "no such variability, unit or length");
    return NULL;
  }
  if (!metaspace_has_room((size_t)length + 3 * (size_t)string_length(name))) {
    throw_out_of_memory(thread, "Metaspace");
    return NULL;
  }
  char *text = string_to_text(name);
  void *value = perf_data_add_counter(text, unit, variability, length);
  free(text);
  int32_t size_bytes = length ?: (int32_t)sizeof(int64_t);
  memcpy(value, initial.start, MIN(initial.size_bytes, (size_t)size_bytes));
  return direct_buffer_new(thread, value, size_bytes);
}

static Object *create_long(Thread *thread, UNUSED Object *perf, Object *name, int32_t variability,
                           int32_t unit, int64_t value) {
  return new_counter(thread, name, variability, unit, 0, (Extent){(char *)&value, sizeof value});
}

static Object *create_bytes(Thread *thread, UNUSED Object *perf, Object *name, int32_t variability,
                            int32_t unit, Object *value, int32_t max_length) {
  if (!require_non_null(thread, value)) return NULL;
  return new_counter(thread, name, variability, unit, max_length ?: 1,
                     (Extent){ELEMENTS(char, value), (size_t)array_length(value)});
}

static Object *attach(Thread *thread, UNUSED Object *perf, int32_t pid) {
  size_t size_bytes = PERF_FILE_BYTES;
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  bool is_own = pid == 0 || pid == getpid();
  void *memory = is_own ? perf_data_sample() : perf_file_map_other(pid, &size_bytes);
  if (is_own) own_memory = memory;
  thread_end_safe(thread, &segment);
  if (memory) return direct_buffer_new(thread, memory, (int32_t)size_bytes);
  throw_format(thread, KNOWN_IllegalArgumentException,
               "Process %d not found, or it has no performance data that this user may read", pid);
  return NULL;
}

static Object *attach_17(Thread *thread, Object *perf, UNUSED Object *user, int32_t pid) {
  return attach(thread, perf, pid);
}

static void detach(UNUSED Thread *thread, UNUSED Object *perf, Object *buffer) {
  void *memory = KNOWN_FIELD(void *, buffer, KNOWN_Buffer_address);
  if (memory != own_memory)
    munmap(memory, (size_t)KNOWN_FIELD(int32_t, buffer, KNOWN_Buffer_capacity));
}

static int64_t read_clock(void) { return os_monotonic_ns(); }
static int64_t clock_frequency(void) { return NS_PER_SECOND; }

#define PERF "jdk/internal/perf/Perf"

DIRECT_NATIVES({PERF, "registerNatives", NULL, native_do_nothing},
               {PERF, "createLong", NULL, create_long},
               {PERF, "createByteArray", NULL, create_bytes},
               {PERF, "attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;", attach_17},
               {PERF, "attach0", NULL, attach}, {PERF, "detach", NULL, detach},
               {PERF, "highResCounter", NULL, read_clock},
               {PERF, "highResFrequency", NULL, clock_frequency});
