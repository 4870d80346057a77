#include <string.h>

#include "cli/bench.h"
#include "suites/egress.h"
#include "suites/filter.h"

enum {
    CIDRS = 0x500,
    LIST_FILE,
    FILTERS,
    LENGTHS,
    IPV6,
    SEED,
    RATE,
    PROFILE
};

struct arguments {
    struct bench_options bench;
    struct egress_options egress;
    bool generated; /* an option for generated lists was given */
};

static char **split(struct argp_state *state, const char *option, const char *text)
{
    if (!*text)
        argp_error(state, "%s takes at least one value", option);
    return g_strsplit(text, ",", 0);
}

static void add_counts(struct argp_state *state, GArray *counts, const char *text)
{
    g_auto(GStrv) words = split(state, "--cidrs", text);

    for (char **word = words; *word; word++) {
        size_t count = command_number(state, "--cidrs", g_strstrip(*word), 1, DENYLIST_MAX);
        guint at = 0;

        while (at < counts->len && g_array_index(counts, size_t, at) < count)
            at++;
        if (at == counts->len || g_array_index(counts, size_t, at) != count)
            g_array_insert_val(counts, at, count);
        if (counts->len > 12)
            argp_error(state, "--cidrs takes at most 12 sizes, as every case stays loaded");
    }
}

static void add_filters(struct argp_state *state, GPtrArray *chosen, const char *text)
{
    g_auto(GStrv) words = split(state, "--filters", text);
    g_autoptr(GString) known = g_string_new(NULL);

    for (const struct filter *const *filter = filters; *filter; filter++)
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*filter)->name);
    for (char **word = words; *word; word++) {
        const struct filter *filter = filter_find(g_strstrip(*word));

        if (!filter)
            argp_error(state, "there is no filter \"%s\"; choose from %s", *word, known->str);
        g_ptr_array_add(chosen, (void *)filter);
    }
}

static void finish(struct argp_state *state, struct arguments *args)
{
    struct egress_options *options = &args->egress;

    if (options->file && args->generated)
        argp_error(state, "--file gives the list; leave out --cidrs, --lengths, --ipv6 and --seed");
    if (!options->counts->len)
        add_counts(state, options->counts, "10,1000,100000,1000000");
    if (options->filters->len)
        return;
    for (const struct filter *const *filter = filters; *filter; filter++)
        g_ptr_array_add(options->filters, (void *)*filter);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct arguments *args = state->input;
    struct egress_options *options = &args->egress;

    args->generated |= key == CIDRS || key == LENGTHS || key == IPV6 || key == SEED;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &args->bench;
        break;
    case CIDRS:
        add_counts(state, options->counts, arg);
        break;
    case LIST_FILE:
        if (options->file)
            argp_error(state, "--file takes one list; join the files, or run once for each");
        options->file = arg;
        break;
    case FILTERS:
        add_filters(state, options->filters, arg);
        break;
    case LENGTHS:
        if (strcmp(arg, "two") != 0 && strcmp(arg, "spread") != 0)
            argp_error(state, "--lengths takes spread or two, not \"%s\"", arg);
        options->lengths = strcmp(arg, "two") == 0 ? DENYLIST_TWO : DENYLIST_SPREAD;
        break;
    case IPV6:
        options->bits = 128;
        break;
    case SEED:
        options->seed = command_number(state, "--seed", arg, 0, UINT32_MAX);
        break;
    case RATE:
        options->rate = command_real(state, "--rate", arg, 1000, 1e7);
        break;
    case PROFILE:
        options->profile = true;
        break;
    case ARGP_KEY_END:
        finish(state, args);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static bool run(int argc, char **argv, GError **error)
{
    static const struct argp_option options[] = {
        {"cidrs", CIDRS, "N,N", 0, "Sizes of the generated lists (10,1000,100000,1000000)"},
        {"lengths", LENGTHS, "spread|two", 0, "Twenty prefix lengths (the default), or two"},
        {"ipv6", IPV6, NULL, 0, "Generate IPv6 lists"},
        {"seed", SEED, "S", 0, "Seed of the generated lists (1)"},
        {"file", LIST_FILE, "LIST", 0, "Your own list of addresses, prefixes and ranges"},
        {"filters", FILTERS, "A,B", 0,
         "Of none, iptables, ipset, nft, and tc- or cgroup- with lpm, hash or indexed (all)"},
        {"rate", RATE, "PPS", 0, "Packets per second at which CPU use is measured (50000)"},
        {"profile", PROFILE, NULL, 0, "Sample kernel stacks too, in a pass after --time"},
        {0},
    };
    const struct argp_child children[] = {{&bench_argp, 0, "Sampling and output:", 1}, {0}};
    const struct argp argp = {options, parse_option, NULL,
                              "Compares egress filters on a denylist of destination prefixes."
                              "\vExample:\n  sudo dropbench egress --cidrs 1000,100000 --filters "
                              "ipset,tc-lpm,tc-indexed",
                              children};
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(size_t));
    struct arguments args = {
        .bench.budget.seconds = 160,
        .egress = {.filters = chosen, .counts = counts, .bits = 32, .seed = 1, .rate = 5e4},
    };

    command_parse(&argp, argc, argv, &args);
    g_autoptr(Egress) egress = egress_new(&args.egress, error);
    json_t *result = egress && bench_begin(&args.bench, error)
                         ? egress_run(egress, &args.bench.budget, error)
                         : NULL;

    return result && bench_end(&args.bench, result, error);
}

const struct command command_egress = {"egress", "Compare egress denylist filters", run};
