#include "cli/command.h"

#include <stdint.h>

#include "base/log.h"

static error_t parse_common(int key, char *arg, struct argp_state *state)
{
    if (key == 'q')
        log_set_level(LOG_WARNING);
    else if (key == 'v' || key == 'd')
        log_set_level(LOG_DEBUG);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

void command_parse(const struct argp *argp, int argc, char **argv, void *input)
{
    static const struct argp_option options[] = {
        {"quiet", 'q', NULL, 0, "No progress or notes", -1},
        {"verbose", 'v', NULL, 0, "Show the commands run, and libbpf's and the verifier's logs"},
        {"debug", 'd', NULL, OPTION_ALIAS},
        {0},
    };
    static const struct argp common = {options, parse_common};
    const struct argp_child children[] = {{argp}, {&common}, {0}};
    /* A parent without a parser hands `input` to its first child. */
    const struct argp all = {.children = children};

    argp_parse(&all, argc, argv, 0, NULL, input);
}

guint64 command_number(struct argp_state *state, const char *option, const char *text, guint64 low,
                       guint64 high)
{
    guint64 value = 0;

    if (!g_ascii_string_to_unsigned(text, 10, low, high, &value, NULL))
        argp_error(state, "%s takes a whole number from %ju to %ju, not \"%s\"", option,
                   (uintmax_t)low, (uintmax_t)high, text);
    return value;
}

double command_real(struct argp_state *state, const char *option, const char *text, double low,
                    double high)
{
    char *end;
    double value = g_ascii_strtod(text, &end);

    if (end == text || *end || !(value >= low && value <= high))
        argp_error(state, "%s takes a number from %g to %g, not \"%s\"", option, low, high, text);
    return value;
}
