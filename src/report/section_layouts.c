/* The layouts of bench1 and bench2: side by side, against rule count, and their spreads. */
#include <math.h>
#include <string.h>

#include "report/describe.h"
#include "report/sections.h"

/* bench2's baseline is most of its time; bench1's is zero by definition. */
static bool worth_showing(const json_t *result, const json_t *item)
{
    return result_case_ok(item) &&
           (!describe_is_reference(item) ||
            (describe_is(result, "bench2") && describe_has_role(item, "baseline")));
}

static void add_bucket(Plot *plot, const json_t *item, double low, double high, double share)
{
    plot_point(plot, json_get_text(item, "name"), (low + high) / 2000,
               (struct estimate){100 * share, NAN, NAN});
}

static void add_polls(Plot *plot, const json_t *item)
{
    const json_t *histogram = json_object_get(item, "histogram");
    double total = 0, reached = NAN;
    json_t *bucket;
    size_t i;

    json_array_foreach(histogram, i, bucket)
        total += json_get_number(bucket, "count");
    json_array_foreach(histogram, i, bucket) {
        double low = json_get_number(bucket, "low_ns"), high = json_get_number(bucket, "high_ns");

        /* The file leaves out empty buckets, and the line must not bridge them. */
        if (reached < low)
            add_bucket(plot, item, reached, fmin(2 * reached, low), 0);
        if (2 * reached < low)
            add_bucket(plot, item, low / 2, low, 0);
        add_bucket(plot, item, low, high, json_get_number(bucket, "count") / total);
        reached = high;
    }
}

static void add_run(Page *page, const json_t *result)
{
    static const struct figure_spec side = {"The layouts side by side",
                                            "The same rules and the same verdicts."};
    static const struct figure_spec spread = {"Spread between loads",
                                              "Each load's mean, as the programs land elsewhere in "
                                              "memory: median, quartiles and extremes."};
    static const struct figure_spec polls = {"Poll times",
                                             "A histogram, with each bucket at its middle. Polls "
                                             "are short, or as long as a burst of packets."};
    Plot *bars = plot_new((struct plot_spec){PLOT_BARS, quantity_find("ns_per_packet")});
    Plot *boxes = plot_new((struct plot_spec){PLOT_BOXES, quantity_find("ns_per_packet")});
    Plot *lines = plot_new((struct plot_spec){PLOT_LINES,
                                              {"", "share of polls", "%", 1},
                                              "time per poll (µs, lower is better)",
                                              AXIS_LOG});
    json_t *item;
    size_t i;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        const char *name = json_get_text(item, "name");

        if (!worth_showing(result, item))
            continue;
        plot_bar(bars, name, result_estimate(describe_metric(item, "ns_per_packet")));
        plot_box(boxes, name, json_object_get(json_object_get(item, "distributions"), "loads"));
        add_polls(lines, item);
    }
    page_add_run(page, &side, result, bars);
    page_add_run(page, &spread, result, boxes);
    page_add_run(page, &polls, result, lines);
}

/* A title less its leading "20x1": the kind of rules and the packets. */
static const char *workload(const json_t *result)
{
    const char *title = json_get_text(result, "title");

    return title + strspn(title, "0123456789x");
}

/* Whether only the number of rules tells the run from `model`. A run with fewer rules than
 * `model` has rulesets starts its curve. */
static bool on_curve(const json_t *result, const json_t *model)
{
    double rulesets = describe_input(model, "rulesets");

    return describe_is(result, "bench1") && strcmp(workload(result), workload(model)) == 0 &&
           (describe_input(result, "rulesets") == rulesets ||
            (describe_input(result, "rulesets") == 1 &&
             describe_input(result, "total_rules") == 1));
}

static const json_t *result_at(const struct machine *machine, guint index)
{
    return history_latest(machine->histories->pdata[index])->result;
}

/* The run whose curve has the most points, among the newest; NULL if none has two. */
static const json_t *find_model(const struct machine *machine)
{
    const json_t *model = NULL;
    guint most = 1;

    for (guint i = 0; i < MIN(machine->histories->len, 100); i++) {
        guint count = 0;

        for (guint k = 0;
             describe_is(result_at(machine, i), "bench1") && k < machine->histories->len; k++)
            count += on_curve(result_at(machine, k), result_at(machine, i));
        if (count > most) {
            most = count;
            model = result_at(machine, i);
        }
    }
    return model;
}

static void add_rule_counts(Page *page, const struct machine *machine)
{
    static const struct figure_spec spec = {
        "Cost against rule count", "bench1, with the rules of all rulesets counted together."};
    const json_t *model = find_model(machine);
    json_t *item;
    size_t k;

    if (!model)
        return;
    Plot *plot = plot_new(
        (struct plot_spec){PLOT_LINES, quantity_find("ns_per_packet"), "rules", AXIS_LOG, true});
    g_autofree char *label = g_strdup_printf(
        "%.0f rulesets,%s · %s", describe_input(model, "rulesets"), workload(model), machine->name);

    for (guint i = 0; i < machine->histories->len; i++) {
        const json_t *result = result_at(machine, i);

        if (!on_curve(result, model))
            continue;
        json_array_foreach(json_object_get(result, "cases"), k, item) {
            if (describe_has_role(item, "layout"))
                plot_point(plot, json_get_text(item, "name"), describe_input(result, "total_rules"),
                           result_estimate(describe_metric(item, "ns_per_packet")));
        }
        plot_note_missing(plot, result);
    }
    page_add(page, &spec, machine->emulated, label, plot);
}

void section_layouts(Page *page)
{
    for (guint i = 0; i < page->drawn; i++)
        add_rule_counts(page, page->machines->pdata[i]);
    for (guint i = 0; i < page->histories->len; i++) {
        const json_t *result = history_latest(page->histories->pdata[i])->result;

        if (describe_is(result, "bench1") || describe_is(result, "bench2"))
            add_run(page, result);
    }
}
