#include "report/compare.h"

#include <math.h>
#include <string.h>

#include "report/describe.h"
#include "report/text.h"

#define SIGNIFICANCE 0.05

/* A busy neighbour does not slow all code alike, so this share of the drift counts as error. */
#define DRIFT_DOUBT 0.25

/* A reference that sped up must not make a regression of a case that stood still: this share of
 * the threshold has to show in the figures as measured. */
#define MEASURED_SHARE 0.5

/* The same case in both runs. */
struct match {
    const json_t *old, *new;
};

static void clear_pair(void *data)
{
    struct pair *pair = data;

    g_array_unref(pair->changes);
    g_ptr_array_unref(pair->notes);
}

Comparison *compare_new(double threshold, bool raw)
{
    Comparison *comparison = g_new(Comparison, 1);

    *comparison = (Comparison){threshold, raw, g_array_new(false, false, sizeof(struct pair))};
    g_array_set_clear_func(comparison->pairs, clear_pair);
    return comparison;
}

void compare_free(Comparison *comparison)
{
    g_array_unref(comparison->pairs);
    g_free(comparison);
}

static struct estimate mean_of(const json_t *item, const char *metric)
{
    g_autoptr(GArray) series = result_series(item, metric);

    return series->len ? result_mean(series) : result_estimate(describe_metric(item, metric));
}

/* Whether the metric is known well enough to divide by. */
static bool steady(struct match match, const char *metric)
{
    struct estimate old = mean_of(match.old, metric), new = mean_of(match.new, metric);
    double floor = quantity_find(metric).floor;

    return old.value > floor && new.value > floor &&old.error < old.value / 4 &&
           new.error < new.value / 4;
}

/* `empty` is the last choice: it times the kernel's test loop, which a new kernel may change. */
static struct match find_reference(const struct pair *pair, const char **metric)
{
    static const char *const names[] = {"yardstick", "pass-all", "none/0", "empty"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct match match = {result_find_case(pair->old, names[i]),
                              result_find_case(pair->new, names[i])};

        *metric = strcmp(names[i], "empty") == 0 ? "gross_ns" : describe_main_metric(pair->new);
        if (steady(match, *metric))
            return match;
    }
    return (struct match){0};
}

/* How a figure follows the machine: as the reference's `metric` to the power of 1 or -1. */
struct gauge {
    struct match match;
    const char *metric;
    double power;
};

static double gauge_factor(const struct gauge *gauge)
{
    return pow(mean_of(gauge->match.new, gauge->metric).value /
                   mean_of(gauge->match.old, gauge->metric).value,
               gauge->power);
}

static bool gauge_resolved(const struct gauge *gauge)
{
    return stats_resolved(stats_difference(mean_of(gauge->match.old, gauge->metric),
                                           mean_of(gauge->match.new, gauge->metric)));
}

/* The error of a mean over its run's reference. Noise that a round gives both cancels. */
static struct estimate against(struct estimate mean, const json_t *item, const char *metric,
                               const json_t *reference, const struct gauge *gauge)
{
    g_autoptr(GArray) series = result_series(item, metric);
    g_autoptr(GArray) base = result_series(reference, gauge->metric);
    struct estimate level = result_mean(base);

    if (series->len != base->len) {
        mean.error = hypot(mean.error, mean.value * level.error / level.value);
        return mean;
    }
    for (guint i = 0; i < series->len; i++)
        g_array_index(series, double, i) -=
            gauge->power * mean.value * (g_array_index(base, double, i) / level.value - 1);
    struct estimate paired = result_mean(series);

    paired.value = mean.value;
    return paired;
}

