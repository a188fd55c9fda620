/* Lays out cells as an aligned table for a terminal, or as a Markdown table.
 *
 * The last cell of a row is a name and the others are figures. Names come last so that their width
 * on the screen, which is hard to know, never matters. The first row holds the headings. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct {
  GPtrArray *cells;
  guint column_count;
} Grid;

Grid grid_new(void);
/* Adds one or more figures to the row. */
#define GRID_ADD(grid, ...) grid_add_figures(grid, (const char *[]){__VA_ARGS__, NULL})
void grid_add_figures(Grid *grid, const char *const *figures);
void grid_end_row(Grid *grid, const char *name_format, ...) G_GNUC_PRINTF(2, 3);

/* These end with an empty line, and free the grid. */
void grid_write_text(Grid *grid, FILE *out);
void grid_write_markdown(Grid *grid, FILE *out);
