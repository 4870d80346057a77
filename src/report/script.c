#include "report/script.h"

#include <math.h>
#include <string.h>

#include "base/asset.h"
#include "report/text.h"

enum {
    WIDTH = 540,
    ROW_HEIGHT = 21,
    KEY_HEIGHT = 20,
    AXIS_HEIGHT = 54,
    LINES_HEIGHT = 320,
    LABEL_LENGTH = 20
};

/* Okabe and Ito's palette, which all kinds of colour vision tell apart. */
enum colour {
    BLUE = 0x0072b2,
    ORANGE = 0xe69f00,
    RED = 0xd55e00,
    GREEN = 0x009e73,
    PURPLE = 0xcc79a7,
    SKY = 0x56b4e9,
    SLATE = 0x57606a,
    GREY = 0xa0a7b0,
};

static const enum colour palette[] = {BLUE, ORANGE, GREEN, RED, PURPLE, SKY, SLATE};

/* A layout or filter has the same colour in every plot. 0 for other names. */
static enum colour known_colour(const char *name)
{
    static const struct {
        const char *pattern;
        enum colour colour;
    } known[] = {{"merged", BLUE},      {"tail", ORANGE},     {"tail-indirect", RED},
                 {"calls", PURPLE},     {"dispatcher", SKY},  {"*indexed", GREEN},
                 {"iptables", RED},     {"ipset", ORANGE},    {"nft", PURPLE},
                 {"*-lpm", BLUE},       {"*-hash", SKY},      {"none", SLATE},
                 {"pass-all", SLATE},   {"yardstick", SLATE}, {"no-xdp", GREY},
                 {"one-ruleset", GREY}, {"bench1", BLUE},     {"bench2", GREEN}};

    g_autofree char *stem = g_strndup(name, strcspn(name, "/"));

    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_pattern_match_simple(known[i].pattern, stem))
            return known[i].colour;
    }
    return 0;
}

static const struct plot_point *point_at(const Plot *plot, guint index)
{
    return &g_array_index(plot->points, struct plot_point, index);
}

static void quote(GString *script, const char *before, const char *text, int limit)
{
    g_autofree char *shown = text_shorten(text, limit);
    g_autoptr(GString) safe = g_string_new(shown);

    g_string_replace(safe, "'", "''", 0);
    /* gnuplot escapes for XML, but lets these two through. */
    g_string_replace(safe, "&#x", "&#x26;#x", 0);
    g_string_replace(safe, "]]>", "]]&#x3e;", 0);
    g_string_append_printf(script, "%s'%s'", before, safe->str);
}

static void begin(const Plot *plot, int height, const char *value_axis, GString *script)
{
    g_autofree char *caption = quantity_caption(&plot->spec.quantity);

    g_string_append_printf(script,
                           "%sset terminal svg size %d,%d dynamic noenhanced font 'sans-serif,13' "
                           "background '#ffffff'\nset output '%s.svg'\ndata = '%s.dat'\n"
                           "set grid %stics linetype 1 linecolor rgb faint\nset %slabel",
                           asset_text("bench/templates/plot.gp"), WIDTH, height, plot->name,
                           plot->name, value_axis, value_axis);
    quote(script, " ", caption, 70);
    g_string_append(script, " textcolor rgb ink\n");
}

static void add_row(const Plot *plot, guint index, double x, GString *data)
{
    const struct plot_point *point = point_at(plot, index);
    enum colour colour = known_colour(point->series);
    g_autofree char *name = text_shorten(point->series, 80);

    g_string_append_printf(data, "%.13g %.7g %.7g %.7g %.7g %.7g %u %u # %s\n", x, point->value,
                           point->low, point->high, point->least, point->most,
                           colour ? colour : GREY, index, name);
}

/* gnuplot's own error bars blank a disc around their middle, which would hide a short interval. */
#define WHISKERS "with vectors heads size screen 0.005,90 fixed"
#define BOX "($1-0.36):($1+0.36):7 with boxxyerror linecolor rgb variable"
#define HOVER "with labels hypertext point pointtype 7 pointsize 1.6 linecolor rgb '#ff000000' "

static void label_row(const Plot *plot, guint index, GString *script)
{
    const struct plot_point *point = point_at(plot, index);
    struct quantity shown = {.scale = 1};
    struct estimate estimate = {point->value, point->low, point->high};
    g_autofree char *value =
        plot->spec.style == PLOT_BARS && point->high > point->low
            ? quantity_interval(&shown, estimate)
            : g_strdup_printf("%.*g", fabs(point->value) < 1000 ? 3 : 7, point->value);

    quote(script, "set label ", point->series, point->tip ? LABEL_LENGTH : 66);
    if (!point->tip) {
        g_string_append_printf(
            script,
            " at screen 0.005, first %u + 0.1 font 'sans-serif%s' textcolor rgb ink boxed front\n",
            index, point->minor ? ",12" : " Bold,12");
        return;
    }
    g_string_append_printf(script,
                           " at graph -0.02, first %u right textcolor rgb ink\n"
                           "set label '%s%s' at screen 0.995, first %u right textcolor rgb ink\n",
                           index, point->unresolved ? "~ " : "", value, index);
}

