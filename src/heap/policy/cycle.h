/* A marking cycle, which collects the old generation without a long pause:
 *
 *   phase        beside the program              in the pauses of minor collections
 *   -                                            the roots are marked
 *   marking      marks from them (mark/marker.h) once that is done, each tries to end the marking
 *   sweeping     frees blocks (mark/sweeper.h)
 *   evacuating                                   each empties a few blocks (trace/candidates.h)
 *
 * The phase changes only while the world is stopped. A full collection ends a cycle at any point.
 */
#pragma once

#include "heap/policy/pacer.h"

typedef enum CyclePhase { PHASE_NONE, PHASE_MARKING, PHASE_SWEEPING, PHASE_EVACUATING } CyclePhase;

extern CyclePhase cycle_phase;

static inline bool cycle_is_running(void) { return cycle_phase != PHASE_NONE; }
bool cycle_is_possible(void);
/* Whether the old generation should be collected by a cycle, rather than in full. */
bool cycle_is_preferred(void);
/* The number of cycles that have begun. */
uint64_t cycle_count(void);

/* ---- In a pause, in this order ---- */

/* Before the collection. If that is full, the cycle is given up. Returns whether this pause will
 * try to end the marking. */
bool cycle_amend_plan(CollectionPlan *plan, size_t eden_bytes);
/* After a minor collection. Returns whether the marking has ended. */
bool cycle_advance(int64_t pause_start_ns);
/* After any collection. It does nothing if the system refuses memory for the marks. */
void cycle_begin(void);

/* ---- For running threads ---- */

/* Does a short step of the cycle's work. False if there was none to take. */
bool cycle_step(void);
/* Whether the cycle can go on only in a pause. */
bool cycle_needs_pause(void);
/* Whether the program has allocated more than the marker's progress allows. */
bool cycle_is_behind(void);
