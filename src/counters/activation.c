#include "counters/activation.h"

static void enter_frame(Activation *a) {
  for (; a->work && a->work->anchor == a->frame.callee_fp; a->work = a->work->older) {
    a->top = a->work->context_top;
  }
  const Standing *standing = frame_standing(&a->frame);
  if (!standing) return;
  a->top -= standing->has_entered;
  a->chain = standing->chain;
  a->owed = standing->owed;
}

static bool arrive(Activation *a) {
  a->owed = NULL;
  if (!a->chain) enter_frame(a);
  a->plan = a->chain ? a->chain->plan : plan_for(a->frame.method);
  a->base = *a->top;
  a->context = debts_context(a->ledger, a->base, a->chain);
  return true;
}

bool activation_first(const Thread *thread, Activation *a) {
  Activity *activity = thread->activity;
  *a = (Activation){
      .ledger = &activity->ledger, .top = thread->context_top, .work = activity->vm_work};
  return frames_first(thread, &a->frame) && arrive(a);
}

bool activation_next(Activation *a) {
  if (a->chain) {
    a->chain = a->chain->caller;
  } else {
    a->top -= a->plan->holds_context;
  }
  return frames_next(&a->frame) && arrive(a);
}
