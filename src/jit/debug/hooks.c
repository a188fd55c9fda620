/* What hooked code calls at a method's entry and before an instruction, and what a JNI call does
 * in their place. These find out what is to be reported. While an agent has the thread, it may ask
 * for anything, so the thread's hooks are read afresh after each report. */
#include "jit/debug/debug.h"
#include "runtime/class_loading.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/exception.h"
#include "runtime/thread_events.h"
#include "runtime/threads/safepoint.h"

/* Waits while the thread is suspended. False if the instruction is not to run after all: an
 * exception has been sent to the thread, or the frame is to end. */
static bool may_go_on(Thread *thread) {
  if (atomic_load(&thread->attention)) thread_serve_requests(thread);
  const Debuggee *debuggee = thread->debuggee;
  if (debuggee && debuggee->ending && debuggee->ending_height == debug_own_height(thread))
    throw_object(thread, thread->java_thread); /* see debug_is_ending_frame */
  return !exception_pending(thread);
}

/* The operand that is `slots_down` below the top of the stack, before the instruction. */
static Value operand(const JavaFrame *frame, uint32_t slots_down) {
  uint32_t depth = code_site_at(frame->code, frame_pc(frame))->stack_depth;
  return *baseline_slot(frame,
                        method_state(frame->method)->bytecode.max_locals + depth - slots_down);
}

/* ---- Steps ---- */

/* Whether the VM has called the newest frames to link an instruction of the frame that was being
 * stepped through. Debuggers expect to see class loaders and initializers run only for `new`. */
static bool is_in_linking(const Thread *thread, uint32_t frame_count) {
  JavaFrame frame;
  frames_first(thread, &frame);
  for (JavaFrame callee = frame; frame_count > 0 && frames_next(&frame); callee = frame) {
    frame_count--;
    if (debug_frame_has_bytecode(&frame) && debug_has_c_between(&frame, &callee) &&
        method_state(frame.method)->bytecode.bytes[frame.bci] != OP_new)
      return true;
  }
  return false;
}

static void report_step(Thread *thread, const JavaFrame *frame) {
  Debuggee *debuggee = thread->debuggee;
  uint32_t height = debug_own_height(thread);
  if (height > debuggee->step_height && is_in_linking(thread, height - debuggee->step_height))
    return;
  debuggee->step_height = height;
  agents_post_step(thread, frame->method, (Bci){frame->bci});
}

/* ---- Fields, handlers and returns ---- */

/* An error in linking is the one that the instruction would have thrown. */
static void report_field(Thread *thread, const JavaFrame *frame, const uint8_t *bytes) {
  Opcode opcode = bytes[frame->bci];
  Field *field =
      resolve_field(thread, frame->method, instruction_pool_index(bytes, frame->bci), opcode);
  if (!field || (field_is_static(field) && !class_initialize(thread, field->holder))) return;
  bool writes = opcode == OP_putfield || opcode == OP_putstatic;
  uint32_t value_slots = writes ? type_slots(field->type) : 0;
  Value value = writes ? operand(frame, value_slots) : long_value(0);
  Object *object = field_is_static(field) ? NULL : operand(frame, value_slots + 1).object;
  if (object || field_is_static(field))
    agents_post_field(thread, field, object, writes ? &value : NULL);
}

static void report_catch(Thread *thread, const JavaFrame *frame) {
  thread->debuggee->has_caught = false;
  debug_update_own_hooks(thread);
  agents_post_catch(thread, frame->method, (Bci){frame->bci}, operand(frame, 1).object);
}

void debug_report_exit(Thread *thread, Method *method, uint32_t height, const Value *result) {
  if (thread->hooks & HOOK_CALLS) agents_post_exit(thread, method, result);
  if (!(thread->hooks & HOOK_POPS)) return;
  for (void *asker; (asker = debug_take_pop(thread->debuggee, height));)
    agents_post_pop(thread, asker, method, !result);
  debug_update_own_hooks(thread);
}

static void report_return(Thread *thread, const JavaFrame *frame) {
  uint32_t slot_count = type_slots(method_signature(frame->method)->result);
  Value result = slot_count ? operand(frame, slot_count) : long_value(0);
  uint32_t height = thread->hooks & (HOOK_POPS | HOOK_CALLS) ? debug_own_height(thread) : 0;
  debug_report_exit(thread, frame->method, height, &result);
}

/* ---- The hooks ---- */

void debug_at_entry(Thread *thread) {
  JavaFrame frame;
  frames_first(thread, &frame);
  agents_post_entry(thread, frame.method);
  may_go_on(thread);
}

void debug_at_instruction(Thread *thread) {
  JavaFrame frame;
  frames_first(thread, &frame);
  const MethodState *state = method_state(frame.method);
  const uint8_t *bytes = state->bytecode.bytes, *marks = &state->hooks->marks[frame.bci];
  if (thread->debuggee && thread->debuggee->has_caught) report_catch(thread, &frame);
  if (!may_go_on(thread)) return;
  if (thread->hooks & HOOK_STEPS) report_step(thread, &frame);
  if (!may_go_on(thread)) return;
  if (*marks & MARK_BREAKPOINT) agents_post_breakpoint(thread, frame.method, (Bci){frame.bci});
  if (!may_go_on(thread)) return;
  if (*marks & MARK_WATCH) report_field(thread, &frame, bytes);
  if (opcode_flags(bytes[frame.bci]) & OPCODE_RETURNS) report_return(thread, &frame);
  may_go_on(thread);
}

void debug_enter_native(Thread *thread, Method *method) {
  if (thread->hooks & HOOK_CALLS) agents_post_entry(thread, method);
}

void debug_leave_native(Thread *thread, Method *method, Value result) {
  if (exception_pending(thread)) debug_report_throw(thread);
  if (thread->hooks & HOOK_CALLS)
    agents_post_exit(thread, method, exception_pending(thread) ? NULL : &result);
}
