#include "cli/command.h"
#include "report/grid.h"
#include "suites/doctor.h"

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    if (key != 'j')
        return ARGP_ERR_UNKNOWN;
    *(bool *)state->input = true;
    return 0;
}

static void print_answers(const json_t *answers, const char *heading)
{
    g_autoptr(Grid) grid = grid_new(NULL);
    size_t i;
    json_t *answer;

    grid_column(grid, GRID_LEFT, heading);
    grid_column(grid, GRID_LEFT, "");
    grid_column(grid, GRID_LEFT, "");
    json_array_foreach(answers, i, answer) {
        grid_row(grid, json_get_text(answer, "name"));
        grid_cell(grid, "%s", json_is_true(json_object_get(answer, "ok")) ? "yes" : "no");
        grid_cell(grid, "%s", json_get_text(answer, "reason"));
    }
    grid_print(grid, stdout);
}

static bool run(int argc, char **argv, GError **error)
{
    static const struct argp_option options[] = {
        {"json", 'j', NULL, 0, "Print JSON in place of the tables"},
        {0},
    };
    static const struct argp argp = {options, parse_option, NULL,
                                     "Tries what the benchmarks need, and lists what this host can "
                                     "and cannot run.\vExample:\n  sudo dropbench doctor"};
    bool json = false;

    command_parse(&argp, argc, argv, &json);
    g_autoptr(json_t) report = doctor_examine();
    const json_t *context = json_object_get(report, "context");

    if (json) {
        json_dumpf(report, stdout, JSON_INDENT(2));
        putchar('\n');
        return true;
    }
    printf("Linux %s on %s%s\n\n", json_get_text(context, "kernel"), json_get_text(context, "cpu"),
           json_is_true(json_object_get(context, "emulated")) ? ", emulated" : "");
    print_answers(json_object_get(report, "features"), "feature");
    putchar('\n');
    print_answers(json_object_get(report, "commands"), "can run");
    return true;
}

const struct command command_doctor = {"doctor", "List what this host can and cannot run", run};
