/* Moves a continuation's frames from a stack to the heap, and back to any stack.
 *
 * Frozen frames are an Object[], so the collector needs to know nothing of them:
 *
 *     a byte[] | the references that were in the frames | what keeps their code alive
 *
 * The byte[] has a Header, the frames' bytes, and the offset among those of each reference. The
 * references are found by the maps that a collection uses on a stack, subroutines included. The
 * only other addresses in frames that moving breaks are the links to their callers. */
#include "base/options.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/optimized.h"
#include "jit/deopt/records.h"
#include "jit/entry_points.h"
#include "runtime/exception.h"
#include "runtime/metadata/loader_data.h"

typedef struct Header {
  uintptr_t top;       /* where the oldest frame's fp was. Its links are not copied */
  uint32_t size_bytes; /* from the lowest address copied, up to `top` */
  uint32_t anchor_offset;
  uint32_t reference_count;
  _Alignas(uintptr_t) char bytes[];
} Header;

static Header *header_of(const Object *frozen) { return ELEMENTS(Header, array_get(frozen, 0)); }
static uint32_t *offsets_of(Header *header) {
  return (uint32_t *)(header->bytes + header->size_bytes);
}

size_t execution_frozen_bytes(const Object *frozen) { return header_of(frozen)->size_bytes; }

/* ---- Freezing ---- */

typedef struct Survey {
  char *low, *top;
  Scratch *offsets; /* of the references that are not null */
  uint32_t keeper_count;
} Survey;

static void note_reference(Object **slot, void *context) {
  Survey *survey = context;
  if (*slot)
    *(uint32_t *)scratch_push(survey->offsets, sizeof(uint32_t)) =
        (uint32_t)((char *)slot - survey->low);
}

static bool may_be_unloaded(const JavaFrame *frame) {
  return !frame->method->holder->lifetime->is_immortal;
}

/* The trap stub keeps an optimized frame's registers below the anchor. */
static Survey survey_frames(Thread *thread) {
  JavaFrame frame;
  frames_find_caller(&frame, thread->anchor);
  bool is_in_trap = frame.code->kind == CODE_OPTIMIZED;
  Survey survey = {.low = is_in_trap ? (char *)frame_registers(&frame) : thread->anchor,
                   .offsets = &thread->frozen_offsets};
  survey.offsets->count = 0;
  do {
    frames_visit_references(&frame, note_reference, &survey);
    survey.keeper_count += may_be_unloaded(&frame) + (frame.code->kind == CODE_OPTIMIZED);
    survey.top = frame.fp;
  } while (frames_find_caller(&frame, frame.fp));
  return survey;
}

/* Fills the end of `frozen`. False if the heap is full. */
static bool keep_code(Thread *thread, Object *frozen, uint32_t count) {
  int32_t end = array_length(frozen), index = end - (int32_t)count;
  JavaFrame frame;
  for (char *fp = thread->anchor; index < end && frames_find_caller(&frame, fp); fp = frame.fp) {
    if (may_be_unloaded(&frame)) array_set(frozen, index++, frame.method->holder->mirror);
    if (frame.code->kind != CODE_OPTIMIZED) continue;
    const Object *keeper = optimized_keeper(thread, optimized_of(frame.code));
    if (!keeper) return false;
    array_set(frozen, index++, keeper);
  }
  return true;
}

static void copy_frames(const Thread *thread, const Survey *survey, Object *frozen) {
  Header *header = header_of(frozen);
  *header = (Header){.top = (uintptr_t)survey->top,
                     .size_bytes = (uint32_t)(survey->top - survey->low),
                     .anchor_offset = (uint32_t)(thread->anchor - survey->low),
                     .reference_count = survey->offsets->count};
  memcpy(header->bytes, survey->low, header->size_bytes);
  for (uint32_t i = 0; i < header->reference_count; i++) {
    uint32_t offset = offsets_of(header)[i] = ((const uint32_t *)survey->offsets->items)[i];
    array_set(frozen, 1 + (int32_t)i, *(Object **)(survey->low + offset));
  }
}

