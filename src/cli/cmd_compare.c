#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/command.h"
#include "report/archive.h"
#include "report/changes.h"
#include "report/text.h"
#include "result/store.h"

enum {
    OPTION_RAW = 256,
    OPTION_MATCHING,
    OPTION_CSV,
    OPTION_MARKDOWN
};

struct options {
    const char *paths[2];
    struct labels labels;
    double threshold;
    bool raw, matching, json;
    const char *csv, *markdown;
};

/* A path that exists is a path, even with a "=" in it. */
static void take_side(struct options *options, unsigned int side, char *arg)
{
    char *equals = g_file_test(arg, G_FILE_TEST_EXISTS) ? NULL : strchr(arg, '=');

    options->paths[side] = arg;
    if (equals && equals != arg) {
        *equals = '\0';
        *(side ? &options->labels.new : &options->labels.old) = arg;
        options->paths[side] = equals + 1;
    }
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;

    if (key == 't')
        options->threshold = command_real(state, "--threshold", arg, 0, 1000) / 100;
    else if (key == 'j')
        options->json = true;
    else if (key == OPTION_RAW)
        options->raw = true;
    else if (key == OPTION_MATCHING)
        options->matching = true;
    else if (key == OPTION_CSV)
        options->csv = arg;
    else if (key == OPTION_MARKDOWN)
        options->markdown = arg;
    else if (key == ARGP_KEY_ARG && state->arg_num < 2)
        take_side(options, state->arg_num, arg);
    else if (key == ARGP_KEY_ARG || (key == ARGP_KEY_END && !options->paths[1]))
        argp_error(state, "give two result files or two folders, the baseline first");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static bool pair_files(Comparison *comparison, const Archive *old, const Archive *new,
                       GError **error)
{
    const json_t *before = history_latest(old->histories->pdata[0])->result;
    const json_t *after = history_latest(new->histories->pdata[0])->result;

    if (strcmp(json_get_text(before, "benchmark"), json_get_text(after, "benchmark")) != 0)
        return error_set(error, STATUS_USAGE,
                         "the files are of different benchmarks; give two of the same");
    compare_add(comparison, before, after);
    return g_array_index(comparison->pairs, struct pair, 0).changes->len ||
           error_set(error, STATUS_USAGE,
                     "no case was measured in both runs; run both with the same layouts");
}

static void pair_folders(Comparison *comparison, const Archive *old, const Archive *new)
{
    for (guint i = new->histories->len; i--;) {
        const struct run *after = history_latest(new->histories->pdata[i]);
        const struct run *before = archive_baseline(old, after, INFINITY);
        g_autofree char *path = text_clean(after->path);

        if (before)
            compare_add(comparison, before->result, after->result);
        else
            log_print(LOG_NOTE, "%s has no earlier run to compare with", path);
    }
}

static bool pair(Comparison *comparison, const Archive *old, const Archive *new, bool matching,
                 GError **error)
{
    /* A folder with one result stands for that file. */
    if (!matching && old->run_count == 1 && new->run_count == 1)
        return pair_files(comparison, old, new, error);
    pair_folders(comparison, old, new);
    return matching || comparison->pairs->len ||
           error_set(error, STATUS_USAGE,
                     "nothing to compare: no two results share a benchmark, a "
                     "title and a host; name two files to compare unlike runs");
}

static bool show(const Comparison *comparison, const struct options *options, GError **error)
{
    g_autofree char *csv = options->csv ? changes_csv(comparison) : NULL;
    g_autofree char *markdown =
        options->markdown ? changes_markdown(comparison, options->labels) : NULL;
    g_autoptr(json_t) json = options->json ? changes_json(comparison, options->labels) : NULL;
    g_autofree char *text = json ? store_text(json) : NULL;

    if (text)
        fputs(text, stdout);
    else
        changes_print(comparison, options->labels, stdout);
    fflush(stdout);
    return (!csv || file_write(options->csv, csv, -1, error)) &&
           (!markdown || file_write(options->markdown, markdown, -1, error));
}

static bool run(int argc, char **argv, GError **error)
{
    static const struct argp_option table[] = {
        {"threshold", 't', "PERCENT", 0, "The least change that is a regression (default 10)"},
        {"raw", OPTION_RAW, NULL, 0,
         "Judge the figures as measured, with the machine's drift in them"},
        {"matching", OPTION_MATCHING, NULL, 0,
         "Compare only runs with the same benchmark, title and host, and succeed if there are "
         "none"},
        {"json", 'j', NULL, 0, "Print JSON in place of the tables"},
        {"export-csv", OPTION_CSV, "FILE", 0, "Also write the figures as CSV"},
        {"export-markdown", OPTION_MARKDOWN, "FILE", 0, "Also write the tables as Markdown"},
        {0},
    };
    static const struct argp argp = {
        table, parse_option, "[LABEL=]OLD [LABEL=]NEW",
        "Compares two result files, or the latest results of two folders, and exits 4 on a "
        "regression.\vExample:\n  dropbench compare before=results/a after=results/b"};
    struct options options = {.labels = {"old", "new"}, .threshold = COMPARE_THRESHOLD};

    command_parse(&argp, argc, argv, &options);
    g_autoptr(Archive) old = archive_read(options.paths[0], error);
    g_autoptr(Archive) new = old ? archive_read(options.paths[1], error) : NULL;
    g_autoptr(Comparison) comparison = compare_new(options.threshold, options.raw);

    if (!new || !pair(comparison, old, new, options.matching, error))
        return false;
    compare_judge(comparison);
    return show(comparison, &options, error) &&
           (!comparison->regressions ||
            error_set(error, STATUS_REGRESSION, "found %u regression%s", comparison->regressions,
                      comparison->regressions == 1 ? "" : "s"));
}

const struct command command_compare = {"compare", "Say what changed between two runs", run};