/* A round step that gives at most five ticks. */
static double tick_step(double span)
{
    double step = pow(10, floor(log10(span / 5)));

    return step * (span / step <= 10 ? 2 : span / step <= 25 ? 5 : 10);
}

static void write_rows(const Plot *plot, GString *script, GString *data)
{
    static const char *const styles[] = {
        [PLOT_BARS] =
            "using 2:1:(0):2:" BOX ", \\\n"
            "  '' using (start($3, $4)):1:($4-$3):(0) " WHISKERS " linewidth 1.3 linecolor rgb ink",
        [PLOT_BOXES] =
            "using (start($5, $6)):1:($6-$5):(0) " WHISKERS " linecolor rgb ink, \\\n"
            "  '' using 2:1:3:4:" BOX ", \\\n"
            "  '' using 2:($1-0.36):(0):(0.72) with vectors nohead linewidth 2 linecolor rgb ink"};
    guint rows = plot->points->len;
    int height = (int)rows * ROW_HEIGHT + AXIS_HEIGHT, longest = 6;
    double least = 0, most = plot->spec.reach;

    begin(plot, height, "x", script);

    for (guint i = 0; i < rows; i++) {
        const struct plot_point *point = point_at(plot, i);

        label_row(plot, i, script);
        if (!point->tip)
            continue;
        add_row(plot, i, i, data);
        least = fmin(least, fmin(point->least, point->value));
        most = fmax(most, fmax(point->most, point->value));
        longest = MAX(longest, MIN(text_width(point->series), LABEL_LENGTH));
    }
    most = most - least < 1e-6 ? least + 1 : most;
    g_string_append_printf(script,
                           "set margins screen %.3f, screen 0.77, screen %.4f, screen 0.999\n"
                           "set xrange [%.7g:%.7g]\nset yrange [%u - 0.4:-0.6]\nset xtics %g\n"
                           "set border 1\nset yzeroaxis linetype 1 linecolor rgb '#8c959f'\n"
                           "unset ytics\nplot data %s, \\\n  '' using 2:1:8 " HOVER "\n",
                           (24 + 7.0 * longest) / WIDTH, (double)AXIS_HEIGHT / height, least * 1.03,
                           most * 1.03, rows, tick_step(most - least), styles[plot->spec.style]);
}

struct extent {
    double x_least, x_most;
    double least, most;     /* of the values */
    double lowest, highest; /* of their intervals */
};

static struct extent measure(const Plot *plot)
{
    struct extent extent = {INFINITY, -INFINITY, INFINITY, -INFINITY, INFINITY, -INFINITY};

    for (guint i = 0; i < plot->points->len; i++) {
        const struct plot_point *point = point_at(plot, i);

        extent =
            (struct extent){fmin(extent.x_least, point->x),   fmax(extent.x_most, point->x),
                            fmin(extent.least, point->value), fmax(extent.most, point->value),
                            fmin(extent.lowest, point->low),  fmax(extent.highest, point->high)};
    }
    return extent;
}

static void set_x_axis(const Plot *plot, struct extent extent, GString *script)
{
    bool time = plot->spec.x_axis == AXIS_TIME;
    double span =
        fmax(extent.x_most - extent.x_least, fmax(time ? 240 : 1, fabs(extent.x_most) * 1e-8));
    double middle = (extent.x_least + extent.x_most) / 2, unit = span > 4 * 86400  ? 86400
                                                                 : span > 4 * 3600 ? 3600
                                                                                   : 60;

    quote(script, "set xlabel ", plot->spec.x_label, 70);
    g_string_append(script, " textcolor rgb ink\n");
    if (plot->spec.x_axis == AXIS_LOG) {
        g_string_append_printf(script,
                               "set logscale x\nset format x '%%.7g'\nset xrange [%.7g:%.7g]\n",
                               fmax(extent.x_least, 1e-9) / 1.4, fmax(extent.x_most, 1e-9) * 1.4);
        return;
    }
    g_string_append_printf(script, "set xrange [%.1f:%.1f]\n", middle - span * 0.54,
                           middle + span * 0.54);
    if (time)
        g_string_append_printf(script, "set xtics %.0f\nset format x '%s' timedate\nunset mxtics\n",
                               ceil(span / 4 / unit) * unit,
                               unit == 86400 ? "%b %d" : "%b %d %H:%M");
}

