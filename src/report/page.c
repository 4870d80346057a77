#include "report/page.h"

#include <math.h>
#include <string.h>

#include "report/describe.h"
#include "report/flame.h"
#include "report/gnuplot.h"
#include "report/text.h"

/* These keep the page readable, and its size and time bounded. */
enum {
    MOST_MACHINES = 12,
    MOST_VIEWS = 20,
    MOST_STEPS = 80
};

/* A plot or a flame graph. */
struct view {
    char *label;
    char *name; /* of its files */
    Plot *plot;
    const json_t *profile;
};

struct figure {
    struct figure_spec spec;
    const char *section;
    bool emulated;
    GArray *views;
    guint left_out;
};

static void machine_free(void *data)
{
    g_ptr_array_unref(((struct machine *)data)->histories);
    g_free(data);
}

static void clear_view(void *data)
{
    struct view *view = data;

    g_free(view->label);
    g_free(view->name);
    g_clear_pointer(&view->plot, plot_free);
}

static void figure_free(void *data)
{
    g_array_unref(((struct figure *)data)->views);
    g_free(data);
}

/* 0 for the paper's 20x1, 1 for its 2x300, and 2 for any other. */
static int shape_rank(const json_t *result)
{
    double rules = describe_input(result, "rules"), rulesets = describe_input(result, "rulesets");

    return rules == 1 && rulesets == 20 ? 0 : rules == 300 && rulesets == 2 ? 1 : 2;
}

/* The sort is stable, so the newest still comes first among equals. */
static int history_order(const void *a, const void *b)
{
    const json_t *first = history_latest(*(struct history *const *)a)->result;
    const json_t *second = history_latest(*(struct history *const *)b)->result;
    int order = shape_rank(first) - shape_rank(second);

    return order ? order
                 : strcmp(json_get_text(first, "benchmark"), json_get_text(second, "benchmark"));
}

static int real_first(const void *a, const void *b)
{
    return (*(struct machine *const *)a)->emulated - (*(struct machine *const *)b)->emulated;
}

Page *page_new(const Archive *archive)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Page *page = g_new(Page, 1);

    *page = (Page){archive, g_ptr_array_new_with_free_func(machine_free), 0, g_ptr_array_new(),
                   g_ptr_array_new_with_free_func(figure_free)};
    for (guint i = 0; i < archive->histories->len; i++) {
        struct history *history = archive->histories->pdata[i];
        struct machine *machine = g_hash_table_lookup(by_name, history->machine);

        if (!machine) {
            machine = g_new(struct machine, 1);
            *machine = (struct machine){history->machine,
                                        describe_emulated(history_latest(history)->result),
                                        g_ptr_array_new()};
            g_hash_table_insert(by_name, history->machine, machine);
            g_ptr_array_add(page->machines, machine);
        }
        g_ptr_array_add(machine->histories, history);
    }
    g_ptr_array_sort(page->machines, real_first);
    page->drawn = MIN(page->machines->len, MOST_MACHINES);
    for (guint i = 0; i < page->machines->len; i++) {
        struct machine *machine = page->machines->pdata[i];

        g_ptr_array_sort(machine->histories, history_order);
        if (i < page->drawn)
            g_ptr_array_extend(page->histories, machine->histories, NULL, NULL);
    }
    /* Where a figure has too many views, every machine keeps the paper's. */
    g_ptr_array_sort(page->histories, history_order);
    return page;
}

void page_free(Page *page)
{
    g_ptr_array_unref(page->machines);
    g_ptr_array_unref(page->histories);
    g_ptr_array_unref(page->figures);
    g_free(page);
}

const json_t *machine_result(const struct machine *machine, const char *benchmark, int rules)
{
    for (guint i = 0; i < machine->histories->len; i++) {
        const json_t *result = history_latest(machine->histories->pdata[i])->result;

        if (describe_is(result, benchmark) &&
            (!rules ||
             (describe_input(result, "rules") == rules && describe_input(result, "rulesets") > 1)))
            return result;
    }
    return NULL;
}

static struct figure *find_figure(Page *page, const struct figure_spec *spec, bool emulated)
{
    struct figure *figure;

    for (guint i = 0; i < page->figures->len; i++) {
        figure = page->figures->pdata[i];
        if (figure->section == page->section && figure->emulated == emulated &&
            strcmp(figure->spec.title, spec->title) == 0)
            return figure;
    }
    figure = g_new(struct figure, 1);
    *figure = (struct figure){*spec, page->section, emulated,
                              g_array_new(false, false, sizeof(struct view))};
    g_array_set_clear_func(figure->views, clear_view);
    g_ptr_array_add(page->figures, figure);
    return figure;
}

