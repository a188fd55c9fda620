/* A method's history in the tiers: its counters, and how often its optimized code was given up. */
#include "jit/profile/history.h"

#include "jit/code/print.h"

TierHistory *history_of(const Method *method) {
  MethodState *state = method_state(method);
  TierHistory *history = LOAD_ACQUIRE(&state->history);
  if (history) return history;
  TierHistory *made = META_NEW(&method_pool(method)->lifetime->cells, TierHistory, 1);
  return __atomic_compare_exchange_n(&state->history, &history, made, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE)
             ? made
             : history;
}

void history_note_setback(const Method *method, int32_t osr_bci, const char *what) {
  TierHistory *history = history_of(method);
  history->setbacks += history->setbacks < UINT8_MAX;
  history->heat_at_setback = baseline_heat(method); /* its calls and back edges so far, weighted */
  print_tier_event(method, osr_bci, "%s", what);
}
