#include "suites/timer.h"

#include <math.h>

#include "kernel/placement.h"
#include "kernel/spare.h"
#include "measure/cpu.h"
#include "result/context.h"
#include "suites/passes.h"

enum {
    LEAST_ROUNDS = 30
};

enum {
    WHOLE,
    DROPPED,
    REPEATED,
    COUNTED,
    FIGURES = COUNTED + COUNTERS
};

/* Each metric that is shown net of the empty program is first sampled gross. */
static const struct {
    const char *gross, *net;
} metrics[FIGURES] = {
    {"gross_ns", "ns_per_packet"},          {"gross_dropped_ns", "dropped_ns"},
    {"gross_repeat_ns", "repeat_ns"},       {"gross_cycles", "cycles"},
    {"gross_instructions", "instructions"}, {"gross_branch_misses", "branch_misses"},
};

struct tally {
    double sums[FIGURES]; /* over the loads that have not yet become a sample */
    unsigned pending;
    GArray *loads; /* every load's gross time */
};

struct timer {
    const struct timing *timing;
    struct placement *placement;
    GRand *random;
    struct counters *counters;
    struct quiet quiet;
    struct track *tracks;
    struct tally *tallies;
    size_t samples, spoiled_rounds;
};

static bool time_load(struct timer *timer, size_t index, int fd, GError **error)
{
    struct track *track = &timer->tracks[index];
    struct tally *tally = &timer->tallies[index];
    bool stream = timer->timing->stream, repeatable = !track->subject->rewrites;
    double means[2], repeated[2] = {NAN, NAN}, counts[COUNTERS] = {NAN, NAN, NAN};

    if (!(stream ? passes_stream : passes_repeat)(track, fd, means, error) ||
        (stream && repeatable && !passes_repeat(track, fd, repeated, error)) ||
        (!stream && timer->counters && !passes_count(track, fd, timer->counters, counts, error)))
        return false;
    tally->sums[WHOLE] += means[true];
    tally->sums[DROPPED] += means[false];
    tally->sums[REPEATED] += repeated[true];
    for (int i = 0; i < COUNTERS; i++)
        tally->sums[COUNTED + i] += counts[i];
    tally->pending++;
    if (isfinite(means[true]))
        g_array_append_val(tally->loads, means[true]);
    return true;
}

static const struct subject *loaded_as(const struct subject *subject)
{
    return subject->cut_from ? subject->cut_from : subject;
}

/* One fresh load, timed for each subject that it stands for. */
static bool take_load(struct timer *timer, const struct subject *loaded, GError **error)
{
    const GPtrArray *subjects = timer->timing->subjects;
    guint first = g_rand_int_range(timer->random, 0, (int)subjects->len);
    g_autoptr(Program) program = NULL;

    if (!placement_stir(timer->placement, error) ||
        !(program = program_load(&loaded->spec, error)) || !spare_hold(program_fd(program), error))
        return false;
    for (guint i = 0; i < subjects->len; i++) {
        guint index = (first + i) % subjects->len;
        const struct subject *subject = subjects->pdata[index];

        if (loaded_as(subject) != loaded || !result_case_ok(subject->item))
            continue;
        if ((subject->cut_from && !program_cut_chain(program, subject->hops, error)) ||
            !time_load(timer, index, program_fd(program), error))
            return false;
    }
    return true;
}

/* Forgets all that was timed before the core was first seen alone. */
static void start_again(struct timer *timer)
{
    guint ready = 0;

    for (guint i = 0; i < timer->timing->subjects->len; i++) {
        ready += result_case_ok(timer->tracks[i].subject->item);
        track_forget(&timer->tracks[i]);
        g_array_set_size(timer->tallies[i].loads, 0);
    }
    timer->spoiled_rounds = timer->samples / MAX(ready, 1) + 1;
}

static bool take_sample(void *data, size_t index, struct sample *sample, GError **error)
{
    struct timer *timer = data;
    struct tally *tally = &timer->tallies[index];
    const struct subject *subject = timer->tracks[index].subject;

    while (tally->pending < MAX(subject->loads_per_sample, 1)) {
        if (!take_load(timer, loaded_as(subject), error))
            return false;
    }
    for (int i = 0; i < FIGURES; i++)
        sample_put(sample, metrics[i].gross, tally->sums[i] / tally->pending);
    *tally = (struct tally){.loads = tally->loads};
    if (timer->quiet.fell && !timer->timing->budget.rounds)
        start_again(timer);
    timer->quiet.fell = false;
    timer->samples++;
    timer->tracks[index].round++;
    return true;
}

