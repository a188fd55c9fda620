/* Writes a grid of cells as aligned text or as Markdown. */
#include "report/text/grid.h"

#include <string.h>

Grid grid_new(void) { return (Grid){.cells = g_ptr_array_new_with_free_func(g_free)}; }

void grid_add_figures(Grid *grid, const char *const *figures) {
  for (; *figures; figures++) g_ptr_array_add(grid->cells, g_strdup(*figures));
}

void grid_end_row(Grid *grid, const char *name_format, ...) {
  va_list arguments;
  va_start(arguments, name_format);
  g_ptr_array_add(grid->cells, g_strdup_vprintf(name_format, arguments));
  va_end(arguments);
  if (grid->column_count == 0) grid->column_count = grid->cells->len;
}

void grid_write_text(Grid *grid, FILE *out) {
  g_autofree int *widths = g_new0(int, grid->column_count);
  char **cells = (char **)grid->cells->pdata;
  for (guint i = 0; i < grid->cells->len; i++) {
    int *width = &widths[i % grid->column_count];
    *width = MAX(*width, (int)strlen(cells[i]));
  }
  for (guint i = 0; i < grid->cells->len; i++) {
    guint column = i % grid->column_count;
    if (column + 1 < grid->column_count)
      fprintf(out, "  %*s", widths[column], cells[i]);
    else
      fprintf(out, "  %s\n", cells[i]);
  }
  fputc('\n', out);
  g_ptr_array_unref(grid->cells);
}

/* Nothing is markup, a link or a mention inside a code span, and only a run of as many backticks as
 * opened it can end it. A table still needs its bars escaped there. */
static void write_code_span(const char *text, FILE *out) {
  size_t longest_run = 0;
  for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
    longest_run = MAX(longest_run, strspn(at, "`"));
  g_autofree char *fence = g_strnfill(longest_run + 1, '`');
  g_autoptr(GString) escaped = g_string_new(text);
  g_string_replace(escaped, "|", "\\|", 0);
  const char *padding = longest_run || !*text ? " " : "";
  fprintf(out, "%s%s%s%s%s", fence, padding, escaped->str, padding, fence);
}

/* A page reads better with the name first. Leading spaces mark a row that details the one above. */
static void write_markdown_row(char **cells, guint figure_count, gboolean is_heading, FILE *out) {
  const char *name = cells[figure_count];
  fputs(name[0] == ' ' ? "| &emsp;" : "| ", out);
  if (is_heading)
    fputs(name, out);
  else
    write_code_span(name + strspn(name, " "), out);
  for (guint i = 0; i < figure_count; i++) fprintf(out, " | %s", cells[i]);
  fputs(" |\n", out);
  if (!is_heading) return;
  fputs("|:--|", out);
  for (guint i = 0; i < figure_count; i++) fputs("--:|", out);
  fputc('\n', out);
}

void grid_write_markdown(Grid *grid, FILE *out) {
  for (guint i = 0; i < grid->cells->len; i += grid->column_count)
    write_markdown_row((char **)grid->cells->pdata + i, grid->column_count - 1, i == 0, out);
  fputc('\n', out);
  g_ptr_array_unref(grid->cells);
}
