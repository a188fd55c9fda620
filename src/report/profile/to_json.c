/* Converts numbers, counts and a profile's description to Jansson's values. */
#include "report/profile/to_json.h"

json_t *to_json_number(Delta value) {
  return delta_magnitude(value) <= INT64_MAX ? json_integer((json_int_t)value)
                                             : json_real((double)value);
}

json_t *to_json_with_counts(json_t *object, const ProfileCounts *counts, const Profile *profile) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (profile ? profile_shows_metric(profile, metric) : counts->of[metric] != 0)
      json_object_set_new(object, profile_metric_names[metric], to_json_number(counts->of[metric]));
  return object;
}

json_t *to_json_strings(const GPtrArray *strings) {
  json_t *array = json_array();
  FOR_EACH_POINTER(char, string, strings) { json_array_append_new(array, json_string(string)); }
  return array;
}

json_t *to_json_facts(const Profile *profile) {
  json_t *facts = json_pack("{ss ss si sb so}", "path", profile->path, "command", profile->command,
                            "files", (int)profile->file_count, "includes_vm", profile->includes_vm,
                            "overflows", to_json_strings(profile->overflows));
  json_object_set_new(facts, "endings", to_json_strings(profile->endings));
  for (int stamp = 0; stamp < PROFILE_STAMP_COUNT; stamp++) /* the run's settings */
    if (*profile->stamps[stamp])
      json_object_set_new(facts, profile_stamp_names[stamp], json_string(profile->stamps[stamp]));
  return facts;
}

json_t *to_json_variations(const Profile *profile) { /* why counts may differ between runs */
  json_t *array = json_array();
  FOR_EACH(Variation, variation, profile->variations) {
    g_autofree char *description = variation_describe(variation);
    json_array_append_new(array,
                          json_pack("{ss ss ss? so so ss}", "kind", variation->kind, "detail",
                                    variation->detail, "method",
                                    variation->method ? variation->method->name : NULL, "line",
                                    to_json_number(variation->line), "count",
                                    to_json_number(variation->count), "description", description));
  }
  return array;
}

void to_json_write(json_t *document, FILE *out) {
  json_dumpf(document, out, JSON_INDENT(1));
  fputc('\n', out);
  json_decref(document);
}
