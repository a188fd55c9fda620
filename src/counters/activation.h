/* A walk over a thread's activations that knows the context in which each one counts. */
#pragma once

#include "counters/activity.h"

typedef struct Activation {
  JavaFrame frame;
  CountPlan *plan;
  Context *context; /* of its body */
  /* For the innermost activation of an optimized frame: what that owes, and to which context. */
  const Debt *owed;
  Context *base;

  /* The walk's own state. */
  Ledger *ledger;
  Context **top;
  const VmWork *work;
  const CallChain *chain;
} Activation;

/* From the newest to the oldest. `thread` is the caller's own, or is stopped. */
bool activation_first(const Thread *thread, Activation *activation);
bool activation_next(Activation *activation);
