#include <linux/perf_event.h>
#include <math.h>

#include "suites/timer.h"
#include "support/test.h"

static bool never_tight(void *data)
{
    return false;
}

static double figure(const json_t *result, const char *name, const char *metric)
{
    g_autoptr(GArray) series = result_series(result_find_case(result, name), metric);

    return stats_quantile((double *)series->data, series->len, 0.5);
}

/* Few test hosts have CPU counters. The task's clock is counted the same way, and must come out as
 * the time per packet. */
static void counters_are_per_packet_and_net(void **state)
{
    static const struct counter_event events[COUNTERS] = {
        {"cycles", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
        {"instructions", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY},
        {"branch_misses", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY},
    };

    need_root();
    g_autoptr(json_t) result = result_new("bench1", "");
    g_autoptr(GPtrArray) subjects = subjects_new();
    g_auto(Reservoir) reservoir = reservoir_new(8, 1);
    GError *error = NULL;

    for (int i = 0; i < 8; i++)
        reservoir_offer(&reservoir, &(struct frame){(uint8_t[60]){0}, 60}, i, true);
    g_autoptr(GPtrArray) packets = reservoir_take(&reservoir);

    assert_non_null(subjects_add_baseline(subjects, result, "empty", NULL));
    assert_true(subjects_add_yardstick(subjects, result, NULL));
    timer_run(&(struct timing){{0, 21}, result, subjects, packets, .events = events, never_tight},
              &error);
    assert_no_error(error);

    double ratio =
        figure(result, "yardstick", "cycles") / figure(result, "yardstick", "ns_per_packet");

    assert_true(ratio > 0.5 && ratio < 2);
    assert_true(figure(result, "yardstick", "instructions") == 0);
}

static void a_sample_keeps_order_and_rare_packets(void **state)
{
    g_auto(Reservoir) reservoir = reservoir_new(64, 1);
    uint64_t last = 0, sum = 0, whole = 0;

    for (uint64_t number = 1; number <= 100000; number++)
        reservoir_offer(&reservoir, &(struct frame){(uint8_t[14]){0}, 14}, number,
                        number % 40000 == 0);
    g_autoptr(GPtrArray) packets = reservoir_take(&reservoir);

    assert_int_equal(packets->len, 64);
    for (guint i = 0; i < packets->len; i++) {
        const struct timed_packet *packet = packets->pdata[i];

        assert_true(packet->number > last);
        last = packet->number;
        sum += last;
        whole += packet->whole;
    }
    assert_int_equal(whole, 2);
    assert_in_range(sum / packets->len, 38000, 62000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_are_per_packet_and_net),
        cmocka_unit_test(a_sample_keeps_order_and_rare_packets),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
