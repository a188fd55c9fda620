/* Copies a continuation's frames from its carrier's stack to the heap: see frozen_frames.h.
 * Allocating may stop the thread, so all the slices are allocated before any is filled. */
#include "jit/deopt/records.h"
#include "jit/frame_layouts.h"
#include "jit/frozen_frames.h"

#include <frameclear.h>

/* The newest slice ends once it has so many bytes, and each older one may have twice as many as the
 * last, so a deep stack needs few. Now and then a carrier starts with a thin slice. The frames that
 * the continuation returns to are joined again at its next yield, and the others stay in the heap.
 * So a thread that yields often comes to move only the frames that it uses. */
enum { USUAL_SLICE_BYTES = 1024, THIN_SLICE_BYTES = 48, YIELDS_PER_THIN_SLICE = 61 };

/* The frames for one slice. */
typedef struct Survey {
  char *low, *anchor, *top;
  uint32_t element_count; /* the most that the slice's Object[] needs */
} Survey;

/* An optimized frame that is the newest is in the trap stub, which keeps its registers below. */
static char *lowest_address(Thread *thread) {
  bool is_in_trap = frame_layout_of(thread, thread->anchor)->optimized;
  return thread->anchor - (is_in_trap ? sizeof(TrapRegisters) : 0);
}

static uint32_t element_count_of(const FrameLayout *layout) {
  return layout->offset_count + (layout->unloadable != NULL) + (layout->optimized != NULL);
}

/* Moves `top` up from the anchor. False if the heap is full. */
static bool survey_frames(Thread *thread, Survey *survey, size_t limit_bytes) {
  for (bool is_full = false; !is_full && has_caller_on_stack(survey->top);) {
    const FrameLayout *layout = frame_layout_of(thread, survey->top);
    survey->element_count += element_count_of(layout);
    survey->top = ((FrameLinks *)survey->top)->fp;
    is_full = (size_t)(survey->top - survey->anchor) >= limit_bytes && !layout->has_stack_arguments;
    Optimized *optimized = layout->optimized;
    if (optimized && !optimized->keeper && !optimized_keeper(thread, optimized)) return false;
  }
  return true;
}

static Object *allocate_slice(Thread *thread, const Survey *survey) {
  size_t size_bytes = sizeof(SliceHeader) + (size_t)(survey->top - survey->low);
  if (size_bytes > INT32_MAX) return NULL;
  const Shape *objects = &known_class_now(KNOWN_Object)->array_class->shape;
  Object *slice = heap_new_array(&thread->allocator, objects, (int32_t)survey->element_count);
  if (!slice) return NULL;
  Object *bytes = heap_new_array(&thread->allocator, &class_primitive_array(TYPE_BYTE)->shape,
                                 (int32_t)size_bytes);
  array_set(slice, SLICE_BYTES, bytes);
  return bytes ? slice : NULL;
}

/* Returns the newest of a list of empty slices, or NULL if the heap is full. */
static Object *allocate_slices(Thread *thread, char *low, size_t limit_bytes) {
  Object *newest = NULL, *previous = NULL;
  for (char *anchor = thread->anchor; has_caller_on_stack(anchor); limit_bytes *= 2) {
    Survey survey = {low, anchor, anchor, SLICE_FIRST_REFERENCE};
    if (!survey_frames(thread, &survey, limit_bytes)) return NULL;
    Object *slice = allocate_slice(thread, &survey);
    if (!slice) return NULL;
    if (previous) array_set(previous, SLICE_OLDER, slice);
    newest = newest ?: slice;
    previous = slice;
    low = anchor = survey.top;
  }
  return newest;
}

/* Copies the frames from `low` on that the slice has room for. False if their references don't fit.
 */
