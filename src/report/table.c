#include "report/table.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "report/describe.h"
#include "report/grid.h"
#include "report/quantity.h"
#include "report/text.h"

enum {
    NAME_WIDTH = 40
};

struct tables {
    const json_t *cases, *findings;
    GHashTable *by_name; /* the cases */
    GPtrArray *grids;
};

static Grid *add_grid(struct tables *tables, const char *caption, const char *first_heading)
{
    Grid *grid = grid_new(caption);

    grid_column(grid, GRID_LEFT, first_heading);
    g_ptr_array_add(tables->grids, grid);
    return grid;
}

static const json_t *case_of(const struct tables *tables, const json_t *finding)
{
    return g_hash_table_lookup(tables->by_name, json_get_text(finding, "case"));
}

/* Whether the finding has a value at each point of a sweep, and so joins the sweep's tables. */
static bool swept(const struct tables *tables, const json_t *finding)
{
    static const char *const names[] = {"next_hop_ns", "filter_ns", NULL};

    return g_strv_contains(names, json_get_text(finding, "name")) &&
           describe_sweep(case_of(tables, finding)).series;
}

/* The names of the metrics of the cases that are in a sweep, or of those that are not. */
static GPtrArray *metric_names(const struct tables *tables, bool sweep)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *names = g_ptr_array_new();
    const char *name;
    json_t *item, *figure;
    size_t i;

    json_array_foreach(tables->cases, i, item) {
        if (sweep != (describe_sweep(item).series != NULL))
            continue;
        json_object_foreach(json_object_get(item, "metrics"), name, figure) {
            if (names->len < 64 && g_hash_table_add(seen, (char *)name))
                g_ptr_array_add(names, (char *)name);
        }
    }
    g_ptr_array_sort(names, quantity_order);
    return names;
}

static void add_cases(struct tables *tables)
{
    static const char *const sizes[][2] = {{"hops", "hops"},
                                           {"direct_jumps", "direct\njumps"},
                                           {"instructions", "BPF\ninsns"},
                                           {"jit_bytes", "JIT\nbytes"}};
    Grid *grid = add_grid(tables, "Cases (an arrow points the better way)", "case");
    g_autoptr(GPtrArray) names = metric_names(tables, false);
    json_t *item;
    size_t i;

    for (guint n = 0; n < names->len + G_N_ELEMENTS(sizes); n++) {
        const char *const *size = n < names->len ? NULL : sizes[n - names->len];
        struct quantity quantity = quantity_find(size ? "" : names->pdata[n]);
        g_autofree char *heading = quantity_heading(&quantity);

        json_array_foreach(tables->cases, i, item) {
            if (!result_case_ok(item) || describe_sweep(item).series)
                continue;
            g_autofree char *name = text_shorten(json_get_text(item, "name"), 2 * NAME_WIDTH);
            const json_t *value = size ? json_object_get(json_object_get(item, "params"), size[0])
                                       : describe_metric(item, quantity.name);

            if (value && size)
                grid_put(grid, name, size[1], describe_value(value));
            else if (value)
                grid_put(grid, name, heading, quantity_interval(&quantity, result_estimate(value)));
            else if (n == 0 && !size)
                grid_put(grid, name, heading, g_strdup(""));
        }
    }
}

static char *finding_cell(const json_t *finding)
{
    struct quantity quantity = quantity_find(json_get_text(finding, "name"));
    struct estimate estimate = result_estimate(finding);
    g_autofree char *text = quantity_interval(&quantity, estimate);

    return g_strconcat(stats_resolved(estimate) ? "" : "~ ", text, NULL);
}

/* A chain has many lengths and few layouts, and a denylist the reverse. */
static void put_point(Grid *grid, const json_t *item, const char *subheading, char *text)
{
    struct sweep_point point = describe_sweep(item);
    g_autofree char *size = g_strdup_printf("%.10g", point.size);
    g_autofree char *heading = g_strconcat(point.series, "\n", subheading, NULL);

    grid_put(grid, point.chain ? size : point.series, point.chain ? heading : size, text);
}

