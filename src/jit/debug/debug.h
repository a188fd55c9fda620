/* What the files of jit/debug/ share, and what the stubs and the unwinder call in them. Together
 * they implement runtime/debugging.h. */
#pragma once

#include "jit/baseline/hooked.h"
#include "jit/deopt/edits.h"

/* ---- hooks.c: the runtime calls of hooked code ---- */

void debug_at_entry(Thread *thread);
void debug_at_instruction(Thread *thread);
/* Reports the end of the newest frame, which is at `height`. `result` is NULL for an exception. */
void debug_report_exit(Thread *thread, Method *method, uint32_t height, const Value *result);

/* ---- unwinding.c ---- */

/* Reports the pending exception as thrown in the newest frame, unless that has been done. */
void debug_report_throw(Thread *thread);
/* For each frame that the unwinder meets while the thread has hooks. True if it has filled
 * `resume`. Otherwise the frame is unwound as usual, though it may have moved to other code. */
bool debug_unwind(Thread *thread, const JavaFrame *frame, Resume *resume);

/* A frame that has to end early is unwound, with the thread's own java.lang.Thread standing in for
 * an exception. No handler ever sees that. */
static inline bool debug_is_ending_frame(const Thread *thread) {
  return thread->exception == thread->java_thread;
}

/* ---- debuggee.c ---- */

/* Has a stopped frame go on in hooked code, by way of deoptimization if it is optimized. */
void debug_hook_frame(const JavaFrame *frame);
/* Removes a request for the frame at `height`, and returns its asker; NULL if there is none. */
void *debug_take_pop(Debuggee *debuggee, uint32_t height);

/* ---- locals.c ---- */

/* Whether a local holds a reference, or null, on every path to the frame's instruction. */
bool debug_holds_reference(const JavaFrame *frame, uint32_t slot);

/* ---- Frames ---- */

/* Whether C code has called `callee`, which is the next newer activation than `caller`. */
static inline bool debug_has_c_between(const JavaFrame *caller, const JavaFrame *callee) {
  return caller->fp != callee->fp && caller->callee_fp != callee->fp;
}

static inline bool debug_frame_has_bytecode(const JavaFrame *frame) {
  return frame->code->kind == CODE_BASELINE || frame->code->kind == CODE_OPTIMIZED;
}
