#include "suites/effects.h"

#include <math.h>
#include <string.h>

#define METRIC "ns_per_packet"

static const struct subject *find_original(const GPtrArray *subjects)
{
    const struct subject *control = subjects_find(subjects, "control");

    return control ? subjects_find(subjects, json_get_text(json_object_get(control->item, "params"),
                                                           "copy_of"))
                   : NULL;
}

static void set_paired(json_t *result, const char *name, const struct subject *subject,
                       const struct subject *baseline, double scale)
{
    g_autoptr(GArray) series = result_paired(subject->item, baseline->item, METRIC, scale);

    result_set_finding(result, name, subject_name(subject), series);
}

void effects_find_control(json_t *result, const GPtrArray *subjects)
{
    const struct subject *original = find_original(subjects);

    if (original)
        set_paired(result, "control_ns", subjects_find(subjects, "control"), original, 1);
}

void effects_find(json_t *result, const GPtrArray *subjects)
{
    const struct subject *merged = subjects_find(subjects, "merged");
    const struct subject *original = find_original(subjects);

    for (guint i = 0; i < subjects->len; i++) {
        const struct subject *subject = subjects->pdata[i];

        if (!original || subject == original || !result_case_ok(subject->item))
            continue;
        if (subject->hops && merged)
            set_paired(result, subject->hop_finding, subject, merged, 1.0 / subject->hops);
        else if (subject->role == ROLE_LAYOUT || subject->role == ROLE_OBJECT)
            set_paired(result, "difference_ns", subject, original, 1);
    }
    effects_find_control(result, subjects);
}

char *effects_figure(struct estimate estimate)
{
    double half = (estimate.high - estimate.low) / 2;
    int places = half < 0.1 ? 2 : half < 5 ? 1 : 0;

    return g_strdup_printf("%.*f ns (95%%: %.*f to %.*f)", places, estimate.value, places,
                           estimate.low, places, estimate.high);
}

static char *in_cores(double ns, double pps)
{
    if (pps <= 0)
        return g_strdup("");
    return g_strdup_printf(", or %.3g CPU cores at %.4g million packets/s", ns * pps / 1e9,
                           pps / 1e6);
}

static struct estimate cost_of(const struct subject *subject)
{
    g_autoptr(GArray) series = result_series(subject->item, METRIC);

    return result_mean(series);
}

static void say_difference(json_t *result, const struct subject *subject,
                           const struct subject *original, double pps)
{
    const json_t *finding = result_find_finding(result, "difference_ns", subject_name(subject));
    struct estimate extra = result_estimate(finding);
    struct estimate saved = {-extra.value, -extra.high, -extra.low};
    struct estimate own = cost_of(subject), other = cost_of(original);

    if (!finding)
        return;
    if (!stats_resolved(extra)) {
        result_say(result, "%s against %s is not resolved: they are within %.1f ns per packet.",
                   subject_name(subject), subject_name(original), fmax(extra.high, saved.high));
        return;
    }
    bool cheaper = extra.value < 0;
    g_autofree char *figure = effects_figure(cheaper ? saved : extra);
    g_autofree char *cores = in_cores(fabs(extra.value), pps);
    g_autoptr(GString) ratio = g_string_new(NULL);

    /* Benchmark 2's times include the network stack, so their ratio says little. */
    if (strcmp(json_get_text(result, "benchmark"), "bench1") == 0 &&
        fmin(own.low / own.value, other.low / other.value) > 0.7 && fmin(own.low, other.low) > 0)
        g_string_printf(ratio, ": it is %.1f times %s",
                        cheaper ? other.value / own.value : own.value / other.value,
                        cheaper ? "cheaper" : "as dear");
    result_say(result, "Against %s, %s %s %s per packet%s%s.", subject_name(original),
               subject_name(subject), cheaper ? "would save" : "adds", figure, cores, ratio->str);
}

static void say_hop(json_t *result, const struct subject *subject, double pps)
{
    const json_t *finding =
        result_find_finding(result, subject->hop_finding, subject_name(subject));
    struct estimate hop = result_estimate(finding);
    bool plain = strcmp(subject_name(subject), "tail") == 0;
    g_autofree char *what =
        plain ? g_strdup("One tail call") : g_strdup_printf("One hop in %s", subject_name(subject));
    g_autofree char *figure = effects_figure(hop);
    g_autofree char *cores = in_cores(hop.value, pps);

    if (!finding)
        return;
    if (!stats_resolved(hop))
        result_say(result, "%s is not resolved: it lies between %.1f and %.1f ns (95%%). %s", what,
                   hop.low, hop.high,
                   subject->hops >= 19 ? "To resolve it, raise --time."
                                       : "To resolve it, time more hops beside fewer rules, as "
                                         "`--rules 1` does, or raise --time.");
    else if (hop.value < 0)
        result_say(
            result,
            "%s is not what sets the difference here: the chain is faster than merged, "
            "at %s for each hop. To resolve the hop itself, use `--rules 1` or `dropbench chain`.",
            what, figure);
    else
        result_say(result, "%s costs %s%s.", what, figure, cores);
}

static void say_hops(json_t *result, const GPtrArray *subjects, double pps)
{
    const struct subject *tail = subjects_find(subjects, "tail");
    bool chained = false;

    for (guint i = 0; i < subjects->len; i++) {
        const struct subject *subject = subjects->pdata[i];

        chained |= subject->hops > 0;
        if (subject->hops && subject != tail && result_case_ok(subject->item))
            say_hop(result, subject, pps);
    }
    if (tail && tail->hops)
        say_hop(result, tail, pps);
    else if (tail)
        result_say(result, "A single ruleset has no tail call to measure: cut it with --rulesets.");
    if (chained && !subjects_find(subjects, "merged"))
        result_say(result,
                   "There is no cost per hop, which is measured against the merged layout.");
}

void effects_warn_control(json_t *result)
{
    struct estimate control = result_estimate(result_find_finding(result, "control_ns", NULL));

    if (stats_resolved(control))
        result_warn(
            result,
            "Two copies of one program differ by %.2f ns. That happens by chance in one run "
            "of 20; trust no smaller effect here.",
            fabs(control.value));
}

void effects_say(json_t *result, const GPtrArray *subjects, double pps)
{
    const struct subject *original = find_original(subjects);

    effects_warn_control(result);
    for (guint i = 0; original && i < subjects->len; i++)
        say_difference(result, subjects->pdata[i], original, pps);
    say_hops(result, subjects, pps);
}
