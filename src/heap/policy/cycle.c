/* Takes a marking cycle through its phases, and keeps the program from outrunning it.
 *
 * A marking has a runway: how much the old generation may grow before it ends. Over the first
 * quarter of that, nothing is asked of the marker. From there the work that is due rises evenly to
 * all that there could be. Each minor collection sets what is due by the next one, and threads that
 * allocate make up what the marker lacks, in step with their allocation. */
#include "heap/policy/cycle.h"

#include "base/log/log.h"
#include "base/options.h"
#include "base/os/os.h"
#include "base/stats.h"
#include "heap/mark/invariants.h"
#include "heap/mark/marker.h"
#include "heap/mark/sweeper.h"
#include "heap/policy/allocate.h"
#include "heap/space/verify.h"
#include "heap/trace/candidates.h"

#include <inttypes.h>

#define FREE_RUNWAY_SHARE 0.25
#define STRESS_CANDIDATE_WORK (512 * KB)

enum {
  /* A try to end the marking gets a longer pause for each that has failed: after so many, twice the
   * usual. So the marking ends even if the program dirties cards faster than they are scanned. */
  TRIES_TO_DOUBLE = 16,
  STRESS_MARKING_PAUSES = 8, /* under mark-stress a marking lasts for at least so many */
};

CyclePhase cycle_phase;

static struct {
  bool is_impossible;
  uint64_t count;
  int64_t began_ns;
  _Atomic int64_t busy_ns; /* in the steps of the marking */
  uint32_t pause_count, failed_tries;
  bool tries_to_end; /* the marking, in this pause */
  /* The old generation's objects and blocks when the marking began, and how much each may grow. */
  size_t first_bytes, runway_bytes;
  size_t first_block_bytes, block_runway_bytes;
  double progress; /* the part of the runway that is used up */
  /* The marker's work at the last collection, and what is due for each byte allocated since. */
  size_t work_bytes;
  double work_per_byte;
} cycle;

STAT(failed_ends, "heap", "pauses too short to end a marking");

/* The snapshot's writer has one thread, and ends with full collections anyway. */
SNAPSHOT_HOOK(SNAPSHOT_PLANNED) { cycle.is_impossible = true; }

bool cycle_is_possible(void) { return !cycle.is_impossible; }

bool cycle_is_preferred(void) {
  return !cycle.is_impossible && (options.mark_stress || !pacer_full_fits_goal());
}

uint64_t cycle_count(void) { return cycle.count; }

/* ---- Pacing ---- */

static size_t growth(size_t now_bytes, size_t first_bytes) {
  return now_bytes - MIN(first_bytes, now_bytes);
}

static void set_pace(void) {
  double before = cycle.progress;
  cycle.progress =
      MAX((double)growth(space.old_used_bytes, cycle.first_bytes) / (double)cycle.runway_bytes,
          (double)growth(space_old_bytes(), cycle.first_block_bytes) /
              (double)cycle.block_runway_bytes);
  double next = 2 * cycle.progress - before; /* by the next collection, at the same rate */
  double due_bytes =
      (double)space.old_used_bytes * (next - FREE_RUNWAY_SHARE) / (1 - FREE_RUNWAY_SHARE);
  cycle.work_bytes = marker_work_bytes();
  cycle.work_per_byte = (due_bytes - (double)cycle.work_bytes) / (double)pacer.nursery_bytes;
}

/* A large object counts for no more than the nursery, as a collection follows it. */
bool cycle_is_behind(void) {
  if (cycle_phase != PHASE_MARKING || cycle.work_per_byte <= 0) return false;
  size_t allocated_bytes = MIN(allocation_bytes_this_cycle(), pacer.nursery_bytes);
  return (double)(marker_work_bytes() - cycle.work_bytes) <
         cycle.work_per_byte * (double)allocated_bytes;
}

/* ---- Phases ---- */

/* When a marking begins, promotion has had its chance to fill the holes. Some always stay empty,
 * and to gain those would cost a copy of the live data in every few cycles. */
static size_t excess_waste_bytes(void) {
  size_t tolerated_bytes = MIN(space.old_used_bytes / 8, pacer_block_room_bytes());
  return growth(space_old_bytes(), space.old_used_bytes + tolerated_bytes);
}

/* Blocks are chosen by what they held after the last cycle, or have been filled with since. More of
 * that will turn out to be dead. */
static CandidateLimits candidate_limits(void) {
  if (options.mark_stress) return (CandidateLimits){BLOCK_BYTES, BLOCK_BYTES, SIZE_MAX};
  uint32_t eighths = pacer_block_room_bytes() < space_old_bytes() / 4 ? 6 : 5;
  size_t least_gain_bytes = BLOCK_BYTES / 8 * (8 - eighths);
  return (CandidateLimits){.before_marking_bytes = BLOCK_BYTES / 8 * (eighths + 1),
                           .after_marking_bytes = BLOCK_BYTES / 8 * eighths,
                           .block_count = MIN(excess_waste_bytes() / least_gain_bytes,
                                              space.counts[GENERATION_OLD] / 2)};
}

