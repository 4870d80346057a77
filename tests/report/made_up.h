/* Results with made-up figures, in the shapes that the benchmarks write. */
#pragma once

#include <math.h>
#include <string.h>

#include "result/result.h"

struct made_up {
    GRand *random;
    int rounds;
    double machine; /* slows everything */
    double program; /* slows the layouts alone */
};

static inline json_t *made_up_case(json_t *result, const char *name, const char *role)
{
    json_t *item = result_add_case(result, name);

    result_set_param(item, "role", json_string(role));
    return item;
}

/* Samples within 5% of the mean. */
static inline void made_up_metric(const struct made_up *how, json_t *item, const char *metric,
                                  double mean)
{
    for (int i = 0; i < how->rounds; i++)
        result_add_sample(item, metric, mean * g_rand_double_range(how->random, 0.95, 1.05));
}

static inline void made_up_finding(json_t *result, const char *name, const char *case_name,
                                   const char *baseline, double scale)
{
    g_autoptr(GArray) series =
        result_paired(result_find_case(result, case_name), result_find_case(result, baseline),
                      "ns_per_packet", scale);

    result_set_finding(result, name, case_name, series);
}

static inline void made_up_polls(const struct made_up *how, json_t *item, double ns)
{
    json_t *histogram = json_array();

    made_up_metric(how, item, "bits_per_second", 1e13 / ns);
    made_up_metric(how, item, "packets_per_second", 8e8 / ns);
    made_up_metric(how, item, "poll_ns", 11 * ns);
    made_up_metric(how, item, "poll_short_ns", 2 * ns);
    made_up_metric(how, item, "poll_long_ns", 30 * ns);
    made_up_metric(how, item, "packets_per_poll", 11);
    for (int low = 512; low < 200000; low *= low == 2048 ? 8 : 2)
        json_array_append_new(histogram,
                              json_pack("{s:i, s:i, s:i}", "low_ns", low, "high_ns", 2 * low,
                                        "count", g_rand_int_range(how->random, 1, 999)));
    json_object_set_new(item, "histogram", histogram);
}

static inline json_t *made_up_layouts(const struct made_up *how, const char *benchmark, int rules,
                                      int rulesets)
{
    g_autofree char *title = g_strdup_printf("%dx%d mixed, synthetic", rulesets, rules);
    json_t *result = result_new(benchmark, title);
    bool live = strcmp(benchmark, "bench2") == 0;
    double scan = rules * rulesets * 0.5, hops = rulesets - 1;
    const struct {
        const char *name, *role;
        double ns;
    } cases[] = {{live ? "pass-all" : "yardstick", live ? "baseline" : "reference", live ? 0 : 100},
                 {"merged", "layout", scan * how->program},
                 {"tail", "layout", (scan + 6 * hops) * how->program},
                 {"tail-indirect", "layout", (scan + 21 * hops) * how->program},
                 {"indexed", "layout", 6 * how->program},
                 {"control", "control", scan * how->program}};

    result_set_input(result, "rules", json_integer(rules));
    result_set_input(result, "rulesets", json_integer(rulesets));
    result_set_input(result, "total_rules", json_integer(rules * rulesets));
    result_set_input(result, "kind", json_string("mixed"));
    json_object_set_new(result, "rounds", json_integer(how->rounds));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_t *item = made_up_case(result, cases[i].name, cases[i].role);
        double ns = (cases[i].ns + (live ? 1400 : 0)) * how->machine;

        made_up_metric(how, item, "ns_per_packet", ns);
        result_set_param(item, "instructions", json_integer(rules * rulesets * 9));
        g_autoptr(GArray) loads = result_series(item, "ns_per_packet");

        if (live)
            made_up_polls(how, item, ns);
        else
            result_set_distribution(item, "loads", loads);
    }
    result_skip_case(made_up_case(result, "dispatcher", "layout"), "this kernel refuses freplace");
    made_up_finding(result, "tail_call_ns", "tail", "merged", 1 / hops);
    made_up_finding(result, "tail_call_ns", "tail-indirect", "merged", 1 / hops);
    made_up_finding(result, "control_ns", "control", "merged", 1);
    result_warn(result, "The figures are made up.");
    result_say(result, "This is the headline.");
    result_summarise(result);
    return result;
}

static inline json_t *made_up_chain(const struct made_up *how)
{
    static const char *const layouts[] = {"tail", "tail-indirect", "calls"};
    static const double costs[] = {6, 21, 2};
    json_t *result = result_new("chain", "0-33");

    made_up_metric(how, made_up_case(result, "yardstick", "reference"), "ns_per_packet",
                   100 * how->machine);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        for (int length = 0; length <= 33; length++) {
            g_autofree char *name = g_strdup_printf("%s/%d", layouts[i], length);
            g_autofree char *before = g_strdup_printf("%s/%d", layouts[i], length - 1);
            json_t *item = made_up_case(result, name, "layout");

            result_set_param(item, "layout", json_string(layouts[i]));
            result_set_param(item, "length", json_integer(length));
            made_up_metric(how, item, "ns_per_packet",
                           costs[i] * length * how->machine * how->program);
            made_up_finding(result, "next_hop_ns", name, before, 1);
        }
    }
    made_up_finding(result, "tail_call_ns", "tail/33", "tail/0", 1.0 / 33);
    result_summarise(result);
    return result;
}

static inline void made_up_filter(const struct made_up *how, json_t *result, const char *filter,
                                  int prefixes, double ns)
{
    g_autofree char *name = g_strdup_printf("%s/%d", filter, prefixes);
    json_t *item = made_up_case(result, name, prefixes ? "filter" : "baseline");

    result_set_param(item, "filter", json_string(filter));
    result_set_param(item, "prefixes", json_integer(prefixes));
    made_up_metric(how, item, "packets_per_second", 1e9 / (2000 + ns) / how->machine);
    made_up_metric(how, item, "cpu_percent", (20 + ns / 100) * how->machine);
    if (!prefixes)
        return;
    made_up_metric(how, item, "setup_seconds", (0.001 + prefixes * 1e-6) * how->machine);
    made_up_metric(how, item, "lookup_ns", ns * how->machine);
    json_object_set_new(item, "profile",
                        json_pack("{s:{s:i, s:i, s:i}, s:[s], s:f}", "stacks",
                                  "send;output;filter;lookup", 25, "send;output;xmit", 50,
                                  "send;copy", 25, "filter_frames", "filter", "filter_share",
                                  0.25));
}

static inline json_t *made_up_egress(const struct made_up *how)
{
    json_t *result = result_new("egress", "generated");

    made_up_filter(how, result, "none", 0, 0);
    for (int prefixes = 10; prefixes <= 100000; prefixes *= 100) {
        made_up_filter(how, result, "iptables", prefixes, 5.0 * prefixes * how->program);
        made_up_filter(how, result, "tc-lpm", prefixes, 10 * log(prefixes) * how->program);
    }
    result_fail_case(result_find_case(result, "iptables/100000"), "it passed its deadline");
    result_summarise(result);
    return result;
}
