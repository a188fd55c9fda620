/* Exports a profile as one HTML page, whose data page_report.js describes. */
#include "report/export/export.h"

#include "report/export/page.h"
#include "report/profile/call_tree.h"

/* The JDK's files are large, so only those above one part in this many of the bytecodes go in. */
enum { JDK_SOURCE_MIN_SHARE = 500 };

static json_t *method_object(const Profile *profile, const Method *method) {
  json_t *lines = json_array();
  FOR_EACH(Line, line, method->lines) {
    if (!counts_are_zero(&line->counts))
      json_array_append_new(lines, json_pack("[oo]", to_json_number(line->number),
                                             page_counts(&line->counts, profile, NULL)));
  }
  json_t *object = page_method(method);
  json_object_set_new(object, "lines", lines);
  return object;
}

static json_t *table_object(const Profile *profile, Grouping grouping) {
  g_auto(Table) table = table_build(profile, grouping, PROFILE_METRIC_BYTECODES, NULL);
  json_t *columns = json_array(), *rows = json_array();
  for (int i = 0; i < table.column_count; i++)
    json_array_append_new(columns, json_string(table_column_name(table.columns[i])));
  FOR_EACH(Row, row, table.rows) {
    json_t *values = json_array();
    for (int i = 0; i < table.column_count; i++)
      json_array_append_new(values, to_json_number(row->values[table.columns[i]]));
    json_array_append_new(rows, json_pack("[so]", row->name, values));
  }
  return json_pack("{ss ss so so}", "by", table_grouping_names[grouping], "title",
                   table_grouping_plurals[grouping], "columns", columns, "rows", rows);
}

static bool is_visible(const TreeNode *node, const Profile *profile) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (node->total.of[metric] > profile->totals.of[metric] / PAGE_FRAME_MIN_SHARE) return true;
  return false;
}

/* A parent is at least as wide as its child, so it is never left out before it. */
static json_t *frames_array(const Profile *profile) {
  g_autoptr(GPtrArray) nodes = call_tree_build(profile);
  g_autofree json_int_t *positions = g_new0(json_int_t, nodes->len);
  json_t *frames = json_array();
  FOR_EACH_POINTER(TreeNode, node, nodes) {
    if (!is_visible(node, profile)) continue;
    positions[node->index] = (json_int_t)json_array_size(frames);
    json_t *subject = node->method ? json_integer(node->method->index) : json_string(node->name);
    json_array_append_new(frames,
                          json_pack("[Ioo]", node->parent ? positions[node->parent->index] : -1,
                                    subject, page_counts(&node->total, profile, NULL)));
  }
  return frames;
}

static void add_sources(PageSources *sources, const Profile *profile) {
  uint64_t bytecodes = profile->totals.of[PROFILE_METRIC_BYTECODES];
  g_autoptr(GPtrArray) files = profile_source_files(profile);
  FOR_EACH_POINTER(SourceFile, file, files) {
    uint64_t floor = file->origin == PROFILE_ORIGIN_JDK ? bytecodes / JDK_SOURCE_MIN_SHARE : 0;
    if (file->bytecodes > floor) page_sources_add(sources, file->path, file->origin);
  }
}

static json_t *page_data(const Report *report, const PageSources *sources) {
  static const Grouping groupings[] = {BY_METHOD, BY_CLASS,  BY_PACKAGE,
                                       BY_TYPE,   BY_THREAD, BY_COUNTER};
  const Profile *profile = report->profile;
  json_t *methods = json_array(), *tables = json_array();
  FOR_EACH_POINTER(Method, method, profile->methods) {
    json_array_append_new(methods, method_object(profile, method));
  }
  for (size_t i = 0; i < G_N_ELEMENTS(groupings); i++)
    json_array_append_new(tables, table_object(profile, groupings[i]));
  return json_pack("{so ss so so sb so so so sO so}", "profile", to_json_facts(profile), "metric",
                   profile_metric_names[report->metric], "totals",
                   to_json_with_counts(json_object(), &profile->totals, profile), "variations",
                   to_json_variations(profile), "stacks", profile->contexts->len > 0, "methods",
                   methods, "tables", tables, "frames", frames_array(profile), "sources",
                   sources->texts, "missing", to_json_strings(sources->missing));
}

void export_html(const Report *report, FILE *out) {
  g_auto(PageSources) sources = page_sources_new(report->sources);
  add_sources(&sources, report->profile);
  sources_warn_missing(sources.missing, "--source-path says where to look");
  page_write(PAGE_REPORT, page_data(report, &sources), out);
}
