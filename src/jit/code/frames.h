/* The interface through which Java frames are walked, traced and unwound. Only the compiler that
 * made a frame knows what it holds, so each kind of code supplies a FrameModel. A frame is read
 * only by its own thread, or while that thread is stopped. */
#pragma once

#include "jit/code/code.h"
#include "jit/code/stubs.h"
#include "runtime/execution.h"

/* What every frame pointer points at. */
typedef struct FrameLinks {
  char *fp; /* the caller's */
  const void *pc;
} FrameLinks;

/* Watermarks divide a deep stack for the collector: see runtime/stack_part.h. */
static inline bool is_watermark(const char *fp) {
  return ((const FrameLinks *)fp)->pc == stubs.watermark;
}

/* The frames of `newer` that are older than the one at `fp` become a part of their own. */
StackPart *watermark_set(StackPart *newer, char *fp);
void watermark_lift(char *fp);

/* Any collection may set a watermark, even in a frame that a walk has already found. */
static inline FrameLinks *real_links(char *fp) {
  if (UNLIKELY(is_watermark(fp))) watermark_lift(fp);
  return (FrameLinks *)fp;
}

/* The return address at which the frame will continue. */
static inline const void *frame_pc(const JavaFrame *frame) {
  return real_links(frame->callee_fp)->pc;
}

typedef enum Unwinding {
  UNWIND_PASSED, /* the frame has given up its lock, and is finished */
  UNWIND_CAUGHT,
  UNWIND_AGAIN, /* deciding needs Java code, so ask again when it is the newest frame */
} Unwinding;

/* Called for a word of a frame that holds a reference or null. */
typedef void SlotVisitor(Object **slot, void *context);

/* The operations on one kind of frame. One that has nothing to do is NULL. */
typedef struct FrameModel {
  /* Sets the method, bci and scope of the innermost activation. */
  void (*describe)(JavaFrame *frame);
  /* Moves to the activation into which this one was inlined, if there is one. */
  bool (*leave_scope)(JavaFrame *frame);
  Object *(*local_object)(const JavaFrame *frame, uint32_t local);
  void (*visit_references)(const JavaFrame *frame, SlotVisitor *visit, void *context);
  /* If it catches the pending exception, it takes it and fills `resume`. */
  Unwinding (*unwind)(Thread *thread, const JavaFrame *frame, Resume *resume);
} FrameModel;

/* Finds the method's handler for the pending exception at `bci`, and sets `index` to its row. */
Unwinding frames_find_handler(Thread *thread, const JavaFrame *frame, const Method *method, Bci bci,
                              uint32_t *index);

typedef struct Instruction {
  Method *method;
  uint32_t bci;
  Opcode opcode;
  uint32_t pool_index; /* if it has one */
} Instruction;

/* The instruction at which the newest Java frame is stopped. That frame must not be native. */
Instruction frames_current_instruction(const Thread *thread);
