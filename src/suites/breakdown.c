#include "suites/breakdown.h"

#include <math.h>

#include "suites/effects.h"
#include "suites/reservoir.h"

enum {
    MOST_MOVES = 8,
    MOST_RULESETS = 64
};

/* For each packet that a rule decides: the rules that could decide it in its place, which are those
 * that match it within one run of rules with the same action. */
static GPtrArray *find_choices(const struct rules *rules, const uint32_t *runs,
                               const GPtrArray *packets)
{
    GPtrArray *choices = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    for (guint i = 0; i < packets->len; i++) {
        const struct timed_packet *packet = packets->pdata[i];
        g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));

        rules_match(rules, &(struct frame){packet->data, packet->len}, matches);
        const uint32_t *rule = (uint32_t *)matches->data;

        while (matches->len && runs[rule[matches->len - 1]] != runs[rule[0]])
            g_array_set_size(matches, matches->len - 1);
        if (matches->len)
            g_ptr_array_add(choices, g_steal_pointer(&matches));
    }
    return choices;
}

static bool holds(const GArray *numbers, uint32_t wanted)
{
    for (guint i = 0; i < numbers->len; i++) {
        if (g_array_index(numbers, uint32_t, i) == wanted)
            return true;
    }
    return false;
}

/* Again and again, the rule that decides the most packets that no earlier pick does. */
static GArray *pick_rules(GPtrArray *choices, size_t count)
{
    GArray *picks = g_array_new(false, false, sizeof(uint32_t));

    while (choices->len && picks->len < MOST_MOVES) {
        g_autofree uint32_t *hits = g_new0(uint32_t, count);
        uint32_t best = 0;

        for (guint i = 0; i < choices->len; i++) {
            const GArray *matches = choices->pdata[i];

            for (guint j = 0; j < matches->len; j++)
                hits[g_array_index(matches, uint32_t, j)]++;
        }
        for (uint32_t rule = 0; rule < count; rule++)
            best = hits[rule] > hits[best] ? rule : best;
        g_array_append_val(picks, best);
        for (guint i = choices->len; i-- > 0;) {
            if (holds(choices->pdata[i], best))
                g_ptr_array_remove_index_fast(choices, i);
        }
    }
    return picks;
}

static void append_rule(GString *file, const struct rules *rules, size_t index)
{
    g_autofree char *text = rules_text(rules, index);

    g_string_append_printf(file, "%s\n", text);
}

/* Each pick goes to the head of its run, so no verdict changes. */
static GString *write_reordered(const struct rules *rules, const uint32_t *runs,
                                const GArray *picks)
{
    GString *file = g_string_new(NULL);

    for (uint32_t rule = 0; rule < rules_count(rules); rule++) {
        for (guint i = 0; runs[rule] == rule && i < picks->len; i++) {
            if (runs[g_array_index(picks, uint32_t, i)] == rule)
                append_rule(file, rules, g_array_index(picks, uint32_t, i));
        }
        if (!holds(picks, rule))
            append_rule(file, rules, rule);
    }
    return file;
}

static bool add_reordered(GPtrArray *subjects, json_t *result, const struct rules *rules,
                          const GPtrArray *packets, GError **error)
{
    size_t count = rules_count(rules);
    g_autofree uint32_t *runs = g_new0(uint32_t, count + 1); /* the first rule of each rule's run */

    for (size_t i = 1; i < count; i++)
        runs[i] = rules_action(rules, i) == rules_action(rules, i - 1) ? runs[i - 1] : i;
    g_autoptr(GPtrArray) choices = find_choices(rules, runs, packets);
    g_autoptr(GArray) picks = pick_rules(choices, count);

    if (!picks->len)
        return true;
    g_autoptr(GString) file = write_reordered(rules, runs, picks);
    g_autoptr(Rules) moved = rules_parse("reordered", file->str, file->len, error);
    struct subject *subject = NULL;

    if (!moved || !rules_cut(moved, MIN(rules_rulesets(rules), count), error) ||
        !(subject = subjects_add_layout(subjects, result, "reordered", ROLE_PART,
                                        layout_find("merged", NULL),
                                        &(struct plan){moved, rules_rulesets(moved)}, error)))
        return false;
    json_t *origins = json_array();

    subject->rules = rules; /* whose verdicts it must still give */
    for (guint i = 0; i < picks->len; i++) {
        g_autofree char *origin = rules_origin(rules, g_array_index(picks, uint32_t, i));

        json_array_append_new(origins, json_text(origin));
    }
    result_set_param(subject->item, "moved_first", origins);
    return true;
}

bool breakdown_add(GPtrArray *subjects, json_t *result, const struct rules *rules,
                   const GPtrArray *packets, GError **error)
{
    if (!rules || !subjects_find(subjects, "merged") || rules_rulesets(rules) > MOST_RULESETS)
        return error_set(error, STATUS_USAGE,
                         "--breakdown needs rules, in at most %d rulesets, and the merged layout",
                         MOST_RULESETS);
    for (size_t i = 0; i < rules_rulesets(rules); i++) {
        g_autofree char *name = g_strdup_printf("ruleset/%zu", i + 1);

        if (!subjects_add_layout(subjects, result, name, ROLE_PART, layout_find("merged", NULL),
                                 &(struct plan){rules, 1, i}, error))
            return false;
    }
    return add_reordered(subjects, result, rules, packets, error);
}

static void say_saving(json_t *result, const struct subject *moved, const struct subject *merged,
                       double share)
{
    g_autoptr(GArray) saved = result_paired(merged->item, moved->item, "dropped_ns", share);
    g_autoptr(GArray) rest = result_paired(merged->item, moved->item, "ns_per_packet", 1 - share);
    g_autoptr(GString) names = g_string_new(NULL);
    size_t i;
    json_t *origin;

    for (guint round = 0; share < 1 && round < MIN(saved->len, rest->len); round++)
        g_array_index(saved, double, round) += g_array_index(rest, double, round);
    json_array_foreach(json_object_get(json_object_get(moved->item, "params"), "moved_first"), i,
                       origin)
        g_string_append_printf(names, "%s%s", i ? ", " : "", json_string_value(origin));
    struct estimate saving = result_set_finding(result, "reorder_saving_ns", "reordered", saved);
    g_autofree char *figure = effects_figure(saving);

    if (saving.low > 0)
        result_say(result,
                   "Trying these rules first would save %s per packet of this capture, and "
                   "change no verdict: %s.",
                   figure, names->str);
    else
        result_say(result, "A better order would save at most %.1f ns per packet of this capture.",
                   fmax(saving.high, 0));
}

void breakdown_say(json_t *result, const GPtrArray *subjects, double dropped_share)
{
    const struct subject *moved = subjects_find(subjects, "reordered");

    for (guint i = 0; i < subjects->len; i++) {
        const struct subject *subject = subjects->pdata[i];
        g_autoptr(GArray) series = result_series(subject->item, "ns_per_packet");

        if (subject->role == ROLE_PART && g_str_has_prefix(subject_name(subject), "ruleset/"))
            result_set_finding(result, "ruleset_ns", subject_name(subject), series);
    }
    if (moved)
        say_saving(result, moved, subjects_find(subjects, "merged"), dropped_share);
    else
        result_say(result, "No rule matches these packets, so no order of the rules is better.");
}
