/* Copies a continuation's frames from the heap to any stack, a slice at a time: see
 * frozen_frames.h. */
#include "jit/deopt/deopt.h"
#include "jit/deopt/optimized.h"
#include "jit/deopt/records.h"
#include "jit/frozen_frames.h"
#include "runtime/exception.h"

#include <frameclear.h>

size_t execution_frozen_bytes(const Object *frozen) {
  return (size_t)slice_header(frozen)->size_bytes + slice_header(frozen)->older_bytes;
}

/* Copies a slice to its place below `end`, where the oldest slice ends, and returns its anchor. */
FRAMECLEAR_EXEMPT static char *copy_slice(const Object *slice, char *end) {
  const SliceHeader *header = slice_header(slice);
  char *top = end - header->older_bytes, *low = top - header->size_bytes;
  if (LIKELY(slice_stored_bytes(slice) == header->size_bytes)) {
    memcpy(low, header->bytes, header->size_bytes);
  } else {
    const uint8_t *next = (const uint8_t *)header->bytes;
    for (uintptr_t *word = (uintptr_t *)low; (char *)word < top; word++)
      *word = record_number(&next);
  }
  char *anchor = low + header->anchor_offset;
  for (FrameLinks *links = (FrameLinks *)anchor; (char *)links != top;
       links = (FrameLinks *)links->fp)
    links->fp = top - (uintptr_t)links->fp;
  const Ref *references = ELEMENTS(Ref, slice) + SLICE_FIRST_REFERENCE;
  uintptr_t offset = header->last_reference_offset;
  for (uint32_t i = header->reference_count; i-- > 0;) {
    Object **slot = (Object **)(low + offset);
    offset = (uintptr_t)*slot;
    *slot = ref_load(&references[i]);
  }
  return anchor;
}

/* Code may have been invalidated while its frames were on no stack. */
static void deoptimize_stale_frames(char *anchor, const char *top) {
  JavaFrame frame;
  for (char *fp = anchor; fp != top && frames_find_caller(&frame, fp); fp = frame.fp) {
    if (frame.code->kind == CODE_OPTIMIZED && LOAD_RELAXED(&optimized_of(frame.code)->is_invalid))
      deoptimize_later(&frame);
  }
}

FRAMECLEAR_EXEMPT char *thaw_next_slice(char *thaw_fp) {
  Thaw *thaw = thaw_at(thaw_fp);
  const Object *slice = thaw->next;
  const SliceHeader *header = slice_header(slice);
  char *anchor = copy_slice(slice, thaw_fp), *top = thaw_fp - header->older_bytes;
  /* A stale word of the C frames may keep the slice alive, and it must not keep these with it. */
  Ref *references = ELEMENTS(Ref, slice) + SLICE_FIRST_REFERENCE;
  memset(references, 0, header->reference_count * sizeof(Ref));
  thaw->next = array_get(slice, SLICE_OLDER);
  if (thaw->next) *(FrameLinks *)top = (FrameLinks){thaw_fp, stubs.return_barrier};
  if (header->invalidations != optimized_invalidation_count) deoptimize_stale_frames(anchor, top);
  return anchor;
}

/* A native method's stub has a frame above the anchor. For any other stub, that is its frame. */
static Resume way_back(const Thread *thread) {
  const FrameLinks *links = (const FrameLinks *)thread->anchor;
  CodeKind kind = code_at(links->pc)->kind;
  const void *leave = kind == CODE_OPTIMIZED ? stubs.leave_trap : stubs.return_zero;
  return (Resume){.fp = kind == CODE_DIRECT_NATIVE ? links->fp : thread->anchor,
                  .pc = exception_pending(thread) ? stubs.unwind : leave};
}

const Resume *thaw_first_slice(Thread *thread, char *thaw_fp) {
  Thaw *thaw = thaw_at(thaw_fp);
  thread->anchor = thaw_next_slice(thaw_fp);
  thaw->on_stack(thread);
  thaw->resume = way_back(thread);
  return &thaw->resume;
}

void execution_thaw(Thread *thread, const Object *frozen, void (*on_stack)(Thread *thread)) {
  Thaw thaw; /* the stub reads no other argument, and clearing the image takes long */
  thaw.image.registers.general[0] = align_up(execution_frozen_bytes(frozen), FRAME_ALIGNMENT);
  thaw.image.method = (Method *)stubs.thaw;
  thaw.image.stack_bytes = 0;
  thaw.next = frozen;
  thaw.on_stack = on_stack;
  execution_call_image(thread, &thaw.image);
}

/* Above the frames comes a frame like that of stubs.call_java, with no older Java frames. */
void *execution_view_frozen(const Object *frozen, char **anchor) {
  size_t size_bytes = execution_frozen_bytes(frozen);
  char *view = checked_calloc(1, size_bytes + sizeof(FrameLinks) - ENTRY_ANCHOR_OFFSET);
  char *end = view + size_bytes;
  *(FrameLinks *)end =
      (FrameLinks){end + sizeof(FrameLinks) - ENTRY_ANCHOR_OFFSET, stubs.call_java_return};
  *anchor = copy_slice(frozen, end);
  while ((frozen = array_get(frozen, SLICE_OLDER))) copy_slice(frozen, end);
  return view;
}