/* Only the figure's own title and a hash go into a name, so no text from a result does. A view's
 * files keep their name from night to night. */
static char *file_name(const struct figure *figure, const char *label)
{
    g_autofree char *key = g_strdup_printf("%s %d %s", figure->section, figure->emulated, label);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    GString *name = g_string_new(NULL);

    for (const char *at = figure->spec.title; *at; at++) {
        if (g_ascii_isalnum(*at))
            g_string_append_c(name, g_ascii_tolower(*at));
        else if (*at == ' ')
            g_string_append_c(name, '-');
    }
    g_string_append_printf(name, "-%.10s", hash);
    return g_string_free(name, false);
}

/* Removes the files of earlier reports, and leaves any that file_name() cannot have made. */
static void remove_old_files(const char *folder)
{
    g_autoptr(GRegex) ours =
        g_regex_new("^[a-z0-9-]+-[0-9a-f]{10}\\.(svg|gp|dat|folded)$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (g_regex_match(ours, name, 0, NULL))
            remove(path);
    }
}

/* NULL if the figure is full. */
static struct view *add_view(struct figure *figure, const char *label, guint limit)
{
    g_autofree char *name = file_name(figure, label);
    bool room = figure->views->len < limit;

    for (guint i = 0; room && i < figure->views->len; i++)
        room = strcmp(g_array_index(figure->views, struct view, i).name, name) != 0;
    if (!room) {
        figure->left_out++;
        return NULL;
    }
    g_array_append_vals(figure->views,
                        &(struct view){text_shorten(label, 200), g_steal_pointer(&name)}, 1);
    return &g_array_index(figure->views, struct view, figure->views->len - 1);
}

void page_add(Page *page, const struct figure_spec *spec, bool emulated, const char *view,
              Plot *plot)
{
    struct view *added = plot->points->len ? add_view(find_figure(page, spec, emulated), view,
                                                      spec->slider ? MOST_STEPS : MOST_VIEWS)
                                           : NULL;

    if (!added) {
        plot_free(plot);
        return;
    }
    added->plot = plot;
    plot->name = g_strdup(added->name);
}

static char *run_label(const json_t *result)
{
    g_autofree char *machine = describe_machine(result);

    return g_strdup_printf("%s %s · %s", json_get_text(result, "benchmark"),
                           json_get_text(result, "title"), machine);
}

void page_add_run(Page *page, const struct figure_spec *spec, const json_t *result, Plot *plot)
{
    g_autofree char *label = run_label(result);

    plot_note_missing(plot, result);
    page_add(page, spec, describe_emulated(result), label, plot);
}

void page_add_flame(Page *page, const struct figure_spec *spec, const json_t *result,
                    const json_t *item)
{
    const json_t *profile = json_object_get(item, "profile");

    if (!json_object_size(json_object_get(profile, "stacks")))
        return;
    g_autofree char *run = run_label(result);
    g_autofree char *label = g_strdup_printf("%s · %s", json_get_text(item, "name"), run);
    struct view *view =
        add_view(find_figure(page, spec, describe_emulated(result)), label, MOST_STEPS);

    if (view)
        view->profile = profile;
}

static void add_published(Plot *plot)
{
    plot_heading(plot,
                 "Published, from other hardware\nJoly and Serman, 2020: Xeon Silver 4116, 20x1");
    plot_bar(plot, "Linux 5.4", (struct estimate){26, NAN, NAN});
    plot_bar(plot, "Linux 5.5", (struct estimate){5, NAN, NAN});
}

void page_add_across(Page *page, const struct figure_spec *spec, const char *view,
                     struct plot_spec axes,
                     void (*fill)(Plot *plot, const struct machine *machine, const void *data),
                     const void *data)
{
    for (int emulated = 0; emulated < 2; emulated++) {
        Plot *plot = plot_new(axes);

        for (guint i = 0; i < page->drawn; i++) {
            const struct machine *machine = page->machines->pdata[i];

            if (machine->emulated == emulated)
                fill(plot, machine, data);
        }
        if (axes.published && !emulated && plot->points->len)
            add_published(plot);
        page_add(page, spec, emulated, view, plot);
    }
}

/* Bars that a slider swaps keep one axis, so that they are seen to grow. */
static void share_axis(const struct figure *figure)
{
    const struct view *views = (const struct view *)figure->views->data;
    double reach = 0;

    for (guint i = 0; i < figure->views->len; i++) {
        for (guint k = 0; k < views[i].plot->points->len; k++)
            reach = fmax(reach, g_array_index(views[i].plot->points, struct plot_point, k).high);
    }
    for (guint i = 0; i < figure->views->len; i++)
        views[i].plot->spec.reach = reach;
}

