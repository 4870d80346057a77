/* Rule files. All are read before any rule is compiled, so that a limit is found at once. */
#include <string.h>

#include "base/interrupt.h"
#include "rules/bounds.h"
#include "rules/compile.h"
#include "rules/lines.h"
#include "rules/list.h"
#include "rules/table.h"

struct reader {
    struct rules *rules;
    struct list list;
    struct rule head; /* what the rules of this line, or of this set, share */
};

static bool add_filter(struct reader *reader, const char *text, GError **error)
{
    if (!*text)
        return error_set(error, STATUS_USAGE,
                         "the rule is empty; to match every packet, write \"len >= 0\"");
    if (strlen(text) > LIMIT_RULE_BYTES)
        return error_set(error, STATUS_USAGE,
                         "the rule is longer than %d bytes; split it into several rules",
                         LIMIT_RULE_BYTES);
    if (reader->rules->filtered->len == LIMIT_COMPILED_RULES)
        return error_set(error, STATUS_USAGE,
                         "more than %d rules that are not plain addresses; use fewer, or list "
                         "addresses one a line",
                         LIMIT_COMPILED_RULES);
    table_add(reader->rules, reader->head, text);
    return true;
}

static bool visit_line(void *data, char *text, uint32_t number, GError **error)
{
    struct reader *reader = data;
    GArray *ranges = g_array_set_size(reader->list.ranges, 0);

    if (!reader->list.open_line) {
        bool pass = lines_take_word(&text, "pass");

        reader->head.action = pass ? ACTION_PASS : ACTION_DROP;
        reader->head.stated = pass || lines_take_word(&text, "drop");
        text = lines_unquote(text);
    }
    reader->head.line = number;
    enum list_outcome outcome = list_line(&reader->list, text, number, error);

    if (outcome == LIST_FAILED || (outcome == LIST_OTHER && !add_filter(reader, text, error)))
        return false;
    for (guint i = 0; i < ranges->len; i++) {
        const struct address_range *range = &g_array_index(ranges, struct address_range, i);
        struct rule rule = reader->head;

        rule.first = range->first;
        rule.last = range->last;
        rule.bits = range->bits;
        table_add(reader->rules, rule, NULL);
    }
    return rules_count(reader->rules) <= LIMIT_RULES ||
           error_set(error, STATUS_USAGE, "more than %d rules; use fewer", LIMIT_RULES);
}

/* Reads the file itself if `text` is NULL. */
static bool add_file(struct rules *rules, const char *name, const char *text, size_t size,
                     GError **error)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct address_range));
    struct reader reader = {rules, {ranges}};

    table_add_file(rules, name);
    return (text ? lines_parse(name, text, size, visit_line, &reader, error)
                 : lines_read(name, visit_line, &reader, error)) &&
           list_finish(&reader.list, name, error);
}

static bool compile_rule(struct rule *rule, GError **error)
{
    struct filter *filter = rule->filter;
    enum action action = rule->action;

    filter->code = iptables_recognise(filter->text) ? iptables_compile(filter->text, &action, error)
                                                    : expression_compile(filter->text, error);
    if (filter->code && rule->stated && action != rule->action)
        return error_set(error, STATUS_USAGE, "the first word and -j disagree; remove one");
    rule->action = action;
    return filter->code;
}

static bool compile_all(struct rules *rules, GError **error)
{
    for (guint i = 0; i < rules->filtered->len; i++) {
        uint32_t index = g_array_index(rules->filtered, uint32_t, i);

        if (!interrupt_check(error))
            return false;
        if (!compile_rule(table_rule(rules, index), error)) {
            g_autofree char *origin = rules_origin(rules, index);

            g_prefix_error(error, "%s: ", origin);
            return false;
        }
    }
    return true;
}

struct rules *rules_read(const char *const *paths, GError **error)
{
    g_autoptr(Rules) rules = table_new();

    for (; *paths; paths++)
        if (!add_file(rules, *paths, NULL, 0, error))
            return NULL;
    return compile_all(rules, error) ? g_steal_pointer(&rules) : NULL;
}

struct rules *rules_parse(const char *name, const char *text, size_t size, GError **error)
{
    g_autoptr(Rules) rules = table_new();

    if (!add_file(rules, name, text ?: "", size, error) || !compile_all(rules, error))
        return NULL;
    return g_steal_pointer(&rules);
}
