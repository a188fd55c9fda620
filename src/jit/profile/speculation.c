/* Keeps a lock-free list of the optimizer's failed speculations in a method, so none recurs. */
#include "jit/profile/speculation.h"

void speculation_note_failure(const Method *method, Bci bci, DeoptReason reason) {
  MethodState *state = method_state(method);
  if (speculation_has_failed(state, bci, reason)) return;
  Failure *failure = META_NEW(&method_pool(method)->lifetime->cells, Failure, 1);
  *failure = (Failure){LOAD_ACQUIRE(&state->failures), (uint16_t)bci.value, (uint8_t)reason};
  while (!__atomic_compare_exchange_n(&state->failures, &failure->next, failure, true,
                                      __ATOMIC_RELEASE, __ATOMIC_ACQUIRE)) {
  }
}

bool speculation_has_failed(const MethodState *state, Bci bci, DeoptReason reason) {
  for (const Failure *failure = LOAD_ACQUIRE(&state->failures); failure; failure = failure->next) {
    if (failure->bci == bci.value && failure->reason == reason) return true;
  }
  return false;
}

uint32_t speculation_failure_count(const MethodState *state, DeoptReason reason) {
  uint32_t count = 0;
  for (const Failure *failure = LOAD_ACQUIRE(&state->failures); failure; failure = failure->next)
    count += failure->reason == reason;
  return count;
}