FRAMECLEAR_EXEMPT static bool fill_slice(Thread *thread, Object *slice, char *low, char *anchor) {
  SliceHeader *header = slice_header(slice);
  const char *top = low + slice_stored_bytes(slice);
  memcpy(header->bytes, low, (size_t)(top - low));
  int32_t next = SLICE_FIRST_REFERENCE, end = array_length(slice);
  uint32_t last_offset = 0;
  for (char *fp = anchor; fp != top;) {
    const FrameLayout *layout = frame_layout_of(thread, fp);
    if (element_count_of(layout) > (uint32_t)(end - next)) return false;
    if (layout->unloadable) array_set(slice, --end, class_keeper(layout->unloadable));
    if (layout->optimized) array_set(slice, --end, layout->optimized->keeper);
    *(uintptr_t *)(header->bytes + (fp - low)) = (uintptr_t)(top - ((FrameLinks *)fp)->fp);
    fp = ((FrameLinks *)fp)->fp;
    const int32_t *offsets = (const int32_t *)thread->frame_offsets.items + layout->first_offset;
    for (uint32_t i = 0, count = layout->offset_count; i < count; i++) {
      const char *slot = fp + offsets[i];
      if (!*(Object *const *)slot) continue;
      array_set(slice, next++, *(Object *const *)slot);
      *(uintptr_t *)(header->bytes + (slot - low)) = last_offset;
      last_offset = (uint32_t)(slot - low);
    }
  }
  *header = (SliceHeader){.size_bytes = (uint32_t)(top - low),
                          .anchor_offset = (uint32_t)(anchor - low),
                          .invalidations = optimized_invalidation_count,
                          .reference_count = (uint32_t)(next - SLICE_FIRST_REFERENCE),
                          .last_reference_offset = last_offset};
  return true;
}

/* False if the stack is no longer as it was surveyed. While this thread was stopped, another may
 * have thawed more of it by walking it, or a debugger may have changed a frame's code. */
FRAMECLEAR_EXEMPT static bool fill_slices(Thread *thread, Object *slice, char *low) {
  DOES_NOT_COLLECT;
  const char *end = frames_oldest_fp(thread->anchor);
  for (char *anchor = thread->anchor;; slice = array_get(slice, SLICE_OLDER)) {
    if (!fill_slice(thread, slice, low, anchor)) return false;
    low = anchor = low + slice_stored_bytes(slice);
    slice_header(slice)->older_bytes = (uint32_t)(end - low);
    if (!array_get(slice, SLICE_OLDER)) break;
  }
  if (is_return_barrier(low)) array_set(slice, SLICE_OLDER, thaw_at(end)->next);
  return !has_caller_on_stack(low);
}

/* Most words of a frame are small numbers. Packing gives up unless it gains. */
static NOINLINE void pack_slice(Thread *thread, Object *slice) {
  SliceHeader *header = slice_header(slice);
  uint8_t packed[USUAL_SLICE_BYTES + 2 * WORD_BYTES];
  uint32_t count = 0, limit = MIN(header->size_bytes, (uint32_t)USUAL_SLICE_BYTES);
  for (uint32_t offset = 0; offset < header->size_bytes; offset += WORD_BYTES) {
    uintptr_t word = *(const uintptr_t *)(header->bytes + offset);
    for (; word >= 0x80; word >>= 7) packed[count++] = (uint8_t)(word | 0x80);
    packed[count++] = (uint8_t)word;
    if (count >= limit) return;
  }
  if (heap_shorten_array(&thread->allocator, array_get(slice, SLICE_BYTES),
                         (int32_t)(sizeof *header + count)))
    memcpy(header->bytes, packed, count);
}

Object *execution_freeze(Thread *thread, bool has_yielded_before) {
  if (UNLIKELY(!thread->frame_layouts)) frame_layouts_create(thread);
  char *low = lowest_address(thread);
  bool starts_thin = has_yielded_before && ++thread->freeze_count % YIELDS_PER_THIN_SLICE == 0;
  size_t limit_bytes = starts_thin ? THIN_SLICE_BYTES : USUAL_SLICE_BYTES;
  Object *slice = NULL;
  do {
    slice = allocate_slices(thread, low, limit_bytes);
  } while (slice && !fill_slices(thread, slice, low));
  /* Where there are many continuations, most have yielded once, and memory counts more than time.
   */
  if (slice && !has_yielded_before) pack_slice(thread, slice);
  return slice;
}
