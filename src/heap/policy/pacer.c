/* The pacer sizes the generations, and plans each collection. The heap's size follows the live data
 * and the time that collections take, never the machine. Each generation gets the room that would
 * hold its collections to a set share of the run time, within bounds set by the live data. The
 * pause goal bounds the nursery too, by what recent pauses have cost. */
#include "heap/policy/pacer.h"

#include "base/memory/metaspace.h"
#include "base/options.h"
#include "base/os/os.h"

#include <time.h>

#define MIN_HEAP_BYTES (2 * MB)
#define MIN_NURSERY_BYTES (2 * MB)
#define BASE_NURSERY_BYTES (32 * MB) /* it may grow to this however little is live */
#define MIN_HEADROOM_BYTES (8 * MB)
#define METADATA_HEADROOM_BYTES (16 * MB)

#define MINOR_TIME_SHARE 0.03
#define FULL_TIME_SHARE 0.04
#define MARKING_TIME_SHARE 0.1 /* which is mostly another processor's time */

#define PAUSE_TARGET_SHARE 0.7 /* of the goal */
/* Until a collection has been timed. */
#define FIRST_FULL_NS_PER_BYTE 0.5
#define FIRST_CANDIDATE_NS_PER_BYTE 2.0
/* However well the last full collection went, the next may find other data. */
#define MIN_FULL_NS_PER_BYTE 0.2
#define MIN_OLD_SURVIVAL 0.25

#define MAX_PACKED_RUN_BYTES (2 * MB)

enum {
  /* More than what dense blocks leave empty, so that any live data within the limit has blocks. */
  BLOCK_SLACK_DIVISOR = 25,
  /* A soft reference outlives its last use by this for each free MB, as on the stock JVM. */
  SOFT_MS_PER_FREE_MB = 1000,
  /* Ageing keeps eden's survivors young for one more collection. When most of them then survive
   * again, this many minor collections promote them at once, and twice as many each time that it
   * happens in a row. */
  MIN_MINORS_WITHOUT_AGEING = 7,
  MAX_MINORS_WITHOUT_AGEING = 56,
  /* Then ageing is tried again. The second collection of that trial has two nurseries' survivors to
   * copy, so both get half of the nursery that the pause goal allows. */
  TRIAL_MINORS = 2,
};

Pacer pacer;

typedef struct Moment {
  int64_t wall_ns, process_cpu_ns;
} Moment;

static struct {
  Moment last_end, last_old_end;
  double minor_share; /* the recent share of the run time in minor collections */
  size_t live_bytes;  /* after the last full collection or marking */
  size_t held_bytes;  /* after the last collection of any kind */
  size_t aged_bytes;  /* by the last minor collection */
  int minors_without_ageing, last_spell_minors, trial_minors;
  size_t nursery_bytes;  /* outside a trial */
  bool young_survive;    /* nearly all young objects survived the last time */
  size_t headroom_bytes; /* by which the old generation may outgrow `live_bytes` */
  size_t lead_bytes;     /* the part of that which is left when a marking begins */
  double old_survival;   /* the part of the old generation's growth that was live the last time */
} history;

/* What collections have cost lately, in nanoseconds of the collecting thread. */
static struct {
  double fixed;          /* of a minor collection, however small the nursery is */
  double eden_byte;      /* of the rest of it */
  double candidate_byte; /* for each byte of work on candidates */
  double full_byte;      /* of a full collection, for each live byte */
} costs = {.candidate_byte = FIRST_CANDIDATE_NS_PER_BYTE, .full_byte = FIRST_FULL_NS_PER_BYTE};

static Moment now(void) {
  return (Moment){os_monotonic_ns(), clock() * (NS_PER_SECOND / CLOCKS_PER_SEC)};
}

static size_t clamp(size_t value, size_t least, size_t most) {
  return MIN(MAX(value, least), most);
}

size_t pacer_block_room_bytes(void) {
  return pacer.block_limit_bytes - MIN(space_occupied_bytes(), pacer.block_limit_bytes);
}

static size_t room_bytes(void) { return MIN(pacer_block_room_bytes(), pacer.free_bytes); }

