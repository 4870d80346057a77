#include "cli/bench.h"
#include "cli/selection.h"
#include "suites/bench1.h"

enum {
    KEY_TRAFFIC = 0x100,
    KEY_REPEAT,
    KEY_PACKETS,
    KEY_BREAKDOWN
};

struct arguments {
    struct selection selection;
    struct bench_options bench;
    struct bench1_options options;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct arguments *given = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] =
            &given->selection;
        state->child_inputs[3] = &given->bench;
        state->child_inputs[4] = &given->options.pps;
        return 0;
    case KEY_TRAFFIC:
        given->options.stream = g_ascii_strcasecmp(arg, "stream") == 0;
        if (!given->options.stream && g_ascii_strcasecmp(arg, "repeat") != 0)
            argp_error(state, "--traffic is repeat or stream, not \"%s\"", arg);
        return 0;
    case KEY_REPEAT:
        given->options.repeat = command_number(state, "--repeat", arg, 1, 100000000);
        return 0;
    case KEY_PACKETS:
        given->options.packets = command_number(state, "--packets", arg, 1, 1000000);
        return 0;
    case KEY_BREAKDOWN:
        given->options.breakdown = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool run(int argc, char **argv, GError **error)
{
    static const struct argp_option options[] = {
        {"traffic", KEY_TRAFFIC, "MODE", 0,
         "repeat: each packet many times over (default); stream: each packet once, in order"},
        {"repeat", KEY_REPEAT, "N", 0, "Runs of a packet in one timed call (default: calibrated)"},
        {"packets", KEY_PACKETS, "N", 0,
         "Time a seeded sample of N packets on each load (default: 48 in turn out of 1024, or a "
         "stream of 50000); all are checked"},
        {"breakdown", KEY_BREAKDOWN, NULL, 0,
         "Also time each ruleset alone, and the rules in a better order for these packets"},
        {0},
    };
    const struct argp argp = {
        options, parse_option, NULL,
        "Benchmark 1: times rulesets with BPF_PROG_TEST_RUN, for 13 seconds at most. The default "
        "layouts are merged, tail and indexed."
        "\vExamples:\n  sudo dropbench bench1 --rules 1\n"
        "  sudo dropbench bench1 --file edge.rules --rulesets 4 --pcap attack.pcap",
        (const struct argp_child[]){{&ruleset_argp, 0, "Rules:", 1},
                                    {&subjects_argp, 0, "Programs:", 2},
                                    {&capture_argp, 0, "Packets:", 3},
                                    {&bench_argp, 0, "Sampling and output:", 4},
                                    {&rate_argp, 0, "Cost in cores:", 5},
                                    {0}}};
    struct arguments given = {.bench.budget.seconds = 13};
    g_auto(Workload) workload = {0};

    command_parse(&argp, argc, argv, &given);
    given.options.budget = given.bench.budget;
    given.options.seed = given.selection.seed;
    if (!selection_load(&given.selection, &workload, error) || !bench_begin(&given.bench, error))
        return false;
    g_autoptr(json_t) result = bench1_run(&workload, &given.options, error);

    return result && bench_end(&given.bench, result, error);
}

const struct command command_bench1 = {"bench1", "Time rulesets with BPF_PROG_TEST_RUN", run};
