#include "report/grid.h"

#include <string.h>

#include "report/text.h"

enum {
    GAP = 2,
    MOST_COLUMNS = 200,
    NARROWEST_WRAP = 30
};

struct column {
    enum grid_align align;
    char *key;
    char *heading[2];
    int head, tail; /* the widest text before a "±", and from it on */
};

struct grid {
    char *caption;
    GArray *columns;
    GPtrArray *rows;     /* of GPtrArrays of cells, which may be NULL */
    GHashTable *by_name; /* rows by their first cell */
};

static struct column *column_at(const Grid *grid, guint index)
{
    return &g_array_index(grid->columns, struct column, index);
}

static const char *cell_at(const Grid *grid, guint row, guint column)
{
    const GPtrArray *cells = grid->rows->pdata[row];

    return column < cells->len && cells->pdata[column] ? cells->pdata[column] : "";
}

static void clear_column(void *data)
{
    struct column *column = data;

    g_free(column->key);
    g_free(column->heading[0]);
    g_free(column->heading[1]);
}

Grid *grid_new(const char *caption)
{
    Grid *grid = g_new(Grid, 1);

    *grid =
        (Grid){text_clean(caption ? caption : ""), g_array_new(false, false, sizeof(struct column)),
               g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(grid->columns, clear_column);
    return grid;
}

void grid_free(Grid *grid)
{
    g_free(grid->caption);
    g_array_unref(grid->columns);
    g_ptr_array_unref(grid->rows);
    g_hash_table_unref(grid->by_name);
    g_free(grid);
}

void grid_column(Grid *grid, enum grid_align align, const char *heading)
{
    const char *newline = strrchr(heading, '\n');
    g_autofree char *upper = g_strndup(heading, newline ? newline - heading : 0);
    struct column column = {
        align, g_strdup(heading), {text_clean(upper), text_clean(newline ? newline + 1 : heading)}};

    g_array_append_val(grid->columns, column);
}

static int tail_width(const struct column *column, const char *text)
{
    const char *sign = column->align == GRID_RIGHT ? strstr(text, " ±") : NULL;

    return sign ? text_width(sign) : 0;
}

static void set_cell(Grid *grid, GPtrArray *cells, guint index, const char *text)
{
    g_return_if_fail(index < grid->columns->len);
    struct column *column = column_at(grid, index);
    char *clean = text_clean(text);
    int tail = tail_width(column, clean);

    if (cells->len <= index)
        g_ptr_array_set_size(cells, (int)index + 1);
    g_free(cells->pdata[index]);
    cells->pdata[index] = clean;
    column->head = MAX(column->head, text_width(clean) - tail);
    column->tail = MAX(column->tail, tail);
}

void grid_row(Grid *grid, const char *first)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(grid->rows, cells);
    g_hash_table_insert(grid->by_name, g_strdup(first), cells);
    set_cell(grid, cells, 0, first);
}

void grid_cell(Grid *grid, const char *format, ...)
{
    GPtrArray *cells = grid->rows->pdata[grid->rows->len - 1];
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    set_cell(grid, cells, cells->len, text);
}

void grid_put(Grid *grid, const char *row, const char *heading, char *text)
{
    g_autofree char *owned = text;
    guint index = 1;

    while (index < grid->columns->len && strcmp(column_at(grid, index)->key, heading) != 0)
        index++;
    if (index == MOST_COLUMNS)
        return;
    if (index == grid->columns->len)
        grid_column(grid, GRID_RIGHT, heading);
    if (!g_hash_table_contains(grid->by_name, row))
        grid_row(grid, row);
    set_cell(grid, g_hash_table_lookup(grid->by_name, row), index, owned);
}

bool grid_empty(const Grid *grid)
{
    return grid->rows->len == 0;
}

static int column_width(const struct column *column)
{
    int heading = MAX(text_width(column->heading[0]), text_width(column->heading[1]));

    return MAX(heading, column->head + column->tail);
}

