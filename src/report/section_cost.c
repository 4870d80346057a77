/* What one tail call costs, by both benchmarks and beside the published figures. */
#include "report/describe.h"
#include "report/sections.h"

static struct estimate tail_call(const json_t *result)
{
    return describe_finding(result, result_find_finding(result, "tail_call_ns", "tail"));
}

static void fill_benchmarks(Plot *plot, const struct machine *machine, const void *data)
{
    const json_t *first = machine_result(machine, "bench1", *(const int *)data);
    const json_t *second = machine_result(machine, "bench2", *(const int *)data);
    const char *titles[] = {json_get_text(first, "title"), json_get_text(second, "title")};
    bool unlike = g_strcmp0(titles[0], titles[1]) != 0;

    plot_heading(plot, "%s\n%s%s%s", machine->name, titles[0],
                 first && second && unlike ? " · " : "", unlike ? titles[1] : "");
    plot_effect(plot, "bench1", tail_call(first));
    plot_effect(plot, "bench2", tail_call(second));
    /* The cost per call depends on the chain's length. */
    if (describe_input(first, "rulesets") == describe_input(second, "rulesets"))
        plot_effect(plot, "bench2 − bench1", stats_difference(tail_call(first), tail_call(second)));
}

static void fill_hops(Plot *plot, const struct machine *machine, const void *benchmark)
{
    const json_t *result = machine_result(machine, benchmark, 1);
    json_t *finding;
    size_t i;

    result = result ? result : machine_result(machine, benchmark, 0);
    plot_heading(plot, "%s\n%s", machine->name, json_get_text(result, "title"));
    json_array_foreach(json_object_get(result, "findings"), i, finding) {
        if (describe_is_hop(finding))
            plot_effect(plot, json_get_text(finding, "case"), result_estimate(finding));
    }
    plot_note_missing(plot, result);
}

void section_cost(Page *page)
{
    static const int rules[] = {1, 300};
    static const struct figure_spec both[] = {
        {"One tail call, at 1 rule per ruleset",
         "Tail-called less merged, per call: in a test run (bench1) and on live traffic (bench2)."},
        {"One tail call, at 300 rules per ruleset",
         "A few calls beside hundreds of rules are hard to resolve."}};
    static const struct figure_spec hops[] = {
        {"One hop in each layout, in a test run",
         "tail is a direct jump since Linux 5.5; tail-indirect is the path that all tail calls "
         "took before."},
        {"One hop in each layout, on live traffic",
         "From the time that veth_poll takes per packet."}};
    struct plot_spec axes = {PLOT_BARS, quantity_find("tail_call_ns"), .published = true};

    page_add_across(page, &both[0], "", axes, fill_benchmarks, &rules[0]);
    axes.quantity = quantity_find("hop_ns");
    page_add_across(page, &hops[0], "", axes, fill_hops, "bench1");
    axes = (struct plot_spec){PLOT_BARS, quantity_find("tail_call_ns")};
    page_add_across(page, &both[1], "", axes, fill_benchmarks, &rules[1]);
    axes.quantity = quantity_find("hop_ns");
    page_add_across(page, &hops[1], "", axes, fill_hops, "bench2");
}
