/* Walking and unwinding Java frames. What a frame holds is known only to the maker of its code, who
 * supplies a FrameModel. */
#pragma once

#include "jit/code/code.h"
#include "jit/code/stubs.h"
#include "runtime/execution.h"

/* What every frame pointer points at. */
typedef struct FrameLinks {
  char *fp; /* the caller's */
  const void *pc;
} FrameLinks;

/* Where the frame will go on. */
static inline const void *frame_pc(const JavaFrame *frame) {
  return ((const FrameLinks *)frame->callee_fp)->pc;
}

typedef enum Unwinding {
  UNWIND_PASSED, /* the frame has given up its lock, and is finished */
  UNWIND_CAUGHT,
  UNWIND_AGAIN, /* it has to run Java code to decide, so ask when it is the newest frame */
} Unwinding;

/* A function that is NULL has nothing to do. */
typedef struct FrameModel {
  /* Sets the method, bci and scope of the innermost activation. */
  void (*describe)(JavaFrame *frame);
  /* Moves to the activation into which this one was inlined, if there is one. */
  bool (*leave_scope)(JavaFrame *frame);
  Object *(*local_object)(const JavaFrame *frame, uint32_t local);
  void (*trace)(const JavaFrame *frame, Collection *collection);
  /* If it catches the pending exception, it takes it and fills `resume`. */
  Unwinding (*unwind)(Thread *thread, const JavaFrame *frame, Resume *resume);
} FrameModel;

/* Finds the handler in `code` for the pending exception at `bci`, and sets `index` if it is caught.
 */
Unwinding frames_find_handler(Thread *thread, const JavaFrame *frame, const Method *method, Bci bci,
                              uint32_t *index);

typedef struct Instruction {
  Method *method;
  uint32_t bci;
  Opcode opcode;
  uint32_t pool_index; /* if it has one */
} Instruction;

/* Where the newest Java frame is stopped. Its method has bytecode. */
Instruction frames_current_instruction(const Thread *thread);