static void add_chain(struct tables *tables)
{
    Grid *grid = add_grid(tables,
                          "Net time of a chain, and of each further call (ns, lower is "
                          "better; ~ is not resolved)",
                          "calls");
    struct quantity quantity = quantity_find("ns_per_packet");
    json_t *item, *finding;
    size_t i;

    json_array_foreach(tables->cases, i, item) {
        struct sweep_point point = describe_sweep(item);

        if (!point.series || !point.chain || !result_case_ok(item))
            continue;
        put_point(
            grid, item, "chain",
            quantity_interval(&quantity, result_estimate(describe_metric(item, quantity.name))));
        put_point(grid, item, "further call", g_strdup(""));
    }
    json_array_foreach(tables->findings, i, finding) {
        if (swept(tables, finding) && describe_sweep(case_of(tables, finding)).chain)
            put_point(grid, case_of(tables, finding), "further call", finding_cell(finding));
    }
}

static void add_list_sizes(struct tables *tables)
{
    g_autoptr(GPtrArray) names = metric_names(tables, true);
    json_t *item, *finding;
    size_t i;

    for (guint n = 0; n < names->len; n++) {
        struct quantity quantity = quantity_find(names->pdata[n]);
        g_autofree char *label = quantity_caption(&quantity);
        g_autofree char *caption = g_strconcat("By number of prefixes: ", label, NULL);
        Grid *grid = add_grid(tables, caption, "filter");

        json_array_foreach(tables->cases, i, item) {
            struct sweep_point point = describe_sweep(item);
            const json_t *figure = describe_metric(item, quantity.name);

            if (point.series && !point.chain && figure)
                put_point(grid, item, "", quantity_interval(&quantity, result_estimate(figure)));
        }
    }
    Grid *grid = add_grid(tables,
                          "By number of prefixes: time over no filter (ns, lower is "
                          "better; ~ is not resolved)",
                          "filter");

    json_array_foreach(tables->findings, i, finding) {
        if (swept(tables, finding) && !describe_sweep(case_of(tables, finding)).chain)
            put_point(grid, case_of(tables, finding), "", finding_cell(finding));
    }
}

static void add_unfinished(struct tables *tables, const json_t *result)
{
    Grid *grid = add_grid(tables, "Not measured", "");
    g_autoptr(json_t) missing = describe_missing(result);
    const char *why;
    json_t *names;

    grid_column(grid, GRID_LEFT, "");
    json_object_foreach(missing, why, names) {
        g_autofree char *cases = text_shorten(json_string_value(names), NAME_WIDTH);

        grid_row(grid, cases);
        grid_cell(grid, "%s", why);
        if (strcmp(cases, json_string_value(names)) != 0) {
            grid_row(grid, "");
            grid_cell(grid, "(%s)", json_string_value(names));
        }
    }
}

static void add_spread(struct tables *tables, const char *kind, const char *caption)
{
    static const char *const keys[] = {"count", "sd", "min", "p5", "median", "p95", "p99", "max"};
    struct quantity ns = quantity_find("ns_per_packet");
    Grid *grid = add_grid(tables, caption, "case");
    json_t *item;
    size_t i;

    json_array_foreach(tables->cases, i, item) {
        const json_t *spread = json_object_get(json_object_get(item, "distributions"), kind);

        if (!spread || describe_sweep(item).series)
            continue;
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            grid_put(grid, json_get_text(item, "name"), keys[k],
                     k ? quantity_number(&ns, json_get_number(spread, keys[k]))
                       : describe_value(json_object_get(spread, keys[k])));
    }
}

/* Bins are powers of two from 1 µs; the first and the last take all beyond them. */
static void add_histogram(struct tables *tables)
{
    enum {
        BINS = 10
    };
    Grid *grid = add_grid(tables, "Share of polls by their time (%)", "case");
    json_t *item, *bucket;
    size_t i, k;

    json_array_foreach(tables->cases, i, item) {
        double counts[BINS] = {0}, total = 0;

        json_array_foreach(json_object_get(item, "histogram"), k, bucket) {
            double count = fmax(json_get_number(bucket, "count"), 0);
            double bin = floor(log2(json_get_number(bucket, "low_ns") / 1000)) + 1;

            counts[(int)fmin(fmax(bin, 0), BINS - 1)] += count;
            total += count;
        }
        for (int bin = 0; total > 0 && bin < BINS; bin++) {
            g_autofree char *heading = bin == BINS - 1
                                           ? g_strdup_printf("from\n%d µs", 1 << (bin - 1))
                                           : g_strdup_printf("to\n%d µs", 1 << bin);

            grid_put(grid, json_get_text(item, "name"), heading,
                     counts[bin] ? g_strdup_printf("%.1f", 100 * counts[bin] / total)
                                 : g_strdup("-"));
        }
    }
}

