#include "support/test.h"

#include <string.h>

#include "report/grid.h"
#include "report/text.h"

static char *printed(const Grid *grid)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    grid_print(grid, out);
    fclose(out);
    return text;
}

static void columns_line_up_on_the_interval(void **state)
{
    g_autoptr(Grid) grid = grid_new("Caption");

    grid_column(grid, GRID_LEFT, "case");
    grid_put(grid, "a", "time\nµs", g_strdup("1.5 ± 10.25"));
    grid_put(grid, "界\033", "time\nµs", g_strdup("100 ± 2"));
    g_autofree char *text = printed(grid);

    assert_string_equal(text, "Caption\n"
                              "             time\n"
                              "case           µs\n"
                              "a     1.5 ± 10.25\n"
                              "界    100 ± 2\n");
}

static void a_wide_table_goes_on_below(void **state)
{
    g_autoptr(Grid) grid = grid_new(NULL);

    grid_column(grid, GRID_LEFT, "case");
    for (int i = 0; i < 30; i++) {
        g_autofree char *heading = g_strdup_printf("column%d", i);

        grid_put(grid, "row", heading, g_strdup_printf("[%d]", i));
    }
    g_autofree char *text = printed(grid);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line; line++) {
        assert_true(text_width(*line) <= TEXT_WIDTH);
        assert_true(!strchr(*line, '[') || g_str_has_prefix(*line, "row "));
    }
    assert_non_null(strstr(text, "[29]"));
}

static void text_stays_text_in_every_format(void **state)
{
    static const char *const cases[][4] = {
        /* cell, CSV, Markdown, HTML */
        {"=1+1", "\n'=1+1\n", "| =1+1 |", ">=1+1<"},
        {"\t@SUM(A1)", "\n' @SUM(A1)\n", "@SUM(A1) |", "@SUM(A1)<"},
        {"-2+cmd|x", "\n'-2+cmd|x\n", "-2+cmd\\|x", "-2+cmd|x"},
        {"-2.5", "\n-2.5\n", "| -2.5 |", ">-2.5<"},
        {"a,\"b\"", "\n\"a,\"\"b\"\"\"\n", "a,\"b\"", "a,&quot;b&quot;"},
        {"<i>`x`\n", "\n<i>`x` \n", "\\<i\\>\\`x\\`", "&lt;i&gt;`x` <"},
    };
    void (*const writers[])(const Grid *, GString *) = {grid_csv, grid_markdown, grid_html};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Grid) grid = grid_new(NULL);

        grid_column(grid, GRID_LEFT, "name");
        grid_row(grid, cases[i][0]);
        for (size_t k = 0; k < G_N_ELEMENTS(writers); k++) {
            g_autoptr(GString) out = g_string_new(NULL);

            writers[k](grid, out);
            if (!strstr(out->str, cases[i][k + 1]))
                fail_msg("%s lacks %s", out->str, cases[i][k + 1]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_line_up_on_the_interval),
        cmocka_unit_test(a_wide_table_goes_on_below),
        cmocka_unit_test(text_stays_text_in_every_format),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
