#include "report/gnuplot.h"

#include <string.h>

#include "base/child.h"
#include "base/file.h"
#include "report/script.h"
#include "report/text.h"

enum {
    WORKERS = 2,
    DEADLINE_SECONDS = 120
};

bool gnuplot_save(const char *folder, const char *name, const char *suffix, const char *text,
                  GError **error)
{
    g_autofree char *path = g_strconcat(folder, "/", name, suffix, NULL);

    return file_write(path, text, -1, error);
}

/* Starts one gnuplot on every WORKERS-th plot from `first`. */
static Child *start_worker(GPtrArray *plots, guint first, const char *folder, GError **error)
{
    static const char *const argv[] = {"gnuplot", "--default-settings", NULL};
    g_autoptr(GString) input = g_string_new(NULL);

    for (guint i = first; i < plots->len; i += WORKERS) {
        const Plot *plot = plots->pdata[i];
        g_autoptr(GString) script = g_string_new(NULL);
        g_autoptr(GString) data = g_string_new(NULL);

        script_write(plot, script, data);
        if (!gnuplot_save(folder, plot->name, ".gp", script->str, error) ||
            !gnuplot_save(folder, plot->name, ".dat", data->str, error))
            return NULL;
        g_string_append_printf(input, "load '%s.gp'\n", plot->name);
    }
    return child_start(argv, &(struct child_options){input->str, folder}, error);
}

static gboolean tidy(const GMatchInfo *match, GString *out, void *data)
{
    const Plot *plot = data;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    guint64 index = digits && *digits ? g_ascii_strtoull(digits, NULL, 10) : G_MAXUINT64;
    const char *tip = index < plot->points->len
                          ? g_array_index(plot->points, struct plot_point, index).tip
                          : NULL;

    if (tip)
        text_html(out, "<g class=\"tip\"><title>%s</title>", tip);
    return false;
}

/* gnuplot's hypertext needs its own script, so each becomes an SVG title. Its other titles, and
 * its many empty groups, go. Text from a result cannot match: gnuplot has escaped its "<". */
#define CLUTTER                                                                                    \
    "<g onmousemove=\"[^\"]*'(\\d+)'[^>]*>|<title>[^<]*</title>|<desc>[^<]*</desc>|"               \
    "<g [^<>]*>\\s*</g>\\s*| stroke-linecap=\"butt\" stroke-linejoin=\"miter\"(?=>\\n)"

static bool collect(Plot *plot, const GRegex *clutter, const char *folder, GError **error)
{
    g_autofree char *path = g_strconcat(folder, "/", plot->name, ".svg", NULL);
    g_autofree char *text = NULL;

    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    const char *start = strstr(text, "<svg");

    if (!start)
        return error_set(error, STATUS_FAILED, "gnuplot drew nothing in %s", path);
    plot->svg = g_regex_replace_eval(clutter, start, -1, 0, 0, tidy, plot, error);
    return plot->svg && gnuplot_save(folder, plot->name, ".svg", plot->svg, error);
}

bool gnuplot_draw(GPtrArray *plots, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) workers = g_ptr_array_new_with_free_func((GDestroyNotify)child_free);
    g_autoptr(GRegex) clutter = g_regex_new(CLUTTER, G_REGEX_RAW, 0, NULL);
    bool ok = true;

    for (guint i = 0; ok && i < MIN(WORKERS, plots->len); i++) {
        g_ptr_array_add(workers, start_worker(plots, i, folder, error));
        ok = workers->pdata[i];
    }
    for (guint i = 0; ok && i < workers->len; i++)
        ok = child_wait(workers->pdata[i], DEADLINE_SECONDS, NULL, error);
    for (guint i = 0; ok && i < plots->len; i++)
        ok = collect(plots->pdata[i], clutter, folder, error);
    return ok;
}