static void note_held(size_t held_bytes) {
  pacer.free_bytes = pacer.settings.max_bytes - MIN(held_bytes, pacer.settings.max_bytes);
}

/* The time that a minor collection may spend on objects. If its fixed cost is most of the target, a
 * smaller nursery would only make more pauses of the same length. */
static double variable_budget_ns(void) {
  return MAX((double)pacer.pause_target_ns - costs.fixed, costs.fixed);
}

static bool is_building_up_data(void) {
  return history.young_survive && history.old_survival > 0.75 && !pacer_full_fits_goal();
}

/* However little has survived lately, all of the next nursery may. So there is a bound that does
 * not depend on the recent costs. */
static size_t nursery_within_goal(void) {
  double default_budget_ns = DEFAULT_PAUSE_GOAL_MS * NS_PER_MS * PAUSE_TARGET_SHARE;
  double bytes = BASE_NURSERY_BYTES * MAX(variable_budget_ns() / default_budget_ns, 1.0);
  /* Nothing would die in a larger one, and the program's next phase may cost far more a byte. */
  if (is_building_up_data()) bytes /= 4;
  if (costs.eden_byte > 0) bytes = MIN(bytes, variable_budget_ns() / costs.eden_byte);
  return MAX((size_t)bytes, MIN_NURSERY_BYTES);
}

static void set_nursery(size_t wanted_bytes) {
  size_t most = MAX(BASE_NURSERY_BYTES + history.held_bytes / 4, pacer.settings.initial_bytes / 3);
  most = MIN(most, nursery_within_goal());
  if (options.nursery_mb) most = wanted_bytes = MIN(options.nursery_mb, MAX_HEAP_BYTES / MB) * MB;
  most = MIN(most, pacer.settings.max_bytes / 4);
  size_t bytes = history.nursery_bytes = clamp(wanted_bytes, MIN_NURSERY_BYTES, most);
  if (history.trial_minors > 0 && !options.nursery_mb)
    bytes = MIN(bytes, nursery_within_goal() / 2);
  pacer.nursery_bytes = align_up(bytes, BLOCK_BYTES);
}

static void set_old_limit(size_t headroom_bytes) {
  history.headroom_bytes = headroom_bytes;
  /* Promotion fills the holes first, so they are part of the headroom. */
  size_t limit = MAX(history.live_bytes + headroom_bytes, space_old_bytes() + headroom_bytes / 4);
  limit = MAX(limit, pacer.settings.initial_bytes / 3 * 2);
  pacer.old_limit_bytes = MIN(limit, space_old_bytes() + room_bytes() / 4 * 3);
}

static void set_metadata_limit(void) {
  size_t used_bytes = metaspace_used_bytes();
  pacer.metadata_limit_bytes = used_bytes + MAX(used_bytes, METADATA_HEADROOM_BYTES);
}

void pacer_init(HeapSettings settings) {
  settings.max_bytes = MAX(settings.max_bytes, MIN_HEAP_BYTES);
  settings.initial_bytes = MIN(settings.initial_bytes, settings.max_bytes);
  settings.pause_goal_ms = settings.pause_goal_ms ?: DEFAULT_PAUSE_GOAL_MS;
  pacer.settings = settings;
  pacer.pause_target_ns = (int64_t)(settings.pause_goal_ms * PAUSE_TARGET_SHARE * NS_PER_MS);
  pacer.block_limit_bytes = settings.max_bytes + settings.max_bytes / BLOCK_SLACK_DIVISOR;
  note_held(space_occupied_bytes());
  history.lead_bytes = SIZE_MAX;
  history.old_survival = 1;
  history.last_end = history.last_old_end = now();
  pacer.started_ns = history.last_end.wall_ns;
  set_nursery(2 * MIN_NURSERY_BYTES);
  set_old_limit(MIN_HEADROOM_BYTES);
  set_metadata_limit();
}

size_t pacer_resident_bytes(void) {
  return MIN(pacer.old_limit_bytes + pacer.nursery_bytes +
                 MAX(2 * history.aged_bytes, pacer.copy_reserve_bytes),
             pacer.block_limit_bytes);
}

