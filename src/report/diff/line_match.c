/* Pairs the lines of two versions of a method, for `tally diff`. An edit above a method changes all
 * its line numbers. So the two lists of lines are aligned as a text diff would align them, by
 * dynamic programming. In order of importance, the best alignment
 *
 *   1. pairs the most lines that have the same instructions,
 *   2. explains the difference in bytecodes with the least change,
 *   3. leaves the most lines with their counts, and at their distance from the method's start.
 *
 * Last, lines that are left over on both sides and are alike are paired too: they moved. */
#include "report/diff/line_match.h"

#include "report/text/text.h"

/* Longer methods are generated code, whose lines are paired in order. */
enum { CELL_LIMIT = 1 << 24 };

typedef enum { STEP_PAIR, STEP_REMOVE, STEP_ADD } Step;

typedef struct {
  const Line *old, *new;
  size_t old_count, new_count;
} Lists;

static bool have_same_offset(const Lists *lists, size_t i, size_t j) {
  return lists->old[i].number - lists->old[0].number == lists->new[j].number - lists->new[0].number;
}

static bool have_same_counts(const Line *a, const Line *b) {
  return memcmp(&a->counts, &b->counts, sizeof a->counts) == 0;
}

static bool have_same_shape(const Lists *lists) {
  if (lists->old_count != lists->new_count) return false;
  for (size_t i = 0; i < lists->old_count; i++)
    if (!have_same_offset(lists, i, i) || lists->old[i].fingerprint != lists->new[i].fingerprint)
      return false;
  return true;
}

/* The three criteria in one number, each above the largest sum of the next. Against leaving both
 * unpaired, a pair saves as much change as the smaller of its counts. */
static Delta pair_score(const Lists *lists, size_t i, size_t j) {
  const Line *old = &lists->old[i], *new = &lists->new[j];
  bool same_code = old->fingerprint && old->fingerprint == new->fingerprint; /* a hash, or 0 */
  uint64_t saved =
      MIN(old->counts.of[PROFILE_METRIC_BYTECODES], new->counts.of[PROFILE_METRIC_BYTECODES]);
  int likeness = 1 + 2 * have_same_counts(old, new) + have_same_offset(lists, i, j);
  return ((Delta)same_code << 100) + ((Delta)saved << 16) + likeness;
}

/* The first Step of the best alignment of old[i..] with new[j..], at [i * new_count + j]. */
static uint8_t *plan_steps(const Lists *lists) {
  uint8_t *steps = g_malloc(lists->old_count * lists->new_count);
  g_autofree Delta *best = g_new0(Delta, lists->new_count + 1);
  for (size_t i = lists->old_count; i-- > 0;) {
    Delta diagonal = 0;
    for (size_t j = lists->new_count; j-- > 0;) {
      Delta pair = diagonal + pair_score(lists, i, j), remove = best[j], add = best[j + 1];
      diagonal = best[j];
      best[j] = MAX(pair, MAX(remove, add));
      Step otherwise = best[j] == remove ? STEP_REMOVE : STEP_ADD;
      steps[i * lists->new_count + j] = best[j] == pair ? STEP_PAIR : otherwise;
    }
  }
  return steps;
}

static bool are_alike(const Line *a, const Line *b) {
  if (a->fingerprint != b->fingerprint) return false;
  return a->fingerprint || have_same_counts(a, b);
}

static void pair_moved_lines(GArray *pairs) {
  FOR_EACH(LinePair, added, pairs) {
    if (added->old || !added->new) continue;
    FOR_EACH(LinePair, removed, pairs) {
      if (removed->new || !removed->old || !are_alike(removed->old, added->new)) continue;
      added->old = g_steal_pointer(&removed->old);
      break;
    }
  }
  for (guint i = pairs->len; i-- > 0;) {
    const LinePair *pair = &g_array_index(pairs, LinePair, i);
    if (!pair->old && !pair->new) g_array_remove_index(pairs, i);
  }
}

GArray *line_match(const GArray *old, const GArray *new) {
  Lists lists = {(Line *)old->data, (Line *)new->data, old->len, new->len};
  bool in_order = have_same_shape(&lists) || lists.old_count * lists.new_count > CELL_LIMIT;
  g_autofree uint8_t *steps = in_order ? NULL : plan_steps(&lists);
  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(LinePair));
  for (size_t i = 0, j = 0; i < lists.old_count || j < lists.new_count;) {
    Step step = STEP_PAIR;
    if (i == lists.old_count)
      step = STEP_ADD;
    else if (j == lists.new_count)
      step = STEP_REMOVE;
    else if (steps)
      step = steps[i * lists.new_count + j];
    LinePair pair = {step == STEP_ADD ? NULL : &lists.old[i++],
                     step == STEP_REMOVE ? NULL : &lists.new[j++]};
    g_array_append_val(pairs, pair);
  }
  if (steps) pair_moved_lines(pairs);
  return pairs;
}

GArray *line_match_methods(const Method *old, const Method *new) {
  g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(Line));
  return line_match(old ? old->lines : none, new ? new->lines : none);
}