/* `match` holds no cases for a finding, and `gauge` none if the drift stays in. */
static void add_change(struct pair *pair, struct change change, struct match match,
                       const struct gauge *gauge)
{
    struct estimate old = change.old, new = change.new;
    bool positive = old.value > 0 && !(old.low <= 0);

    if (!isfinite(old.value) || !isfinite(new.value))
        return;
    if (gauge->match.old && change.quantity.timed && !change.reference) {
        double factor = gauge_factor(gauge);

        old = against(old, match.old, change.quantity.name, gauge->match.old, gauge);
        new = against(new, match.new, change.quantity.name, gauge->match.new, gauge);
        new.value /= factor;
        new.error = hypot(new.error / factor, DRIFT_DOUBT * log(factor) * new.value);
        /* A reference that did not clearly move is used only where it takes noise away. */
        if (!gauge_resolved(gauge) &&
            !(hypot(old.error, new.error) < hypot(change.old.error, change.new.error))) {
            old = change.old;
            new = change.new;
        }
    }
    change.measured = positive ? change.new.value / old.value - 1 : NAN;
    change.net = positive ? new.value / old.value - 1 : NAN;
    change.amount = new.value - old.value;
    change.p = stats_difference(old, new).p;
    change.judged = change.quantity.floor > 0 && !change.reference && isfinite(change.p) &&
                    !describe_emulated(pair->old) && !describe_emulated(pair->new);
    g_array_append_val(pair->changes, change);
}

/* The reference's own figure of that name if it has one, or else its main one. */
static struct gauge gauge_for(const struct quantity *quantity, struct gauge main)
{
    if (main.match.old && steady(main.match, quantity->name))
        return (struct gauge){main.match, quantity->name, 1};
    main.power = quantity->better == BETTER_HIGHER ? -main.power : main.power;
    return main;
}

static void add_case(struct pair *pair, struct match match, struct gauge main)
{
    bool reference = describe_is_reference(match.new);
    const char *name;
    json_t *figure;

    json_object_foreach(json_object_get(match.new, "metrics"), name, figure) {
        struct change change = {json_get_text(match.new, "name"), quantity_find(name),
                                mean_of(match.old, name), mean_of(match.new, name),
                                .reference = reference};
        struct gauge gauge = gauge_for(&change.quantity, main);

        /* Elsewhere gross time only repeats net time. */
        if (strcmp(name, "gross_ns") != 0 || describe_has_role(match.new, "baseline"))
            add_change(pair, change, match, &gauge);
    }
}

static GHashTable *finished_cases(const json_t *result)
{
    GHashTable *cases = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *item;
    size_t i;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        if (result_case_ok(item))
            g_hash_table_insert(cases, (char *)json_get_text(item, "name"), item);
    }
    return cases;
}

static void note_unmatched(struct pair *pair, const json_t *result, GHashTable *others,
                           const char *side)
{
    g_autoptr(GString) names = g_string_new(NULL);
    json_t *item;
    size_t i;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        if (result_case_ok(item) && !g_hash_table_contains(others, json_get_text(item, "name")))
            text_join(names, ", ", json_get_text(item, "name"));
    }
    if (names->len)
        g_ptr_array_add(pair->notes,
                        g_strdup_printf("measured in the %s run only: %s", side, names->str));
}

static void add_cases(struct pair *pair, struct gauge main)
{
    g_autoptr(GHashTable) before = finished_cases(pair->old);
    g_autoptr(GHashTable) after = finished_cases(pair->new);
    json_t *item;
    size_t i;

    json_array_foreach(json_object_get(pair->new, "cases"), i, item) {
        struct match match = {g_hash_table_lookup(before, json_get_text(item, "name")), item};

        if (match.old && result_case_ok(item))
            add_case(pair, match, main);
    }
    note_unmatched(pair, pair->old, after, "old");
    note_unmatched(pair, pair->new, before, "new");
}

/* The costs per hop and per rule. The other findings only restate the cases. */
static void add_findings(struct pair *pair, struct gauge main)
{
    json_t *finding;
    size_t i;

    json_array_foreach(json_object_get(pair->new, "findings"), i, finding) {
        const char *name = json_get_text(finding, "name"), *item = json_get_text(finding, "case");

        if (!describe_is_hop(finding) && strcmp(name, "rule_ns") != 0)
            continue;
        struct change change = {
            item, quantity_find(name),
            describe_finding(pair->old, result_find_finding(pair->old, name, item)),
            describe_finding(pair->new, finding)};

        add_change(pair, change, (struct match){0}, &main);
    }
}

static bool differs(const char *key, const json_t *old, const json_t *new)
{
    /* Each run draws its own order of cases, and meets a slightly different load. */
    if (g_str_has_suffix(key, "_cpus"))
        return fabs(json_number_value(old) - json_number_value(new)) > 0.2;
    return (old || new) && !json_equal(old, new) && strcmp(key, "order_seed") != 0;
}

