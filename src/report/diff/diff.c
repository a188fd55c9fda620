/* Finds the methods, lines and counters whose counts differ between two profiles. */
#include "report/diff/diff.h"

#include "report/diff/comparable.h"
#include "report/diff/line_match.h"
#include "report/profile/charges.h"

static ProfileMetric metric_of_gates(const GArray *gates, const Profile *new) {
  int first = -1;
  FOR_EACH(Gate, gate, gates) {
    if (gate->failed && gate->metric >= 0) return gate->metric; /* negative for a counter */
    if (first < 0) first = gate->metric;
  }
  return first < 0 ? profile_leading_metric(new) : (ProfileMetric)first;
}

static bool is_change(const Diff *diff, const Change *change) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (change_delta(change, metric) != 0 && diff_shows_metric(diff, metric)) return true;
  return false;
}

/* Serves LineChanges and MethodChanges, which start with a Change. The sort is stable, so ties stay
 * in order of line or name. */
static int change_compare(const void *left, const void *right, void *metric) {
  Delta a = change_delta(left, *(ProfileMetric *)metric);
  Delta b = change_delta(right, *(ProfileMetric *)metric);
  int order = COMPARE(delta_magnitude(b), delta_magnitude(a));
  return order ? order : COMPARE(b, a);
}

static GArray *changed_lines(Diff *diff, const Method *old, const Method *new) {
  g_autoptr(GArray) pairs = line_match_methods(old, new);
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(LineChange));
  FOR_EACH(LinePair, pair, pairs) {
    static const Line absent;
    const Line *before = pair->old ? pair->old : &absent, *after = pair->new ? pair->new : &absent;
    LineChange line = {
        {before->counts, after->counts}, before->number, after->number, .is_removed = !pair->new};
    if (!is_change(diff, &line.change)) continue;
    if (diff->old->is_charged || diff->new->is_charged) {
      line.call = charges_main_call((LineOf){pair->old ? old : NULL, before->number},
                                    (LineOf){pair->new ? new : NULL, after->number}, diff->metric,
                                    change_delta(&line.change, diff->metric));
    }
    g_array_append_val(lines, line);
  }
  g_array_sort_with_data(lines, change_compare, &diff->metric);
  return lines;
}

/* A method whose own totals are the same has not changed, however its lines were rearranged. */
static void compare_method(Diff *diff, const Method *old, const Method *new) {
  MethodChange method = {.method = new ? new : old};
  if (old) method.change.old = old->counts;
  if (new) method.change.new = new->counts;
  if (!is_change(diff, &method.change)) return;
  method.lines = changed_lines(diff, old, new);
  g_array_append_val(diff->methods, method);
}

static void compare_methods(Diff *diff) {
  FOR_EACH_POINTER(Method, new, diff->new->methods) {
    compare_method(diff, g_hash_table_lookup(diff->match.old_of_new, new), new);
  }
  FOR_EACH_POINTER(Method, old, diff->old->methods) {
    if (!g_hash_table_contains(diff->match.new_of_old, old)) compare_method(diff, old, NULL);
  }
  g_array_sort_with_data(diff->methods, change_compare, &diff->metric);
}

static int counter_change_compare(const void *left, const void *right) {
  const CounterChange *a = left, *b = right;
  return COMPARE(delta_magnitude((Delta)b->new - b->old), delta_magnitude((Delta)a->new - a->old));
}

static void compare_counters(Diff *diff) {
  FOR_EACH(Counter, new, diff->new->counters) {
    CounterChange change = {new->name, profile_counter_value(diff->old, new->name), new->value};
    if (change.new != 0 && change.new != change.old) g_array_append_val(diff->counters, change);
  }
  FOR_EACH(Counter, old, diff->old->counters) {
    CounterChange change = {old->name, old->value, profile_counter_value(diff->new, old->name)};
    if (change.new == 0 && change.old != 0) g_array_append_val(diff->counters, change);
  }
  g_array_sort(diff->counters, counter_change_compare);
}

Diff diff_compute(const Profile *old, const Profile *new, GArray *gates, int metric) {
  Diff diff = {.old = old,
               .new = new,
               .gates = gates,
               .match = method_match(old, new),
               .methods = g_array_new(FALSE, FALSE, sizeof(MethodChange)),
               .counters = g_array_new(FALSE, FALSE, sizeof(CounterChange)),
               .warnings = g_ptr_array_new()};
  comparable_check(old, new, gates->len > 0, diff.warnings);
  FOR_EACH(Gate, gate, gates) {
    gate_evaluate(gate, old, new);
    diff.failed |= gate->failed;
  }
  diff.metric = metric < 0 ? metric_of_gates(gates, new) : (ProfileMetric)metric;
  compare_methods(&diff);
  compare_counters(&diff);
  return diff;
}

void diff_clear(Diff *diff) {
  FOR_EACH(MethodChange, method, diff->methods) { g_array_unref(method->lines); }
  g_array_unref(diff->methods);
  method_match_clear(&diff->match);
  g_array_unref(diff->counters);
  g_ptr_array_unref(diff->warnings);
}

bool diff_shows_metric(const Diff *diff, ProfileMetric metric) {
  return profile_shows_metric(diff->old, metric) || profile_shows_metric(diff->new, metric);
}
