/* Writes the difference between two profiles as JSON. A gate is a limit of --fail-above. */
#include "report/diff/diff.h"

#include "report/diff/cost_change.h"

/* Adds the three figures to `object`, and returns it. */
static json_t *with_figures(json_t *object, uint64_t old, uint64_t new) {
  json_object_update_new(object, json_pack("{so so so}", "old", to_json_number(old), "new",
                                           to_json_number(new), "change",
                                           to_json_number((Delta) new - old)));
  return object;
}

static json_t *with_change(json_t *object, const Diff *diff, const Change *change) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (diff_shows_metric(diff, metric))
      json_object_set_new(
          object, profile_metric_names[metric],
          with_figures(json_object(), change->old.of[metric], change->new.of[metric]));
  return object;
}

static json_t *line_number(uint32_t number) { return number ? json_integer(number) : json_null(); }

static json_t *method_object(const Diff *diff, const MethodChange *method) {
  json_t *lines = json_array();
  FOR_EACH(LineChange, line, method->lines) {
    json_t *object = json_pack("{so so ss*}", "line", line_number(line->new_number), "old_line",
                               line_number(line->old_number), "call", line->call);
    json_array_append_new(lines, with_change(object, diff, &line->change));
  }
  json_t *object =
      json_pack("{ss ss?}", "name", method->method->name, "source", method->method->source_path);
  json_object_set_new(with_change(object, diff, &method->change), "lines", lines);
  return object;
}

static json_t *side_object(const Profile *profile) {
  json_t *side = to_json_facts(profile);
  json_object_set_new(side, "variations", to_json_variations(profile));
  return side;
}

json_t *diff_to_json(const Diff *diff, guint row_limit) {
  json_t *gates = json_array(), *counters = json_array(), *methods = json_array();
  FOR_EACH(Gate, gate, diff->gates) {
    json_t *object =
        json_pack("{ss ss sb}", "name", gate->name, "limit", gate->limit, "passed", !gate->failed);
    json_array_append_new(gates, with_figures(object, gate->old, gate->new));
  }
  FOR_EACH(CounterChange, counter, diff->counters) {
    json_t *object = json_pack("{ss}", "name", counter->name);
    json_array_append_new(counters, with_figures(object, counter->old, counter->new));
  }
  for (guint i = 0; i < MIN(diff->methods->len, row_limit); i++)
    json_array_append_new(methods,
                          method_object(diff, &g_array_index(diff->methods, MethodChange, i)));
  json_t *totals =
      with_change(json_object(), diff, &(Change){diff->old->totals, diff->new->totals});
  int part = cost_change_main_part(diff->old, diff->new);
  return json_pack("{sb so so so so so ss* so so}", "passed", !diff->failed, "gates", gates,
                   "warnings", to_json_strings(diff->warnings), "old", side_object(diff->old),
                   "new", side_object(diff->new), "totals", totals, "main_cost_part",
                   part < 0 ? NULL : profile_metric_names[part], "counters", counters, "methods",
                   methods);
}

void diff_write_json(const Diff *diff, guint row_limit, FILE *out) {
  to_json_write(diff_to_json(diff, row_limit), out);
}
