/* Why optimized code deoptimizes, and the record of the speculations that have failed, so that they
 * are not made again. A failure is recorded in the method that has the instruction, and holds
 * wherever that is inlined. Records are added without a lock, and never removed. */
#pragma once

#include "jit/code/method_state.h"

/* The reasons to deoptimize, each with the words that -Xtally:stats and print=tiers show. */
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
  X(THROWN_FROM_LOCK, "a throw out of a synchronized method")      \
  X(FAULT, "a fault in memory outside the heap")                   \
  X(MONITOR, "a lock that is not held")                            \
  X(INVALIDATED, "code that was invalidated while it was running") \
  X(QUANTUM, "the end of a thread's quantum")                      \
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

/* Where in its instruction a rebuilt baseline frame continues. */
typedef enum ResumeMode {
  RESUME_AT,    /* the instruction at `bci`, which may be any, has yet to start */
  RESUME_AFTER, /* it is under way, with its operands popped; its result is still to be pushed */
  RESUME_ENTRY, /* the method has just been called: no handler applies, and no lock is held */
} ResumeMode;

/* An entry in a MethodState's list of failed speculations, which only grows, at its head. */
typedef struct Failure {
  struct Failure *next;
  uint16_t bci;
  uint8_t reason; /* a DeoptReason */
} Failure;

/* Never waits for a safepoint. For DEOPT_EXCEPTION, `bci` is where a handler starts.
 * For DEOPT_THROWN_FROM_LOCK it is 0. */
void speculation_note_failure(const Method *method, Bci bci, DeoptReason reason);
bool speculation_has_failed(const MethodState *state, Bci bci, DeoptReason reason);
/* The number of the method's instructions that have failed for this reason. */
uint32_t speculation_failure_count(const MethodState *state, DeoptReason reason);
