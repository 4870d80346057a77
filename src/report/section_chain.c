/* The figures of Chaignon, "The Cost of BPF Tail Calls". */
#include <math.h>

#include "report/describe.h"
#include "report/sections.h"

enum {
    LONGEST = 33
};

static void add_curves(Page *page, const json_t *result)
{
    static const struct figure_spec whole = {"Cost against chain length",
                                             "Empty programs, net of one that calls nothing."};
    static const struct figure_spec further = {
        "Cost of each further call",
        "Each length less the one before it. Calls do not all cost the same."};
    Plot *curve = plot_new((struct plot_spec){PLOT_LINES, quantity_find("ns_per_packet"), "calls"});
    Plot *steps = plot_new((struct plot_spec){PLOT_LINES, quantity_find("next_hop_ns"), "calls"});
    json_t *item;
    size_t i;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        struct sweep_point point = describe_sweep(item);

        if (!point.series)
            continue;
        plot_point(curve, point.series, point.size,
                   result_estimate(describe_metric(item, "ns_per_packet")));
        plot_point(steps, point.series, point.size,
                   result_estimate(
                       result_find_finding(result, "next_hop_ns", json_get_text(item, "name"))));
    }
    page_add_run(page, &whole, result, curve);
    page_add_run(page, &further, result, steps);
}

static struct estimate chain_cost(const json_t *result, const char *layout, int length)
{
    g_autofree char *name = g_strdup_printf("%s/%d", layout, length);

    return result_estimate(describe_metric(result_find_case(result, name), "ns_per_packet"));
}

static void fill_length(Plot *plot, const struct machine *machine, const void *length)
{
    static const char *const layouts[] = {"tail", "tail-indirect", "calls"};
    const json_t *result = machine_result(machine, "chain", 0);
    bool retpolines =
        json_is_true(json_object_get(json_object_get(result, "context"), "retpolines"));

    plot_heading(plot, "%s\nretpolines %s", machine->name, retpolines ? "on" : "off");
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        plot_bar(plot, layouts[i], chain_cost(result, layouts[i], *(const int *)length));
}

static void fill_kernel(Plot *plot, const struct machine *machine, const void *layout)
{
    const json_t *result = machine_result(machine, "chain", 0);

    for (int length = 0; length <= LONGEST; length++)
        plot_point(plot, machine->name, length, chain_cost(result, layout, length));
}

void section_chain(Page *page)
{
    static const struct figure_spec slider = {
        "Kernels with and without retpolines",
        "The whole chain, at the length that the slider picks.", "Calls"};
    static const struct figure_spec kernels = {"Cost against chain length, by kernel",
                                               "One layout on every machine."};
    struct plot_spec lines = {PLOT_LINES, quantity_find("ns_per_packet"), "calls"};
    guint machines = 0;

    for (guint i = 0; i < page->histories->len; i++) {
        const json_t *result = history_latest(page->histories->pdata[i])->result;

        if (describe_is(result, "chain"))
            add_curves(page, result);
    }
    for (int length = 1; length <= LONGEST; length++) {
        g_autofree char *label = g_strdup_printf("%d", length);

        page_add_across(page, &slider, label, (struct plot_spec){PLOT_BARS, lines.quantity},
                        fill_length, &length);
    }
    for (guint i = 0; i < page->drawn; i++)
        machines += machine_result(page->machines->pdata[i], "chain", 0) != NULL;
    if (machines > 1) {
        page_add_across(page, &kernels, "tail", lines, fill_kernel, "tail");
        page_add_across(page, &kernels, "tail-indirect", lines, fill_kernel, "tail-indirect");
    }
}
