#include "rules/compile.h"
#include "rules/table.h"

struct rules *table_new(void)
{
    struct rules *rules = g_new0(struct rules, 1);

    rules->rules = g_array_new(false, false, sizeof(struct rule));
    rules->filtered = g_array_new(false, false, sizeof(uint32_t));
    rules->files = g_array_new(false, false, sizeof(struct file));
    rules->starts = g_array_new(false, false, sizeof(size_t));
    return rules;
}

void table_add_file(struct rules *rules, const char *name)
{
    struct file file = {g_strdup(name), rules_count(rules)};

    g_array_append_val(rules->files, file);
    g_array_append_val(rules->starts, file.start);
}

struct filter *table_add(struct rules *rules, struct rule rule, const char *text)
{
    uint32_t index = rules_count(rules);

    if (text) {
        rule.filter = g_new0(struct filter, 1);
        rule.filter->text = g_strdup(text);
        g_array_append_val(rules->filtered, index);
    }
    g_array_append_val(rules->rules, rule);
    return rule.filter;
}

bool rules_cut(struct rules *rules, size_t rulesets, GError **error)
{
    size_t count = rules_count(rules);

    if (!rulesets || rulesets > MAX(count, 1))
        return error_set(error, STATUS_USAGE,
                         "cannot cut %zu rule%s into %zu rulesets; give --rulesets from 1 to %zu",
                         count, count == 1 ? "" : "s", rulesets, MAX(count, 1));
    g_array_set_size(rules->starts, rulesets);
    for (size_t i = 0; i < rulesets; i++)
        g_array_index(rules->starts, size_t, i) = i * count / rulesets;
    return true;
}

size_t rules_count(const struct rules *rules)
{
    return rules->rules->len;
}

size_t rules_rulesets(const struct rules *rules)
{
    return rules->starts->len;
}

size_t rules_start(const struct rules *rules, size_t ruleset)
{
    return ruleset < rules_rulesets(rules) ? g_array_index(rules->starts, size_t, ruleset)
                                           : rules_count(rules);
}

enum action rules_action(const struct rules *rules, size_t index)
{
    return table_rule(rules, index)->action;
}

void rules_code(const struct rules *rules, size_t index, struct classic *code)
{
    const struct rule *rule = table_rule(rules, index);
    struct address_range range = table_range(rule);

    if (rule->filter) {
        code->insns = (struct classic_insn *)rule->filter->code->data;
        code->count = rule->filter->code->len;
    } else {
        range_compile(&range, code);
    }
}

char *rules_text(const struct rules *rules, size_t index)
{
    const struct rule *rule = table_rule(rules, index);
    struct address_range range = table_range(rule);
    g_autofree char *address = rule->filter ? NULL : address_range_text(&range);

    return g_strconcat(rule->action == ACTION_PASS ? "pass " : "",
                       rule->filter ? rule->filter->text : address, NULL);
}

char *rules_origin(const struct rules *rules, size_t index)
{
    const struct rule *rule = table_rule(rules, index);
    const struct file *file = &g_array_index(rules->files, struct file, rules->files->len - 1);

    if (rule->filter && rule->filter->kind)
        return g_strdup(rule->filter->kind);
    while (file->start > index)
        file--;
    return g_strdup_printf("%s:%u", file->name, rule->line);
}

bool rules_witness(const struct rules *rules, size_t index, struct frame *frame)
{
    const struct filter *filter = table_rule(rules, index)->filter;

    if (!filter || !filter->witness)
        return false;
    *frame =
        (struct frame){g_bytes_get_data(filter->witness, NULL), g_bytes_get_size(filter->witness)};
    return true;
}

char *rules_hash(const struct rules *rules)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    size_t rulesets = rules_rulesets(rules);

    g_checksum_update(sum, (guchar *)&rulesets, sizeof(rulesets));
    g_checksum_update(sum, (guchar *)rules->starts->data, rulesets * sizeof(size_t));
    for (size_t i = 0; i < rules_count(rules); i++) {
        const struct rule *rule = table_rule(rules, i);
        const GArray *code = rule->filter ? rule->filter->code : NULL;
        /* An address's code follows from its range, which is a fraction of the size. */
        uint32_t head = (code ? code->len << 16 : 0) | rule->bits << 8 | rule->action;
        uint32_t ipv4[] = {head, rule->first, rule->last};

        g_checksum_update(sum, (guchar *)ipv4, sizeof(ipv4));
        if (code) {
            g_checksum_update(sum, (guchar *)code->data, code->len * sizeof(struct classic_insn));
        } else if (rule->bits == 128) {
            g_checksum_update(sum, (guchar *)&rule->first, sizeof(rule->first));
            g_checksum_update(sum, (guchar *)&rule->last, sizeof(rule->last));
        }
    }
    return g_strdup(g_checksum_get_string(sum));
}

void rules_free(struct rules *rules)
{
    if (!rules)
        return;
    for (guint i = 0; i < rules->filtered->len; i++) {
        struct filter *filter =
            table_rule(rules, g_array_index(rules->filtered, uint32_t, i))->filter;

        g_free(filter->text);
        g_clear_pointer(&filter->code, g_array_unref);
        g_bytes_unref(filter->witness);
        g_free(filter);
    }
    for (guint i = 0; i < rules->files->len; i++)
        g_free(g_array_index(rules->files, struct file, i).name);
    g_array_unref(rules->rules);
    g_array_unref(rules->filtered);
    g_array_unref(rules->files);
    g_array_unref(rules->starts);
    g_free(rules->spans);
    g_free(rules);
}
