#include "base/interrupt.h"
#include "cli/check_print.h"
#include "cli/selection.h"
#include "kernel/sandbox.h"

enum {
    KEY_BENIGN = 0x100,
    KEY_DROPPED,
    KEY_PASSED
};

struct arguments {
    struct selection selection;
    struct check_options options;
    GPtrArray *benign;
    bool json;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct arguments *given = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] =
            &given->selection;
        return 0;
    case KEY_BENIGN:
        g_ptr_array_add(given->benign, arg);
        given->options.benign = (char **)given->benign->pdata;
        return 0;
    case KEY_DROPPED:
        given->options.dropped = arg;
        return 0;
    case KEY_PASSED:
        given->options.passed = arg;
        return 0;
    case 'j':
        given->json = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool run(int argc, char **argv, GError **error)
{
    static const struct argp_option options[] = {
        {"benign", KEY_BENIGN, "FILE", 0,
         "A capture of good traffic: show the rules that would drop it; may be repeated"},
        {"write-dropped", KEY_DROPPED, "FILE", 0, "Write the dropped packets to a pcap file"},
        {"write-passed", KEY_PASSED, "FILE", 0, "Write the other packets to a pcap file"},
        {"json", 'j', NULL, 0, "Print JSON in place of the tables"},
        {0},
    };
    const struct argp argp = {
        options, parse_option, NULL,
        "Runs every packet through every layout and object in the kernel, compares the verdicts "
        "with "
        "libpcap's, and counts each rule's hits. It exits 1 if any verdict differs."
        "\vExample:\n  sudo dropbench check --file edge.rules --pcap attack.pcap",
        (const struct argp_child[]){{&ruleset_argp, 0, "Rules:", 1},
                                    {&subjects_argp, 0, "Programs:", 2},
                                    {&capture_argp, 0, "Packets:", 3},
                                    {0}}};
    g_autoptr(GPtrArray) benign = g_ptr_array_new_null_terminated(1, NULL, true);
    struct arguments given = {.benign = benign};
    g_auto(Workload) workload = {0};
    g_auto(Check) check = {0};

    command_parse(&argp, argc, argv, &given);
    if (!selection_load(&given.selection, &workload, error) || !sandbox_enter(error))
        return false;
    interrupt_catch();
    if (!check_run(&workload, &given.options, &check, error))
        return false;
    (given.json ? check_print_json : check_print_text)(&check, workload.rules);
    fflush(stdout);

    double mismatches = json_get_number(check.summary, "mismatches");

    return mismatches == 0 ||
           error_set(error, STATUS_FAILED, "the verdicts differ on %.0f packets", mismatches);
}

const struct command command_check = {"check", "Prove the verdicts, and count each rule's hits",
                                      run};
