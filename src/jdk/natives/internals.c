/* The natives of the JDK's small internal classes, which no library provides: NativeImageBuffer
 * and VectorSupport. */
#include "jdk/entry.h"
#include "jit/opt/vectors/species.h"
#include "runtime/classes/find/image.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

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

/* Without a unit, the Vector API prefers its smallest shape. */
static int32_t max_lane_count(UNUSED Thread *thread, Object *element) {
  const VectorUnit *unit = vector_api_unit();
  return unit ? (int32_t)(unit->size_bytes >> type_size_shift(mirror_class(element)->type)) : -1;
}

static Object *used_features(Thread *thread) {
  return string_from_text(thread, vector_api_unit() ? vector_api_unit()->features : "");
}

#define VECTOR "jdk/internal/vm/vector/VectorSupport"

DIRECT_NATIVES({"jdk/internal/jimage/NativeImageBuffer", "getNativeMap", NULL, map_image},
               {VECTOR, "registerNatives", NULL, vector_register},
               {VECTOR, "getCPUFeatures", NULL, used_features},
               {VECTOR, "getMaxLaneCount", NULL, max_lane_count});
