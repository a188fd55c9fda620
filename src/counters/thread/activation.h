/* A walk over a thread's activations that knows the context in which each one counts. */
#pragma once

#include "counters/thread/thread_counters.h"

typedef struct Activation {
  CountPlan *plan;
  uint32_t bci;
  CountContext *context; /* of its body */
  /* For the innermost activation of an optimized frame: what that owes, and to which context. */
  const PendingCount *pending;
  CountContext *base;

  /* The walk's own state. */
  JavaFrame frame;
  CounterTable *table;
  CountContext **top;
  const VmWork *work;
  const CallChain *chain;
} Activation;

/* From the newest to the oldest. `thread` is the caller's own, or is stopped. */
bool activation_first(const Thread *thread, Activation *activation);
bool activation_next(Activation *activation);

/* Finds the frame that called the one at `callee_fp`, passing over C. An optimized one has a
 * SiteCounts, which tells of all its activations at once, so only another's bci is filled in.
 * Implemented in jit/. */
bool frames_find_site_counts(JavaFrame *frame, char *callee_fp, const SiteCounts **site_counts);
