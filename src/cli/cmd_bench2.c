#include <net/ethernet.h>

#include "cli/bench.h"
#include "cli/selection.h"
#include "suites/bench2.h"
#include "testbed/lab.h"
#include "testbed/probe.h"

enum {
    DEFAULT_SECONDS = 50,
    LEAST_MTU = 1280,               /* IPv6's */
    MOST_MTU = FRAME_MAX - ETH_HLEN /* XDP on veth keeps a frame in one page */
};

enum {
    OPTION_UDP = 0x200,
    OPTION_PROBE,
    OPTION_MTU,
    OPTION_PROFILE
};

struct arguments {
    struct selection selection;
    struct bench_options bench;
    struct bench2_options bench2;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct bench2_options *options = &arguments->bench2;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = &arguments->selection;
        state->child_inputs[2] = &arguments->bench;
        state->child_inputs[3] = &options->pps;
        return 0;
    case OPTION_UDP:
        options->udp = true;
        return 0;
    case OPTION_PROBE:
        if (!g_str_equal(arg, "auto") && !g_strv_contains(probe_names, arg))
            argp_error(state, "--probe takes auto, kprobe, fentry or tracepoint, not \"%s\"", arg);
        options->probe = arg;
        return 0;
    case OPTION_MTU:
        options->mtu = command_number(state, "--mtu", arg, LEAST_MTU, UINT16_MAX);
        if (options->mtu > MOST_MTU)
            argp_error(state, "the MTU limit of XDP on veth is %d; give --mtu no more", MOST_MTU);
        return 0;
    case OPTION_PROFILE:
        options->profile = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool run(int argc, char **argv, GError **error)
{
    static const struct argp_option options[] = {
        {"udp", OPTION_UDP, NULL, 0, "Send UDP in place of TCP"},
        {"probe", OPTION_PROBE, "NAME", 0,
         "kprobe, fentry or tracepoint (default auto: the first of them that works)"},
        {"mtu", OPTION_MTU, "BYTES", 0, "The devices' MTU (default 1500)"},
        {"profile", OPTION_PROFILE, NULL, 0, "Also sample kernel stacks, for flame graphs"},
        {0},
    };
    const struct argp_child children[] = {{&ruleset_argp, 0, "Rules:", 1},
                                          {&subjects_argp, 0, "Programs:", 2},
                                          {&bench_argp, 0, "Sampling and output:", 3},
                                          {&rate_argp, 0, "Cost in cores:", 4},
                                          {0}};
    const struct argp argp = {options, parse, NULL,
                              "Times XDP programs on a veth device under a live iperf3 flow."
                              "\vExample:\n  sudo dropbench bench2 --rules 1",
                              children};
    struct arguments arguments = {.bench.budget.seconds = DEFAULT_SECONDS,
                                  .bench2 = {.probe = "auto", .mtu = LAB_MTU}};
    g_auto(Workload) workload = {0};

    command_parse(&argp, argc, argv, &arguments);
    if (!selection_load(&arguments.selection, &workload, error) ||
        !bench_begin(&arguments.bench, error))
        return false;
    arguments.bench2.budget = arguments.bench.budget;
    g_autoptr(json_t) result = bench2_run(&workload, &arguments.bench2, error);

    return result && bench_end(&arguments.bench, result, error);
}

const struct command command_bench2 = {
    "bench2", "Time the layouts on a veth device under a live iperf3 flow", run};
