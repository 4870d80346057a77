/* The headline figures over the nights. */
#include <math.h>

#include "report/describe.h"
#include "report/sections.h"

enum {
    MOST_RUNS = 60
};

/* Of a sweep, only its largest size has a history. */
static double largest_size(const json_t *result)
{
    double largest = 0;
    json_t *item;
    size_t i;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        if (describe_sweep(item).series && result_case_ok(item))
            largest = fmax(largest, describe_sweep(item).size);
    }
    return largest;
}

static void add_run(Plot *hops, Plot *cases, const struct run *run, double size)
{
    json_t *entry;
    size_t i;

    json_array_foreach(json_object_get(run->result, "findings"), i, entry) {
        if (describe_is_hop(entry))
            plot_point(hops, json_get_text(entry, "case"), run->time, result_estimate(entry));
    }
    json_array_foreach(json_object_get(run->result, "cases"), i, entry) {
        struct sweep_point point = describe_sweep(entry);
        struct estimate estimate =
            result_estimate(describe_metric(entry, cases->spec.quantity.name));
        bool gauge = describe_is_reference(entry) && !describe_has_role(entry, "control") &&
                     estimate.value > 0;

        if (gauge || (!describe_is_reference(entry) && (!point.series || point.size == size)))
            plot_point(cases, json_get_text(entry, "name"), run->time, estimate);
    }
}

void section_history(Page *page)
{
    static const struct figure_spec per_hop = {"One tail call or hop, run by run",
                                               "The last 60 runs, as measured."};
    static const struct figure_spec per_case = {
        "Each case, run by run",
        "When yardstick, pass-all or none moves with the others, the machine moved."};

    for (guint i = 0; i < page->histories->len; i++) {
        const struct history *history = page->histories->pdata[i];
        const json_t *latest = history_latest(history)->result;
        guint count = history->runs->len;

        if (count < 2)
            continue;
        double size = largest_size(latest);
        Plot *hops = plot_new(
            (struct plot_spec){PLOT_LINES, quantity_find("hop_ns"), "start (UTC)", AXIS_TIME});
        Plot *cases = plot_new((struct plot_spec){
            PLOT_LINES, quantity_find(describe_main_metric(latest)), "start (UTC)", AXIS_TIME});

        for (guint k = count - MIN(count, MOST_RUNS); k < count; k++)
            add_run(hops, cases, history->runs->pdata[k], size);
        page_add_run(page, &per_hop, latest, hops);
        page_add_run(page, &per_case, latest, cases);
    }
}
