/* Fills the cache of frame layouts from the maps that a collection uses, subroutines included. */
#include "jit/frame_layouts.h"

#include "jit/code/method_state.h"
#include "jit/deopt/records.h"

#define TABLE_BYTES (sizeof(FrameLayout) << FRAME_LAYOUT_BITS)

/* The offsets of replaced entries are not reused, so the cache starts afresh at this many. */
enum { MAX_OFFSETS = 4096 };

void frame_layouts_create(Thread *thread) {
  thread->frame_layouts = checked_calloc(1, TABLE_BYTES);
}

void frame_layouts_forget(Thread *thread) {
  if (thread->frame_layouts) memset(thread->frame_layouts, 0, TABLE_BYTES);
  thread->frame_offsets.count = 0;
}

typedef struct Decoding {
  Scratch *offsets;
  const char *fp;
} Decoding;

static void note_reference(Object **slot, void *context) {
  const Decoding *decoding = context;
  *(int32_t *)scratch_push(decoding->offsets, sizeof(int32_t)) =
      (int32_t)((char *)slot - decoding->fp);
}

static bool has_stack_arguments(const Method *method) {
  const Signature *signature = method_signature(method);
  bool has_receiver = !method_is_static(method);
  ArgumentCursor cursor = {0};
  for (uint32_t i = 0; i < (uint32_t)signature->parameter_count + has_receiver; i++)
    convention_outgoing(&cursor, convention_type(signature, has_receiver, i));
  return cursor.stack_count > 0;
}

/* A subroutine's map depends on its callers, and all marked frames return to the same address. */
static bool is_known_by_pc(const JavaFrame *frame) {
  if (frame->code->kind == CODE_BASELINE) return method_state(frame->method)->subroutine_count == 0;
  return frame->code->kind != CODE_OPTIMIZED || !frame_is_marked(frame);
}

void frame_layout_decode(Thread *thread, char *callee_fp, FrameLayout *out) {
  if (thread->frame_offsets.count > MAX_OFFSETS) frame_layouts_forget(thread);
  JavaFrame frame;
  frames_find_caller(&frame, callee_fp);
  uint32_t first_offset = thread->frame_offsets.count;
  frames_visit_references(&frame, note_reference, &(Decoding){&thread->frame_offsets, frame.fp});
  const Class *pool = method_pool(frame.method);
  *out = (FrameLayout){.pc = is_known_by_pc(&frame) ? meta_ref(frame_pc(&frame)) : 0,
                       .first_offset = first_offset,
                       .offset_count = thread->frame_offsets.count - first_offset,
                       .has_stack_arguments = has_stack_arguments(frame.method),
                       .unloadable = pool->lifetime->is_immortal ? NULL : pool,
                       .optimized =
                           frame.code->kind == CODE_OPTIMIZED ? optimized_of(frame.code) : NULL};
}
