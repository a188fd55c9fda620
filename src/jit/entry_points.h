/* What the files directly in jit/ share. They implement runtime/execution.h and the C side of the
 * stubs, which have to know every kind of code. So no other folder of jit/ includes this. */
#pragma once

#include "jit/code/frames.h"

static inline bool is_called_from_c(const char *fp) {
  return ((const FrameLinks *)fp)->pc == stubs.call_java_return;
}

/* Follows the callers of the frame at `fp`, to the one that C has called. */
static inline char *frames_oldest_fp(char *fp) {
  while (!is_called_from_c(fp)) fp = ((const FrameLinks *)fp)->fp;
  return fp;
}

/* Sets `frame` to the whole frame, not its innermost activation, that called the one at
 * `callee_fp`. False if C called it. */
bool frames_find_caller(JavaFrame *frame, char *callee_fp);
void frames_visit_references(const JavaFrame *frame, SlotVisitor *visit, void *context);

/* Runs stubs.call_java, with all that a passage from C into Java needs. */
void execution_call_image(Thread *thread, CallImage *image);

void stubs_generate(void);
/* The C function behind a runtime call. */
const void *stubs_function(RuntimeCall call);
/* For the unwind stub: finds where the pending exception lands. */
void frames_unwind(Thread *thread, Resume *resume);
/* Emits the body of stubs.trap, which optimized code calls for every slow path.
 * Returns the place from which it restores the registers and returns. */
Label trap_generate_stub(Masm *m, Label unwind);
/* Whether `pc`, which has faulted, is in the access that the next site records: a null check or, at
 * any address, an access to memory outside the heap. Any other fault is a bug of the compiler. */
bool trap_expects_fault(const Code *code, const Site *site, const void *pc, bool is_of_null);