static ReferenceClearing clearing_for(CollectionCause cause) {
  bool is_repeatable = pacer.settings.repeatable_references; /* clearing must not hang on timing */
  switch (cause) {
  case CAUSE_METADATA_EXHAUSTION:
  case CAUSE_EXHAUSTION: return CLEAR_ALL;
  case CAUSE_SNAPSHOT: return CLEAR_NOTHING;
  /* Staleness depends on the clock. */
  case CAUSE_EXPLICIT: return is_repeatable ? CLEAR_WEAK : CLEAR_STALE_SOFT;
  case CAUSE_NURSERY_FULL:
  case CAUSE_CYCLE_BEGIN:
  case CAUSE_CYCLE_STEP:
  case CAUSE_STRESS: return is_repeatable ? CLEAR_NOTHING : CLEAR_WEAK;
  default: return is_repeatable ? CLEAR_NOTHING : CLEAR_STALE_SOFT;
  }
}

/* The other causes exist to move objects. */
static bool may_promote_in_place(CollectionCause cause) {
  return cause != CAUSE_FULL_STRESS && cause < CAUSE_FRAGMENTATION;
}

static bool packs_for(CollectionCause cause) {
  return cause == CAUSE_FULL_STRESS || (cause >= CAUSE_COMPACTION && cause <= CAUSE_EXHAUSTION);
}

CollectionPlan pacer_plan(CollectionCause cause, int64_t now_ns) {
  size_t max_bytes = pacer.settings.max_bytes, reserve_bytes = max_bytes / 16 + MB;
  CollectionPlan plan = {
      .is_full = cause > CAUSE_STRESS,
      .sizes_nursery = cause == CAUSE_NURSERY_FULL || cause == CAUSE_STRESS,
      .promotes_eden = history.minors_without_ageing > 0,
      .promotes_in_place = history.young_survive && may_promote_in_place(cause),
      .clearing = clearing_for(cause),
      .clock_ms = (now_ns - pacer.started_ns) / NS_PER_MS,
      .soft_lifetime_ms =
          (int64_t)((max_bytes - MIN(history.live_bytes, max_bytes)) / MB) * SOFT_MS_PER_FREE_MB,
      .sparse_bytes = BLOCK_BYTES / 8 * 5, /* old blocks with no more than this are emptied */
      /* The nursery has just been emptied, so this much needs no new memory. */
      .evacuation_bytes = pacer.nursery_bytes,
      .occupied_limit_bytes = pacer.block_limit_bytes + reserve_bytes,
      .packs = packs_for(cause), /* lays copies end to end, across the ends of blocks */
      .packed_run_bytes = MIN(reserve_bytes / 2, MAX_PACKED_RUN_BYTES),
      .poisons = options.gc_stress != 0,
  };
  /* A string that was interned anew would have another identity hash, and another cost. */
  plan.keeps_interned = plan.clearing == CLEAR_NOTHING && cause != CAUSE_SNAPSHOT;
  if (cause == CAUSE_FULL_STRESS || cause == CAUSE_SNAPSHOT) {
    plan.sparse_bytes = BLOCK_BYTES;
    plan.evacuation_bytes = SIZE_MAX;
  } else if (cause >= CAUSE_FRAGMENTATION) {
    if (plan.packs) plan.sparse_bytes = DENSE_BYTES;
    plan.evacuation_bytes = pacer_block_room_bytes() + reserve_bytes;
  }
  return plan;
}

/* A cost that has risen is believed at once, and one that has fallen by degrees. */
static void note_cost(double *cost, double sample) {
  *cost = MAX(sample, (3 * *cost + sample) / 4);
}

static void note_minor_costs(const CollectionOutcome *outcome, size_t eden_bytes, int64_t busy_ns) {
  double variable_ns = (double)MAX(busy_ns - outcome->fixed_ns, 0);
  costs.fixed = (3 * costs.fixed + (double)outcome->fixed_ns) / 4;
  if (outcome->candidate_work > 0) {
    /* The estimate for eden errs on the high side, and must not hide all of this cost. */
    double candidate_ns = MAX(variable_ns - costs.eden_byte * (double)eden_bytes, variable_ns / 4);
    note_cost(&costs.candidate_byte, candidate_ns / (double)MAX(outcome->candidate_work, MB));
  } else if (eden_bytes >= pacer.nursery_bytes / 2 && history.trial_minors == 0) {
    note_cost(&costs.eden_byte, variable_ns / (double)eden_bytes);
  }
}