static void add_findings(struct tables *tables)
{
    Grid *grid = add_grid(tables, "Effects, paired by round", "effect");
    json_t *finding;
    size_t i;

    grid_column(grid, GRID_LEFT, "case");
    grid_column(grid, GRID_RIGHT, "ns");
    grid_column(grid, GRID_LEFT, "");
    json_array_foreach(tables->findings, i, finding) {
        if (swept(tables, finding))
            continue;
        struct quantity quantity = quantity_find(json_get_text(finding, "name"));
        struct estimate estimate = result_estimate(finding);
        g_autofree char *name = text_shorten(json_get_text(finding, "case"), NAME_WIDTH);
        g_autofree char *value = finding_cell(finding);
        g_autofree char *verdict =
            stats_resolved(estimate) ? quantity_p(estimate.p) : quantity_bound(&quantity, estimate);

        grid_row(grid, quantity.label);
        grid_cell(grid, "%s", name);
        grid_cell(grid, "%s", value);
        grid_cell(grid, "%s", verdict);
    }
}

GPtrArray *table_grids(const json_t *result)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct tables tables = {json_object_get(result, "cases"), json_object_get(result, "findings"),
                            by_name, g_ptr_array_new_with_free_func((GDestroyNotify)grid_free)};
    json_t *item;
    size_t i;

    json_array_foreach(tables.cases, i, item)
        g_hash_table_insert(by_name, (char *)json_get_text(item, "name"), item);
    add_cases(&tables);
    add_chain(&tables);
    add_list_sizes(&tables);
    add_unfinished(&tables, result);
    add_spread(&tables, "packets", "Spread between packets, of each packet's mean (ns)");
    add_spread(&tables, "loads", "Spread between loads, of each load's mean (ns)");
    add_spread(&tables, "runs", "Spread between single runs (ns)");
    add_histogram(&tables);
    add_findings(&tables);
    for (guint n = tables.grids->len; n--;) {
        if (grid_empty(tables.grids->pdata[n]))
            g_ptr_array_remove_index(tables.grids, n);
    }
    return tables.grids;
}

static void print_sentences(FILE *out, const json_t *sentences, const char *prefix, bool bold_last)
{
    json_t *sentence;
    size_t i;

    json_array_foreach(sentences, i, sentence) {
        bool bold = bold_last && i + 1 == json_array_size(sentences);

        fprintf(out, "%s%s", i ? "" : "\n", bold ? "\033[1m" : "");
        if (json_is_string(sentence))
            text_print(out, "%s%s", prefix, json_string_value(sentence));
        fputs(bold ? "\033[0m" : "", out);
    }
}

void table_print(FILE *out, const json_t *result)
{
    g_autofree char *machine = describe_machine(result);
    g_autofree char *hardware = describe_hardware(result);
    g_autofree char *run = describe_run(result);
    g_autoptr(GPtrArray) grids = table_grids(result);

    text_print(out, "%s: %s", json_get_text(result, "benchmark"), json_get_text(result, "title"));
    text_print(out, "host: %s", machine);
    text_print(out, "cpu:  %s", hardware);
    if (*run)
        text_print(out, "run:  %s", run);
    text_print(out,
               "Figures are means ± their 95%% intervals; one without ± is a single measurement.");
    if (describe_emulated(result))
        text_print(out, EMULATED_NOTICE);
    for (guint i = 0; i < grids->len; i++) {
        fputc('\n', out);
        grid_print(grids->pdata[i], out);
    }
    print_sentences(out, json_object_get(result, "warnings"), "Warning: ", false);
    print_sentences(out, json_object_get(result, "summary"), "",
                    isatty(fileno(out)) && !g_getenv("NO_COLOR"));
}