static void note_value(struct pair *pair, const char *key, const json_t *old, const json_t *new)
{
    g_autofree char *before = describe_value(old);
    g_autofree char *after = describe_value(new);

    if (differs(key, old, new))
        g_ptr_array_add(pair->notes, g_strdup_printf(g_str_has_suffix(key, "_hash")
                                                         ? "%s differs: %.12s, then %.12s"
                                                         : "%s differs: %s, then %s",
                                                     key, before, after));
}

static void note_differences(struct pair *pair, const char *part)
{
    json_t *old = json_object_get(pair->old, part), *new = json_object_get(pair->new, part), *value;
    const char *key;

    json_object_foreach(old, key, value)
        note_value(pair, key, value, json_object_get(new, key));
    json_object_foreach(new, key, value) {
        if (!json_object_get(old, key))
            note_value(pair, key, NULL, value);
    }
}

static int by_quantity(const void *a, const void *b)
{
    const char *first = ((const struct change *)a)->quantity.name;
    const char *second = ((const struct change *)b)->quantity.name;
    int order = quantity_order(&first, &second);

    return order ? order : strcmp(first, second);
}

void compare_add(Comparison *comparison, const json_t *old, const json_t *new)
{
    struct pair pair = {old,
                        new,
                        g_array_new(false, false, sizeof(struct change)),
                        g_ptr_array_new_with_free_func(g_free),
                        NULL,
                        NAN};
    struct gauge main = {0};

    note_value(&pair, "title", json_object_get(old, "title"), json_object_get(new, "title"));
    note_differences(&pair, "context");
    note_differences(&pair, "inputs");
    if (!comparison->raw)
        main.match = find_reference(&pair, &main.metric);
    if (main.match.old) {
        main.power = quantity_find(main.metric).better == BETTER_HIGHER ? -1 : 1;
        pair.reference = json_get_text(main.match.new, "name");
        pair.drift = gauge_factor(&main) - 1;
        pair.drift_resolved = gauge_resolved(&main);
    }
    add_cases(&pair, main);
    add_findings(&pair, main);
    g_array_sort(pair.changes, by_quantity);
    g_array_append_val(comparison->pairs, pair);
}

/* `direction` is 1 for a rise and -1 for a fall. */
static bool moved(const struct change *change, double direction, double threshold)
{
    double scale = fabs(change->old.value) * threshold;

    return direction * change->amount > fmax(scale, change->quantity.floor) &&
           direction * (change->new.value - change->old.value) > scale * MEASURED_SHARE;
}

static enum verdict verdict_of(const struct change *change, double threshold)
{
    double worse = change->quantity.better == BETTER_HIGHER ? -1 : 1;

    if (!(change->p < SIGNIFICANCE))
        return VERDICT_UNCHANGED;
    if (change->judged && moved(change, worse, threshold))
        return VERDICT_REGRESSION;
    return change->judged && moved(change, -worse, threshold) ? VERDICT_BETTER : VERDICT_CHANGED;
}

/* Figures that cannot be regressions are a family of their own, so as not to blunt the others. */
static void judge_family(Comparison *comparison, bool judged)
{
    g_autoptr(GPtrArray) family = g_ptr_array_new();

    for (guint i = 0; i < comparison->pairs->len; i++) {
        GArray *changes = g_array_index(comparison->pairs, struct pair, i).changes;

        for (guint k = 0; k < changes->len; k++) {
            struct change *change = &g_array_index(changes, struct change, k);

            if (change->judged == judged && isfinite(change->p))
                g_ptr_array_add(family, change);
        }
    }
    g_autofree double *p = g_new(double, family->len + 1);

    for (guint i = 0; i < family->len; i++)
        p[i] = ((struct change *)family->pdata[i])->p;
    stats_holm(p, family->len);
    for (guint i = 0; i < family->len; i++) {
        struct change *change = family->pdata[i];

        change->p = p[i];
        change->verdict = verdict_of(change, comparison->threshold);
        comparison->judged += judged;
        comparison->regressions += change->verdict == VERDICT_REGRESSION;
        comparison->improvements += change->verdict == VERDICT_BETTER;
    }
}

void compare_judge(Comparison *comparison)
{
    judge_family(comparison, true);
    judge_family(comparison, false);
}
