/* Walks a thread's method activations, inlined ones too, and finds each one's context: the set of
 * counters that it adds to. It follows the thread's stack of contexts (thread_counters.h) down in
 * step with the frames. It only reads the frames, and never collects or throws. */
#pragma once

#include "counters/thread/thread_counters.h"

typedef struct Activation {
  CountPlan *plan;
  uint32_t bci;
  CountContext *context; /* current while its body runs; see activation_counters */
  /* For the innermost activation of an optimized frame: the additions to counters that its code has
   * put off, and the context of the frame's caller, to which they are relative. */
  const PendingCount *pending;
  CountContext *base;

  /* The walk's own state. */
  JavaFrame frame;
  CounterTable *table;
  CountContext **top;
  const VmWork *work;
  const CallChain *chain;
} Activation;

/* These go from the newest activation to the oldest, and return false at the end. `thread` is the
 * caller's own, or is stopped. */
bool activation_first(const Thread *thread, Activation *activation);
bool activation_next(Activation *activation);
/* The context whose bank has the activation's slots. */
static inline CountContext *activation_counters(const Activation *a) {
  return counter_table_counters(a->table, a->context, a->plan);
}

/* For a baseline frame that did not begin by a call on this thread: pushes what its code would have
 * by `bci`. Returns the bank that the frame is to keep. */
uint64_t *activation_adopt(Thread *thread, const CountPlan *plan, Bci bci);
/* Does the like for all the caller's frames below `end`, which have come from another thread. */
void activation_adopt_frames(Thread *thread, const char *end);

/* Finds the Java frame that called the one at `callee_fp`, passing over C frames. For an optimized
 * frame it gives the SiteCounts, which describe all its activations. For any other it gives NULL
 * and fills in `frame->bci`. Only jit/ can decode frames, so it implements this. */
bool frames_find_site_counts(JavaFrame *frame, char *callee_fp, const SiteCounts **site_counts);
/* Returns the word in which the frame keeps its bank, or NULL. For an optimized frame it also says
 * which counters those are. */
uint64_t **frames_find_bank(const JavaFrame *frame, const FlushPlan **flushes);
