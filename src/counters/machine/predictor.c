/* A branch that goes its usual way costs no more than its test, and never comes here. So the
 * predictor sees only a sequence of surprises, and has to foresee when and where the next one
 * comes. It looks that up in four ways, and a surprise that none foresaw is a misprediction:
 *
 *     by the site's last surprise      loops of a fixed length, and periodic patterns
 *     by the last site that surprised  a branch that repeats the decision of another
 *     by the last three surprises      short patterns over several sites
 *     by the last dozen                input that is run again and again, until the table is full
 *
 * The first three count only once they have been right twice in a row, as chance would often make
 * them right once. */
#include "counters/machine/predictor.h"

#include "base/hash.h"

enum {
  HISTORY_SHIFT = 5,
  SHORT_HISTORY_BITS = 3 * HISTORY_SHIFT,
  CONFIRMATIONS = 2,
  CONFIRMATION_MASK = 3,
  MAX_CONFIDENCE = 6,
  /* A branch that surprises more rarely is laid out as a straight line. */
  MAX_TWO_WAY_RUNS = 16,
  MAX_INLINED_CLASSES = 2,
  /* A class that has nine calls in ten is inlined behind a test. */
  DISSENT_WEIGHT = 9,
  MAX_VOTES = 1 << 16,
};

/* A cheap hash, whose high bits are the good ones. */
static uint32_t scatter(uint32_t a, uint32_t b) { return hash_to_bits(a * 1021 + b, 32); }

static uint32_t number_of(Predictor *predictor, uint32_t *number) {
  return *number ?: (*number = ++predictor->numbered);
}

static bool confirm(Predictor *predictor, uint32_t context, uint32_t outcome) {
  uint16_t *entry = &predictor->short_patterns[context / (UINT32_MAX / SHORT_PATTERNS + 1)];
  static const uint8_t next_count[CONFIRMATION_MASK + 1] = {1, CONFIRMATIONS, CONFIRMATIONS, 0};
  uint32_t tag = (outcome >> 16 ^ context) & (UINT16_MAX - CONFIRMATION_MASK);
  uint32_t count = *entry ^ tag; /* of its confirmations, if it has the tag */
  *entry = (uint16_t)(tag | next_count[MIN(count, (uint32_t)CONFIRMATION_MASK)]);
  return count == CONFIRMATIONS;
}

static bool recall(Predictor *predictor, uint32_t context, uint32_t outcome) {
  uint16_t *entry = &predictor->long_patterns[context % LONG_PATTERNS];
  uint16_t tag = (uint16_t)((outcome ^ context) >> 16);
  bool is_known = *entry == tag;
  *entry = tag;
  return is_known;
}

static bool foresee(Machine *machine, BranchState *site, uint32_t way_code) {
  Predictor *predictor = &machine->predictor;
  uint32_t number = number_of(predictor, &site->number);
  uint32_t where = scatter(number, way_code);
  uint32_t own_outcome = scatter(where, site->streak);
  uint32_t outcome = scatter(where, machine->work - predictor->last_work);
  uint64_t history = predictor->history;
  bool is_foreseen = confirm(predictor, site->last_outcome, own_outcome);
  is_foreseen |= confirm(predictor, predictor->last_site, outcome);
  is_foreseen |= confirm(predictor, scatter(0, history % (1U << SHORT_HISTORY_BITS)), outcome);
  is_foreseen |= recall(predictor, machine_hash(history), outcome);
  site->last_outcome = own_outcome;
  predictor->history = history << HISTORY_SHIFT ^ outcome >> 24;
  predictor->last_site = where;
  predictor->last_work = machine->work;
  return is_foreseen;
}

/* `way_code` is the same for the same way in every run. */
static void surprise(const Visit *visit, BranchState *site, uint32_t way, uint32_t way_code) {
  visit_pay(visit, ITEM_MISPREDICTION, !foresee(visit->machine, site, way_code));
  visit_pay(visit, ITEM_TWO_WAY, 1 + (site->streak & -(uint32_t)(site->streak < MAX_TWO_WAY_RUNS)));
  int32_t agreed = (int32_t)MIN(site->streak, (uint32_t)MAX_CONFIDENCE);
  site->confidence = MIN(site->confidence + agreed, MAX_CONFIDENCE) - 1;
  site->streak = 0;
  /* Written without branches, which would be as hard to predict as the program's. */
  uint32_t gives_up = -(uint32_t)(site->confidence < 0);
  site->expected ^= (site->expected ^ way) & gives_up;
  site->confidence += (int32_t)(gives_up & 2);
}

void predictor_note_branch(const Visit *visit, uint32_t way) {
  BranchState *site = visit_state(visit);
  if (site->expected && machine_is_on(visit->machine)) {
    surprise(visit, site, way, way - visit->probe->bci);
  } else {
    site->expected = way;
  }
}

/* ---- Calls ---- */

/* The method that the class has for the call, or NULL if the call is going to fail. */
static NOINLINE const Method *target_of(Machine *machine, const Probe *probe, MetaRef class) {
  TargetEntry *entry =
      &machine->targets[machine_hash((uint64_t) class << 32 | meta_ref(probe)) % TARGET_ENTRIES];
  if (entry->class != class || entry->probe != meta_ref(probe)) {
    const Method *target = class_find_method(meta_address(class), meta_address(probe->name),
                                             meta_address(probe->descriptor));
    *entry = (TargetEntry){class, meta_ref(probe), meta_ref(target)};
  }
  return meta_address(entry->target);
}

static void note_class(const Visit *visit, DispatchState *site, MetaRef class) {
  if (!site->has_many_targets && class != site->seen[0])
    site->has_many_targets = target_of(visit->machine, visit->probe, class) !=
                             target_of(visit->machine, visit->probe, site->seen[0]);
}

static bool is_dominant(DispatchState *site, MetaRef class) {
  if (site->votes == 0) site->favourite = class;
  bool is_favourite = class == site->favourite;
  site->votes = MIN(site->votes + (is_favourite ? 1 : -1), MAX_VOTES);
  site->lead =
      is_favourite ? MIN(site->lead + 1, MAX_VOTES) : MAX(site->lead - DISSENT_WEIGHT, -MAX_VOTES);
  return is_favourite && site->lead > 0;
}

/* A class's address is not the same in every run, so the site numbers the first few that it sees.
 */
static uint32_t code_of(DispatchState *site, MetaRef class) {
  uint32_t code = 0;
  for (uint32_t i = 0; i < COUNT_OF(site->seen); i++)
    code |= (i + 1) & -(uint32_t)(site->seen[i] == class);
  if (code || site->seen_count == COUNT_OF(site->seen)) return code;
  site->seen[site->seen_count] = class;
  return ++site->seen_count;
}

bool predictor_note_call(const Visit *visit, const Class *class, bool is_class_known) {
  DispatchState *site = visit_state(visit);
  MetaRef way = meta_ref(class);
  if (site->seen_count == 0) site->branch.expected = way;
  uint32_t code = code_of(site, way);
  bool has_many_classes = site->seen_count > MAX_INLINED_CLASSES;
  if (machine_is_on(visit->machine)) note_class(visit, site, way);
  if (!site->has_many_targets) {
    site->quick_class = way;
    return false;
  }
  if (way == site->branch.expected) {
    site->branch.streak++;
  } else if (!is_class_known) {
    surprise(visit, &site->branch, way, code);
  }
  site->quick_class = has_many_classes ? 0 : site->branch.expected;
  if (!has_many_classes || is_dominant(site, way) || is_class_known) return false;
  visit_pay_in(visit, PART_BRANCHES, visit->probe->detail, 1);
  return true;
}
