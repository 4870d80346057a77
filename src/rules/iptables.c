/* An iptables command around a bytecode string. Its other matches narrow the rule, so each is
 * either kept or refused. */
#include <string.h>

#include "rules/compile.h"

struct command {
    const char *bytecode, *target;
    GString *guard;
    bool ipv6;
};

static bool is_one_of(const char *word, const char *words)
{
    g_auto(GStrv) list = g_strsplit(words, " ", -1);

    return g_strv_contains((const char *const *)list, word);
}

static bool is_bare(const char *text)
{
    size_t digits = strspn(text, "0123456789");

    return digits && text[digits + (text[digits] == ' ')] == ',';
}

bool iptables_recognise(const char *text)
{
    return is_bare(text) || strcasestr(text, "--bytecode") || strcasestr(text, "iptables") ||
           strcasestr(text, "ip6tables") || !g_ascii_strncasecmp(text, "-A ", 3);
}

static bool add_address(struct command *command, const char *side, const char *value,
                        GError **error)
{
    struct address_range range;

    if (!address_range_parse(value, &range, error))
        return false;
    g_autofree char *text = address_range_text(&range);

    command->ipv6 |= range.bits == 128;
    g_string_append_printf(command->guard, " and %s net %s", side, text);
    return true;
}

/* The value goes into an expression, where it must stay one word. */
static bool add_word(struct command *command, const char *test, const char *value, GError **error)
{
    g_autofree char *word = g_strdelimit(g_strdup(value), ":", '-');

    if (!g_regex_match_simple("^([a-z][a-z0-9-]*|(0|[1-9][0-9]*)(:[1-9][0-9]*)?)$", value, 0, 0))
        return error_set(error, STATUS_USAGE,
                         "\"%.40s\" is no protocol, port or FIRST:LAST; write it so", value);
    if (strchr(value, ':'))
        g_string_append_printf(command->guard, " and %srange %s", test, word);
    else
        g_string_append_printf(command->guard, " and %s %s%s", test,
                               g_ascii_isalpha(*word) ? "\\" : "", word);
    return true;
}

/* Letter case tells some of iptables' options apart, but none of these from another match. */
static bool read_option(struct command *command, const char *name, const char *value,
                        GError **error)
{
    if (is_one_of(name, "--bytecode") && !command->bytecode)
        command->bytecode = value;
    else if (is_one_of(name, "-j --jump"))
        command->target = value;
    else if (is_one_of(name, "-s --source --src"))
        return add_address(command, "src", value, error);
    else if (is_one_of(name, "-d --destination --dst"))
        return add_address(command, "dst", value, error);
    else if (is_one_of(name, "-p --protocol"))
        return is_one_of(value, "all 0") || add_word(command, "proto", value, error);
    else if (is_one_of(name, "--sport --source-port"))
        return add_word(command, "src port", value, error);
    else if (is_one_of(name, "--dport --destination-port"))
        return add_word(command, "dst port", value, error);
    else if (is_one_of(name, "-m --match") && !is_one_of(value, "bpf tcp udp comment"))
        return error_set(error, STATUS_USAGE,
                         "the iptables match \"%.40s\" is not supported; write the rule as a "
                         "tcpdump expression",
                         value);
    else if (!is_one_of(name, "-m --match -a --append -i --insert --in-interface -t --table "
                              "--comment --reject-with"))
        return error_set(error, STATUS_USAGE,
                         "\"%.40s\" is not supported in an iptables line; write the rule as a "
                         "tcpdump expression",
                         name);
    return true;
}

static bool read_command(struct command *command, char **words, GError **error)
{
    for (; *words && g_regex_match_simple("^(\\$|sudo|[a-z/]*ip6?tables[a-z-]*)$", *words, 0, 0);
         words++)
        command->ipv6 |= strstr(*words, "ip6tables") != NULL;
    while (*words) {
        char *name = *words++, *value = strchr(name, '=');

        /* A number that stands alone is the seconds of --wait, or the place of --insert. */
        if (is_one_of(name, "-w --wait") || !name[strspn(name, "0123456789")])
            continue;
        if (value)
            *value++ = '\0';
        if (!read_option(command, name, value ?: *words ? *words++ : "", error))
            return false;
    }
    return command->bytecode ||
           error_set(error, STATUS_USAGE,
                     "only iptables lines with -m bpf --bytecode are read; write this one as a "
                     "tcpdump expression");
}

GArray *iptables_compile(const char *text, enum action *action, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autoptr(GString) guard = g_string_new("");
    struct command command = {.guard = guard};
    g_auto(GStrv) words = NULL;

    if (is_bare(text))
        return bytecode_compile(text, "ip", false, error);
    if (!g_shell_parse_argv(lower, NULL, &words, NULL)) {
        error_set(error, STATUS_USAGE, "a quote in the iptables line is not closed");
        return NULL;
    }
    if (!read_command(&command, words, error))
        return NULL;
    if (command.target && !is_one_of(command.target, "drop reject accept")) {
        error_set(error, STATUS_USAGE,
                  "the target \"%.40s\" gives no verdict; use DROP, REJECT or ACCEPT",
                  command.target);
        return NULL;
    }
    if (command.target)
        *action = is_one_of(command.target, "accept") ? ACTION_PASS : ACTION_DROP;
    g_string_prepend(guard, command.ipv6 ? "ip6" : "ip");
    return bytecode_compile(command.bytecode, guard->str, command.ipv6, error);
}