size_t pacer_candidate_work(size_t eden_bytes) {
  double left_ns = variable_budget_ns() - costs.eden_byte * (double)eden_bytes;
  return (size_t)MAX(left_ns / costs.candidate_byte, 1.0);
}

static void note_survival(const CollectionPlan *plan, const CollectionOutcome *outcome) {
  size_t promoted_bytes =
      outcome->promoted_bytes - MIN(outcome->moved_old_bytes, outcome->promoted_bytes);
  size_t survived_bytes = outcome->kept_bytes + outcome->aged_bytes + promoted_bytes;
  history.young_survive = survived_bytes > outcome->young_bytes / 4 * 3;
  if (history.trial_minors > 0) history.trial_minors--;
  if (history.minors_without_ageing > 0) {
    if (--history.minors_without_ageing == 0) history.trial_minors = TRIAL_MINORS;
  } else if (!plan->promotes_eden && history.aged_bytes > pacer.nursery_bytes / 32) {
    bool was_in_vain = promoted_bytes > history.aged_bytes / 4 * 3;
    int spell_minors = (int)clamp(2 * (size_t)history.last_spell_minors, MIN_MINORS_WITHOUT_AGEING,
                                  MAX_MINORS_WITHOUT_AGEING);
    history.minors_without_ageing = history.last_spell_minors = was_in_vain ? spell_minors : 0;
  }
}

static void update_after_minor(const CollectionPlan *plan, const CollectionOutcome *outcome,
                               double share) {
  note_survival(plan, outcome);
  history.minor_share = (history.minor_share + share) / 2;
  size_t nursery_bytes = history.nursery_bytes;
  if (history.minor_share > MINOR_TIME_SHARE)
    nursery_bytes += history.minor_share > 3 * MINOR_TIME_SHARE ? nursery_bytes : nursery_bytes / 4;
  else if (history.minor_share < MINOR_TIME_SHARE / 4)
    nursery_bytes -= nursery_bytes / 8;
  set_nursery(nursery_bytes);
}

/* More than the last pause copied, or than the next may if survival rises. A small heap's pauses
 * have time for page faults, and its memory counts for more. */
static void set_copy_reserve(const CollectionOutcome *outcome) {
  size_t copied_bytes = outcome->aged_bytes + outcome->promoted_bytes;
  size_t wanted_bytes = MAX(copied_bytes + copied_bytes / 4, pacer.copy_reserve_bytes / 8 * 7);
  wanted_bytes = MAX(wanted_bytes, MIN(pacer.nursery_bytes / 2, history.held_bytes / 16));
  pacer.copy_reserve_bytes = pacer_full_fits_goal() ? 0 : MIN(wanted_bytes, history.held_bytes / 8);
}

/* Time in which the process did not run, as on a crowded machine, counts on neither side. */
static double share_of_time(int64_t busy_ns, Moment from, Moment to) {
  int64_t period_ns = MIN(to.wall_ns - from.wall_ns, to.process_cpu_ns - from.process_cpu_ns);
  return (double)busy_ns / (double)MAX(period_ns, 1);
}

/* Sizes the headroom, after a full collection or a marking. `ample_bytes` bounds the part of it
 * that depends on the live data. */
static void note_old_collection(size_t live_bytes, size_t ample_bytes, int64_t busy_ns,
                                double wanted_share) {
  Moment end = now();
  double before_bytes = (double)history.live_bytes;
  double grown_bytes = MAX((double)history.held_bytes - before_bytes, 1.0);
  /* At the same rate of growth and the same cost, this headroom would give the wanted share. */
  double wanted_bytes =
      grown_bytes * share_of_time(busy_ns, history.last_old_end, end) / wanted_share;
  size_t most_bytes = 2 * MIN_HEADROOM_BYTES + MAX(ample_bytes, live_bytes / 4);
  history.headroom_bytes =
      clamp((size_t)wanted_bytes, MIN_HEADROOM_BYTES + live_bytes / 4, most_bytes);
  history.old_survival =
      MIN(MAX(((double)live_bytes - before_bytes) / grown_bytes, MIN_OLD_SURVIVAL), 1.0);
  history.live_bytes = live_bytes;
  history.last_old_end = end;
  set_metadata_limit();
}

