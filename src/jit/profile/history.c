#include "jit/profile/history.h"

#include "jit/code/print.h"

Tiers *tiers_of(const Method *method) {
  MethodState *state = method_state(method);
  Tiers *tiers = LOAD_ACQUIRE(&state->tiers);
  if (tiers) return tiers;
  Tiers *made = META_NEW(&method->holder->lifetime->cells, Tiers, 1);
  return __atomic_compare_exchange_n(&state->tiers, &tiers, made, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE)
             ? made
             : tiers;
}

void history_note_setback(const Method *method, int32_t osr_bci, const char *what) {
  Tiers *tiers = tiers_of(method);
  tiers->setbacks += tiers->setbacks < UINT8_MAX;
  tiers->heat_at_setback = baseline_heat(method);
  print_tier_event(method, osr_bci, "%s", what);
}
