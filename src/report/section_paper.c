/* The six figures of Joly and Serman, "Evaluation of tail call costs in eBPF". */
#include "report/describe.h"
#include "report/sections.h"

struct paper_figure {
    struct figure_spec spec;
    const char *benchmark;
    int rules;
    const char *metrics[3]; /* a group of bars for each */
    const char *cases[5];
};

#define POLL_GROUPS "Time per call of veth_poll: the short polls, the long ones, and all."
#define TEST_RUN "BPF_PROG_TEST_RUN, net of an empty program, on packets that pass every ruleset."

static const struct paper_figure figures[] = {
    {{"Figure 1: benchmark 1, 1 rule per ruleset", TEST_RUN},
     "bench1",
     1,
     {"ns_per_packet"},
     {"one-ruleset", "merged", "tail", "tail-indirect"}},
    {{"Figure 2: benchmark 1, 300 rules per ruleset", TEST_RUN},
     "bench1",
     300,
     {"ns_per_packet"},
     {"one-ruleset", "merged", "tail", "tail-indirect"}},
    {{"Figure 3: benchmark 2, 1 rule per ruleset", POLL_GROUPS},
     "bench2",
     1,
     {"poll_short_ns", "poll_long_ns", "poll_ns"},
     {"merged", "tail", "tail-indirect"}},
    {{"Figure 4: benchmark 2, 300 rules per ruleset", POLL_GROUPS},
     "bench2",
     300,
     {"poll_short_ns", "poll_long_ns", "poll_ns"},
     {"merged", "tail", "tail-indirect"}},
    {{"Figure 5: throughput, 1 rule per ruleset", "iperf3 through veth."},
     "bench2",
     1,
     {"bits_per_second"},
     {"no-xdp", "pass-all", "merged", "tail", "tail-indirect"}},
    {{"Figure 6: throughput, 300 rules per ruleset", "iperf3 through veth."},
     "bench2",
     300,
     {"bits_per_second"},
     {"no-xdp", "pass-all", "merged", "tail", "tail-indirect"}},
};

static void fill(Plot *plot, const struct machine *machine, const void *data)
{
    const struct paper_figure *figure = data;
    const json_t *result = machine_result(machine, figure->benchmark, figure->rules);
    guint start = plot->points->len;

    for (size_t m = 0; m < G_N_ELEMENTS(figure->metrics) && figure->metrics[m]; m++) {
        const char *group = m == 2 ? "all polls" : quantity_find(figure->metrics[m]).label;
        bool named = plot->points->len > start;

        plot_heading(plot, "%s\n%s%s%s", named ? "" : machine->name, json_get_text(result, "title"),
                     figure->metrics[1] ? ": " : "", figure->metrics[1] ? group : "");
        for (size_t c = 0; c < G_N_ELEMENTS(figure->cases) && figure->cases[c]; c++)
            plot_bar(plot, figure->cases[c],
                     result_estimate(describe_metric(result_find_case(result, figure->cases[c]),
                                                     figure->metrics[m])));
    }
    plot_note_missing(plot, result);
}

void section_paper(Page *page)
{
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        const char *metric = figures[i].metrics[figures[i].metrics[2] ? 2 : 0];

        page_add_across(page, &figures[i].spec, "",
                        (struct plot_spec){PLOT_BARS, quantity_find(metric)}, fill, &figures[i]);
    }
}