/* Line -2 and line -1 are the headings. Lines with nothing to show are left out. */
static void print_line(const Grid *grid, int line, guint first, guint end, FILE *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool shown = false;
    int used = 0;

    for (guint i = 0; i < end; i = i ? i + 1 : first) {
        const struct column *column = column_at(grid, i);
        const char *cell = line < 0 ? column->heading[line + 2] : cell_at(grid, line, i);
        int room = column_width(column) - text_width(cell);
        int after = line < 0 ? 0 : column->tail - tail_width(column, cell);

        if (column->align == GRID_LEFT)
            after = room;
        if (column->align == GRID_LEFT && i + 1 == end && used <= TEXT_WIDTH - NARROWEST_WRAP)
            text_wrap(text, cell, used, used);
        else
            g_string_append_printf(text, "%*s%s%*s", room - after, "", cell, after + GAP, "");
        used += column_width(column) + GAP;
        shown |= *cell && (i || (first == 1 && end == grid->columns->len));
    }
    if (shown)
        fprintf(out, "%s\n", g_strchomp(text->str));
}

void grid_print(const Grid *grid, FILE *out)
{
    guint end = 1;

    if (*grid->caption)
        text_print(out, "%s", grid->caption);
    do {
        guint first = end;
        int used = column_width(column_at(grid, 0));

        for (; end < grid->columns->len; end++) {
            const struct column *column = column_at(grid, end);

            used += GAP + column_width(column);
            if (used > TEXT_WIDTH && end > first && column->align == GRID_RIGHT)
                break;
        }
        if (first > 1)
            fputc('\n', out);
        for (int line = -2; line < (int)grid->rows->len; line++)
            print_line(grid, line, first, end, out);
    } while (end < grid->columns->len);
}

static char *whole_heading(const struct column *column)
{
    return g_strconcat(column->heading[0], *column->heading[0] ? " " : "", column->heading[1],
                       NULL);
}

/* Line -1 is the headings. */
static void write_line(const Grid *grid, int line, const char *separator,
                       void (*write)(GString *out, const char *text), GString *out)
{
    for (guint i = 0; i < grid->columns->len; i++) {
        g_autofree char *heading = line < 0 ? whole_heading(column_at(grid, i)) : NULL;

        g_string_append(out, i ? separator : "");
        write(out, heading ? heading : cell_at(grid, line, i));
    }
}

void grid_markdown(const Grid *grid, GString *out)
{
    text_markdown(out, grid->caption);
    g_string_append(out, *grid->caption ? "\n\n" : "");
    for (int line = -1; line < (int)grid->rows->len; line++) {
        g_string_append(out, "| ");
        write_line(grid, line, " | ", text_markdown, out);
        g_string_append(out, " |\n");
        for (guint i = 0; line < 0 && i < grid->columns->len; i++)
            g_string_append(out, column_at(grid, i)->align == GRID_LEFT ? "|---" : "|--:");
        g_string_append(out, line < 0 ? "|\n" : "");
    }
}

static void write_field(GString *out, const char *text)
{
    g_autoptr(GString) field = g_string_new(text);
    const char *start = text + strspn(text, " ");
    char *end;

    /* A spreadsheet runs what starts like a formula, even in quotes. */
    g_ascii_strtod(text, &end);
    if (*end && *start && strchr("=+-@", *start))
        g_string_prepend_c(field, '\'');
    g_string_replace(field, "\"", "\"\"", 0);
    g_string_append_printf(out, strpbrk(text, "\",;") ? "\"%s\"" : "%s", field->str);
}

void grid_csv(const Grid *grid, GString *out)
{
    for (int line = -1; line < (int)grid->rows->len; line++) {
        write_line(grid, line, ",", write_field, out);
        g_string_append_c(out, '\n');
    }
}

void grid_html(const Grid *grid, GString *out)
{
    static const char *const classes[] = {[GRID_LEFT] = "text", [GRID_RIGHT] = "number"};

    if (*grid->caption)
        text_html(out, "<p class=\"caption\">%s</p>", grid->caption);
    g_string_append(out, "<div class=\"scroll\"><table><thead><tr>");
    for (guint i = 0; i < grid->columns->len; i++) {
        const struct column *column = column_at(grid, i);

        text_html(out, "<th class=\"%s\"><div>%s</div>%s</th>", classes[column->align],
                  column->heading[0], column->heading[1]);
    }
    g_string_append(out, "</tr></thead><tbody>\n");
    for (guint row = 0; row < grid->rows->len; row++) {
        g_string_append(out, "<tr>");
        for (guint i = 0; i < grid->columns->len; i++)
            text_html(out, "<td class=\"%s\">%s</td>", classes[column_at(grid, i)->align],
                      cell_at(grid, row, i));
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody></table></div>\n");
}
