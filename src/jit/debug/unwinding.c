/* Unwinding under a debugger: reporting an exception and the frames that it ends, and ending a
 * frame early. All this is done in baseline frames, each while it is the newest. An optimized frame
 * that is concerned is deoptimized first. */
#include "counters/thread/events.h"
#include "jit/baseline/frame_locks.h"
#include "jit/debug/debug.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/records.h"
#include "runtime/agent_events.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/exception.h"
#include "runtime/threads/lock_graph.h"
#include "runtime/threads/monitor.h"

/* ---- Reporting a throw ---- */

/* A class that fails to load catches nothing here. The unwinder throws that error in its turn. */
static bool catches(Thread *thread, const JavaFrame *frame, Handler handler,
                    const Object *exception) {
  if (frame->bci < handler.start || frame->bci >= handler.end) return false;
  if (!handler.catch_type) return true;
  const Class *class = resolve_class(thread, method_pool(frame->method), handler.catch_type);
  exception_take(thread);
  return class && object_is_instance(exception, class);
}

/* Looks past native frames too, which may well let the exception through. */
static Method *find_catcher(Thread *thread, const Object *exception, Bci *target_bci) {
  DebugStack stack = debug_own_stack(thread);
  JavaFrame frame;
  for (bool more = debug_find_frame(&stack, 0, &frame); more; more = frames_next(&frame)) {
    if (!debug_frame_has_bytecode(&frame)) continue;
    const Bytecode *code = &method_state(frame.method)->bytecode;
    for (uint32_t i = 0; i < code->handler_count; i++) {
      if (!catches(thread, &frame, bytecode_handler(code, i), exception)) continue;
      *target_bci = (Bci){bytecode_handler(code, i).target};
      return frame.method;
    }
  }
  return NULL;
}

void debug_report_throw(Thread *thread) {
  JavaFrame thrower;
  if (!agents_want(AGENT_EVENT_EXCEPTION) || thread->exception == thread->reported_exception ||
      debug_is_ending_frame(thread) || !frames_first(thread, &thrower))
    return;
  Object *exception = exception_take(thread);
  Bci handler = {0};
  Method *catcher = find_catcher(thread, exception, &handler);
  throw_object(thread, exception);
  agents_post_throw(thread, &thrower, catcher, handler);
  thread->reported_exception = exception;
}

/* ---- Ending a frame early ---- */

/* A frame whose locking is unbalanced has a list of its own. */
static void release_monitors(Thread *thread, const JavaFrame *frame) {
  if (method_state(frame->method)->checks_locks) {
    frame_locks_abandon(thread, frame);
    Object **lock = baseline_lock_slot(frame);
    if (lock && *lock) monitor_exit(thread, *lock);
    return;
  }
  for (uint32_t count = frame_lock_count(frame); count > 0 && thread->lock_top[-1]; count--)
    monitor_exit(thread, lock_entry_object(thread->lock_top[-1]));
}

static void leave_frame(Thread *thread, const JavaFrame *frame, uint32_t height) {
  release_monitors(thread, frame);
  events_pass(thread, frame->method, frame->bci); /* a counting run sees an instruction stopped */
  events_end_unwinding(thread);
  while (debug_take_pop(thread->debuggee, height)) continue;
  edits_drop(thread->debuggee, height);
}

/* As ireturn would (JVMS 6.5). */
static Value narrowed(Type type, Value value) {
  switch (type) {
  case TYPE_BOOLEAN: return int_value(value.i & 1);
  case TYPE_BYTE: return int_value((int8_t)value.i);
  case TYPE_CHAR: return int_value((uint16_t)value.i);
  case TYPE_SHORT: return int_value((int16_t)value.i);
  default: return value;
  }
}

static Resume force_return(Thread *thread, const JavaFrame *frame, uint32_t height) {
  Debuggee *debuggee = thread->debuggee;
  Type type = method_signature(frame->method)->result;
  Value result = long_value(0);
  edits_get(debuggee, height, EDIT_RESULT, &result);
  result = narrowed(type, result);
  exception_take(thread);
  debug_report_exit(thread, frame->method, height, &result);
  leave_frame(thread, frame, height);
  exception_take(thread);
  debuggee->ending = ENDING_NONE;
  debuggee->result_word = (uintptr_t)(type_on_stack(type) == TYPE_INT ? result.i : result.j);
  debuggee->float_result = result;
  return (Resume){frame->fp, frame->fp - frame->code->frame_bytes, stubs.return_forced};
}

/* The arguments are what the parameters hold now, as JVMTI's PopFrame specifies. */
static void save_argument(Debuggee *debuggee, const JavaFrame *frame, uint32_t height,
                          uint32_t slot, Type type) {
  Value value = *baseline_slot(frame, slot);
  if (type == TYPE_REFERENCE && !debug_holds_reference(frame, slot)) value.object = NULL;
  edits_put(debuggee, height - 1, EDIT_ARGUMENTS + slot, type, value);
}

