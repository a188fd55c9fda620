/* What all kinds of frame share: watermarks, the current instruction, and the search for a handler.
 */
#include "jit/code/frames.h"

#include "jit/code/method_state.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/exception.h"

_Static_assert(offsetof(StackPart, fp) == offsetof(FrameLinks, fp) &&
                   offsetof(StackPart, pc) == offsetof(FrameLinks, pc),
               "a part starts with links");

StackPart *watermark_set(StackPart *newer, char *fp) {
  FrameLinks *links = (FrameLinks *)fp;
  StackPart *part = checked_calloc(1, sizeof *part);
  *part = (StackPart){.fp = links->fp, .pc = links->pc, .watermark = fp, .older = newer->older};
  *links = (FrameLinks){(char *)part, stubs.watermark};
  newer->older = part;
  return part;
}

void watermark_lift(char *fp) {
  FrameLinks *links = (FrameLinks *)fp;
  StackPart *part = (StackPart *)links->fp;
  *links = (FrameLinks){part->fp, part->pc};
  part->watermark = NULL;
}

Instruction frames_current_instruction(const Thread *thread) {
  JavaFrame frame;
  bool found = frames_first(thread, &frame);
  ASSERT(found && frame.method->state, "no bytecode is running");
  const uint8_t *bytes = method_state(frame.method)->bytecode.bytes;
  Opcode opcode = bytes[frame.bci];
  uint32_t index =
      opcode_flags(opcode) & OPCODE_POOL ? instruction_pool_index(bytes, frame.bci) : 0;
  return (Instruction){frame.method, frame.bci, opcode, index};
}

/* An error in resolving the class takes the place of the pending exception. */
static Class *resolve_catch_type(Thread *thread, Class *from, uint32_t index) {
  Object *exception = exception_take(thread);
  Class *class = resolve_class(thread, from, index);
  if (class) throw_object(thread, exception);
  return class;
}

Unwinding frames_find_handler(Thread *thread, const JavaFrame *frame, const Method *method, Bci bci,
                              uint32_t *index) {
  const Bytecode *code = &method_state(method)->bytecode;
  for (*index = 0; *index < code->handler_count; ++*index) {
    Handler handler = bytecode_handler(code, *index);
    if (bci.value < handler.start || bci.value >= handler.end) continue;
    if (!handler.catch_type) return UNWIND_CAUGHT;
    Class *class = resolve_class_now(method_pool(method), handler.catch_type);
    if (!class) {
      /* Loading the class would fail while frames that overflowed the stack are still on it. */
      if (frame->callee_fp != thread->anchor) return UNWIND_AGAIN; /* it is not the newest frame */
      class = resolve_catch_type(thread, method_pool(method), handler.catch_type);
    }
    if (class && object_is_instance(thread->exception, class)) return UNWIND_CAUGHT;
  }
  return UNWIND_PASSED;
}