void cycle_begin(void) {
  mutex_lock(&space.lock);
  cycle.is_impossible = !space_prepare_marking();
  mutex_unlock(&space.lock);
  if (cycle.is_impossible) return;
  cycle_phase = PHASE_MARKING;
  cycle.count++;
  cycle.began_ns = os_monotonic_ns();
  cycle.busy_ns = 0;
  cycle.pause_count = cycle.failed_tries = 0;
  cycle.first_bytes = space.old_used_bytes;
  cycle.runway_bytes = pacer_runway_bytes();
  cycle.first_block_bytes = space_old_bytes();
  cycle.block_runway_bytes = MAX(pacer_block_room_bytes() / 4 * 3, (size_t)BLOCK_BYTES);
  cycle.progress = cycle.work_per_byte = 0;
  candidates_begin(candidate_limits());
  CollectionPlan plan = pacer_plan(CAUSE_OLD_GROWTH, cycle.began_ns);
  marker_begin(&plan);
}

/* The host comes first, as it has to be done before a dead object's memory is used again. */
static bool sweep_step(void) { return host_sweep_step() || sweeper_step(); }

static void abandon(void) {
  if (cycle_phase == PHASE_MARKING) marker_abandon();
  while (sweep_step()) {
  }
  candidates_drop();
  cycle_phase = PHASE_NONE;
}

static bool may_end_marking(void) {
  return cycle_phase == PHASE_MARKING && marker_is_dry() &&
         (!options.gc_stress || cycle.pause_count >= STRESS_MARKING_PAUSES);
}

bool cycle_amend_plan(CollectionPlan *plan, size_t eden_bytes) {
  if (plan->is_full && cycle_is_running()) abandon();
  cycle.tries_to_end = may_end_marking();
  if (cycle.tries_to_end && options.mark_stress) verify_marking();
  plan->promotes_eden |= cycle.tries_to_end;
  if (cycle_phase == PHASE_EVACUATING)
    plan->candidate_work =
        options.mark_stress ? STRESS_CANDIDATE_WORK : pacer_candidate_work(eden_bytes);
  return cycle.tries_to_end;
}

/* The first try finds all that was young during the marking, which is better marked beside the
 * program. So it gets a single step. */
static int64_t end_deadline_ns(int64_t pause_start_ns) {
  if (cycle.failed_tries == 0) return 0;
  int64_t length_ns =
      pacer.pause_target_ns / TRIES_TO_DOUBLE * (TRIES_TO_DOUBLE + cycle.failed_tries - 1);
  /* The collection may have taken all of that. */
  return MAX(pause_start_ns + length_ns, os_monotonic_ns() + length_ns - pacer.pause_target_ns);
}

static bool advance_marking(int64_t pause_start_ns) {
  if (!cycle.tries_to_end || !marker_try_to_end(end_deadline_ns(pause_start_ns))) {
    cycle.failed_tries += cycle.tries_to_end;
    stat_add(&failed_ends, cycle.tries_to_end);
    set_pace();
    return false;
  }
  size_t grown_bytes = growth(space.old_used_bytes, cycle.first_bytes);
  mutex_lock(&space.lock);
  sweeper_begin(marker_marked_bytes(), options.gc_stress || options.mark_stress);
  pacer_note_marking(marker_marked_bytes(), grown_bytes, cycle.busy_ns);
  mutex_unlock(&space.lock);
  cycle_phase = PHASE_SWEEPING;
  if (options.mark_stress) heap_verify(); /* which finds any slot that holds an unmarked object */
  return true;
}

static void advance_freeing(void) {
  if (!sweeper_is_done()) return;
  if (cycle_phase == PHASE_SWEEPING && options.mark_stress) verify_remembered_sets();
  mutex_lock(&space.lock);
  /* Garbage would pile up faster than evacuation gains room. The next cycle chooses anew. */
  if (cycle_phase == PHASE_EVACUATING && pacer_objects_have_grown(0)) candidates_drop();
  if (cycle_phase == PHASE_SWEEPING)
    pacer_note_sweep();
  else if (!candidates_remain())
    pacer_note_evacuation();
  mutex_unlock(&space.lock);
  cycle_phase = candidates_remain() ? PHASE_EVACUATING : PHASE_NONE;
  if (cycle_is_running()) return;
  int64_t cycle_us = (os_monotonic_ns() - cycle.began_ns) / 1000;
  log_info(LOG_GC, "Concurrent Mark Cycle %" PRId64 ".%03dms", cycle_us / 1000,
           (int)(cycle_us % 1000));
}

bool cycle_advance(int64_t pause_start_ns) {
  cycle.pause_count++;
  if (cycle_phase == PHASE_MARKING) return advance_marking(pause_start_ns);
  advance_freeing();
  return false;
}

bool cycle_step(void) {
  if (cycle_phase == PHASE_SWEEPING) return sweep_step();
  if (cycle_phase != PHASE_MARKING) return false;
  int64_t start_ns = os_monotonic_ns();
  bool has_worked = marker_step();
  cycle.busy_ns += os_monotonic_ns() - start_ns;
  return has_worked;
}

bool cycle_needs_pause(void) {
  return cycle_phase == PHASE_MARKING ? marker_is_dry() : cycle_is_running() && sweeper_is_done();
}
