#include "report/plot.h"

#include <math.h>

#include "report/describe.h"
#include "report/text.h"

/* Past these a plot cannot be read. The page's tables still hold every figure. */
enum {
    MOST_ROWS = 160,
    MOST_POINTS = 2000,
    MOST_LINES = 16,
    MOST_NOTES = 8
};

static void clear_point(void *data)
{
    struct plot_point *point = data;

    g_free(point->series);
    g_free(point->tip);
}

Plot *plot_new(struct plot_spec spec)
{
    Plot *plot = g_new(Plot, 1);

    *plot = (Plot){spec, g_array_new(false, false, sizeof(struct plot_point)),
                   g_ptr_array_new_with_free_func(g_free),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(plot->points, clear_point);
    return plot;
}

void plot_free(Plot *plot)
{
    g_array_unref(plot->points);
    g_ptr_array_unref(plot->notes);
    g_hash_table_unref(plot->series);
    g_free(plot->heading);
    g_free(plot->name);
    g_free(plot->svg);
    g_free(plot);
}

static void add_note(Plot *plot, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(plot->notes, text, g_str_equal, NULL))
        g_ptr_array_add(plot->notes, g_strdup(text));
}

void plot_heading(Plot *plot, const char *format, ...)
{
    va_list args;

    g_free(plot->heading);
    va_start(args, format);
    plot->heading = g_strdup_vprintf(format, args);
    va_end(args);
}

/* gnuplot gives up on a range that overflows. */
static bool drawable(double value)
{
    return fabs(value) < 1e15;
}

static double or_else(double value, double fallback)
{
    return drawable(value) ? value : fallback;
}

static bool make_room(Plot *plot, const char *series)
{
    if (plot->spec.style != PLOT_LINES)
        return plot->points->len < MOST_ROWS;
    if (g_hash_table_size(plot->series) < MOST_LINES)
        g_hash_table_add(plot->series, g_strdup(series));
    return plot->points->len < MOST_POINTS && g_hash_table_contains(plot->series, series);
}

static struct plot_point *add_point(Plot *plot, const char *series, struct estimate estimate,
                                    const char *detail)
{
    double scale = plot->spec.quantity.scale, value = estimate.value * scale;

    if (!drawable(value))
        return NULL;
    if (!make_room(plot, series)) {
        add_note(plot, "Further points are left out; the tables of the latest runs have them.");
        return NULL;
    }
    g_auto(GStrv) lines = g_strsplit(plot->heading ? plot->heading : "", "\n", 2);
    g_autofree char *tip = g_strconcat(series, detail, NULL);

    for (char **line = lines; *line; line++) {
        if (**line)
            g_array_append_vals(plot->points,
                                &(struct plot_point){text_clean(*line), .minor = line != lines}, 1);
    }
    g_clear_pointer(&plot->heading, g_free);
    struct plot_point point = {text_clean(series),
                               text_clean(tip),
                               0,
                               value,
                               or_else(estimate.low * scale, value),
                               or_else(estimate.high * scale, value)};

    point.least = point.low;
    point.most = point.high;
    g_array_append_val(plot->points, point);
    return &g_array_index(plot->points, struct plot_point, plot->points->len - 1);
}

static struct plot_point *add_estimate(Plot *plot, const char *series, const char *place,
                                       struct estimate estimate, const char *remark)
{
    const struct quantity *quantity = &plot->spec.quantity;
    g_autofree char *value = quantity_interval(quantity, estimate);
    g_autofree char *detail = g_strdup_printf("%s: %s %s%s", place, value, quantity->unit, remark);

    return add_point(plot, series, estimate, detail);
}

void plot_bar(Plot *plot, const char *name, struct estimate estimate)
{
    add_estimate(plot, name, "", estimate, "");
}

void plot_effect(Plot *plot, const char *name, struct estimate estimate)
{
    bool resolved = stats_resolved(estimate);
    g_autofree char *bound = quantity_bound(&plot->spec.quantity, estimate);
    g_autofree char *remark = g_strconcat(", ", bound, NULL);
    struct plot_point *point = add_estimate(plot, name, "", estimate, resolved ? "" : remark);

    if (point)
        point->unresolved = !resolved;
}

void plot_point(Plot *plot, const char *series, double x, struct estimate estimate)
{
    if (!drawable(x) || (plot->spec.x_axis != AXIS_LINEAR && x <= 0))
        return;
    g_autoptr(GDateTime) time =
        plot->spec.x_axis == AXIS_TIME ? g_date_time_new_from_unix_utc((gint64)x) : NULL;
    g_autofree char *place = time ? g_date_time_format(time, ", %F %R UTC")
                                  : g_strdup_printf(", %s %.7g", plot->spec.x_label, x);
    struct plot_point *point = add_estimate(plot, series, place, estimate, "");

    if (point)
        point->x = x;
}

void plot_box(Plot *plot, const char *name, const json_t *distribution)
{
    struct estimate box = {json_get_number(distribution, "median"),
                           json_get_number(distribution, "p25"),
                           json_get_number(distribution, "p75")};
    double least = json_get_number(distribution, "min"),
           most = json_get_number(distribution, "max");
    g_autofree char *detail =
        g_strdup_printf(": median %.5g %s, quartiles %.5g and %.5g, range %.5g to %.5g, n = %.0f",
                        box.value, plot->spec.quantity.unit, box.low, box.high, least, most,
                        json_get_number(distribution, "count"));
    struct plot_point *point = add_point(plot, name, box, detail);

    if (point) {
        point->least = or_else(least, point->low);
        point->most = or_else(most, point->high);
    }
}

void plot_note_missing(Plot *plot, const json_t *result)
{
    g_autoptr(json_t) missing = describe_missing(result);
    const char *why;
    json_t *names;

    json_object_foreach(missing, why, names) {
        g_autofree char *cases = text_shorten(json_string_value(names), 60);
        g_autofree char *reason = text_shorten(why, 300);
        g_autofree char *note = g_strdup_printf("%s %s", cases, reason);

        add_note(plot, plot->notes->len < MOST_NOTES
                           ? note
                           : "More cases are missing; the tables of the latest runs have them.");
    }
}
