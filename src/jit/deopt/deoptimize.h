#pragma once

#include "jit/deopt/deopt.h"
#include "jit/deopt/records.h"

/* For the newest frame, which has trapped. A pending exception is thrown in the new frames. The
 * image holds references that no collection would find, and lasts until the next call. */
const FrameImage *deoptimize(Thread *thread, const JavaFrame *frame, Cause cause);

/* Names the instruction where the frame's innermost activation is. */
static inline Cause cause_in(const JavaFrame *frame, DeoptReason reason) {
  return (Cause){meta_ref(frame->method), (uint16_t)frame->bci, reason};
}
