/* Walks, traces and unwinds optimized frames, and marks one for deoptimization by redirecting its
 * return address. A JavaFrame's `scope` is the offset of its activation's state in the records. */
#include "counters/thread/events.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/records.h"

static bool enter_scope(JavaFrame *frame, uint32_t state) {
  if (!state) return false;
  StateRecord record = record_of_state(frame->code, state);
  frame->scope = state;
  frame->method = record.method;
  frame->bci = record.bci;
  return true;
}

static void describe(JavaFrame *frame) { enter_scope(frame, record_of_site(frame).state); }

static bool leave_scope(JavaFrame *frame) {
  return enter_scope(frame, record_of_state(frame->code, frame->scope).caller);
}

static Object *local_object(const JavaFrame *frame, uint32_t local) {
  ValueReader reader = {frame, record_of_state(frame->code, frame->scope).locations, NULL, 0};
  for (; local > 0; local--) record_value(&reader);
  return record_value(&reader).object;
}

static void visit_references(const JavaFrame *frame, SlotVisitor *visit, void *context) {
  const uint8_t *next = record_of_site(frame).references;
  FOR_EACH_REG(reg, record_number(&next)) {
    visit(&frame_registers(frame)->regs[reg].object, context);
  }
  for (uint64_t count = record_number(&next); count > 0; count--)
    visit((Object **)frame->fp + unzigzag(record_number(&next)), context);
}

static void save_pc(const JavaFrame *frame) {
  if (frame_is_marked(frame)) return;
  *(const void **)(frame->fp + record_table(frame->code)->saved_pc_offset) = frame_pc(frame);
}

void deoptimize_later(const JavaFrame *frame) {
  save_pc(frame);
  real_links(frame->callee_fp)->pc = record_exit(frame->code);
}

/* Whether any inlined activation has a handler for the pending exception, or holds a lock. */
static Unwinding ask_activations(Thread *thread, const JavaFrame *frame, uint32_t state) {
  while (state) {
    StateRecord record = record_of_state(frame->code, state);
    state = record.caller;
    if (record.resume == RESUME_ENTRY) continue; /* its body has not begun */
    if (record.method->access & ACC_SYNCHRONIZED) return UNWIND_CAUGHT;
    uint32_t handler = 0;
    Unwinding outcome =
        frames_find_handler(thread, frame, record.method, (Bci){record.bci}, &handler);
    if (outcome != UNWIND_PASSED) return outcome;
  }
  return UNWIND_PASSED;
}

/* The exception stays pending, for the handler or the deoptimizer to take. */
static Unwinding unwind(Thread *thread, const JavaFrame *frame, Resume *resume) {
  const Code *code = frame->code;
  SiteRecord site = record_of_site(frame);
  *resume = (Resume){frame->fp, frame->fp - code->frame_bytes, record_exit(code)};
  if (site.action == ACTION_CATCHING_CALL && !frame_is_marked(frame)) {
    resume->pc = code_address(code, site.handler_offset); /* this code has compiled the handler */
    events_catch_optimized(thread, site.site_counts);
    return UNWIND_CAUGHT;
  }
  Unwinding outcome = ask_activations(thread, frame, site.state);
  if (outcome == UNWIND_CAUGHT) save_pc(frame); /* it resumes at the exit, to deoptimize */
  if (outcome == UNWIND_PASSED) events_pass_optimized(thread, site.site_counts);
  return outcome;
}

const FrameModel optimized_frame_model = {.describe = describe,
                                          .leave_scope = leave_scope,
                                          .local_object = local_object,
                                          .visit_references = visit_references,
                                          .unwind = unwind};

/* The code starts by making the baseline's frame its own, with the locals where they are. */
void enter_osr(Thread *thread, const Code *code) {
  events_enter_optimized(thread, code->method);
  ((FrameLinks *)thread->anchor)->pc = code->instructions;
}