static void update_after_full(int64_t busy_ns) {
  double cost = (double)busy_ns / (double)MAX(history.live_bytes, MIN_HEADROOM_BYTES);
  costs.full_byte = MAX(cost, MIN_FULL_NS_PER_BYTE);
  set_old_limit(history.headroom_bytes);
  set_nursery(history.nursery_bytes);
}

void pacer_update(const CollectionPlan *plan, const CollectionOutcome *outcome, size_t eden_bytes,
                  int64_t busy_ns) {
  Moment end = now();
  if (plan->is_full)
    note_old_collection(outcome->live_bytes, outcome->live_bytes, busy_ns, FULL_TIME_SHARE);
  history.held_bytes = outcome->live_bytes;
  note_held(outcome->live_bytes);
  if (plan->is_full) {
    update_after_full(busy_ns);
  } else {
    note_minor_costs(outcome, eden_bytes, busy_ns);
    if (plan->sizes_nursery)
      update_after_minor(plan, outcome, share_of_time(busy_ns, history.last_end, end));
  }
  set_copy_reserve(outcome);
  history.aged_bytes = outcome->aged_bytes;
  history.last_end = end;
}

/* ---- Marking cycles ---- */

bool pacer_full_fits_goal(void) {
  size_t grown_bytes = space.old_used_bytes - MIN(history.live_bytes, space.old_used_bytes);
  double live_bytes = (double)history.live_bytes + (double)grown_bytes * history.old_survival;
  return live_bytes * costs.full_byte <= (double)(pacer.settings.pause_goal_ms * NS_PER_MS);
}

static size_t marking_headroom_bytes(void) {
  size_t most_bytes = pacer.settings.max_bytes - MIN(history.live_bytes, pacer.settings.max_bytes);
  return MIN(history.headroom_bytes, most_bytes / 4 * 3);
}

static size_t lead_bytes(void) { return MIN(history.lead_bytes, marking_headroom_bytes() / 2); }

bool pacer_objects_have_grown(size_t more_bytes) {
  return space.old_used_bytes + more_bytes + lead_bytes() >
         history.live_bytes + marking_headroom_bytes();
}

/* Blocks have a limit too, for holes of no use. */
bool pacer_marking_is_due(size_t more_bytes) {
  return pacer_objects_have_grown(more_bytes) ||
         space_old_bytes() + more_bytes + lead_bytes() / 4 > pacer.old_limit_bytes;
}

size_t pacer_runway_bytes(void) {
  size_t wanted_bytes = MAX(history.headroom_bytes, space.old_used_bytes / 4);
  return MAX(MIN(wanted_bytes, pacer.free_bytes / 4 * 3), (size_t)BLOCK_BYTES);
}

/* A marking may overshoot the headroom by its runway, and sparse blocks stay for a cycle longer. So
 * it gets less headroom than a full collection, and most of the heap's limit is left for those. */
void pacer_note_marking(size_t live_bytes, size_t grown_bytes, int64_t busy_ns) {
  note_held(live_bytes);
  size_t spare_bytes = pacer.free_bytes - MIN(history.nursery_bytes, pacer.free_bytes);
  size_t ample_bytes = MIN(2 * MIN_HEADROOM_BYTES + live_bytes / 2, spare_bytes / 3);
  note_old_collection(live_bytes, ample_bytes, busy_ns, MARKING_TIME_SHARE);
  history.held_bytes = live_bytes;
  history.lead_bytes = grown_bytes + grown_bytes / 4;
}

void pacer_note_sweep(void) {
  set_old_limit(history.headroom_bytes);
  set_metadata_limit();
}

void pacer_note_evacuation(void) { set_old_limit(history.headroom_bytes); }
