#include <stdio.h>

#include "cli/command.h"
#include "report/report.h"

struct options {
    const char *results, *out;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;

    if (key == 'o' && *arg)
        options->out = arg;
    else if (key == 'o')
        argp_error(state, "-o takes a folder");
    else if (key == ARGP_KEY_ARG && state->arg_num == 0)
        options->results = arg;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static bool run(int argc, char **argv, GError **error)
{
    static const struct argp_option table[] = {
        {"out", 'o', "DIR", 0, "Where index.html goes (default RESULTS_DIR/report)"},
        {0},
    };
    static const struct argp argp = {
        table, parse_option, "[RESULTS_DIR]",
        "Draws the result files in a folder (default results) as one HTML page, and prints its "
        "path.\vExample:\n  dropbench report results -o results/report"};
    struct options options = {"results"};

    command_parse(&argp, argc, argv, &options);
    g_autofree char *beside = g_build_filename(options.results, "report", NULL);
    g_autofree char *page =
        report_write(options.results, options.out ? options.out : beside, error);

    if (page)
        puts(page);
    return page != NULL;
}

const struct command command_report = {"report", "Draw results as an HTML page", run};
