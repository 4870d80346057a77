#include "support/test.h"

#include "made_up.h"
#include "report/compare.h"

enum {
    ROUNDS = 24
};

struct outcome {
    guint judged, regressions, improvements;
};

/* Takes over both results. */
static struct outcome judge(json_t *old, json_t *new, bool raw)
{
    g_autoptr(Comparison) comparison = compare_new(COMPARE_THRESHOLD, raw);

    compare_add(comparison, old, new);
    compare_judge(comparison);
    json_decref(old);
    json_decref(new);
    return (struct outcome){comparison->judged, comparison->regressions, comparison->improvements};
}

static json_t *bench1(GRand *random, double machine, int rules)
{
    return made_up_layouts(&(struct made_up){random, ROUNDS, machine, 1}, "bench1", rules, 2);
}

static void scale_case(json_t *result, const char *name, const double *factors, bool each_round)
{
    json_t *item = result_find_case(result, name);
    g_autoptr(GArray) series = result_series(item, "ns_per_packet");

    for (guint i = 0; i < series->len; i++)
        g_array_index(series, double, i) *= factors[each_round ? i : 0];
    result_set_series(item, "ns_per_packet", series);
}

static void a_longer_ruleset_is_flagged_and_drift_is_not(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int trial = 0; trial < 50; trial++) {
        double drift = g_rand_double_range(random, 0.9, 1.15);

        assert_int_equal(
            judge(bench1(random, 1, 300), bench1(random, drift, 360), false).regressions, 3);
        assert_int_equal(
            judge(bench1(random, 1, 300), bench1(random, 1.3 * drift, 300), false).regressions, 0);
    }
    assert_int_equal(judge(bench1(random, 1, 360), bench1(random, 1, 300), false).improvements, 3);
    assert_int_equal(judge(bench1(random, 1, 300), bench1(random, 1.3, 300), true).regressions, 4);
}

static void noise_that_a_round_shares_cancels(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    json_t *runs[] = {bench1(random, 1, 300), bench1(random, 1, 360)};
    double load[ROUNDS];

    for (int i = 0; i < ROUNDS; i++)
        load[i] = i < ROUNDS / 2 ? 1 : 2;
    for (int i = 0; i < 2; i++) {
        scale_case(runs[i], "yardstick", load, true);
        scale_case(runs[i], "merged", load, true);
        result_skip_case(result_find_case(runs[i], "tail"), "");
        result_skip_case(result_find_case(runs[i], "tail-indirect"), "");
    }
    assert_int_equal(judge(runs[0], runs[1], false).regressions, 1);
}

static void a_faster_reference_alone_is_no_regression(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    json_t *new = bench1(random, 1, 300);

    scale_case(new, "yardstick", &(double){0.75}, false);
    assert_int_equal(judge(bench1(random, 1, 300), new, false).regressions, 0);
}

static void a_noisy_reference_hides_nothing(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    json_t *new = bench1(random, 1, 360);
    double spikes[ROUNDS];

    for (int i = 0; i < ROUNDS; i++)
        spikes[i] = i % 12 ? 1 : 3;
    scale_case(new, "yardstick", spikes, true);
    assert_int_equal(judge(bench1(random, 1, 300), new, false).regressions, 3);
}

static void tiny_emulated_and_single_samples_never_gate(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    json_t *old = bench1(random, 1, 300), *new = bench1(random, 1, 300);

    scale_case(old, "indexed", &(double){0.1}, false);
    scale_case(new, "indexed", &(double){0.2}, false);
    assert_int_equal(judge(old, new, false).regressions, 0);

    new = bench1(random, 1, 900);
    result_set_context(new, "emulated", json_true());
    assert_int_equal(judge(bench1(random, 1, 300), new, false).judged, 0);

    new = made_up_layouts(&(struct made_up){random, 1, 1, 3}, "bench1", 300, 2);
    assert_int_equal(judge(bench1(random, 1, 300), new, false).judged, 0);
}

static void many_figures_are_corrected_for(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    struct made_up how = {random, ROUNDS, 1, 1};
    int alarms = 0;

    /* With no threshold, uncorrected tests of 100 cases would raise an alarm nearly every time. */
    for (int trial = 0; trial < 20; trial++) {
        g_autoptr(json_t) old = made_up_chain(&how);
        g_autoptr(json_t) new = made_up_chain(&how);
        g_autoptr(Comparison) comparison = compare_new(0, true);

        compare_add(comparison, old, new);
        compare_judge(comparison);
        assert_true(comparison->judged > 90);
        alarms += comparison->regressions > 0;
    }
    assert_in_range(alarms, 0, 2);
}

static void rates_and_times_drift_in_opposite_ways(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    struct made_up steady = {random, ROUNDS, 1, 1};
    struct outcome machine = judge(
        made_up_egress(&steady), made_up_egress(&(struct made_up){random, ROUNDS, 1.4, 1}), false);
    struct outcome program = judge(made_up_egress(&steady),
                                   made_up_egress(&(struct made_up){random, ROUNDS, 1, 2}), false);

    assert_int_equal(machine.regressions + machine.improvements, 0);
    /* The five lookups, and the rate and CPU use of iptables/1000. */
    assert_int_equal(program.regressions, 7);
    assert_int_equal(program.improvements, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_longer_ruleset_is_flagged_and_drift_is_not),
        cmocka_unit_test(noise_that_a_round_shares_cancels),
        cmocka_unit_test(a_faster_reference_alone_is_no_regression),
        cmocka_unit_test(a_noisy_reference_hides_nothing),
        cmocka_unit_test(tiny_emulated_and_single_samples_never_gate),
        cmocka_unit_test(many_figures_are_corrected_for),
        cmocka_unit_test(rates_and_times_drift_in_opposite_ways),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
