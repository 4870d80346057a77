#include "suites/timer.h"

#include <math.h>

#include "kernel/placement.h"
#include "kernel/spare.h"
#include "measure/cpu.h"
#include "suites/passes.h"

enum {
    LEAST_ROUNDS = 30
};

struct timer {
    const struct timing *timing;
    struct placement *placement;
    struct counters *counters;
    struct track *tracks;
};

/* Each metric that is shown net of the empty program is first sampled gross. */
static const struct {
    const char *gross, *net;
} nets[] = {
    {"gross_ns", "ns_per_packet"},          {"gross_dropped_ns", "dropped_ns"},
    {"gross_repeat_ns", "repeat_ns"},       {"gross_cycles", "cycles"},
    {"gross_instructions", "instructions"}, {"gross_branch_misses", "branch_misses"},
};

enum {
    NET_WHOLE,
    NET_DROPPED,
    NET_REPEAT,
    NET_COUNTERS
};

static bool time_load(struct timer *timer, struct track *track, int fd, struct sample *sample,
                      GError **error)
{
    bool stream = timer->timing->stream;
    double means[2], counts[COUNTERS];

    if (!(stream ? passes_stream : passes_repeat)(track, fd, means, error))
        return false;
    sample_put(sample, nets[NET_WHOLE].gross, means[true]);
    sample_put(sample, nets[NET_DROPPED].gross, means[false]);
    if (track->subject->rewrites)
        return true;
    if (stream) {
        if (!passes_repeat(track, fd, means, error))
            return false;
        sample_put(sample, nets[NET_REPEAT].gross, means[true]);
    } else if (timer->counters) {
        if (!passes_count(track, fd, timer->counters, counts, error))
            return false;
        for (int i = 0; i < COUNTERS; i++)
            sample_put(sample, nets[NET_COUNTERS + i].gross, counts[i]);
    }
    return true;
}

static bool take_sample(void *data, size_t index, struct sample *sample, GError **error)
{
    struct timer *timer = data;
    struct track *track = &timer->tracks[index];
    g_autoptr(Program) program = NULL;

    return placement_stir(timer->placement, error) &&
           (program = program_load(&track->subject->spec, error)) &&
           spare_hold(program_fd(program), error) &&
           time_load(timer, track, program_fd(program), sample, error);
}

static void subtract_empty(const GPtrArray *subjects)
{
    const struct subject *empty = subjects->pdata[0];

    for (guint i = 1; i < subjects->len; i++) {
        const struct subject *subject = subjects->pdata[i];

        for (size_t j = 0; j < G_N_ELEMENTS(nets); j++) {
            g_autoptr(GArray) series = result_paired(subject->item, empty->item, nets[j].gross, 1);

            result_set_series(subject->item, nets[j].net, series);
        }
    }
}

static bool analyse(void *data)
{
    const struct timing *timing = ((struct timer *)data)->timing;

    subtract_empty(timing->subjects);
    return timing->analyse(timing->data);
}

static void record(const struct timer *timer, guint index)
{
    const struct track *track = &timer->tracks[index];
    json_t *item = track->subject->item, *metrics = json_object_get(item, "metrics");
    enum role role = track->subject->role;
    g_autoptr(GArray) loads = result_series(item, nets[NET_WHOLE].net);

    for (size_t i = NET_WHOLE + 1; i < G_N_ELEMENTS(nets); i++)
        json_object_del(metrics, nets[i].gross);
    if (!result_case_ok(item) || role == ROLE_REFERENCE || role == ROLE_CONTROL)
        return;
    if (track->repeat)
        result_set_param(item, "repeat", json_integer(track->repeat));
    if (isfinite(result_mean(loads).value))
        result_set_distribution(item, "loads", loads);
    if (timer->timing->stream) {
        result_set_distribution(item, "runs", track->runs);
    } else if (index > 0 && timer->timing->packets->len > 1) {
        g_autoptr(GArray) packets = track_packet_means(track, &timer->tracks[0]);

        result_set_distribution(item, "packets", packets);
    }
}

static void open_counters(struct timer *timer)
{
    const struct timing *timing = timer->timing;
    g_autoptr(GError) absent = NULL;

    if (!timing->events)
        return;
    timer->counters = counters_open(timing->events, &absent);
    result_set_context(timing->result, "counters", json_boolean(timer->counters));
    if (absent)
        result_say(timing->result, "This CPU offers no counters, so there are no cycles, "
                                   "instructions or branch misses.");
}

bool timer_run(const struct timing *timing, GError **error)
{
    GPtrArray *subjects = timing->subjects;
    g_autoptr(Placement) placement = placement_new(timing->budget.seed);
    g_autoptr(GPtrArray) cases = subjects_cases(subjects);
    g_autofree struct track *tracks = g_new0(struct track, subjects->len);
    struct timer timer = {timing, placement, NULL, tracks};

    if (!spare_device(SPARE_TIMING, error) || !cpu_pin(cpu_choose(0), error))
        return false;
    open_counters(&timer);
    tracks_init(tracks, subjects, timing->packets, timing->rules);
    for (guint i = 0; i < subjects->len; i++) {
        tracks[i].fixed_repeat = tracks[i].subject->role == ROLE_REFERENCE ? 0 : timing->repeat;
        tracks[i].few = timing->stream || i == 0 || tracks[i].subject->role == ROLE_REFERENCE;
    }
    bool ok = measure_run(&(struct measure_plan){timing->budget, LEAST_ROUNDS, timing->result,
                                                 cases, &timer, take_sample, analyse},
                          error);

    if (ok)
        analyse(&timer);
    for (guint i = 0; ok && i < subjects->len; i++)
        record(&timer, i);
    for (guint i = 0; i < subjects->len; i++)
        track_clear(&tracks[i]);
    g_clear_pointer(&timer.counters, counters_free);
    cpu_unpin();
    return ok;
}
