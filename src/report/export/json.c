/* Exports a profile as JSON: the totals of the program and of the VM's own work, the reasons why
 * counts may vary between runs, the main tables, and each method's lines and branches. */
#include "report/export/export.h"

#include "report/profile/to_json.h"

static json_t *lines_of(const Method *method) {
  json_t *array = json_array();
  FOR_EACH(Line, line, method->lines) {
    json_t *object = json_pack("{so}", "line", to_json_number(line->number));
    json_array_append_new(array, to_json_with_counts(object, &line->counts, NULL));
  }
  return array;
}

static json_t *library_calls_of(const Method *method) {
  json_t *array = json_array();
  FOR_EACH(Charge, charge, method->charges) {
    json_t *object =
        json_pack("{so ss}", "line", to_json_number(charge->line), "callee", charge->callee);
    json_array_append_new(array, to_json_with_counts(object, &charge->counts, NULL));
  }
  return array;
}

static json_t *place_of(uint32_t line, uint32_t bci) {
  return json_pack("{so so}", "line", to_json_number(line), "bci", to_json_number(bci));
}

static json_t *branches_of(const Method *method) {
  json_t *array = json_array();
  FOR_EACH(Branch, branch, method->branches) {
    json_t *object = place_of(branch->line, branch->bci);
    json_object_set_new(object, "target", to_json_number(branch->target_bci));
    json_object_set_new(object, "count", to_json_number(branch->count));
    json_array_append_new(array, object);
  }
  return array;
}

static json_t *allocation_sites_of(const Method *method) {
  json_t *array = json_array();
  FOR_EACH(Allocation, allocation, method->allocations) {
    json_t *object = place_of(allocation->line, allocation->bci);
    json_object_set_new(object, "type", json_string(allocation->type));
    json_object_set_new(object, "allocations", to_json_number(allocation->objects));
    json_object_set_new(object, "allocated_bytes", to_json_number(allocation->size_bytes));
    json_array_append_new(array, object);
  }
  return array;
}

static void add_method_details(json_t *object, const Method *method) {
  static const char *const origins[] = {PROFILE_ORIGINS(PROFILE_WORD)};
  json_object_update_new(object, json_pack("{ss ss? so so so}", "origin", origins[method->origin],
                                           "source", method->source_path, "lines", lines_of(method),
                                           "branches", branches_of(method), "allocation_sites",
                                           allocation_sites_of(method)));
  if (method->is_users) json_object_set_new(object, "library_calls", library_calls_of(method));
}

static void add_table(json_t *document, const Report *report, Grouping grouping) {
  g_auto(Table) table = table_build(report->profile, grouping, report->metric, report->filters);
  g_array_set_size(table.rows, MIN(table.rows->len, report->row_limit));
  json_t *array = json_array();
  FOR_EACH(Row, row, table.rows) {
    json_t *object = json_pack("{ss}", "name", row->name);
    for (int i = 0; i < table.column_count; i++)
      json_object_set_new(object, table_column_name(table.columns[i]),
                          to_json_number(row->values[table.columns[i]]));
    if (grouping == BY_METHOD)
      add_method_details(object, g_hash_table_lookup(report->profile->methods_by_name, row->name));
    json_array_append_new(array, object);
  }
  g_autofree char *key = g_strdelimit(g_strdup(table_grouping_plurals[grouping]), " ", '_');
  json_object_set_new(document, key, array);
}

void export_json(const Report *report, FILE *out) {
  const Profile *profile = report->profile;
  json_t *document =
      json_pack("{so so so so}", "profile", to_json_facts(profile), "totals",
                to_json_with_counts(json_object(), &profile->totals, profile), "vm_totals",
                to_json_with_counts(json_object(), &profile->vm_totals, profile), "variations",
                to_json_variations(profile));
  for (Grouping by = 0; by < GROUPING_COUNT; by++)
    if (by == report->grouping || by == BY_METHOD || by == BY_THREAD || by == BY_TYPE ||
        by == BY_COUNTER)
      add_table(document, report, by);
  to_json_write(document, out);
}
