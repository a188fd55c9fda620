/* The list of a Debuggee's edits, and the heights by which they name frames. */
#include "jit/deopt/edits.h"

#include "runtime/objects/handles.h"
#include "runtime/threads/java_stack.h"

typedef struct FrameEdit {
  uint32_t height, slot;
  Value value;
  Handle object; /* in place of `value`, for a reference that is not null */
  struct FrameEdit *next;
} FrameEdit;

static void remove_edit(FrameEdit **link) {
  FrameEdit *edit = *link;
  *link = edit->next;
  if (edit->object) handle_delete(edit->object);
  free(edit);
}

static FrameEdit **find(FrameEdit *const *link, uint32_t height, uint32_t slot) {
  while (*link && ((*link)->height != height || (*link)->slot != slot)) link = &(*link)->next;
  return (FrameEdit **)link;
}

void edits_put(Debuggee *debuggee, uint32_t height, uint32_t slot, Type type, Value value) {
  FrameEdit **earlier = find(&debuggee->edits, height, slot);
  if (*earlier) remove_edit(earlier);
  FrameEdit *edit = checked_calloc(1, sizeof *edit);
  *edit = (FrameEdit){height, slot, value, .next = debuggee->edits};
  if (type == TYPE_REFERENCE && value.object) edit->object = handle_new_global(value.object);
  debuggee->edits = edit;
}

bool edits_get(const Debuggee *debuggee, uint32_t height, uint32_t slot, Value *value) {
  const FrameEdit *edit = *find(&debuggee->edits, height, slot);
  if (edit) *value = edit->object ? object_value(handle_get(edit->object)) : edit->value;
  return edit != NULL;
}

bool edits_exist_at(const Debuggee *debuggee, uint32_t height) {
  const FrameEdit *edit = debuggee->edits;
  while (edit && edit->height != height) edit = edit->next;
  return edit != NULL;
}

static void drop(Debuggee *debuggee, uint32_t height, uint32_t last_slot) {
  for (FrameEdit **link = &debuggee->edits; *link;) {
    if ((*link)->height >= height && (*link)->slot <= last_slot) {
      remove_edit(link);
    } else {
      link = &(*link)->next;
    }
  }
}

void edits_drop_applied(Debuggee *debuggee, uint32_t height) {
  drop(debuggee, height, EDIT_VIRTUALS);
}

void edits_drop(Debuggee *debuggee, uint32_t height) { drop(debuggee, height, UINT32_MAX); }

DebugStack debug_own_stack(Thread *thread) {
  JavaStack stack = java_stack_of_mounted(thread);
  return (DebugStack){thread->debuggee, thread, stack.anchor, .end = stack.end};
}

uint32_t debug_own_height(Thread *thread) {
  DebugStack stack = debug_own_stack(thread);
  return debug_frame_count(&stack) - 1;
}

uint32_t debug_frame_count(const DebugStack *stack) {
  uint32_t count = 0;
  JavaFrame frame;
  for (bool more = frames_first_between(stack->anchor, stack->end, &frame); more;
       more = frames_next(&frame))
    count++;
  return count - stack->hidden_count;
}
