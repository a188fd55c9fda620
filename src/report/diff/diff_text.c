/* Writes the difference between two profiles as tables, for a terminal or, in Markdown, for a pull
 * request. A gate is a limit of --fail-above; a variation can make runs' counts differ. */
#include "report/diff/diff.h"

#include "report/diff/cost_change.h"
#include "report/profile/charges.h"
#include "report/text/grid.h"

enum { LINES_PER_METHOD = 5 };

typedef struct {
  const Diff *diff;
  guint row_limit;
  FILE *out;
  void (*write_grid)(Grid *grid, FILE *out);
} Writer;

static Grid change_grid(void) {
  Grid grid = grid_new();
  GRID_ADD(&grid, "old", "new", "change", "%");
  return grid;
}

static void add_figures(Grid *grid, uint64_t old, uint64_t new) {
  GRID_ADD(grid, text_count(old).text, text_count(new).text, text_delta((Delta) new - old).text,
           text_growth(old, new).text);
}

static void write_cost_change(const Writer *writer) {
  const Profile *old = writer->diff->old, *new = writer->diff->new;
  int part = cost_change_main_part(old, new);
  if (part < 0) return;
  Change totals = {old->totals, new->totals};
  fprintf(writer->out, "Cost changed by %s cycles (%s). The part that moved most is %s, by %s.\n\n",
          text_delta(change_delta(&totals, PROFILE_METRIC_COST)).text,
          text_growth(totals.old.of[PROFILE_METRIC_COST], totals.new.of[PROFILE_METRIC_COST]).text,
          profile_metric_names[part] + strlen("cost_"),
          text_delta(change_delta(&totals, part)).text);
}

static void write_totals(const Writer *writer) {
  const Diff *diff = writer->diff;
  write_cost_change(writer);
  Grid grid = change_grid();
  grid_end_row(&grid, "total");
  for (int position = 0; position < PROFILE_METRIC_COUNT; position++) {
    ProfileMetric metric = profile_metric_at(position);
    if (!diff_shows_metric(diff, metric)) continue;
    add_figures(&grid, diff->old->totals.of[metric], diff->new->totals.of[metric]);
    grid_end_row(&grid, "%s", profile_metric_names[metric]);
  }
  FOR_EACH(CounterChange, counter, diff->counters) {
    /* Any change moves dozens of these, which would push the methods off the screen. */
    if (counter_is_built_in(counter->name)) continue;
    add_figures(&grid, counter->old, counter->new);
    grid_end_row(&grid, "%s", counter->name);
  }
  writer->write_grid(&grid, writer->out);
}

static void add_lines(Grid *grid, const MethodChange *method, ProfileMetric metric) {
  guint shown = 0;
  Change rest = {0};
  FOR_EACH(LineChange, line, method->lines) {
    if (change_delta(&line->change, metric) == 0) break;
    if (shown++ >= LINES_PER_METHOD) {
      counts_add(&rest.old, &line->change.old);
      counts_add(&rest.new, &line->change.new);
      continue;
    }
    uint32_t number = line->is_removed ? line->old_number : line->new_number;
    if (number == 0 && method->lines->len == 1) return;
    g_autofree char *location = method_location(method->method, number);
    add_figures(grid, line->change.old.of[metric], line->change.new.of[metric]);
    grid_end_row(grid, "  %s%s%s%s", location, line->is_removed ? " (in the old version)" : "",
                 line->call ? " calls " : "", line->call ? line->call : "");
  }
  if (shown <= LINES_PER_METHOD) return;
  add_figures(grid, rest.old.of[metric], rest.new.of[metric]);
  grid_end_row(grid, "  (%u more)", shown - LINES_PER_METHOD);
}

static void write_methods(const Writer *writer) {
  const Diff *diff = writer->diff;
  ProfileMetric metric = diff->metric;
  guint changed = 0;
  FOR_EACH(MethodChange, method, diff->methods) {
    changed += change_delta(&method->change, metric) != 0;
  }
  if (changed == 0) {
    fprintf(writer->out, "No method changed in %s.\n\n", profile_metric_names[metric]);
    return;
  }
  Grid grid = change_grid();
  grid_end_row(&grid, "%s by method and line", profile_metric_names[metric]);
  guint shown = MIN(changed, writer->row_limit);
  for (guint i = 0; i < shown; i++) {
    const MethodChange *method = &g_array_index(diff->methods, MethodChange, i);
    add_figures(&grid, method->change.old.of[metric], method->change.new.of[metric]);
    grid_end_row(&grid, "%s", method->method->name);
    add_lines(&grid, method, metric);
  }
  writer->write_grid(&grid, writer->out);
  const char *note = charges_explain(diff->old->is_charged ? diff->old : diff->new);
  if (note) fprintf(writer->out, "%s\n\n", note);
  if (shown < changed)
    fprintf(writer->out, "%s more changed; --top 0 shows all.\n\n",
            text_count(changed - shown).text);
}

static void write_variations(const Writer *writer) {
  const Profile *profiles[] = {writer->diff->old, writer->diff->new};
  if (profiles[0]->variations->len + profiles[1]->variations->len == 0) return;
  fputs("These counts may differ between runs:\n\n", writer->out);
  Grid grid = grid_new();
  GRID_ADD(&grid, "version", "times");
  grid_end_row(&grid, "the program");
  for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
    FOR_EACH(Variation, variation, profiles[i]->variations) {
      g_autofree char *description = variation_describe(variation);
      GRID_ADD(&grid, i == 0 ? "old" : "new", text_count(variation->count).text);
      grid_end_row(&grid, "%s", description);
    }
  }
  writer->write_grid(&grid, writer->out);
}

static void write_gates(const Writer *writer) {
  if (writer->diff->gates->len == 0) return;
  Grid grid = grid_new();
  GRID_ADD(&grid, "result", "change", "limit");
  grid_end_row(&grid, "gate");
  FOR_EACH(Gate, gate, writer->diff->gates) {
    GRID_ADD(&grid, gate->failed ? "FAIL" : "pass", text_growth(gate->old, gate->new).text,
             gate->limit);
    grid_end_row(&grid, "%s", gate->name);
  }
  writer->write_grid(&grid, writer->out);
}

/* The verdict is where the eye lands: last in a terminal, first in a comment. */
void diff_write_text(const Diff *diff, guint row_limit, FILE *out) {
  Writer writer = {diff, row_limit, out, grid_write_text};
  write_totals(&writer);
  write_methods(&writer);
  write_variations(&writer);
  write_gates(&writer);
}

void diff_write_markdown(const Diff *diff, guint row_limit, FILE *out) {
  Writer writer = {diff, row_limit, out, grid_write_markdown};
  fprintf(out, "### Tally: %s %s", profile_metric_names[diff->metric],
          text_growth(diff->old->totals.of[diff->metric], diff->new->totals.of[diff->metric]).text);
  if (diff->gates->len > 0) fputs(diff->failed ? ", above a limit" : ", within the limits", out);
  fputs("\n\n", out);
  FOR_EACH_POINTER(char, warning, diff->warnings) { fprintf(out, "> Warning: %s.\n\n", warning); }
  write_gates(&writer);
  write_totals(&writer);
  write_methods(&writer);
  write_variations(&writer);
}
