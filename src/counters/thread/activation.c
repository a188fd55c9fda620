#include "counters/thread/activation.h"

static bool arrive(Activation *a) {
  a->plan = a->chain ? a->chain->plan : plan_for(a->frame.method);
  a->base = *a->top;
  a->context = debts_context(a->ledger, a->base, a->chain);
  return true;
}

static bool enter_frame(Activation *a, char *callee_fp) {
  const Standing *standing;
  if (!frames_find_standing(&a->frame, callee_fp, &standing)) return false;
  for (; a->work && a->work->anchor == a->frame.callee_fp; a->work = a->work->older) {
    a->top = a->work->context_top;
  }
  a->top -= standing && standing->has_entered;
  a->chain = standing ? standing->chain : NULL;
  a->owed = standing ? standing->owed : NULL;
  a->bci = standing ? standing->bci : a->frame.bci;
  return arrive(a);
}

bool activation_first(const Thread *thread, Activation *a) {
  a->ledger = &thread->activity->ledger;
  a->top = thread->context_top;
  a->work = thread->activity->vm_work;
  return enter_frame(a, thread->anchor);
}

bool activation_next(Activation *a) {
  if (!a->chain) a->top -= a->plan->holds_context;
  if (!a->chain || !a->chain->caller) return enter_frame(a, a->frame.fp);
  a->bci = a->chain->call_bci;
  a->chain = a->chain->caller;
  a->owed = NULL;
  return arrive(a);
}
