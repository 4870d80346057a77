#include "cli/bench.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "kernel/host.h"
#include "kernel/sandbox.h"
#include "report/table.h"
#include "result/context.h"
#include "result/store.h"

enum {
    KEY_TIME = 0x1000,
    KEY_ROUNDS,
    KEY_OUT,
    KEY_PPS
};

static error_t parse_bench(int key, char *arg, struct argp_state *state)
{
    struct bench_options *options = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        options->out = "results";
        options->budget.seed = g_random_int();
        return 0;
    case KEY_TIME:
        options->budget.seconds = command_real(state, "--time", arg, 0.01, 86400);
        return 0;
    case KEY_ROUNDS:
        options->budget.rounds = command_number(state, "--rounds", arg, 2, 100000);
        return 0;
    case KEY_OUT:
        options->out = arg;
        return 0;
    case 'j':
        options->json = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp bench_argp = {
    (const struct argp_option[]){
        {"time", KEY_TIME, "SECONDS", 0, "Stop by then, if the intervals are not tight sooner"},
        {"rounds", KEY_ROUNDS, "N", 0, "Take exactly N rounds, whatever the time"},
        {"out", KEY_OUT, "DIR", 0, "Save the result there (default: results)"},
        {"json", 'j', NULL, 0, "Print the result in place of the table"},
        {0},
    },
    parse_bench,
};

static error_t parse_rate(int key, char *arg, struct argp_state *state)
{
    static const char prefixes[] = "kmg";

    if (key != KEY_PPS)
        return ARGP_ERR_UNKNOWN;
    size_t length = strlen(arg);
    const char *prefix = length > 1 ? strchr(prefixes, g_ascii_tolower(arg[length - 1])) : NULL;
    g_autofree char *number =
        prefix ? g_strdup_printf("%.*se%td", (int)length - 1, arg, 3 * (prefix - prefixes + 1))
               : g_strdup(arg);

    *(double *)state->input = command_real(state, "--pps", number, 1, 1e12);
    return 0;
}

const struct argp rate_argp = {
    (const struct argp_option[]){
        {"pps", KEY_PPS, "RATE", 0,
         "Also give costs in CPU cores at this packet rate, such as 14.8M"},
        {0},
    },
    parse_rate,
};

static bool stats_were_on;

bool bench_begin(const struct bench_options *options, GError **error)
{
    context_remember();
    if (!sandbox_enter(error) || !host_check_jit(error) || !file_make_folder(options->out, error))
        return false;
    stats_were_on = host_stats_on();
    interrupt_catch();
    return true;
}

static bool check_cases(const json_t *result, GError **error)
{
    size_t i;
    json_t *item;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        if (strcmp(json_get_text(item, "status"), "failed") == 0)
            return error_set(error, STATUS_FAILED, "the case %s failed: %s",
                             json_get_text(item, "name"), json_get_text(item, "reason"));
    }
    return interrupt_check(error);
}

bool bench_end(const struct bench_options *options, json_t *result, GError **error)
{
    if (stats_were_on || host_stats_on())
        result_warn(result, "The kernel's BPF run-time statistics were on, which adds two clock "
                            "reads to each run. Clear kernel.bpf_stats_enabled, or end the tool "
                            "that holds them on.");
    result_summarise(result);
    g_autofree char *path = store_save(result, options->out, error);
    g_autofree char *text = options->json ? store_text(result) : NULL;

    if (path)
        log_print(LOG_NOTE, "Saved %s", path);
    /* Also when it could not be saved: the figures are not lost. */
    if (text)
        fputs(text, stdout);
    else
        table_print(stdout, result);
    fflush(stdout);
    return path && check_cases(result, error);
}
