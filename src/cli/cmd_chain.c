#include "cli/bench.h"
#include "cli/selection.h"
#include "suites/chain.h"

enum {
    KEY_LENGTHS = 0x100,
    KEY_LAYOUTS
};

struct arguments {
    struct bench_options bench;
    uint64_t lengths;
    char **layouts;
};

static uint64_t parse_lengths(struct argp_state *state, const char *text)
{
    g_auto(GStrv) ranges = g_strsplit(*text ? text : ",", ",", -1);
    uint64_t lengths = 0;

    for (char **range = ranges; *range; range++) {
        g_auto(GStrv) ends = g_strsplit(**range ? *range : "-", "-", 2);
        guint64 first = command_number(state, "--lengths", ends[0], 0, CHAIN_LONGEST);
        guint64 last =
            ends[1] ? command_number(state, "--lengths", ends[1], first, CHAIN_LONGEST) : first;

        lengths |= (UINT64_C(2) << last) - (UINT64_C(1) << first);
    }
    return lengths;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct arguments *given = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &given->bench;
        given->lengths = parse_lengths(state, "0-33");
        given->layouts = selection_parse_layouts(state, "tail,tail-indirect,calls");
        return 0;
    case KEY_LENGTHS:
        given->lengths = parse_lengths(state, arg);
        return 0;
    case KEY_LAYOUTS:
        g_strfreev(given->layouts);
        given->layouts = selection_parse_layouts(state, arg);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool run(int argc, char **argv, GError **error)
{
    static const struct argp_option options[] = {
        {"lengths", KEY_LENGTHS, "A-B,C", 0, "Numbers of hops (default: 0-33, the kernel's limit)"},
        {"layouts", KEY_LAYOUTS, "A,B", 0, "Ways to chain (default: tail,tail-indirect,calls)"},
        {0},
    };
    const struct argp argp = {
        options, parse_option, NULL,
        "Times chains of empty programs by their length, for 27 seconds at most."
        "\vExample:\n  sudo dropbench chain --lengths 1,2,4,8,16,33",
        (const struct argp_child[]){{&bench_argp, 0, "Sampling and output:", 1}, {0}}};
    struct arguments given = {.bench.budget.seconds = 27};

    command_parse(&argp, argc, argv, &given);
    g_auto(GStrv) names = given.layouts;

    if (!bench_begin(&given.bench, error))
        return false;
    g_autoptr(json_t) result =
        chain_run(given.lengths, (const char *const *)names, &given.bench.budget, error);

    return result && bench_end(&given.bench, result, error);
}

const struct command command_chain = {"chain", "Time chains of 0 to 33 empty programs", run};