static bool analyse(void *data)
{
    const struct timer *timer = data;
    const GPtrArray *subjects = timer->timing->subjects;
    const struct subject *empty = subjects->pdata[0];
    g_autoptr(GArray) rounds = result_series(empty->item, metrics[WHOLE].gross);

    for (guint i = 0; i < subjects->len; i++) {
        json_t *item = ((struct subject *)subjects->pdata[i])->item;

        for (int j = 0; j < FIGURES; j++) {
            g_autoptr(GArray) gross = result_series(item, metrics[j].gross);

            for (size_t round = 0; round < MIN(timer->spoiled_rounds, gross->len); round++)
                g_array_index(gross, double, round) = NAN;
            result_set_series(item, metrics[j].gross, gross);
            g_autoptr(GArray) net = result_paired(item, empty->item, metrics[j].gross, 1);

            if (i > 0)
                result_set_series(item, metrics[j].net, net);
        }
    }
    return timer->timing->analyse(timer->timing->data) &&
           rounds->len >= timer->spoiled_rounds + LEAST_ROUNDS;
}

static void record(const struct timer *timer, guint index)
{
    const struct track *track = &timer->tracks[index];
    const struct subject *subject = track->subject;
    g_autoptr(GArray) empty = result_series(timer->tracks[0].subject->item, metrics[WHOLE].gross);
    GArray *loads = timer->tallies[index].loads;
    double harness = result_mean(empty).value;

    for (int i = WHOLE + 1; i < FIGURES; i++)
        json_object_del(json_object_get(subject->item, "metrics"), metrics[i].gross);
    if (!result_case_ok(subject->item) || subject->role == ROLE_REFERENCE ||
        subject->role == ROLE_CONTROL)
        return;
    if (track->repeat)
        result_set_param(subject->item, "repeat", json_integer(track->repeat));
    if (subject->loads_per_sample > 1)
        result_set_param(subject->item, "loads_per_sample",
                         json_integer(subject->loads_per_sample));
    if (timer->timing->stream)
        result_set_distribution(subject->item, "runs", track->runs);
    if (index == 0)
        return;
    for (guint i = 0; i < loads->len; i++)
        g_array_index(loads, double, i) -= harness;
    result_set_distribution(subject->item, "loads", loads);
    if (!timer->timing->stream && timer->timing->packets->len > 1) {
        g_autoptr(GArray) packets = track_packet_means(
            track, stats_mean_independent((double *)loads->data, loads->len).value);

        result_set_distribution(subject->item, "packets", packets);
    }
}

static void record_company(const struct timer *timer, double budget)
{
    json_t *result = timer->timing->result;

    result_set_context(result, "shared_core_seconds", json_real(timer->quiet.lost));
    if (budget > 0 && timer->quiet.lost > budget / 2)
        result_warn(result, "Another thread shared this CPU's core for much of the run, and some "
                            "samples include it. Prefer a dedicated host, or turn SMT off.");
}

static void open_counters(struct timer *timer)
{
    const struct timing *timing = timer->timing;

    if (!timing->events)
        return;
    timer->counters = counters_open(timing->events, NULL);
    result_set_context(timing->result, "counters", json_boolean(timer->counters));
    if (!timer->counters)
        result_say(timing->result, "This CPU offers no counters, so there are no cycles, "
                                   "instructions or branch misses.");
}

bool timer_run(const struct timing *timing, GError **error)
{
    GPtrArray *subjects = timing->subjects;
    g_autoptr(Placement) placement = placement_new(timing->budget.seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(timing->budget.seed);
    g_autoptr(GPtrArray) cases = subjects_cases(subjects);
    g_autofree struct track *tracks = g_new0(struct track, subjects->len);
    g_autofree struct tally *tallies = g_new0(struct tally, subjects->len);
    double patience = context_emulated() ? 0 : timing->budget.seconds;

    if (!spare_device(SPARE_TIMING, error) || !cpu_pin(cpu_choose(0), error))
        return false;
    struct timer timer = {timing, placement, random, NULL, quiet_new(patience, NULL),
                          tracks, tallies};

    open_counters(&timer);
    tracks_init(tracks, subjects, timing->packets, timing->rules);
    for (guint i = 0; i < subjects->len; i++) {
        bool same_for_all = i == 0 || tracks[i].subject->role == ROLE_REFERENCE;

        tracks[i].quiet = &timer.quiet;
        tracks[i].fixed_repeat = tracks[i].subject->role == ROLE_REFERENCE ? 0 : timing->repeat;
        tracks[i].few = timing->stream || same_for_all || !timing->all_packets;
        tallies[i].loads = g_array_new(false, false, sizeof(double));
    }
    bool ok = measure_run(&(struct measure_plan){timing->budget, LEAST_ROUNDS, timing->result,
                                                 cases, &timer, take_sample, analyse},
                          error);

    if (ok)
        analyse(&timer);
    for (guint i = 0; ok && i < subjects->len; i++)
        record(&timer, i);
    record_company(&timer, patience);
    for (guint i = 0; i < subjects->len; i++) {
        track_clear(&tracks[i]);
        g_array_unref(tallies[i].loads);
    }
    g_clear_pointer(&timer.counters, counters_free);
    cpu_unpin();
    return ok;
}