static Resume pop_frame(Thread *thread, const JavaFrame *frame, uint32_t height) {
  Debuggee *debuggee = thread->debuggee;
  const Signature *signature = method_signature(frame->method);
  bool has_receiver = !method_is_static(frame->method);
  for (uint32_t i = 0, slot = 0; i < has_receiver + (uint32_t)signature->parameter_count; i++) {
    Type type = convention_type(signature, has_receiver, i);
    save_argument(debuggee, frame, height, slot, type);
    slot += type_slots(type);
  }
  leave_frame(thread, frame, height);
  throw_object(thread, thread->java_thread);
  debuggee->ending = ENDING_RECALL;
  debuggee->ending_height = height - 1;
  return (Resume){frame->fp, frame->fp, stubs.unwind};
}

static Resume call_again(Thread *thread, const JavaFrame *frame, uint32_t height) {
  if (!hooked_move_frame(frame)) fatal_no_memory("the code of a debugged method");
  const MethodState *state = method_state(frame->method);
  const Code *code = state->hooks->code;
  uint32_t first = state->bytecode.max_locals + code_site_at(code, frame_pc(frame))->stack_depth;
  uint32_t count = bytecode_stack_effect(&state->bytecode, frame->bci).pop_count;
  for (uint32_t i = 0; i < count; i++)
    edits_get(thread->debuggee, height, EDIT_ARGUMENTS + i, baseline_slot(frame, first + i));
  edits_drop(thread->debuggee, height);
  exception_take(thread);
  events_end_unwinding(thread);
  thread->debuggee->ending = ENDING_NONE;
  return (Resume){frame->fp, frame->fp - code->frame_bytes,
                  baseline_find_site(code, SITE_RESUME, (Bci){frame->bci})};
}

/* Whatever exception was on its way is dropped. */
static bool end_if_asked(Thread *thread, const JavaFrame *frame, uint32_t height, Resume *resume) {
  const Debuggee *debuggee = thread->debuggee;
  if (!debuggee->ending || debuggee->ending_height != height) return false;
  JavaFrame now; /* the request may have moved the frame */
  frames_first(thread, &now);
  ASSERT(now.fp == frame->fp, "the frame to end is not the newest");
  *resume = debuggee->ending == ENDING_RETURN ? force_return(thread, &now, height)
            : debuggee->ending == ENDING_POP  ? pop_frame(thread, &now, height)
                                              : call_again(thread, &now, height);
  return true;
}

/* ---- Frames that an exception meets ---- */

static bool unwind_baseline(Thread *thread, Resume *resume) {
  JavaFrame frame;
  frames_first(thread, &frame);
  bool is_inside = code_site_at(frame.code, frame_pc(&frame))->kind != SITE_OUTSIDE;
  uint32_t height = debug_own_height(thread), row = 0;
  if (!is_inside) { /* its entry has not been reported, and it holds no lock */
    if (thread->debuggee->ending_height == height) thread->debuggee->ending = ENDING_NONE;
    while (debug_take_pop(thread->debuggee, height)) continue;
    return false;
  }
  if (end_if_asked(thread, &frame, height, resume)) return true;
  if (frames_find_handler(thread, &frame, frame.method, (Bci){frame.bci}, &row) == UNWIND_CAUGHT) {
    thread->debuggee->has_caught = thread->hooks & HOOK_CATCHES && hooked_code_of(frame.method);
    return false;
  }
  debug_report_exit(thread, frame.method, height, NULL);
  return end_if_asked(thread, &frame, height, resume);
}

/* Frames in other code have had no request made of them. */
static bool is_concerned(const Thread *thread, const JavaFrame *frame) {
  if (thread->hooks & (HOOK_CALLS | HOOK_CATCHES | HOOK_SOON)) return true;
  if (frame->code->kind == CODE_OPTIMIZED) return frame_is_marked(frame);
  return method_state(frame->method)->hooks != NULL;
}

bool debug_unwind(Thread *thread, const JavaFrame *frame, Resume *resume) {
  if (!is_concerned(thread, frame)) return false;
  if (frame->code->kind == CODE_OPTIMIZED) {
    deoptimize_later(frame);
    *resume = (Resume){frame->fp, frame->fp - frame->code->frame_bytes, record_exit(frame->code)};
    return true;
  }
  if (frame->callee_fp != thread->anchor) {
    *resume = (Resume){frame->callee_fp, frame->callee_fp, stubs.unwind};
    return true;
  }
  bool has_resumed = unwind_baseline(thread, resume);
  debug_update_own_hooks(thread);
  return has_resumed;
}
