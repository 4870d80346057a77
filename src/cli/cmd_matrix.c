#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/interrupt.h"
#include "cli/command.h"
#include "suites/matrix.h"

enum {
    KEY_KERNEL = 0x100,
    KEY_CMDLINE,
    KEY_OUT,
    KEY_DEADLINE,
    KEY_MEMORY,
    KEY_EMULATE
};

struct arguments {
    struct matrix matrix;
    char **command;
};

static bool is_program(const char *word)
{
    return strchr(word, '/');
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct matrix *matrix = &arguments->matrix;

    switch (key) {
    case KEY_KERNEL:
        g_ptr_array_add(matrix->kernels, arg);
        break;
    case KEY_CMDLINE:
        g_ptr_array_add(matrix->cmdlines, arg);
        break;
    case KEY_OUT:
        matrix->guest.out = arg;
        break;
    case KEY_DEADLINE:
        matrix->guest.deadline = command_real(state, "--deadline", arg, 1, 1e6);
        break;
    case KEY_MEMORY:
        matrix->guest.megabytes = command_number(state, "--memory", arg, 256, 1 << 20);
        break;
    case KEY_EMULATE:
        matrix->guest.emulate = true;
        break;
    case ARGP_KEY_ARG:
        /* So that a shell pattern can follow --kernel. */
        g_ptr_array_add(matrix->kernels, arg);
        break;
    case ARGP_KEY_END:
        if (matrix->kernels->len == 0)
            argp_error(state, "name a kernel with --kernel (`make matrix` fetches Debian's)");
        if (!arguments->command[0])
            argp_error(state, "end with -- and the subcommand to run, such as: -- chain");
        else if (is_program(arguments->command[0]) && access(arguments->command[0], X_OK) != 0)
            argp_failure(state, STATUS_USAGE, errno, "cannot run %s", arguments->command[0]);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* Turns a subcommand into a whole command. Its options are parsed here first, which finds a typing
 * error before any boot, and its usage tells whether it writes result files. */
static char **whole_command(char **words, struct guest *guest, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autoptr(GStrvBuilder) trial = g_strv_builder_new();
    g_autofree char *usage = NULL;
    g_autoptr(GError) cause = NULL;

    if (!self)
        return NULL;
    g_strv_builder_add(trial, self);
    g_strv_builder_addv(trial, (const char **)words);
    g_strv_builder_add(trial, "--usage");
    g_auto(GStrv) argv = g_strv_builder_end(trial);

    if (!child_run((const char *const *)argv, NULL, 60, &usage, &cause)) {
        const char *said = strstr(cause->message, ": dropbench");

        error_set(error, STATUS_USAGE, "after --: %s", said ? said + 2 : cause->message);
        return NULL;
    }
    g_strv_builder_add(command, self);
    for (; *words; words++) {
        if (strcmp(*words, "--out") == 0 || g_str_has_prefix(*words, "--out=")) {
            error_set(error, STATUS_USAGE, "give --out to matrix itself, before the --");
            return NULL;
        }
        g_strv_builder_add(command, *words);
    }
    if (strstr(usage, "[--out=")) {
        guest->out = guest->out ? guest->out : "results";
        g_strv_builder_add_many(command, "--out", guest->out, NULL);
    }
    return g_strv_builder_end(command);
}

static bool run(int argc, char **argv, GError **error)
{
    static const struct argp_option options[] = {
        {"kernel", KEY_KERNEL, "IMAGE", 0, "A kernel image or build tree; may be repeated"},
        {"cmdline", KEY_CMDLINE, "TEXT", 0,
         "Boot each kernel with these options; may be repeated, and may be empty"},
        {"out", KEY_OUT, "DIR", 0, "The folder for result files (default: results)"},
        {"deadline", KEY_DEADLINE, "SECONDS", 0, "End a guest after this time (default: 900)"},
        {"memory", KEY_MEMORY, "MIB", 0, "Each guest's memory (default: 2048)"},
        {"emulate", KEY_EMULATE, NULL, 0, "Do not use KVM, even where it works"},
        {0},
    };
    static const struct argp argp = {
        options, parse_option, "--kernel IMAGE... -- SUBCOMMAND [OPTION...]",
        "Runs a subcommand in a guest for each kernel and kernel command line."
        "\vGuests see this host's files, can write to --out only, and have no network. A path "
        "with a slash in place of SUBCOMMAND runs that program.\n\n"
        "Example:\n  dropbench matrix --kernel ~/linux --cmdline spectre_v2=retpoline \\\n"
        "      --cmdline spectre_v2=off -- chain"};
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_autoptr(GPtrArray) cmdlines = g_ptr_array_new();
    struct arguments arguments = {
        {kernels, cmdlines, {.megabytes = 2048, .deadline = 900, .emulate = !guest_has_kvm()}}};
    int own = 1;

    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    arguments.command = argv + MIN(own + 1, argc);
    command_parse(&argp, own, argv, &arguments);
    if (cmdlines->len == 0)
        g_ptr_array_add(cmdlines, "");
    g_auto(GStrv) command = is_program(arguments.command[0])
                                ? g_strdupv(arguments.command)
                                : whole_command(arguments.command, &arguments.matrix.guest, error);

    interrupt_catch();
    return command && matrix_run(&arguments.matrix, (const char *const *)command, error);
}

const struct command command_matrix = {"matrix", "Run a subcommand under other kernels, in guests",
                                       run};
