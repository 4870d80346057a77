/* What iperf3 and bpftrace print, read without running them. */
#include "support/test.h"

#include "testbed/iperf.h"
#include "testbed/profile.h"

static void iperf_errors_are_never_zeros(void **state)
{
    struct iperf_result result;
    GError *error = NULL;

    assert_false(iperf_parse("{\"end\": {}, \"error\": \"unable to connect\"}", &result, &error));
    assert_error(&error, STATUS_FAILED, "unable to connect");
    assert_false(iperf_parse("{\"end\": {}}", &result, &error));
    assert_error(&error, STATUS_FAILED, "no data");
    assert_false(iperf_parse("{\"end\": {\"sum_rec", &result, &error));
    assert_error(&error, STATUS_FAILED, "no data");
}

#define UDP_SUM                                                                                    \
    "{\"end\": {\"sum\": {\"seconds\": 2, \"bytes\": 1000, \"bits_per_second\": 4000, "            \
    "\"packets\": 100, \"lost_packets\": 10}"

static void udp_rates_are_the_receivers(void **state)
{
    struct iperf_result result;

    assert_true(iperf_parse(UDP_SUM "}}", &result, NULL));
    assert_float_equal(result.bits_per_second, 3600, 1e-6);
    assert_float_equal(result.packets_per_second, 45, 1e-6);

    /* Packets lost at the end leave no gap in the sequence. */
    assert_true(iperf_parse(UDP_SUM ", \"sum_received\": {\"bytes\": 500}}}", &result, NULL));
    assert_float_equal(result.bits_per_second, 2000, 1e-6);
    assert_float_equal(result.packets_per_second, 25, 1e-6);
}

static void stacks_fold_outermost_first(void **state)
{
    g_autoptr(json_t) counts = json_pack("{sisisisi}", "\n    bpf_prog_1_a+12\n    veth_poll+3\n",
                                         1, "\\n    bpf_prog_1_a+40\\n    veth_poll+3\\n", 2,
                                         "\n    0xffffffffc0000123\n    veth_poll+9\n", 4, "", 5);
    g_autoptr(json_t) profile = profile_fold(counts, (const char *[]){"bpf_prog_*", NULL});
    g_autoptr(json_t) wanted =
        json_pack("{s{sisisi}s[s]sf}", "stacks", "veth_poll;bpf_prog_1_a", 3, "veth_poll;[unknown]",
                  4, "[user]", 5, "filter_frames", "bpf_prog_1_a", "filter_share", 0.25);

    assert_true(json_equal(profile, wanted));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(iperf_errors_are_never_zeros),
        cmocka_unit_test(udp_rates_are_the_receivers),
        cmocka_unit_test(stacks_fold_outermost_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
