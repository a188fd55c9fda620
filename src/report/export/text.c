/* The default report, for a terminal: the totals, one table, and what may vary between runs. */
#include "report/export/export.h"

#include "report/profile/charges.h"
#include "report/text/grid.h"
#include "report/text/text.h"

static void write_heading(const Profile *profile, FILE *out) {
  const char *const *stamps = profile->stamps; /* the run's settings; empty if absent */
  if (*profile->command) fprintf(out, "%s\n", profile->command);
  fprintf(out, "Counting rules %s", stamps[PROFILE_STAMP_RULES]);
  if (*stamps[PROFILE_STAMP_COST_MODEL])
    fprintf(out, ", cost model %s", stamps[PROFILE_STAMP_COST_MODEL]);
  if (*stamps[PROFILE_STAMP_JDK]) fprintf(out, ", JDK %s", stamps[PROFILE_STAMP_JDK]);
  if (*stamps[PROFILE_STAMP_ONLY]) fprintf(out, ", only %s", stamps[PROFILE_STAMP_ONLY]);
  if (*stamps[PROFILE_STAMP_CLOCK]) fprintf(out, ", %s clock", stamps[PROFILE_STAMP_CLOCK]);
  if (profile->file_count > 1) fprintf(out, ", sum of %u profiles", profile->file_count);
  if (profile_is_unfinished(profile)) fputs(", written while the program ran", out);
  const char *ending = profile_abnormal_ending(profile);
  if (ending) fprintf(out, ", ended in %s", ending);
  fputs("\n\n", out);
}

static void write_totals(const Profile *profile, FILE *out) {
  Grid grid = grid_new();
  GRID_ADD(&grid, profile->includes_vm ? "program and VM" : "program",
           profile->includes_vm ? "of which VM" : "VM (left out)");
  grid_end_row(&grid, "metric");
  for (int position = 0; position < PROFILE_METRIC_COUNT; position++) {
    ProfileMetric metric = profile_metric_at(position);
    if (!profile_shows_metric(profile, metric)) continue;
    GRID_ADD(&grid, text_count(profile->totals.of[metric]).text,
             text_count(profile->vm_totals.of[metric]).text);
    grid_end_row(&grid, "%s", profile_metric_names[metric]);
  }
  grid_write_text(&grid, out);
}

static void add_row(Grid *grid, const Table *table, const Row *row) {
  for (int i = 0; i < table->column_count; i++) {
    int column = table->columns[i];
    GRID_ADD(grid, text_count(row->values[column]).text);
    if (i == 0) GRID_ADD(grid, text_share(row->values[column], table->totals[column]).text);
  }
  grid_end_row(grid, "%s", row->name);
}

/* A terminal has room for the parts of cost or for the other counts, but not for both. */
static void narrow_columns(Table *table) {
  bool is_of_cost = profile_metric_is_cost(table->columns[0]);
  int kept = 0;
  for (int i = 0; i < table->column_count; i++) {
    int column = table->columns[i];
    if (column == PROFILE_METRIC_COST || profile_metric_is_cost(column) == is_of_cost)
      table->columns[kept++] = column;
  }
  table->column_count = kept;
}

static void write_table(const Report *report, Grouping grouping, FILE *out) {
  g_auto(Table) table = table_build(report->profile, grouping, report->metric, report->filters);
  const char *plural = table_grouping_plurals[grouping];
  if (table.rows->len == 0) {
    fprintf(out, "No %s %s.\n\n", plural, report->filters ? "match the filter" : "were counted");
    return;
  }
  narrow_columns(&table);
  Grid grid = grid_new();
  for (int i = 0; i < table.column_count; i++) {
    GRID_ADD(&grid, table_column_name(table.columns[i]));
    if (i == 0) GRID_ADD(&grid, "share");
  }
  grid_end_row(&grid, "%s", table_grouping_names[grouping]);

  guint shown = MIN(table.rows->len, report->row_limit);
  for (guint i = 0; i < shown; i++) add_row(&grid, &table, &g_array_index(table.rows, Row, i));
  if (shown < table.rows->len) {
    g_autofree char *name = g_strdup_printf("(%s more)", text_count(table.rows->len - shown).text);
    Row rest = {.name = name};
    for (guint i = shown; i < table.rows->len; i++)
      for (int column = 0; column < COLUMN_LIMIT; column++)
        count_add(&rest.values[column], g_array_index(table.rows, Row, i).values[column]);
    add_row(&grid, &table, &rest);
  }
  grid_write_text(&grid, out);
}

static bool reads_clock(const Profile *profile) {
  static const char *const kinds[] = {PROFILE_VARIATIONS(PROFILE_WORD)};
  FOR_EACH(Variation, variation, profile->variations) {
    if (strcmp(variation->kind, kinds[PROFILE_VARIATION_CLOCK]) == 0) return true;
  }
  return false;
}

static void write_variations(const Profile *profile, FILE *out) {
  if (profile->variations->len == 0) return;
  fputs("These counts may differ between runs:\n", out);
  Grid grid = grid_new();
  GRID_ADD(&grid, "times");
  grid_end_row(&grid, "the program");
  FOR_EACH(Variation, variation, profile->variations) {
    g_autofree char *description = variation_describe(variation);
    GRID_ADD(&grid, text_count(variation->count).text);
    grid_end_row(&grid, "%s", description);
  }
  grid_write_text(&grid, out);
  if (reads_clock(profile)) fputs("To pin the clock: tally count --fixed-clock\n\n", out);
}

static bool has_own_counters(const Profile *profile) {
  FOR_EACH(Counter, counter, profile->counters) {
    if (!counter_is_built_in(counter->name)) return true;
  }
  return false;
}

void export_text(const Report *report, FILE *out) {
  write_heading(report->profile, out);
  write_totals(report->profile, out);
  write_table(report, report->grouping, out);
  const char *note = charges_explain(report->profile);
  if (note && grouping_takes_charges(report->grouping)) fprintf(out, "%s\n\n", note);
  if (!report->has_grouping && has_own_counters(report->profile))
    write_table(report, BY_COUNTER, out);
  write_variations(report->profile, out);
}
