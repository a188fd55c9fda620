#pragma once

#include "jit/code/method_state.h"

/* What the quick mode's code counts in, apart from the baseline's profile, which must stay in
 * proportion with its branch counters. */
typedef struct QuickCounts {
  uint32_t invocations, back_edges;
  uint32_t inlined_invocations; /* wherever the method was inlined */
} QuickCounts;

typedef struct TierHistory {
  QuickCounts quick;
  _Atomic uint32_t inlined_calls; /* an estimate of those that its quick code has made */
  _Atomic uint32_t heat_at_setback;
  /* Tells a loop that runs on from one that is entered again and again. */
  _Atomic uint32_t last_invocations, stuck_back_edges;
  _Atomic uint32_t refused_loop; /* one more than its bci */
  _Atomic uint8_t setbacks;
  _Atomic bool has_been_full, is_abandoned;
} TierHistory;

/* Makes the record at its first use. The method has a MethodState. */
TierHistory *history_of(const Method *method);

/* Heat is invocations plus an eighth of the back edges. An inlined call counts as a back edge. */
static inline uint32_t heat(uint32_t invocations, uint32_t back_edges) {
  return invocations + back_edges / 8;
}

static inline uint32_t baseline_heat(const Method *method) {
  const MethodState *state = method_state(method);
  return heat(state->invocation_count, state->back_edge_count);
}

/* Records that optimized code of the method had to be given up. `what` is for print=tiers. */
void history_note_setback(const Method *method, int32_t osr_bci, const char *what);
