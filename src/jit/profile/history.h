/* A method's history in the tiers: how hot it is, and how often its optimized code was given up (a
 * "setback"). Threads update it without locks; a lost update only moves a decision a little. */
#pragma once

#include "jit/code/method_state.h"

/* The counters of lightly optimized (quick) code. The baseline's must match its branch counters. */
typedef struct QuickCounts {
  uint32_t invocations, back_edges;
  uint32_t inlined_invocations; /* wherever the method was inlined */
} QuickCounts;

typedef struct TierHistory {
  QuickCounts quick;
  _Atomic uint32_t inlined_calls; /* about how many inlined calls its quick code has made */
  _Atomic uint32_t heat_at_setback;
  /* These tell one long-running loop from a loop that is entered again and again. */
  _Atomic uint32_t last_invocations, stuck_back_edges;
  _Atomic uint32_t refused_loop; /* 1 + the bci of a loop that OSR cannot enter */
  _Atomic uint8_t setbacks;
  _Atomic bool has_been_optimized, has_been_full, is_abandoned;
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
