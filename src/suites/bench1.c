#include "suites/bench1.h"

#include <math.h>

#include "base/clock.h"
#include "suites/breakdown.h"
#include "suites/effects.h"
#include "suites/timer.h"
#include "suites/verify.h"

enum {
    REPEAT_PACKETS = 1024,
    STREAM_PACKETS = 50000,
    UNLEARNABLE_PACKETS = 500
};

struct bench1 {
    const struct workload *workload;
    const struct bench1_options *options;
    json_t *result;
    GPtrArray *subjects;
    struct reservoir reservoirs[2]; /* by whether the traffic is a stream */
};

static bool add_subjects(struct bench1 *run, GError **error)
{
    static const char *const defaults[] = {"merged", "tail", "indexed", NULL};
    const struct workload *workload = run->workload;

    if (!subjects_add_baseline(run->subjects, run->result, "empty", error))
        return false;
    /* If it is past a limit, it stays as a skipped case. */
    if (workload->rules && !workload->layouts && rules_rulesets(workload->rules) > 1)
        subjects_add_layout(run->subjects, run->result, "one-ruleset", ROLE_PART,
                            layout_find("merged", NULL), &(struct plan){workload->rules, 1}, NULL);
    return subjects_add_workload(run->subjects, run->result, workload, defaults, error) &&
           subjects_add_control(run->subjects, run->result, error) &&
           subjects_add_yardstick(run->subjects, run->result, error);
}

static bool has_objects(const struct bench1 *run)
{
    return run->workload->objects != NULL;
}

/* Without rules, the first object says which packets pass. */
static void offer_packet(void *data, const struct verdicts *verdicts)
{
    struct bench1 *run = data;
    bool whole = run->workload->rules ? !verdicts->matches->len : verdicts->given[1] == XDP_PASS;

    for (int stream = 0; stream < 2; stream++) {
        if (stream == run->options->stream || (stream && has_objects(run)))
            reservoir_offer(&run->reservoirs[stream], verdicts->frame, verdicts->number, whole);
    }
}

static const struct subject *find_rewriter(const GPtrArray *subjects)
{
    for (guint i = 0; i < subjects->len; i++) {
        if (((struct subject *)subjects->pdata[i])->rewrites)
            return subjects->pdata[i];
    }
    return NULL;
}

static void record_packets(const struct bench1 *run, const struct timing *timing, json_t *account)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    const struct reservoir *reservoir = &run->reservoirs[timing->stream];
    json_t *result = run->result, *note;
    size_t i;

    for (guint at = 0; at < timing->packets->len; at++) {
        const struct timed_packet *packet = timing->packets->pdata[at];

        g_checksum_update(hash, packet->data, packet->len);
    }
    result_set_input(result, "packets", json_integer(timing->packets->len));
    result_set_input(result, "packets_hash", json_string(g_checksum_get_string(hash)));
    result_set_input(result, "packets_passing", json_integer((json_int_t)reservoir->seen[true]));
    result_set_input(result, "packets_read", json_incref(account));
    result_set_input(result, "traffic", json_string(timing->stream ? "stream" : "repeat"));
    json_array_foreach(json_object_get(account, "notes"), i, note)
        result_warn(result, "%s", json_string_value(note));
    if (run->workload->captures)
        result_say(result,
                   "Of %.0f packets checked (%.0f padded; %.0f more skipped), %.0f pass the whole "
                   "chain; %u are in the timed sample.",
                   json_get_number(account, "packets"), json_get_number(account, "padded"),
                   json_get_number(account, "skipped"), (double)reservoir->seen[true],
                   timing->packets->len);
    if (timing->stream && timing->packets->len < UNLEARNABLE_PACKETS)
        result_warn(result,
                    "The branch predictor can learn a stream of only %u packets. Give it "
                    "a longer capture.",
                    timing->packets->len);
}

static bool is_tight(struct estimate estimate, double share, double ns)
{
    return isnan(estimate.value) ||
           estimate.high - estimate.value <= fmax(share * estimate.value, ns);
}

static bool analyse(void *data)
{
    const struct bench1 *run = data;
    const struct subject *merged = subjects_find(run->subjects, "merged");
    bool tight = true;

    effects_find(run->result, run->subjects);
    if (merged && merged->end_rule) {
        const struct subject *empty = run->subjects->pdata[0];
        g_autoptr(GArray) series =
            result_paired(merged->item, empty->item, "gross_ns", 1.0 / (double)merged->end_rule);

        result_set_finding(run->result, "rule_ns", "merged", series);
    }
    for (guint i = 0; i < run->subjects->len; i++) {
        const struct subject *subject = run->subjects->pdata[i];
        g_autoptr(GArray) whole = result_series(subject->item, "ns_per_packet");
        g_autoptr(GArray) dropped = result_series(subject->item, "dropped_ns");

        tight &=
            is_tight(result_mean(whole), 0.04, 0.25) && is_tight(result_mean(dropped), 0.05, 0.5);
        if (subject->hops)
            tight &= is_tight(result_estimate(result_find_finding(run->result, subject->hop_finding,
                                                                  subject_name(subject))),
                              0.03, 0.05);
    }
    return tight;
}

