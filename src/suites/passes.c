#include "suites/passes.h"

#include <math.h>
#include <string.h>

#include "kernel/testrun.h"
#include "suites/verify.h"

enum {
    CALL_NS = 12000, /* long enough to hide the system call, and short enough to miss most ticks */
    LEAST_REPEAT = 8,
    SWEEPS = 3, /* their median leaves out a call that an interrupt hit */
    FEW_PACKETS = 48,
    WARM_PACKETS = 4096, /* a fresh load has its code and tables in no cache */
    BLOCK_PACKETS = 64,  /* of a stream, between two looks at the core */
    RUNS_KEPT = 1000,    /* from each load */
};

static const struct timed_packet *packet_at(const struct track *track, guint index)
{
    return track->packets->pdata[index];
}

void tracks_init(struct track *tracks, const GPtrArray *subjects, const GPtrArray *packets,
                 const struct rules *rules)
{
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));

    for (guint i = 0; i < subjects->len; i++) {
        const struct subject *subject = subjects->pdata[i];

        tracks[i] = (struct track){
            subject,
            packets,
            .expected = subject_is_foreign(subject) ? NULL : g_malloc(packets->len),
            .sums = g_new0(double, packets->len),
            .counts = g_new0(unsigned, packets->len),
            .runs = g_array_new(false, false, sizeof(double)),
        };
    }
    for (guint at = 0; at < packets->len; at++) {
        const struct timed_packet *packet = packets->pdata[at];

        if (rules && !packet->whole)
            rules_match(rules, &(struct frame){packet->data, packet->len}, matches);
        else
            g_array_set_size(matches, 0);
        for (guint i = 0; i < subjects->len; i++) {
            if (tracks[i].expected)
                tracks[i].expected[at] = subject_expected(tracks[i].subject, matches);
        }
    }
}

void track_forget(struct track *track)
{
    memset(track->sums, 0, track->packets->len * sizeof(*track->sums));
    memset(track->counts, 0, track->packets->len * sizeof(*track->counts));
    g_array_set_size(track->runs, 0);
}

void track_clear(struct track *track)
{
    g_free(track->expected);
    g_free(track->sums);
    g_free(track->counts);
    g_array_unref(track->runs);
}

/* Every timed call proves its verdict again: each load builds its chain anew. */
static bool check_run(const struct track *track, guint index, const struct testrun *run,
                      GError **error)
{
    if (run->changed)
        return error_set(error, STATUS_FAILED,
                         "%s began to rewrite a packet when it was repeated: use --traffic stream",
                         subject_name(track->subject));
    return !track->expected || run->verdict == track->expected[index] ||
           error_set(error, STATUS_FAILED, "`%s` gave %s while it was timed, where %s is right",
                     subject_name(track->subject), verdict_name(run->verdict),
                     verdict_name(track->expected[index]));
}

static struct testrun make_run(const struct track *track, guint index, uint32_t repeat)
{
    const struct timed_packet *packet = packet_at(track, index);

    return (struct testrun){packet->data, packet->len, repeat,
                            .watch = !track->expected && repeat > 1};
}

/* The packets of this load. Each kind takes its turn alike in all subjects, so rounds stay paired.
 */
static GArray *choose_packets(const struct track *track)
{
    GArray *chosen = g_array_new(false, false, sizeof(guint));
    guint seen[2] = {0}, counts[2] = {0};

    for (guint i = 0; i < track->packets->len; i++)
        counts[packet_at(track, i)->whole]++;
    for (guint i = 0; i < track->packets->len; i++) {
        bool whole = packet_at(track, i)->whole;
        guint stride = track->few ? (counts[whole] + FEW_PACKETS - 1) / FEW_PACKETS : 1;

        if (seen[whole]++ % stride == track->round % stride)
            g_array_append_val(chosen, i);
    }
    return chosen;
}

/* Also warms the caches and the predictors for this load. */
static bool calibrate(struct track *track, int fd, const GArray *chosen, GError **error)
{
    g_autofree double *times = g_new(double, chosen->len);

    for (guint i = 0; i < chosen->len; i++) {
        struct testrun run = make_run(track, g_array_index(chosen, guint, i), 2 * LEAST_REPEAT);

        if (!testrun_call(fd, &run, error))
            return false;
        times[i] = run.duration + 1;
    }
    if (track->fixed_repeat)
        track->repeat = track->fixed_repeat;
    else if (!track->repeat)
        track->repeat =
            (uint32_t)fmax(CALL_NS / stats_quantile(times, chosen->len, 0.5), LEAST_REPEAT);
    return true;
}

static bool time_packet(struct track *track, int fd, guint index, double *ns, GError **error)
{
    struct testrun run = make_run(track, index, track->repeat);
    double since;

    do {
        since = quiet_wait(track->quiet);
        if (!testrun_time(fd, &run, ns, error) || !check_run(track, index, &run, error))
            return false;
    } while (!quiet_held(track->quiet, since));
    return true;
}

