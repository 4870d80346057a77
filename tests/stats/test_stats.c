#include <gsl/gsl_randist.h>
#include <math.h>

#include "stats/stats.h"
#include "support/test.h"

static const double a[] = {61.2, 58.9, 75.4, 60.3, 92.1, 59.7, 63.8, 57.5, 88.6, 62.0};
static const double b[] = {55.1, 57.3, 60.2, 54.8, 71.9, 58.4, 56.0, 59.9, 70.5, 53.6};
enum {
    COUNT = G_N_ELEMENTS(a)
};

static void assert_near(double value, double wanted)
{
    if (!(fabs(value - wanted) < 1e-9))
        fail_msg("%.12g is not %.12g", value, wanted);
}

/* The wanted values in the next three tests are SciPy 1.17's. */
static void paired_test_equals_ttest_rel(void **state)
{
    double differences[COUNT];

    for (int i = 0; i < COUNT; i++)
        differences[i] = a[i] - b[i];
    struct estimate mean = stats_mean(differences, COUNT);

    assert_near(mean.value, 8.18);
    assert_near(mean.low, 2.8138376928846087);
    assert_near(mean.high, 13.546162307115388);
    assert_near(mean.p, 0.0072936034241463865);
    assert_true(stats_resolved(mean));
}

static void welch_test_equals_ttest_ind(void **state)
{
    struct estimate change = stats_difference(stats_mean(b, COUNT), stats_mean(a, COUNT));

    assert_near(change.low, -1.5985174842397232);
    assert_near(change.high, 17.95851748423972);
    assert_near(change.p, 0.09403262594360502);
    assert_false(stats_resolved(change));
}

static void quantiles_and_deviation(void **state)
{
    g_autofree double *copy = g_memdup2(a, sizeof(a));

    assert_near(stats_quantile(copy, COUNT, 0.05), 58.13);
    assert_near(stats_quantile(copy, COUNT, 0.5), 61.6);
    assert_near(stats_quantile(copy, COUNT, 0.99), 91.785);
    assert_near(stats_deviation(a, COUNT), 12.828029206909894);
}

static void holm_steps_down(void **state)
{
    double p[] = {0.04, 0.01, 0.03, 0.5};

    stats_holm(p, G_N_ELEMENTS(p));
    assert_near(p[0], 0.09);
    assert_near(p[1], 0.04);
    assert_near(p[2], 0.09);
    assert_near(p[3], 0.5);
}

static void one_sample_has_no_interval(void **state)
{
    struct estimate mean = stats_mean(a, 1);

    assert_near(mean.value, a[0]);
    assert_true(isnan(mean.low) && isnan(mean.high));
    assert_false(stats_resolved(mean));
}

struct noise {
    double hump;   /* one load in four is this much slower */
    double memory; /* of the drift from round to round */
    bool paired;   /* the drift is shared with a baseline, which is subtracted */
};

static double coverage(struct noise noise, size_t rounds)
{
    enum {
        TRIALS = 4000
    };
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    g_autofree double *samples = g_new(double, rounds);
    int covered = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        double drift = gsl_ran_gaussian(random, noise.memory ? 2 : 0), truth = 6 + noise.hump / 4;

        for (size_t i = 0; i < rounds; i++) {
            double before = drift;

            drift = noise.memory * drift +
                    gsl_ran_gaussian(random, noise.memory ? 2 * sqrt(1 - pow(noise.memory, 2)) : 0);
            /* In a shuffled round, either case may come first. */
            double felt =
                noise.paired ? (gsl_ran_bernoulli(random, 0.5) ? 1 : -1) * (drift - before) : drift;

            samples[i] = 6 + felt + gsl_ran_gaussian(random, 1) +
                         noise.hump * gsl_ran_bernoulli(random, 0.25);
        }
        struct estimate mean = stats_mean(samples, rounds);

        covered += mean.low <= truth && truth <= mean.high;
    }
    gsl_rng_free(random);
    return (double)covered / TRIALS;
}

static void intervals_cover_the_truth(void **state)
{
    static const struct noise kinds[] = {{0}, {30}, {0, 0.7}, {30, 0.7}, {0, 0.99, true}};
    static const size_t rounds[] = {100, 400};

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(rounds); j++) {
            double share = coverage(kinds[i], rounds[j]);

            print_message("noise %zu, %zu rounds: %.3f\n", i, rounds[j], share);
            assert_true(share > 0.92 && share < 0.98);
        }
    }
    assert_true(coverage(kinds[1], 30) > 0.92);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paired_test_equals_ttest_rel),
        cmocka_unit_test(welch_test_equals_ttest_ind),
        cmocka_unit_test(quantiles_and_deviation),
        cmocka_unit_test(holm_steps_down),
        cmocka_unit_test(one_sample_has_no_interval),
        cmocka_unit_test(intervals_cover_the_truth),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