static void say_stream(const struct bench1 *run)
{
    for (guint i = 0; i < run->subjects->len; i++) {
        const struct subject *subject = run->subjects->pdata[i];
        g_autoptr(GArray) extra = result_series(subject->item, "ns_per_packet");
        g_autoptr(GArray) repeated = result_series(subject->item, "repeat_ns");

        if ((subject->role != ROLE_LAYOUT && subject->role != ROLE_OBJECT) || !repeated->len)
            continue;
        for (guint round = 0; round < extra->len; round++)
            g_array_index(extra, double, round) -= g_array_index(repeated, double, round);
        struct estimate more =
            result_set_finding(run->result, "stream_extra_ns", subject_name(subject), extra);
        g_autofree char *figure = effects_figure(more);

        if (stats_resolved(more))
            result_say(run->result, "For %s, a stream adds %s to the cost of a repeated packet.",
                       subject_name(subject), figure);
    }
}

static void say_cores(const struct bench1 *run)
{
    for (guint i = 0; run->options->pps > 0 && i < run->subjects->len; i++) {
        const struct subject *subject = run->subjects->pdata[i];
        g_autoptr(GArray) series = result_series(subject->item, "ns_per_packet");
        struct estimate cost = result_mean(series);
        double scale = run->options->pps / 1e9;

        if ((subject->role == ROLE_LAYOUT || subject->role == ROLE_OBJECT) && isfinite(cost.value))
            result_say(run->result,
                       "At %.4g million packets/s, %s takes %.3g CPU cores (95%%: %.3g to %.3g).",
                       run->options->pps / 1e6, subject_name(subject), cost.value * scale,
                       cost.low * scale, cost.high * scale);
    }
}

static void conclude(const struct bench1 *run, bool stream)
{
    const uint64_t *seen = run->reservoirs[stream].seen;

    if (stream)
        say_stream(run);
    if (run->options->breakdown)
        breakdown_say(run->result, run->subjects,
                      (double)seen[false] / (double)(seen[0] + seen[1]));
    say_cores(run);
    effects_say(run->result, run->subjects, run->options->pps);
    if (!seen[true])
        result_say(run->result,
                   "Every packet is decided before the end of the chain, so only their "
                   "cost is given: a tail call is measured on packets that pass it all.");
}

/* A chain's cost moves from load to load far more than the other cases' do, so the time is best
 * spent on loading it. */
static void weigh_loads(const struct bench1 *run)
{
    enum {
        LONG_CHAIN = 4,
        CHAIN_LOADS = 6
    };

    for (guint i = 0; !run->options->budget.rounds && i < run->subjects->len; i++) {
        struct subject *subject = run->subjects->pdata[i];

        if (subject->hops >= LONG_CHAIN && subject->end_rule <= 10 * subject->hops)
            subject->loads_per_sample = CHAIN_LOADS;
    }
}

static char *describe_traffic(const struct workload *workload, const struct bench1_options *options)
{
    GString *text = g_string_new(workload->captures ? NULL : "synthetic");

    for (char **path = workload->captures; path && *path; path++) {
        g_autofree char *name = g_path_get_basename(*path);

        g_string_append_printf(text, "%s%s", text->len ? " + " : "", name);
    }
    if (options->repeat)
        g_string_append_printf(text, ", repeat %u", options->repeat);
    if (options->packets)
        g_string_append_printf(text, ", %zu packets", options->packets);
    return g_string_free(g_string_append(text, options->stream ? ", stream" : ""), false);
}

static bool run_all(struct bench1 *run, GError **error)
{
    const struct bench1_options *options = run->options;
    const struct rules *rules = run->workload->rules;
    double start = clock_seconds();
    g_autoptr(Source) source = workload_open(run->workload, error);

    if (!source || !add_subjects(run, error) ||
        !verify_run(run->subjects, rules, source, offer_packet, run, error))
        return false;

    const struct subject *rewriter = find_rewriter(run->subjects);
    bool stream = options->stream || rewriter;
    g_autoptr(GPtrArray) packets = reservoir_take(&run->reservoirs[stream]);
    g_autoptr(json_t) account = source_account(source);
    struct timing timing = {options->budget, run->result,     run->subjects,  packets, rules,
                            stream,          options->repeat, counter_events, analyse, run};

    timing.all_packets = options->packets > 0;
    if (!packets->len)
        return error_set(error, STATUS_USAGE,
                         "the capture holds no packet to time; %.0f were skipped, and `dropbench "
                         "check` gives the reasons",
                         json_get_number(account, "skipped"));
    if (rewriter && !options->stream)
        result_say(run->result,
                   "%s rewrites packets, so all cases ran as a stream, in which each "
                   "run sees the original bytes.",
                   subject_name(rewriter));
    record_packets(run, &timing, account);
    if (options->breakdown && !breakdown_add(run->subjects, run->result, rules, packets, error))
        return false;
    weigh_loads(run);
    /* The check counts against the budget, but may not take it all. */
    timing.budget.seconds -= fmin(clock_seconds() - start, timing.budget.seconds / 2);
    if (!timer_run(&timing, error))
        return false;
    conclude(run, stream);
    return true;
}

json_t *bench1_run(const struct workload *workload, const struct bench1_options *options,
                   GError **error)
{
    g_autofree char *traffic = describe_traffic(workload, options);
    g_autoptr(json_t) result = workload_new_result(workload, "bench1", traffic);
    g_autoptr(GPtrArray) subjects = subjects_new();
    struct bench1 run = {
        workload,
        options,
        result,
        subjects,
        {reservoir_new(options->packets ? options->packets : REPEAT_PACKETS, options->seed),
         reservoir_new(options->packets ? options->packets : STREAM_PACKETS, options->seed)}};
    bool ok = run_all(&run, error);

    reservoir_clear(&run.reservoirs[0]);
    reservoir_clear(&run.reservoirs[1]);
    return ok ? g_steal_pointer(&result) : NULL;
}
