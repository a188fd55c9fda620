/* Exports one table of a profile as CSV (RFC 4180). */
#include "report/export/export.h"

#include <inttypes.h>

/* A spreadsheet runs a cell that looks like a formula, even if quoted. An apostrophe stops that. */
static void write_name(const char *name, FILE *out) {
  char first = name[strspn(name, " ")];
  g_autoptr(GString) escaped = g_string_new(name);
  g_string_replace(escaped, "\"", "\"\"", 0);
  fprintf(out, "\"%s%s\"", first && strchr("=+-@", first) ? "'" : "", escaped->str);
}

void export_csv(const Report *report, FILE *out) {
  g_auto(Table) table =
      table_build(report->profile, report->grouping, report->metric, report->filters);
  fputs(table_grouping_names[table.grouping], out);
  for (int i = 0; i < table.column_count; i++)
    fprintf(out, ",%s", table_column_name(table.columns[i]));
  fputs("\r\n", out);
  g_array_set_size(table.rows, MIN(table.rows->len, report->row_limit));
  FOR_EACH(Row, row, table.rows) {
    write_name(row->name, out);
    for (int i = 0; i < table.column_count; i++)
      fprintf(out, ",%" PRIu64, row->values[table.columns[i]]);
    fputs("\r\n", out);
  }
}
