/* What a debugger asks of one stopped thread: reports of its steps and calls, notice of a frame's
 * end, and that a frame end early. Each request is noted in the thread's Debuggee, and the frames
 * concerned are moved to hooked code. The thread does the rest itself when it goes on. */
#include "jit/debug/debug.h"
#include "jit/deopt/deopt.h"
#include "runtime/threads/safepoint.h"

bool debug_find_frame(const DebugStack *stack, uint32_t depth, JavaFrame *frame) {
  bool found = frames_first_between(stack->anchor, stack->end, frame);
  for (depth += stack->hidden_count; found && depth > 0; depth--) found = frames_next(frame);
  return found;
}

void debug_hook_frame(const JavaFrame *frame) {
  if (frame->code->kind == CODE_OPTIMIZED) deoptimize_later(frame);
  if (frame->code->kind == CODE_BASELINE) hooked_move_frame(frame);
}

void debug_hook_newest_frame(Thread *thread) {
  JavaFrame frame;
  if (frames_first(thread, &frame)) debug_hook_frame(&frame);
}

/* ---- Hooks ---- */

static uint8_t hooks_of(const Debuggee *debuggee) {
  if (!debuggee) return 0;
  return debuggee->reports | (debuggee->pops.count ? HOOK_POPS : 0) |
         (debuggee->edits ? HOOK_EDITS : 0) |
         (debuggee->has_caught || debuggee->ending ? HOOK_SOON : 0);
}

/* A stack limit that is too high is lowered by the next poll. */
static void update_hooks(const DebugStack *stack) {
  Thread *runner = stack->runner;
  if (!runner) return;
  runner->debuggee = stack->debuggee;
  runner->hooks = hooks_of(stack->debuggee);
  if (runner->hooks & HOOKS_EVERYWHERE) thread_request(runner, 0);
}

void debug_update_own_hooks(Thread *thread) {
  update_hooks(&(DebugStack){.debuggee = thread->debuggee, .runner = thread});
}

static AwaitedPop *pops_end(const Debuggee *debuggee) {
  return (AwaitedPop *)debuggee->pops.items + debuggee->pops.count;
}

bool debug_is_pop_awaited(const Debuggee *debuggee, uint32_t height) {
  for (const AwaitedPop *pop = debuggee->pops.items; pop < pops_end(debuggee); pop++)
    if (pop->height == height) return true;
  return false;
}

static bool must_be_hooked(const Debuggee *debuggee, const JavaFrame *frame, uint32_t height) {
  if (method_is_marked(frame->method)) return true;
  if (!debuggee) return false;
  return debuggee->reports & HOOKS_EVERYWHERE || debug_is_pop_awaited(debuggee, height) ||
         (debuggee->ending && height == debuggee->ending_height) ||
         (frame->code->kind == CODE_OPTIMIZED && edits_exist_at(debuggee, height));
}

void debug_refresh(const DebugStack *stack) {
  update_hooks(stack);
  if (stack->is_copy) return;
  uint32_t height = hooks_of(stack->debuggee) ? debug_frame_count(stack) : 0;
  JavaFrame frame;
  for (bool more = debug_find_frame(stack, 0, &frame); more; more = frames_next(&frame))
    if (must_be_hooked(stack->debuggee, &frame, --height)) debug_hook_frame(&frame);
}

/* A walk would bring all of a continuation's frames back from the heap, so it is not made in vain.
 */
void debug_refresh_own(Thread *thread) {
  if (!thread->hooks && !hooked_code_exists) return;
  DebugStack stack = debug_own_stack(thread);
  debug_refresh(&stack);
}

void debug_release(Debuggee *debuggee) {
  edits_drop(debuggee, 0);
  free(debuggee->pops.items);
  *debuggee = (Debuggee){0};
}

/* ---- Awaiting a frame's end ---- */

