#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "cli/command.h"

extern const struct command command_gen, command_check, command_bench1, command_bench2,
    command_chain, command_egress, command_matrix, command_compare, command_report, command_doctor;

static const struct command *const commands[] = {
    &command_gen,    &command_check,  &command_bench1,  &command_bench2, &command_chain,
    &command_egress, &command_matrix, &command_compare, &command_report, &command_doctor,
};

const char *argp_program_version = "dropbench " DROPBENCH_VERSION;

struct choice {
    const struct command *command;
    int position;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct choice *choice = state->input;

    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr, ARGP_HELP_STD_HELP | ARGP_HELP_EXIT_ERR);
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(commands[i]->name, arg) == 0)
            *choice = (struct choice){commands[i], state->next - 1};
    }
    if (!choice->command)
        argp_error(state, "there is no subcommand \"%s\"", arg);
    state->next = state->argc;
    return 0;
}

static struct choice choose(int argc, char **argv)
{
    struct argp_option options[G_N_ELEMENTS(commands) + 2] = {{.doc = "Subcommands:"}};
    const struct argp argp = {
        options, parse_option, "SUBCOMMAND [OPTION...]",
        "Measures what an XDP ruleset costs per packet, and what each tail call in it costs."
        "\vExample:\n  sudo dropbench bench1 --rules 1\n\n"
        "`dropbench SUBCOMMAND --help' gives the options of each.\n\n"
        "Exit status: 0 done; 1 failed; 2 bad usage or input; 3 this host cannot do it; "
        "4 compare found a regression."};
    struct choice choice = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        options[i + 1] = (struct argp_option){
            commands[i]->name,    0,         NULL, OPTION_DOC | OPTION_NO_USAGE,
            commands[i]->summary, (int)i + 2};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &choice);
    return choice;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    argp_err_exit_status = STATUS_USAGE;
    struct choice choice = choose(argc, argv);
    g_autofree char *name = g_strconcat("dropbench ", choice.command->name, NULL);

    argv[choice.position] = name;
    bool ok = choice.command->run(argc - choice.position, argv + choice.position, &error);

    log_progress_clear();
    if (ok && (fflush(stdout) != 0 || ferror(stdout)))
        error_errno(&error, STATUS_FAILED, errno, "cannot write to standard output");
    if (error)
        log_print(LOG_ERROR, "%s", error->message);
    return error_status(error);
}
