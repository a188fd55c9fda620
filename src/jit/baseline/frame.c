/* The FrameModel of baseline code: finding a frame's bci, tracing its references and unwinding it.
 * The code's table has the offset of each exception handler. A Site is where a frame can stop. */
#include "counters/thread/events.h"
#include "jit/baseline/frame_locks.h"
#include "jit/baseline/hooked.h"
#include "jit/profile/speculation.h"
#include "runtime/exception.h"
#include "runtime/threads/monitor.h"

static const Site *site_of(const JavaFrame *frame) {
  return code_site_at(frame->code, frame_pc(frame));
}

static Object **slot_of(const JavaFrame *frame, uint32_t slot) {
  return &baseline_slot(frame, slot)->object;
}

static void describe(JavaFrame *frame) { frame->bci = site_of(frame)->bci; }

static Object *local_object(const JavaFrame *frame, uint32_t local) {
  return *slot_of(frame, local);
}

static void visit_references(const JavaFrame *frame, SlotVisitor *visit, void *context) {
  const Method *method = frame->method;
  MethodState *state = method_state(method);
  const Bytecode *code = &state->bytecode;
  ClassFileError error;
  const RefMaps *maps = method_maps(method, state, &error);
  if (!maps) fatal("%s has no reference maps: %s", method_full_name(method).text, error.message);

  const Site *site = site_of(frame);
  uint64_t bits[(code->max_locals + code->max_stack) / 64 + 1];
  refmap_resolve(maps, (Bci){site->bci},
                 (const uint32_t *)(frame->fp + baseline_jsr_offset(method, state, 0)), bits);
  uint32_t stored_count = code->max_locals + site->stack_depth;
  for (uint32_t first = 0; first < stored_count; first += 64) {
    for (uint64_t word = bits[first / 64]; word; word &= word - 1) {
      uint32_t slot = first + (uint32_t)__builtin_ctzll(word);
      if (slot < stored_count) visit(slot_of(frame, slot), context);
    }
  }
  if (baseline_lock_slot(frame)) visit(baseline_lock_slot(frame), context);
}

static Unwinding unwind(Thread *thread, const JavaFrame *frame, Resume *resume) {
  const MethodState *state = method_state(frame->method);
  const Bytecode *bytecode = &state->bytecode;
  Object **lock = baseline_lock_slot(frame); /* NULL unless the method is synchronized */
  if (bytecode->handler_count == 0 && !lock && !state->checks_locks && !thread->counters)
    return UNWIND_PASSED;
  const Site *site = site_of(frame);
  bool is_inside = site->kind != SITE_OUTSIDE; /* in the body, where handlers and locks apply */
  uint32_t handler = 0;
  Unwinding outcome =
      is_inside ? frames_find_handler(thread, frame, frame->method, (Bci){site->bci}, &handler)
                : UNWIND_PASSED;
  if (outcome == UNWIND_CAUGHT) {
    events_catch(thread, frame->method, site->bci, bytecode_handler(bytecode, handler).target);
    const Code *code = hooked_code_if_wanted(thread, frame->method) ?: frame->code;
    speculation_note_failure(frame->method, (Bci){bytecode_handler(bytecode, handler).target},
                             DEOPT_EXCEPTION);
    thread->reported_exception = NULL;
    *slot_of(frame, bytecode->max_locals) = exception_take(thread);
    *resume = (Resume){frame->fp, frame->fp - code->frame_bytes,
                       code_address(code, ((const CodeOffset *)code_table(code))[handler])};
  } else if (outcome == UNWIND_PASSED) {
    if (is_inside && state->checks_locks && !frame_locks_are_balanced(thread, frame)) {
      if (frame->callee_fp != thread->anchor) return UNWIND_AGAIN; /* once it is the newest */
      frame_locks_abandon(thread, frame); /* frees the monitors that unbalanced code has left */
    }
    if (is_inside && lock && *lock) {
      speculation_note_failure(frame->method, (Bci){0}, DEOPT_THROWN_FROM_LOCK);
      monitor_exit(thread, *lock);
    }
    events_pass(thread, frame->method, site->bci); /* for a counting run */
  }
  return outcome;
}

/* A call's own site also serves the null check of its receiver. */
bool baseline_expects_fault(const Code *code, const Site *site) {
  if (site->kind != SITE_CALL) return site->kind == SITE_FAULT;
  Opcode opcode = method_state(code->method)->bytecode.bytes[site->bci];
  return opcode != OP_invokestatic && opcode != OP_invokedynamic;
}

const FrameModel baseline_frame_model = {.describe = describe,
                                         .local_object = local_object,
                                         .visit_references = visit_references,
                                         .unwind = unwind};
