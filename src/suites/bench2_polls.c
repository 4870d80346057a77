/* Benchmark 2's main pass: what the probe and the device saw in each slice. */
#include <math.h>

#include "suites/bench2_passes.h"
#include "suites/effects.h"

enum {
    LEAST_ROUNDS = 40,
    TRIES = 5, /* for a slice that holds no whole window */

    /* The histogram's edges are 16 us times the powers of two. */
    SPLIT_NS = 16000,
    SPLIT_BIN = 5,
    BINS = 16,
};

/* Half-widths of the intervals at which the run stops early. */
static const double TIGHT_HOP_NS = 1, TIGHT_CONTROL_NS = 20;

/* The share by which the probe's count of packets may miss the device's, beyond what the ends of
 * the slices explain. */
static const double COUNT_TOLERANCE = 0.02;

/* The share by which packets per poll may differ between cases without a warning. */
static const double BATCH_TOLERANCE = 0.05;

struct tally {
    double probe_packets, device_packets, doubt;
    double polls[BINS];
};

struct polls {
    const struct pass *pass;
    struct tally *tallies; /* one for each subject */
};

static void add_to_histogram(struct tally *tally, const GArray *windows)
{
    for (guint i = 0; i < windows->len; i++) {
        const struct probe_window *window = &g_array_index(windows, struct probe_window, i);
        double bin = floor(log2(window->one_ns / SPLIT_NS)) + SPLIT_BIN;

        tally->polls[(int)CLAMP(bin, 0, BINS - 1)] += window->polls;
    }
}

static bool take_sample(void *suite, size_t index, struct sample *sample, GError **error)
{
    const struct polls *polls = suite;
    const struct subject *subject = polls->pass->subjects->pdata[index];
    struct tally *tally = &polls->tallies[index];
    struct probe_window total = {0};
    struct slice slice = {0};

    if (!live_swap(polls->pass->live, subject, error))
        return false;
    for (int tries = 0; tries < TRIES && total.packets == 0; tries++) {
        g_autoptr(GArray) windows = g_array_new(false, false, sizeof(struct probe_window));

        if (!live_slice(polls->pass->live, &slice, windows, error))
            return false;
        if (!result_case_ok(subject->item))
            return true;
        tally->device_packets += slice.packets;
        tally->probe_packets += probe_packets(windows, slice.from_ns, slice.to_ns, &tally->doubt);
        total = probe_total(windows, slice.from_ns, slice.to_ns);
        add_to_histogram(tally, windows);
    }
    sample_put(sample, "ns_per_packet", total.ns / total.packets);
    sample_put(sample, "bits_per_second", slice_per_second(&slice, slice.bytes * 8));
    sample_put(sample, "packets_per_second", slice_per_second(&slice, slice.packets));
    sample_put(sample, "poll_ns", total.ns / total.polls);
    sample_put(sample, "poll_short_ns",
               (total.ns - total.long_ns) / (total.polls - total.long_polls));
    sample_put(sample, "poll_long_ns", total.long_ns / total.long_polls);
    sample_put(sample, "packets_per_poll", total.packets / total.polls);
    return true;
}

static bool within(const json_t *finding, double half_width)
{
    struct estimate estimate = result_estimate(finding);

    return estimate.high - estimate.value <= half_width;
}

static bool is_tight(void *suite)
{
    const struct pass *pass = ((const struct polls *)suite)->pass;

    effects_find(pass->result, pass->subjects);
    for (guint i = 0; i < pass->subjects->len; i++) {
        const struct subject *subject = pass->subjects->pdata[i];
        const json_t *hop = subject->hop_finding
                                ? result_find_finding(pass->result, subject->hop_finding,
                                                      json_get_text(subject->item, "name"))
                                : NULL;

        if (hop && !within(hop, TIGHT_HOP_NS))
            return false;
    }
    return within(result_find_finding(pass->result, "control_ns", NULL), TIGHT_CONTROL_NS);
}

static json_t *histogram(const struct tally *tally)
{
    json_t *bins = json_array();

    for (int i = 0; i < BINS; i++)
        if (tally->polls[i] > 0)
            json_array_append_new(
                bins, json_pack("{sIsIsI}", "low_ns",
                                (json_int_t)(i ? ldexp(SPLIT_NS, i - SPLIT_BIN) : 0), "high_ns",
                                (json_int_t)ldexp(SPLIT_NS, i + 1 - SPLIT_BIN), "count",
                                (json_int_t)tally->polls[i]));
    return bins;
}

static void record_tally(json_t *item, const struct tally *tally)
{
    result_set_param(item, "probe_packets", json_integer(llround(tally->probe_packets)));
    result_set_param(item, "device_packets", json_integer(llround(tally->device_packets)));
    if (fabs(tally->probe_packets - tally->device_packets) >
        tally->doubt + COUNT_TOLERANCE * tally->device_packets) {
        g_autofree char *reason = g_strdup_printf(
            "the probe counted %.0f packets and the device %.0f; try another --probe",
            tally->probe_packets, tally->device_packets);

        result_fail_case(item, reason);
    } else {
        json_object_set_new(item, "histogram", histogram(tally));
    }
}

/* A poll's fixed cost is shared among its packets, so fuller polls look cheaper. */
static void check_batches(json_t *result, const json_t *item)
{
    const json_t *merged = result_find_case(result, "merged");
    g_autoptr(GArray) sizes = result_series(merged, "packets_per_poll");
    g_autoptr(GArray) shares =
        result_paired(item, merged, "packets_per_poll", 1 / result_mean(sizes).value);
    struct estimate share = result_mean(shares);

    if (share.low > BATCH_TOLERANCE || share.high < -BATCH_TOLERANCE)
        result_warn(result,
                    "Polls held %+.0f%% packets under %s against merged, so the difference "
                    "between them is not that of the programs alone.",
                    100 * share.value, json_get_text(item, "name"));
}

bool pass_polls(const struct pass *pass, GError **error)
{
    g_autofree struct tally *tallies = g_new0(struct tally, pass->subjects->len);
    g_autoptr(GPtrArray) cases = subjects_cases(pass->subjects);
    struct polls polls = {pass, tallies};
    const struct measure_plan plan = {pass->budget, LEAST_ROUNDS, pass->result, cases,
                                      &polls,       take_sample,  is_tight};

    if (!measure_run(&plan, error))
        return false;
    for (guint i = 0; i < cases->len; i++) {
        if (result_case_ok(cases->pdata[i]))
            record_tally(cases->pdata[i], &tallies[i]);
        check_batches(pass->result, cases->pdata[i]);
    }
    return true;
}