DebugOutcome debug_await_pop(const DebugStack *stack, uint32_t depth, void *asker) {
  JavaFrame frame;
  if (!debug_find_frame(stack, depth, &frame)) return DEBUG_NO_FRAME;
  if (!debug_frame_has_bytecode(&frame)) return DEBUG_OPAQUE;
  Debuggee *debuggee = stack->debuggee;
  AwaitedPop wanted = {debug_frame_count(stack) - 1 - depth, asker};
  for (const AwaitedPop *pop = debuggee->pops.items; pop < pops_end(debuggee); pop++)
    if (pop->height == wanted.height && pop->asker == asker) return DEBUG_DUPLICATE;
  *(AwaitedPop *)scratch_push(&debuggee->pops, sizeof wanted) = wanted;
  debug_refresh(stack);
  return DEBUG_DONE;
}

static void remove_pop(Debuggee *debuggee, AwaitedPop *pop) {
  debuggee->pops.count--;
  *pop = *pops_end(debuggee);
}

void debug_forget_pops(const DebugStack *stack, const void *asker) {
  for (uint32_t i = stack->debuggee->pops.count; i-- > 0;) {
    AwaitedPop *pop = (AwaitedPop *)stack->debuggee->pops.items + i;
    if (pop->asker == asker) remove_pop(stack->debuggee, pop);
  }
  update_hooks(stack);
}

/* A request for a greater height was made too late, while its frame's end was being reported. */
void *debug_take_pop(Debuggee *debuggee, uint32_t height) {
  for (uint32_t i = debuggee->pops.count; i-- > 0;) {
    AwaitedPop *pop = (AwaitedPop *)debuggee->pops.items + i, taken = *pop;
    if (taken.height >= height) remove_pop(debuggee, pop);
    if (taken.height == height) return taken.asker;
  }
  return NULL;
}

/* ---- Ending a frame early ---- */

static DebugOutcome find_frame_to_end(const DebugStack *stack, JavaFrame *frame) {
  if (!debug_find_frame(stack, 0, frame)) return DEBUG_NO_FRAME;
  if (!stack->runner || !debug_frame_has_bytecode(frame)) return DEBUG_OPAQUE;
  return stack->debuggee->ending ? DEBUG_DUPLICATE : DEBUG_DONE;
}

static void ask_to_end(const DebugStack *stack, Ending ending) {
  stack->debuggee->ending = (uint8_t)ending;
  stack->debuggee->ending_height = debug_frame_count(stack) - 1;
  debug_refresh(stack);
}

/* The callee's parameters are all that is left of the call's operands. A method handle's linkTo
 * calls take one more, and the VM may call Java code from any instruction. */
static bool can_call_again(const JavaFrame *caller, const JavaFrame *callee) {
  if (!debug_frame_has_bytecode(caller) || debug_has_c_between(caller, callee)) return false;
  const Bytecode *code = &method_state(caller->method)->bytecode;
  if (!(opcode_flags(code->bytes[caller->bci]) & OPCODE_INVOKES)) return false;
  uint32_t slot_count = method_signature(callee->method)->slot_count;
  return bytecode_stack_effect(code, caller->bci).pop_count <=
         slot_count + !method_is_static(callee->method);
}

DebugOutcome debug_pop_frame(const DebugStack *stack) {
  JavaFrame frame;
  DebugOutcome outcome = find_frame_to_end(stack, &frame);
  if (outcome) return outcome;
  JavaFrame caller = frame;
  if (!frames_next(&caller)) return DEBUG_NO_FRAME;
  if (!can_call_again(&caller, &frame)) return DEBUG_OPAQUE;
  ask_to_end(stack, ENDING_POP);
  return DEBUG_DONE;
}

DebugOutcome debug_force_return(const DebugStack *stack, Type type, Value result) {
  JavaFrame frame;
  DebugOutcome outcome = find_frame_to_end(stack, &frame);
  if (outcome) return outcome;
  if (type != type_on_stack(method_signature(frame.method)->result)) return DEBUG_WRONG_TYPE;
  edits_put(stack->debuggee, debug_frame_count(stack) - 1, EDIT_RESULT, type, result);
  ask_to_end(stack, ENDING_RETURN);
  return DEBUG_DONE;
}
