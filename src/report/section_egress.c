/* Egress denylists against list size, and the flame graphs of any benchmark. */
#include <math.h>

#include "report/describe.h"
#include "report/sections.h"

static const struct {
    struct figure_spec spec;
    const char *metric;
    bool wide_range;
} figures[] = {
    {{"UDP packet rate", "iperf3 to an address that the list allows."}, "packets_per_second"},
    {{"CPU use", "While sending at a fixed rate."}, "cpu_percent"},
    {{"UDP throughput", "The same traffic, in bits."}, "bits_per_second"},
    {{"TCP throughput", "With segmentation offload a filter runs once for many packets."},
     "tcp_bits_per_second"},
    {{"Lookup time", "The BPF filters alone, over many addresses, hits and misses."},
     "lookup_ns",
     true},
    {{"Set-up time", "From the list to a working filter; measured once."}, "setup_seconds", true},
    {{"Round-trip time", "To an allowed address and back."}, "latency_ns", true},
    {{"Kernel memory", "What the filter holds; measured once."}, "memory_bytes", true},
};

static Plot *plot_sizes(const json_t *result, const char *metric, bool wide_range)
{
    Plot *plot = plot_new(
        (struct plot_spec){PLOT_LINES, quantity_find(metric), "prefixes", AXIS_LOG, wide_range});
    struct estimate none =
        result_estimate(describe_metric(result_find_case(result, "none/0"), metric));
    double least = INFINITY, most = -INFINITY;
    json_t *item;
    size_t i;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        struct sweep_point point = describe_sweep(item);

        if (!point.series || point.size <= 0)
            continue;
        plot_point(plot, point.series, point.size, result_estimate(describe_metric(item, metric)));
        least = fmin(least, point.size);
        most = fmax(most, point.size);
    }
    /* No filter has no list, so it is a level line across all sizes. */
    if (none.value > 0) {
        plot_point(plot, "none", least, none);
        plot_point(plot, "none", most, none);
    }
    return plot;
}

void section_egress(Page *page)
{
    for (guint i = 0; i < page->histories->len; i++) {
        const json_t *result = history_latest(page->histories->pdata[i])->result;

        if (!describe_is(result, "egress"))
            continue;
        for (size_t k = 0; k < G_N_ELEMENTS(figures); k++)
            page_add_run(page, &figures[k].spec, result,
                         plot_sizes(result, figures[k].metric, figures[k].wide_range));
    }
}

void section_profiles(Page *page)
{
    static const struct figure_spec spec = {
        "Flame graph",
        "Sampled kernel stacks, with callers above callees. The filter's frames are orange.",
        .wide = true};

    for (guint i = 0; i < page->histories->len; i++) {
        const json_t *result = history_latest(page->histories->pdata[i])->result;
        const json_t *cases = json_object_get(result, "cases");

        /* The last cases have the longest lists, and so the most to show. */
        for (size_t k = json_array_size(cases); k--;)
            page_add_flame(page, &spec, result, json_array_get(cases, k));
    }
}