bool passes_repeat(struct track *track, int fd, double means[2], GError **error)
{
    g_autoptr(GArray) chosen = choose_packets(track);
    g_autofree double *times = g_new(double, (size_t)chosen->len *SWEEPS);
    size_t sweeps = track->fixed_repeat ? 1 : SWEEPS;
    double sums[2] = {0}, counts[2] = {0};

    if (!calibrate(track, fd, chosen, error))
        return false;
    for (size_t sweep = 0; sweep < sweeps; sweep++) {
        for (guint i = 0; i < chosen->len; i++) {
            if (!time_packet(track, fd, g_array_index(chosen, guint, i), &times[i * sweeps + sweep],
                             error))
                return false;
        }
    }
    for (guint i = 0; i < chosen->len; i++) {
        guint index = g_array_index(chosen, guint, i);
        double ns = stats_quantile(&times[i * sweeps], sweeps, 0.5);

        times[i * sweeps] = ns;
        sums[packet_at(track, index)->whole] += ns;
        counts[packet_at(track, index)->whole]++;
    }
    for (int whole = 0; whole < 2; whole++)
        means[whole] = counts[whole] ? sums[whole] / counts[whole] : NAN;
    for (guint i = 0; i < chosen->len; i++) {
        guint index = g_array_index(chosen, guint, i);

        track->sums[index] += times[i * sweeps] - means[packet_at(track, index)->whole];
        track->counts[index]++;
    }
    return true;
}

/* The mean, without the runs that an interrupt hit: those far beyond the 99th percentile. */
static double clean_mean(GArray *runs)
{
    enum {
        INTERRUPT_NS = 1000
    };
    double *times = (double *)runs->data;
    return stats_mean_up_to(times, runs->len,
                            2 * stats_quantile(times, runs->len, 0.99) + INTERRUPT_NS);
}

/* Runs the packets from `first` up to `end`, and again if the core was shared meanwhile. */
static bool run_block(struct track *track, int fd, guint first, guint end, double *times,
                      GError **error)
{
    double since;

    do {
        since = quiet_wait(track->quiet);
        for (guint i = first; i < end; i++) {
            struct testrun run = make_run(track, i, 1);

            if (!testrun_call(fd, &run, error) || !check_run(track, i, &run, error))
                return false;
            times[i] = run.duration;
        }
    } while (!quiet_held(track->quiet, since));
    return true;
}

bool passes_stream(struct track *track, int fd, double means[2], GError **error)
{
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) whole = g_array_new(false, false, sizeof(double));
    guint count = track->packets->len;
    g_autofree double *times = g_new0(double, count);

    /* Backwards, so that the predictor learns nothing of their order. */
    for (guint i = MIN(count, WARM_PACKETS); i-- > 0;) {
        struct testrun run = make_run(track, i, 1);

        if (!testrun_call(fd, &run, error))
            return false;
    }
    for (guint first = 0; first < count; first += BLOCK_PACKETS) {
        if (!run_block(track, fd, first, MIN(first + BLOCK_PACKETS, count), times, error))
            return false;
    }
    for (guint i = 0; i < count; i++)
        g_array_append_val(packet_at(track, i)->whole ? whole : others, times[i]);
    guint stride = whole->len / RUNS_KEPT + 1;

    for (guint i = track->round % stride; i < whole->len; i += stride)
        g_array_append_val(track->runs, g_array_index(whole, double, i));
    means[true] = clean_mean(whole);
    means[false] = clean_mean(others);
    return true;
}

bool passes_count(struct track *track, int fd, const struct counters *counters,
                  double counts[COUNTERS], GError **error)
{
    /* Short calls, then long ones: their difference leaves out the system call. */
    const uint32_t repeats[] = {2, MAX(track->repeat, LEAST_REPEAT)};
    g_autoptr(GArray) chosen = choose_packets(track);
    double marks[3][COUNTERS], runs = 0;

    counters_read(counters, marks[0]);
    for (int kind = 0; kind < 2; kind++) {
        for (guint i = 0; i < chosen->len; i++) {
            guint index = g_array_index(chosen, guint, i);
            struct testrun run = make_run(track, index, repeats[kind]);

            if (!packet_at(track, index)->whole)
                continue;
            if (!testrun_call(fd, &run, error))
                return false;
            runs += kind ? run.repeat : -(double)run.repeat;
        }
        counters_read(counters, marks[kind + 1]);
    }
    for (int i = 0; i < COUNTERS; i++)
        counts[i] = runs ? (marks[2][i] - 2 * marks[1][i] + marks[0][i]) / runs : NAN;
    return true;
}

GArray *track_packet_means(const struct track *track, double mean)
{
    GArray *means = g_array_new(false, false, sizeof(double));

    for (guint i = 0; i < track->packets->len; i++) {
        if (track->counts[i] && packet_at(track, i)->whole)
            g_array_append_vals(means, &(double){track->sums[i] / track->counts[i] + mean}, 1);
    }
    return means;
}
