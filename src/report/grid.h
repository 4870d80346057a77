/* A table of text cells, written for a terminal, as Markdown, as CSV or as HTML. Cells may hold
 * anyone's text: each format keeps it text.
 *
 *     g_autoptr(Grid) grid = grid_new(NULL);
 *     grid_column(grid, GRID_LEFT, "rule");
 *     grid_column(grid, GRID_RIGHT, "hits");
 *     grid_row(grid, "udp");
 *     grid_cell(grid, "%d", 7);
 *     grid_print(grid, stdout);
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum grid_align {
    GRID_LEFT,
    GRID_RIGHT, /* for numbers; cells with a "±" line up on it */
};

typedef struct grid Grid;

/* `caption` may be NULL. */
Grid *grid_new(const char *caption);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* A heading may be empty, or have two lines. */
void grid_column(Grid *grid, enum grid_align align, const char *heading);

/* Starts a row with its first cell. grid_cell() adds the others in turn. */
void grid_row(Grid *grid, const char *first);
void grid_cell(Grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets a cell by its row's first cell and its column's heading, and adds either if it is new.
 * Takes over `text`. */
void grid_put(Grid *grid, const char *row, const char *heading, char *text);

bool grid_empty(const Grid *grid);

/* Columns of numbers that pass TEXT_WIDTH go on below, with the first column repeated. A last
 * column of text is wrapped. */
void grid_print(const Grid *grid, FILE *out);

void grid_markdown(const Grid *grid, GString *out);
void grid_csv(const Grid *grid, GString *out);
void grid_html(const Grid *grid, GString *out);
