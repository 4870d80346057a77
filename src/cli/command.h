/* A subcommand: one file that defines a `struct command`, and one line in main.c's table. */
#pragma once

#include <argp.h>

#include "base/error.h"

struct command {
    const char *name;
    const char *summary;

    /* argv[0] is "dropbench NAME". The error's code is the exit status. */
    bool (*run)(int argc, char **argv, GError **error);
};

/* Parses the arguments with the options that all subcommands have. Exits on bad usage. */
void command_parse(const struct argp *argp, int argc, char **argv, void *input);

/* These exit with a message that names `option` if the value is bad. */
guint64 command_number(struct argp_state *state, const char *option, const char *text, guint64 low,
                       guint64 high);
double command_real(struct argp_state *state, const char *option, const char *text, double low,
                    double high);
