/* Optimized frames at run time: reading them, serving their traps, and replacing them with the
 * baseline frames that they stand for. */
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

/* Emits the body of stubs.trap. */
void trap_generate_stub(Masm *m);
/* Whether `pc`, which has faulted, is in the access that the next site records: a null check or, at
 * any address, an access to memory outside the heap. Any other fault is a bug of the compiler. */
bool trap_expects_fault(const Code *code, const Site *site, const void *pc, bool is_of_null);
