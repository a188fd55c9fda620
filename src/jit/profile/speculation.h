/* The guesses of optimized code that have proved wrong, so that they are not made again. They
 * belong to the method whose instruction it was, wherever that had been inlined. */
#pragma once

#include "jit/code/method_state.h"

/* What optimized code took for granted, when it has to leave for the baseline. */
#define DEOPT_REASONS(X)                                           \
  X(UNREACHED, "an edge that had never been taken")                \
  X(UNLINKED, "an instruction that had never been linked")         \
  X(NULL_CHECK, "a null")                                          \
  X(BOUNDS, "an index or length out of range")                     \
  X(DIVISION, "a zero divisor")                                    \
  X(CAST, "a failed cast or array store")                          \
  X(RECEIVER, "a class that the profile did not have")             \
  X(INTRINSIC, "a case that an intrinsic leaves to Java")          \
  X(HOISTED, "a check that was moved out of its loop")             \
  X(EXCEPTION, "an exception that had never been caught")          \
  X(FAULT, "a fault in memory outside the heap")                   \
  X(MONITOR, "a lock that is not held")                            \
  X(INVALIDATED, "code that was invalidated while it was running") \
  X(STRESS, "-Xtally:deopt-stress")

typedef enum DeoptReason {
#define X(name, description) DEOPT_##name,
  DEOPT_REASONS(X)
#undef X
} DeoptReason;

/* The instruction to blame for a deoptimization. It need not be the one that resumes. */
typedef struct DeoptCause {
  MetaRef method;
  uint16_t bci;
  uint8_t reason; /* a DeoptReason */
} DeoptCause;

typedef enum ResumeMode {
  RESUME_AT,    /* the instruction at `bci`, which may be any, has yet to start */
  RESUME_AFTER, /* it is under way, with its operands popped; its result is still to be pushed */
  RESUME_ENTRY, /* the method has just been called: no handler applies, and no lock is held */
} ResumeMode;

/* Thread-safe; never waits for a safepoint. For DEOPT_EXCEPTION, `bci` is where a handler starts.
 */
void speculation_note_failure(const Method *method, Bci bci, DeoptReason reason);
bool speculation_has_failed(const MethodState *state, Bci bci, DeoptReason reason);
/* At how many of its instructions. */
uint32_t speculation_failure_count(const MethodState *state, DeoptReason reason);