/* The allocations may collect, so the frames are copied last. */
Object *execution_freeze(Thread *thread) {
  Survey survey = survey_frames(thread);
  uint32_t count = survey.offsets->count;
  size_t size_bytes = sizeof(Header) + (size_t)(survey.top - survey.low) + count * sizeof(uint32_t);
  if (size_bytes > INT32_MAX) return NULL;
  const Shape *objects = &known_class_now(KNOWN_Object)->array_class->shape;
  Object *frozen =
      heap_new_array(&thread->allocator, objects, (int32_t)(1 + count + survey.keeper_count));
  if (!frozen || !keep_code(thread, frozen, survey.keeper_count)) return NULL;
  Object *bytes = heap_new_array(&thread->allocator, &class_primitive_array(TYPE_BYTE)->shape,
                                 (int32_t)size_bytes);
  if (!bytes) return NULL;
  array_set(frozen, 0, bytes);
  copy_frames(thread, &survey, frozen);
  return frozen;
}

/* ---- Thawing ---- */

/* Copies the frames to end at `top`, links them there, and returns their anchor. */
static char *copy_below(const Header *header, char *top) {
  char *anchor = (char *)memcpy(top - header->size_bytes, header->bytes, header->size_bytes) +
                 header->anchor_offset;
  for (FrameLinks *links = (FrameLinks *)anchor; (char *)links != top;
       links = (FrameLinks *)links->fp)
    links->fp = top - (header->top - (uintptr_t)links->fp);
  return anchor;
}

/* Code may have been invalidated while its frames were on no stack. With --stacks, an optimized
 * frame also points at counters of the carrier that it has left. */
static void deoptimize_stale_frames(const Thread *thread) {
  JavaFrame frame;
  for (char *fp = thread->anchor; frames_find_caller(&frame, fp); fp = frame.fp) {
    if (frame.code->kind == CODE_OPTIMIZED &&
        (LOAD_RELAXED(&optimized_of(frame.code)->is_invalid) || options.count_stacks))
      deoptimize_later(&frame);
  }
}

/* A native method's stub has a frame above the anchor. For any other stub, that is its frame. */
static Resume way_back(const Thread *thread) {
  JavaFrame newest;
  frames_find_caller(&newest, thread->anchor);
  const void *leave = newest.code->kind == CODE_OPTIMIZED ? stubs.leave_trap : stubs.return_zero;
  return (Resume){.fp = newest.code->kind == CODE_DIRECT_NATIVE ? newest.fp : thread->anchor,
                  .pc = exception_pending(thread) ? stubs.unwind : leave};
}

const Resume *frozen_frames_place(Thread *thread, Thaw *thaw, char *top) {
  Header *header = header_of(thaw->frozen);
  thread->anchor = copy_below(header, top);
  char *low = top - header->size_bytes;
  /* A stale word of the C frames may keep `frozen` alive, and it must not keep these with it. */
  Ref *references = ELEMENTS(Ref, thaw->frozen) + 1;
  for (uint32_t i = 0; i < header->reference_count; i++) {
    *(Object **)(low + offsets_of(header)[i]) = ref_load(&references[i]);
    references[i] = ref_encode(NULL);
  }
  deoptimize_stale_frames(thread);
  thaw->on_stack(thread);
  thaw->resume = way_back(thread);
  return &thaw->resume;
}

void execution_thaw(Thread *thread, const Object *frozen, void (*on_stack)(Thread *thread)) {
  Thaw thaw = {.room_bytes = align_up(execution_frozen_bytes(frozen), FRAME_ALIGNMENT),
               .frozen = frozen,
               .on_stack = on_stack};
  CallImage image = {.registers.general[0] = (uintptr_t)&thaw, .method = (Method *)stubs.thaw};
  execution_call_image(thread, &image);
}

/* Above the frames comes a frame like that of stubs.call_java, with no older Java frames. */
void *execution_view_frozen(const Object *frozen, char **anchor) {
  const Header *header = header_of(frozen);
  char *view = checked_calloc(1, header->size_bytes + sizeof(FrameLinks) - ENTRY_ANCHOR_OFFSET);
  char *top = view + header->size_bytes;
  *(FrameLinks *)top =
      (FrameLinks){top + sizeof(FrameLinks) - ENTRY_ANCHOR_OFFSET, stubs.call_java_return};
  *anchor = copy_below(header, top);
  return view;
}