bool page_draw(Page *page, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) plots = g_ptr_array_new();

    remove_old_files(folder);
    for (guint i = 0; i < page->figures->len; i++) {
        const struct figure *figure = page->figures->pdata[i];

        if (figure->spec.slider)
            share_axis(figure);
        for (guint k = 0; k < figure->views->len; k++) {
            const struct view *view = &g_array_index(figure->views, struct view, k);
            g_autofree char *folded = view->profile ? flame_folded(view->profile) : NULL;

            if (view->plot)
                g_ptr_array_add(plots, view->plot);
            else if (!gnuplot_save(folder, view->name, ".folded", folded, error))
                return false;
        }
    }
    return gnuplot_draw(plots, folder, error);
}

static void flame_html(const struct view *view, GString *out)
{
    g_autofree char *svg = flame_svg(view->profile);
    double share = json_get_number(view->profile, "filter_share");

    if (share >= 0)
        text_html(out, "<p class=\"share\">The filter takes <b>%.1f%%</b> of the samples.</p>",
                  100 * share);
    g_string_append_printf(out, "<div class=\"scroll\">%s</div>", svg ? svg : "");
    text_html(out, "<p class=\"files\"><a href=\"plots/%s.folded\">folded stacks</a></p>",
              view->name);
}

static void plot_html(const Plot *plot, GString *out)
{
    g_string_append(out, plot->svg);
    for (guint i = 0; i < plot->notes->len; i++)
        text_html(out, "<p class=\"note\">%s</p>", (char *)plot->notes->pdata[i]);
    text_html(
        out,
        "<p class=\"files\"><a href=\"plots/%s.svg\">SVG</a> <a href=\"plots/%s.gp\">script</a> "
        "<a href=\"plots/%s.dat\">data</a></p>",
        plot->name, plot->name, plot->name);
}

static void control_html(const struct figure *figure, guint shown, GString *out)
{
    const struct view *views = (const struct view *)figure->views->data;

    if (figure->spec.slider) {
        text_html(out,
                  "<label class=\"slider\">%s <input type=\"range\" autocomplete=\"off\" min=\"0\" "
                  "max=\"%u\" value=\"%u\">"
                  "<output>%s</output></label>",
                  figure->spec.slider, shown, shown, views[shown].label);
    } else if (figure->views->len > 1) {
        g_string_append(out, "<select aria-label=\"Which run\" autocomplete=\"off\">");
        for (guint i = 0; i < figure->views->len; i++)
            text_html(out, "<option>%s</option>", views[i].label);
        g_string_append(out, "</select>");
    } else if (*views[0].label) {
        text_html(out, "<p class=\"which\">%s</p>", views[0].label);
    }
}

static void figure_html(const struct figure *figure, GString *out)
{
    guint shown = figure->spec.slider ? figure->views->len - 1 : 0;

    text_html(out, "<figure class=\"%s%s\"><figcaption><h3>%s</h3><p>%s</p>",
              figure->spec.wide ? "wide" : "", figure->emulated ? " emulated" : "",
              figure->spec.title, figure->spec.explanation);
    if (figure->emulated)
        text_html(out, "<p class=\"unfit\">%s</p>", EMULATED_NOTICE);
    g_string_append(out, "</figcaption>");
    control_html(figure, shown, out);
    for (guint i = 0; i < figure->views->len; i++) {
        const struct view *view = &g_array_index(figure->views, struct view, i);

        text_html(out, "<div class=\"view\" data-label=\"%s\"%s>", view->label,
                  i == shown ? "" : " hidden");
        if (view->plot)
            plot_html(view->plot, out);
        else
            flame_html(view, out);
        g_string_append(out, "</div>\n");
    }
    if (figure->left_out)
        text_html(out,
                  "<p class=\"note\">%u more are not drawn. Report on fewer files to see them.</p>",
                  figure->left_out);
    g_string_append(out, "</figure>\n");
}

void page_html(const Page *page, const char *section, GString *out)
{
    g_autoptr(GString) real = g_string_new(NULL);
    g_autoptr(GString) emulated = g_string_new(NULL);

    for (guint i = 0; i < page->figures->len; i++) {
        const struct figure *figure = page->figures->pdata[i];

        if (figure->section == section)
            figure_html(figure, figure->emulated ? emulated : real);
    }
    if (real->len)
        g_string_append_printf(out, "<div class=\"figures\">\n%s</div>", real->str);
    if (emulated->len)
        g_string_append_printf(out,
                               "<details%s><summary>On emulated machines</summary><div "
                               "class=\"figures\">\n%s</div></details>",
                               real->len ? "" : " open", emulated->str);
}
