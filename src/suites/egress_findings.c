#include <math.h>
#include <string.h>

#include "suites/egress_case.h"

static json_t *finished_case(const json_t *result, const char *hook, const char *lookup,
                             size_t count)
{
    g_autofree char *name = g_strdup_printf("%s%s/%zu", hook, lookup, count);
    json_t *item = result_find_case(result, name);

    return result_case_ok(item) ? item : NULL;
}

static struct estimate mean_of(const json_t *item, const char *metric)
{
    g_autoptr(GArray) series = result_series(item, metric);

    return result_mean(series);
}

static struct estimate difference(const json_t *item, const json_t *other, const char *metric,
                                  double scale)
{
    g_autoptr(GArray) series = result_paired(item, other, metric, scale);

    return result_mean(series);
}

/* "12 ns more (9 to 15)", or the interval alone if it holds zero. */
static char *describe(struct estimate effect, const char *unit)
{
    if (isnan(effect.low))
        return g_strdup("not resolved (too few rounds)");
    if (!stats_resolved(effect))
        return g_strdup_printf("not resolved (%+.1f to %+.1f%s)", effect.low, effect.high, unit);
    return g_strdup_printf("%.1f%s %s (%+.1f to %+.1f)", fabs(effect.value), unit,
                           effect.value > 0 ? "more" : "less", effect.low, effect.high);
}

/* Equal labs differ by some ns, through where their memory lies, and no number of rounds averages
 * that out. This is the error that it puts on a difference between two. */
static struct estimate lab_error(const json_t *spares)
{
    const json_t *labs = json_object_get(spares, "cases");
    size_t count = json_array_size(labs);
    g_autofree double *means = g_new(double, count);

    for (size_t i = 0; i < count; i++)
        means[i] = mean_of(json_array_get(labs, i), "latency_ns").value;
    return stats_student(0, M_SQRT2 * stats_deviation(means, count), count - 1);
}

static void add_finding(json_t *result, const char *name, const json_t *item, struct estimate labs)
{
    const char *case_name = json_get_text(item, "name");
    g_autoptr(GArray) series =
        result_paired(item, result_find_case(result, EGRESS_BASELINE), "latency_ns", 1);
    struct estimate wider =
        stats_difference(labs, result_set_finding(result, name, case_name, series));

    json_object_update_new(result_find_finding(result, name, case_name),
                           json_pack("{s:o*, s:o*, s:o*, s:b}", "low", json_real(wider.low), "high",
                                     json_real(wider.high), "p", json_real(wider.p), "resolved",
                                     stats_resolved(wider)));
}

static void add_findings(json_t *result, struct estimate labs)
{
    json_t *baseline = result_find_case(result, EGRESS_BASELINE), *item;
    size_t i;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        bool control = strcmp(json_get_text(item, "name"), EGRESS_CONTROL) == 0;

        if (item != baseline)
            add_finding(result, control ? "control_ns" : "filter_ns", item, labs);
    }
}

static void say_lookup(json_t *result, const char *hook, size_t count)
{
    json_t *indexed = finished_case(result, hook, "indexed", count);
    json_t *best = finished_case(result, hook, "lpm", count);
    json_t *hash = finished_case(result, hook, "hash", count);

    if (!best || mean_of(hash, "lookup_ns").value < mean_of(best, "lookup_ns").value)
        best = hash;
    struct estimate own = mean_of(indexed, "lookup_ns"), other = mean_of(best, "lookup_ns");

    if (isnan(own.value) || isnan(other.value))
        return;
    struct estimate effect = difference(indexed, best, "lookup_ns", 1);
    g_autofree char *text = describe(effect, " ns");
    g_autofree char *ratio =
        stats_resolved(effect) && own.low > 0 && own.value < other.value
            ? g_strdup_printf(", or %.1f times faster", other.value / own.value)
            : g_strdup("");

    result_say(result, "A lookup in %s against %s, the best BPF map measured: %s%s.",
               json_get_text(indexed, "name"), json_get_text(best, "name"), text, ratio);
}

static void say_ipset(json_t *result, const char *hook, size_t count, struct estimate labs)
{
    json_t *indexed = finished_case(result, hook, "indexed", count);
    json_t *ipset = finished_case(result, "", "ipset", count);

    if (!indexed || !ipset)
        return;
    double percent = 100 / mean_of(ipset, "packets_per_second").value;
    g_autofree char *time =
        describe(stats_difference(labs, difference(indexed, ipset, "latency_ns", 1)), " ns");
    g_autofree char *rate =
        describe(difference(indexed, ipset, "packets_per_second", percent), "%");

    result_say(result,
               "%s against ipset: time per packet %s; UDP throughput %s; ready in %.3f s against "
               "%.3f s.",
               json_get_text(indexed, "name"), time, rate, mean_of(indexed, "setup_seconds").value,
               mean_of(ipset, "setup_seconds").value);
}

/* The headline: the least and the most that a filter costs, with the largest list. */
static void say_extremes(json_t *result, size_t count)
{
    json_t *ends[2] = {NULL, NULL};

    for (const struct filter *const *filter = filters; *filter; filter++) {
        g_autofree char *name = g_strdup_printf("%s/%zu", (*filter)->name, count);
        json_t *finding = result_find_finding(result, "filter_ns", name);
        double ns = result_estimate(finding).value;

        if (finding && !(ns >= result_estimate(ends[0]).value))
            ends[0] = finding;
        if (finding && !(ns <= result_estimate(ends[1]).value))
            ends[1] = finding;
    }
    if (!ends[0])
        return;
    g_autofree char *least = describe(result_estimate(ends[0]), " ns");
    g_autofree char *most = describe(result_estimate(ends[1]), " ns");

    if (ends[0] == ends[1])
        result_say(result, "Time per packet against no filter: %s, %s.",
                   json_get_text(ends[0], "case"), least);
    else
        result_say(
            result,
            "Time per packet against no filter, among those that finished: from %s, %s, to %s, %s.",
            json_get_text(ends[0], "case"), least, json_get_text(ends[1], "case"), most);
}

void egress_conclude(json_t *result, const json_t *spares, size_t largest)
{
    static const char *const hooks[] = {"tc-", "cgroup-"};
    struct estimate labs = lab_error(spares);

    add_findings(result, labs);
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++) {
        say_lookup(result, hooks[i], largest);
        say_ipset(result, hooks[i], largest, labs);
    }
    say_extremes(result, largest);
}
