/* Deoptimization replaces an optimized frame by the baseline frames that it stands for, and
 * on-stack replacement does the reverse. Both work from the records of records.h. A thread only
 * ever replaces its own newest frame; any other frame is marked, and replaced when control returns
 * to it. */
#pragma once

#include "jit/code/frames.h"

extern const FrameModel optimized_frame_model;

/* What takes the place of an optimized frame. The trap stub copies it to the stack. */
typedef struct FrameImage {
  Resume resume;
  Value result, float_result; /* for the registers of convention_result */
  uintptr_t size_bytes;
  Value words[]; /* from resume.sp up to the optimized frame's fp */
} FrameImage;

/* Sets aside the code space that deoptimizing any frame of `code` could need. If there is not that
 * much, the code must not run. */
bool deopt_reserve_room(const Code *code);

/* Marks the frame for deoptimization, by redirecting its return address. Its thread is the
 * caller's, or is stopped. Marking it twice is harmless. */
void deoptimize_later(const JavaFrame *frame);
/* For tiering_on_back_edge, whose baseline frame is at the loop for which `code` was compiled:
 * makes the frame go on in that code when the runtime call returns. */
void enter_osr(Thread *thread, const Code *code);

/* Builds the replacement of the newest frame, where any pending exception is then thrown. It may
 * collect. The image holds references that no collection finds, and lasts until the next call. */
const FrameImage *deoptimize(Thread *thread, const JavaFrame *frame);

/* What it takes to allocate a virtual object. */
typedef struct VirtualShape {
  Class *class;
  int32_t length;
} VirtualShape;

/* For a debugger: makes the new objects in the Object[] `objects` into the stopped frame's virtual
 * ones. If it is NULL or they don't fit, this lists their VirtualShapes instead, and is false. */
bool deopt_fill_virtuals(const JavaFrame *frame, Object *objects, Scratch *shapes);
