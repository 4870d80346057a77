#include "cli/check_print.h"

#include <string.h>

#include "report/grid.h"
#include "report/text.h"

enum {
    MOST_ROWS = 1000,
    DISAGREEMENTS_SHOWN = 20,
    RULE_WIDTH = 200
};

static const char *state_of(const struct rule_tally *tally)
{
    return !tally->hits ? "never matches" : !tally->decided ? "shadowed" : "";
}

/* Rule by rule, since a list may have millions. */
void check_print_json(const struct check *check, const struct rules *rules)
{
    putchar('{');
    json_dumpf(check->summary, stdout, JSON_COMPACT | JSON_EMBED);
    fputs(",\"rules\":[", stdout);
    for (size_t i = 0; rules && i < rules_count(rules); i++) {
        const struct rule_tally *tally = &check->rules[i];
        g_autofree char *text = rules_text(rules, i);
        g_autofree char *origin = rules_origin(rules, i);
        g_autoptr(json_t) rule = json_pack(
            "{s:o, s:o, s:s, s:I, s:I}", "rule", json_text(text), "origin", json_text(origin),
            "action", rules_action(rules, i) == ACTION_DROP ? "drop" : "pass", "hits",
            (json_int_t)tally->hits, "decided", (json_int_t)tally->decided);

        if (tally->hits && !tally->decided)
            json_object_set_new(rule, "shadowed_by", json_integer(tally->shadow + 1));
        if (json_object_get(check->summary, "benign"))
            json_object_set_new(rule, "benign_hits", json_integer((json_int_t)tally->benign));
        fputs(i ? ",\n" : "\n", stdout);
        json_dumpf(rule, stdout, JSON_COMPACT);
    }
    puts("]}");
}

static void add_rule_row(Grid *grid, const struct check *check, const struct rules *rules,
                         size_t index)
{
    const struct rule_tally *tally = &check->rules[index];
    g_autofree char *origin = rules_origin(rules, index);
    g_autofree char *place = g_path_get_basename(origin);
    g_autofree char *number = g_strdup_printf("%zu", index + 1);
    g_autofree char *text = rules_text(rules, index);
    g_autofree char *brief = text_shorten(text, RULE_WIDTH);

    grid_row(grid, number);
    grid_cell(grid, "%s", place);
    grid_cell(grid, "%" G_GUINT64_FORMAT, tally->hits);
    grid_cell(grid, "%" G_GUINT64_FORMAT, tally->decided);
    if (json_object_get(check->summary, "benign"))
        grid_cell(grid, "%" G_GUINT64_FORMAT, tally->benign);
    if (tally->hits && !tally->decided)
        grid_cell(grid, "shadowed by %u", tally->shadow + 1);
    else
        grid_cell(grid, "%s", state_of(tally));
    grid_cell(grid, "%s", brief);
}

static void print_rules(const struct check *check, const struct rules *rules)
{
    g_autoptr(Grid) grid = grid_new(NULL);
    size_t count = rules_count(rules), rows = 0, idle = 0, shadowed = 0, harmful = 0;

    grid_column(grid, GRID_LEFT, "#");
    grid_column(grid, GRID_LEFT, "from");
    grid_column(grid, GRID_RIGHT, "hits");
    grid_column(grid, GRID_RIGHT, "decides");
    if (json_object_get(check->summary, "benign"))
        grid_column(grid, GRID_RIGHT, "drops\nbenign");
    grid_column(grid, GRID_LEFT, "");
    grid_column(grid, GRID_LEFT, "rule");
    for (size_t i = 0; i < count; i++) {
        const struct rule_tally *tally = &check->rules[i];

        idle += !tally->hits;
        shadowed += tally->hits && !tally->decided;
        harmful += tally->benign > 0;
        if (count <= MOST_ROWS || tally->benign || (tally->hits && rows < MOST_ROWS)) {
            add_rule_row(grid, check, rules, i);
            rows++;
        }
    }
    if (rows)
        grid_print(grid, stdout);
    text_print(stdout, "Of %zu rules, %zu never match and %zu are shadowed by earlier rules.%s",
               count, idle, shadowed, rows < count ? " --json lists those not shown." : "");
    if (harmful)
        text_print(stdout, "Rules that would drop good traffic: %zu.", harmful);
}

static char *join_members(json_t *object)
{
    GString *text = g_string_new(NULL);
    const char *key;
    json_t *value;

    json_object_foreach(object, key, value) {
        g_string_append_printf(text, "%s%s: ", text->len ? ", " : "", key);
        if (json_is_string(value))
            g_string_append(text, json_string_value(value));
        else
            g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    }
    return g_string_free(text, false);
}

static void print_cases(const json_t *cases)
{
    g_autoptr(Grid) grid = grid_new(NULL);
    size_t i;
    json_t *item;

    grid_column(grid, GRID_LEFT, "program");
    grid_column(grid, GRID_RIGHT, "instructions");
    grid_column(grid, GRID_LEFT, "");
    json_array_foreach(cases, i, item) {
        json_t *params = json_object_get(item, "params");
        g_autofree char *verdicts = join_members(json_object_get(params, "verdicts"));

        grid_row(grid, json_get_text(item, "name"));
        if (result_case_ok(item)) {
            grid_cell(grid, "%.0f", json_get_number(params, "instructions"));
            grid_cell(grid, "%s%s", verdicts,
                      json_is_true(json_object_get(params, "rewrites")) ? "; rewrites packets"
                                                                        : "");
        } else {
            grid_cell(grid, "-");
            grid_cell(grid, "skipped: %s", json_get_text(item, "reason"));
        }
    }
    grid_print(grid, stdout);
}

static void print_packets(const json_t *summary)
{
    const json_t *benign = json_object_get(summary, "benign");
    g_autofree char *reasons = join_members(json_object_get(summary, "skipped_by_reason"));
    size_t i;
    json_t *entry;

    json_array_foreach(json_object_get(summary, "notes"), i, entry)
        text_print(stdout, "%s", json_string_value(entry));
    if (*reasons)
        text_print(stdout, "Skipped %.0f packets (%s).", json_get_number(summary, "skipped"),
                   reasons);
    if (json_get_number(summary, "padded") > 0)
        text_print(stdout, "Padded %.0f packets that the capture had cut short.",
                   json_get_number(summary, "padded"));
    if (benign)
        text_print(stdout, "Of %.0f benign packets, %.0f are dropped.",
                   json_get_number(benign, "packets"), json_get_number(benign, "dropped"));
    json_array_foreach(json_object_get(summary, "disagreements"), i, entry) {
        g_autofree char *verdicts = join_members(json_object_get(entry, "verdicts"));

        if (i < DISAGREEMENTS_SHOWN)
            text_print(stdout, "Packet %.0f (%.0f bytes): %s", json_get_number(entry, "packet"),
                       json_get_number(entry, "length"), verdicts);
    }
}

void check_print_text(const struct check *check, const struct rules *rules)
{
    const json_t *summary = check->summary;
    double mismatches = json_get_number(summary, "mismatches");
    bool alone = !rules && json_array_size(json_object_get(summary, "cases")) == 1;

    print_cases(json_object_get(summary, "cases"));
    if (rules)
        print_rules(check, rules);
    print_packets(summary);
    text_print(stdout, "Of %.0f %spackets, %.0f are dropped.%s",
               json_get_number(summary, "packets"),
               json_is_true(json_object_get(summary, "synthetic")) ? "synthetic " : "",
               json_get_number(summary, "dropped"),
               mismatches > 0 || alone ? ""
               : rules                 ? " Every program that ran agrees with libpcap."
                                       : " The objects agree.");
}
