/* Walks a thread's method activations, and in step its stack of contexts, to find the set of
 * counters that each adds to. A baseline frame has pushed a context if its plan `holds_context`. An
 * optimized frame has pushed at most one, for a call; its `chain` lists its inlined activations. */
#include "counters/thread/activation.h"

static bool describe_activation(Activation *a) {
  a->plan = a->chain ? a->chain->plan : plan_for(a->frame.method);
  a->base = *a->top;
  a->context = pending_context(a->table, a->base, a->chain);
  return true;
}

static bool enter_frame(Activation *a, char *callee_fp) {
  const SiteCounts *site_counts;
  if (!frames_find_site_counts(&a->frame, callee_fp, &site_counts)) return false;
  for (; a->work && a->work->anchor == a->frame.callee_fp; a->work = a->work->older)
    a->top = a->work->context_top; /* skips the contexts of a call that the VM made from here */
  a->top -= site_counts && site_counts->has_entered; /* it has pushed one for its call */
  a->chain = site_counts ? site_counts->chain : NULL;
  a->pending = site_counts ? site_counts->pending : NULL; /* counts that it has yet to add */
  a->bci = site_counts ? site_counts->bci : a->frame.bci;
  return describe_activation(a);
}

bool activation_first(const Thread *thread, Activation *a) {
  a->table = &thread->counters->table;
  a->top = thread->context_top;
  a->work = thread->counters->vm_work; /* the calls of Java that the VM has made for its own work */
  return enter_frame(a, thread->anchor); /* the frame by which the thread last left Java */
}

bool activation_next(Activation *a) {
  if (!a->chain) a->top -= a->plan->holds_context;
  if (!a->chain || !a->chain->caller) return enter_frame(a, a->frame.fp);
  a->bci = a->chain->call_bci;
  a->chain = a->chain->caller;
  a->pending = NULL;
  return describe_activation(a);
}

/* What a frame has pushed: the context of a chain of inlined calls, or of a method's body. */
typedef struct Push {
  const CallChain *chain;
  const CountPlan *plan;
} Push;

void activation_push_contexts(Thread *thread, const char *end) {
  Scratch pushes = {0};
  JavaFrame frame;
  const SiteCounts *counts;
  for (char *fp = thread->anchor; frames_find_site_counts(&frame, fp, &counts) && frame.fp < end;
       fp = frame.fp) {
    const CountPlan *plan = counts ? NULL : plan_for(frame.method);
    if (counts ? counts->has_entered : plan->holds_context)
      *(Push *)scratch_push(&pushes, sizeof(Push)) = (Push){counts ? counts->chain : NULL, plan};
  }
  CounterTable *table = &thread->counters->table;
  while (pushes.count > 0) {
    Push push = ((const Push *)pushes.items)[--pushes.count];
    CountContext *caller = current_context(thread);
    context_push(thread, push.chain ? pending_context(table, caller, push.chain)
                                    : counter_table_body(table, caller, push.plan));
  }
  free(pushes.items);
}
