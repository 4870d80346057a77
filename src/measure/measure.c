#include "measure/measure.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "measure/noise.h"

enum {
    MOST_METRICS = 24,
    FEWEST_ROUNDS = 3,
    ENOUGH_ROUNDS = 10,
    MOST_ROUNDS = 20000
};

struct sample {
    struct {
        const char *metric;
        double value;
        unsigned saved; /* rounds of it in the result */
    } entries[MOST_METRICS];
    size_t count;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_rng, gsl_rng_free)

void sample_put(struct sample *sample, const char *metric, double value)
{
    size_t i = 0;

    while (i < sample->count && strcmp(sample->entries[i].metric, metric) != 0)
        i++;
    g_assert(i < MOST_METRICS);
    sample->count = MAX(sample->count, i + 1);
    sample->entries[i].metric = metric;
    sample->entries[i].value = value;
}

static void save_sample(struct sample *sample, json_t *item, unsigned round)
{
    for (size_t i = 0; i < sample->count; i++) {
        for (; sample->entries[i].saved <= round; sample->entries[i].saved++)
            result_add_sample(item, sample->entries[i].metric,
                              sample->entries[i].saved == round ? sample->entries[i].value : NAN);
        sample->entries[i].value = NAN;
    }
}

static bool take_round(const struct measure_plan *plan, const size_t *order, struct sample *samples,
                       unsigned round, GError **error)
{
    for (guint i = 0; i < plan->cases->len; i++) {
        if (!interrupt_check(error))
            return false;
        if (result_case_ok(plan->cases->pdata[order[i]]) &&
            !plan->sample(plan->suite, order[i], &samples[order[i]], error))
            return false;
    }
    for (guint i = 0; i < plan->cases->len; i++) {
        if (result_case_ok(plan->cases->pdata[i]))
            save_sample(&samples[i], plan->cases->pdata[i], round);
    }
    return true;
}

/* Why to stop now, or NULL. Each look at the intervals is a chance to stop on a lucky one, so the
 * looks are few: one each time the rounds have grown by a quarter. */
static const char *reason_to_stop(const struct measure_plan *plan, unsigned rounds, double spent,
                                  unsigned *next_look)
{
    if (plan->budget.rounds)
        return rounds >= plan->budget.rounds ? "rounds" : NULL;
    if (rounds < FEWEST_ROUNDS)
        return NULL;
    if (plan->tight && rounds >= *next_look) {
        *next_look = rounds + rounds / 4 + 1;
        if (plan->tight(plan->suite))
            return "tight";
    }
    if (rounds >= MOST_ROUNDS)
        return "rounds";
    return spent + spent / rounds > plan->budget.seconds ? "time" : NULL;
}

static void record_run(const struct measure_plan *plan, unsigned rounds, double spent,
                       const char *stopped)
{
    json_t *result = plan->result;
    bool first = !json_object_get(result, "rounds");

    json_object_set_new(result, "seconds",
                        json_real(spent + json_number_value(json_object_get(result, "seconds"))));
    if (first || strcmp(stopped, "interrupted") == 0)
        json_object_set_new(result, "stopped", json_string(stopped));
    if (!first)
        return;
    json_object_set_new(result, "rounds", json_integer(rounds));
    result_set_input(result, "order_seed", json_integer(plan->budget.seed));
    if (rounds < ENOUGH_ROUNDS)
        result_warn(result, "Only %u rounds were taken, and an interval needs %d to be trusted. %s",
                    rounds, ENOUGH_ROUNDS,
                    plan->budget.rounds ? "Raise --rounds." : "Raise --time.");
}

bool measure_run(const struct measure_plan *plan, GError **error)
{
    g_autofree struct sample *samples = g_new0(struct sample, plan->cases->len + 1);
    g_autofree size_t *order = g_new(size_t, plan->cases->len + 1);
    g_autoptr(gsl_rng) random = gsl_rng_alloc(gsl_rng_mt19937);
    g_autoptr(GError) cause = NULL;
    struct noise before = noise_read();
    double start = clock_seconds(), spent = 0;
    unsigned rounds = 0, next_look = plan->least_rounds;
    const char *stopped = NULL;

    gsl_rng_set(random, plan->budget.seed);
    for (guint i = 0; i < plan->cases->len; i++)
        order[i] = i;
    while (!stopped) {
        log_progress("%s: round %u, %.0f s", json_get_text(plan->result, "benchmark"), rounds + 1,
                     spent);
        if (plan->cases->len)
            gsl_ran_shuffle(random, order, plan->cases->len, sizeof(*order));
        if (take_round(plan, order, samples, rounds, &cause)) {
            spent = clock_seconds() - start;
            stopped = reason_to_stop(plan, ++rounds, spent, &next_look);
        } else if (error_status(cause) == STATUS_INTERRUPTED && rounds >= 2) {
            stopped = "interrupted";
        } else {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
    }
    struct noise after = noise_read();

    log_progress_clear();
    if (!json_object_get(plan->result, "rounds"))
        noise_report(plan->result, &before, &after);
    record_run(plan, rounds, spent, stopped);
    return true;
}