/* A net time may be zero or less, so a log scale ends at 0.1 and draws what is less there. */
static void set_y_axis(const Plot *plot, struct extent extent, GString *script)
{
    double bottom = fmax(extent.least, 0.1);
    double low = fmin(0, fmin(extent.lowest, extent.least));

    if (plot->spec.wide_range && extent.most > 30 * bottom)
        g_string_append_printf(
            script,
            "set logscale y\nset format y '%%.7g'\nbottom = %.7g\nset yrange [bottom:%.7g]\n",
            pow(10, floor(log10(bottom))), extent.most * 1.6);
    else
        g_string_append_printf(script, "bottom = %.7g\nset yrange [bottom:%.7g]\n", low * 1.05,
                               fmax(fmax(extent.highest, extent.most) * 1.08, 1e-3));
    g_string_append(script, "shown(y) = y < bottom ? bottom : y\n");
}

static int by_x(const void *a, const void *b, void *plot)
{
    double first = point_at(plot, *(const guint *)a)->x,
           second = point_at(plot, *(const guint *)b)->x;

    return (first > second) - (first < second);
}

/* gnuplot's own key misjudges the width of long names, so each entry is placed here. */
static void add_line_style(const char *name, int number, int columns, int height, GString *script)
{
    static const int marks[] = {7, 5, 9, 13, 11, 6, 4, 8, 12, 10};
    enum colour known = known_colour(name);
    bool dashed =
        g_str_has_prefix(name, "cgroup-") || (!known && number >= (int)G_N_ELEMENTS(palette));
    int row = number / columns;
    double x = 0.02 + 0.98 * (number % columns) / columns,
           y = 1 - (row + 0.6) * KEY_HEIGHT / height;

    g_string_append_printf(
        script,
        "set style line %d linecolor rgb '#%06x' linewidth 1.8 dashtype %d pointtype %d pointsize "
        "0.7\n"
        "set arrow from screen %.3f,%.3f rto screen 0.05,0 nohead linestyle %d\n",
        number + 1, known ? known : palette[number % G_N_ELEMENTS(palette)], dashed ? 2 : 1,
        marks[number % G_N_ELEMENTS(marks)], x, y, number + 1);
    quote(script, "set label ", name, 66);
    g_string_append_printf(script,
                           " at screen %.3f,%.3f textcolor rgb ink\nset label '' at screen "
                           "%.3f,%.3f point linestyle %d\n",
                           x + 0.06, y, x + 0.025, y, number + 1);
}

static void write_line(const Plot *plot, const char *name, guint number, GString *script,
                       GString *data)
{
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(guint));

    for (guint i = 0; i < plot->points->len; i++) {
        if (strcmp(point_at(plot, i)->series, name) == 0)
            g_array_append_val(order, i);
    }
    g_array_sort_with_data(order, by_x, (void *)plot);
    for (guint i = 0; i < order->len; i++) {
        guint index = g_array_index(order, guint, i);

        add_row(plot, index, point_at(plot, index)->x, data);
    }
    g_string_append(data, "\n\n");
    g_string_append_printf(
        script,
        "  data index %u using 1:(start(shown($3), shown($4))):(0):(shown($4)-shown($3)) " WHISKERS
        " linestyle %u linewidth 1 dashtype 1, \\\n"
        "  data index %u using 1:(shown($2)) with linespoints linestyle %u pointsize %g, \\\n",
        number, number + 1, number, number + 1, order->len > 20 ? 0.45 : 0.7);
}

static void write_lines(const Plot *plot, GString *script, GString *data)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    struct extent extent = measure(plot);
    int longest = 0;

    for (guint i = 0; i < plot->points->len; i++) {
        char *name = point_at(plot, i)->series;

        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, name);
        longest = MAX(longest, text_width(name));
    }
    int columns = CLAMP(WIDTH / (48 + 7 * longest), 1, 4);
    int height = LINES_HEIGHT + KEY_HEIGHT * (((int)names->len + columns - 1) / columns) + 14;

    begin(plot, height, "y", script);
    set_x_axis(plot, extent, script);
    set_y_axis(plot, extent, script);
    for (guint i = 0; i < names->len; i++)
        add_line_style(names->pdata[i], (int)i, columns, height, script);
    g_string_append_printf(script,
                           "set tmargin at screen %.4f\nset bmargin at screen %.4f\nplot \\\n",
                           (double)LINES_HEIGHT / height, (double)AXIS_HEIGHT / height);
    for (guint i = 0; i < names->len; i++)
        write_line(plot, names->pdata[i], i, script, data);
    g_string_append(script, "  data using 1:(shown($2)):8 " HOVER "\n");
}

void script_write(const Plot *plot, GString *script, GString *data)
{
    g_string_append_printf(data, "# %s value low high least most colour index\n",
                           plot->spec.style == PLOT_LINES ? "x" : "row");
    (plot->spec.style == PLOT_LINES ? write_lines : write_rows)(plot, script, data);
    g_string_append(script, "unset output\n");
}
