/* The natives of the JDK's small internal classes, which no library provides: Perf,
 * NativeImageBuffer and VectorSupport. */
#include "base/os/os.h"
#include "jdk/entry.h"
#include "jdk/reflect/reflect.h"
#include "runtime/classes/find/image.h"
#include "runtime/exception.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

/* ---- Perf: counters that only this process can see ---- */

/* The counters are in metadata, as the buffers that point to them may be saved with the heap. */
static Object *new_counter(Thread *thread, const void *initial, size_t initial_bytes,
                           int32_t size_bytes) {
  if (!metaspace_has_room((size_t)size_bytes)) {
    throw_out_of_memory(thread, "Metaspace");
    return NULL;
  }
  void *counter = meta_alloc(&immortal_arena, (size_t)MAX(size_bytes, 1));
  memcpy(counter, initial, MIN(initial_bytes, (size_t)size_bytes));
  return direct_buffer_new(thread, counter, size_bytes);
}

static Object *perf_create_long(Thread *thread, UNUSED Object *perf, Object *name,
                                UNUSED int32_t variability, UNUSED int32_t units, int64_t value) {
  if (!require_non_null(thread, name)) return NULL;
  return new_counter(thread, &value, sizeof value, sizeof value);
}

static Object *perf_create_bytes(Thread *thread, UNUSED Object *perf, Object *name,
                                 UNUSED int32_t variability, UNUSED int32_t units, Object *value,
                                 int32_t max_length) {
  if (!require_non_null(thread, name) || !require_non_null(thread, value)) return NULL;
  return new_counter(thread, ELEMENTS(char, value), (size_t)array_length(value),
                     MAX(max_length, 0));
}

static Object *perf_attach(Thread *thread) {
  throw_format(thread, KNOWN_IllegalArgumentException,
               "Tally does not share or attach to performance counters");
  return NULL;
}

static int64_t perf_counter(void) { return os_monotonic_ns(); }
static int64_t perf_frequency(void) { return NS_PER_SECOND; }

/* ---- NativeImageBuffer ---- */

/* Java shares the VM's mapping, whose address holds in a snapshot too. */
static Object *map_image(Thread *thread, Object *path) {
  char *text = string_to_text(path);
  Extent image = image_mapping(text);
  free(text);
  if (!image.start) return NULL;
  return direct_buffer_new(thread, image.start, (int32_t)image.size_bytes);
}

/* ---- VectorSupport ---- */

static int32_t vector_register(void) { return 0; }

/* The Vector API runs as plain Java, at its smallest shape, and uses no feature of the processor.
 */
static int32_t max_lane_count(void) { return -1; }
static Object *used_features(Thread *thread) { return string_from_text(thread, ""); }

#define PERF "jdk/internal/perf/Perf"
#define VECTOR "jdk/internal/vm/vector/VectorSupport"

DIRECT_NATIVES({PERF, "registerNatives", NULL, native_do_nothing},
               {PERF, "createLong", NULL, perf_create_long},
               {PERF, "createByteArray", NULL, perf_create_bytes},
               {PERF, "attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;", perf_attach},
               {PERF, "attach0", NULL, perf_attach}, {PERF, "detach", NULL, native_do_nothing},
               {PERF, "highResCounter", NULL, perf_counter},
               {PERF, "highResFrequency", NULL, perf_frequency},
               {"jdk/internal/jimage/NativeImageBuffer", "getNativeMap", NULL, map_image},
               {VECTOR, "registerNatives", NULL, vector_register},
               {VECTOR, "getCPUFeatures", NULL, used_features},
               {VECTOR, "getMaxLaneCount", NULL, max_lane_count});
