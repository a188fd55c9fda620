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
  a->top -= site_counts && site_counts->entered; /* it has pushed one for its call */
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

uint64_t *activation_adopt(Thread *thread, const CountPlan *plan, Bci bci) {
  CounterTable *table = &thread->counters->table;
  CountContext *body = counter_table_body(table, current_context(thread), plan);
  const CountedCall *call = plan_call_at(plan, bci);
  if (plan->holds_context)
    context_push(thread, call ? counter_table_account(table, body, call) : body);
  return plan_is_counted(plan) ? counter_table_counters(table, body, plan)->bank : NULL;
}

typedef struct ArrivedFrame {
  const SiteCounts *counts; /* of an optimized frame, with `flushes` */
  const FlushPlan *flushes;
  const CountPlan *plan; /* of any other, with `bci` */
  uint32_t bci;
  uint64_t **bank;
} ArrivedFrame;

static void adopt_frame(Thread *thread, const ArrivedFrame *frame) {
  if (!frame->counts) {
    uint64_t *bank = activation_adopt(thread, frame->plan, (Bci){frame->bci});
    if (frame->bank) *frame->bank = bank;
    return;
  }
  if (frame->bank) *frame->bank = thread_counters_find_flushes(thread, frame->flushes);
  if (frame->counts->entered)
    context_push(thread, pending_context(&thread->counters->table, current_context(thread),
                                         frame->counts->entered));
}

void activation_adopt_frames(Thread *thread, const char *end) {
  Scratch frames = {0};
  JavaFrame frame;
  ArrivedFrame next = {0};
  for (char *fp = thread->anchor;
       frames_find_site_counts(&frame, fp, &next.counts) && frame.fp < end; fp = frame.fp) {
    next.plan = next.counts ? NULL : plan_for(frame.method);
    next.bci = next.counts ? 0 : frame.bci;
    next.bank = frames_find_bank(&frame, &next.flushes);
    *(ArrivedFrame *)scratch_push(&frames, sizeof next) = next;
  }
  while (frames.count > 0) adopt_frame(thread, (const ArrivedFrame *)frames.items + --frames.count);
  free(frames.items);
}
