#include "support/test.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "base/fd.h"
#include "testbed/iperf.h"
#include "testbed/profile.h"

static const struct lab_options ipv4 = {"198.18.0.1", "198.18.0.2",
                                        (const char *[]){"198.18.0.3", NULL}};
static const struct lab_options ipv6 = {"2001:db8::1", "2001:db8::2", NULL, 1400};

static struct lab *build(const struct lab_options *options)
{
    GError *error = NULL;

    need_root();
    struct lab *lab = lab_new(options, &error);

    assert_no_error(error);
    return lab;
}

/* Connecting a UDP socket looks up the route and sends nothing. */
static int route_error(const struct lab *lab, enum lab_side side, const char *address)
{
    struct sockaddr_in to = {AF_INET, htons(9), {inet_addr(address)}};

    assert_true(lab_enter(lab, side, NULL));
    scoped_fd int fd = socket(AF_INET, SOCK_DGRAM, 0);

    lab_leave(lab);
    return connect(fd, (struct sockaddr *)&to, sizeof(to)) == 0 ? 0 : errno;
}

static void routes_lead_only_to_the_other_end(void **state)
{
    g_autoptr(Lab) lab = build(&ipv4);

    assert_int_equal(route_error(lab, LAB_SENDER, "198.18.0.2"), 0);
    assert_int_equal(route_error(lab, LAB_SENDER, "198.18.0.3"), 0);
    assert_int_equal(route_error(lab, LAB_RECEIVER, "198.18.0.1"), 0);
    assert_int_equal(route_error(lab, LAB_SENDER, "198.18.0.4"), ENETUNREACH);
    assert_int_equal(route_error(lab, LAB_RECEIVER, "198.18.0.4"), ENETUNREACH);
    assert_int_equal(if_nametoindex(lab->ends[LAB_SENDER].device), 0);
}

static void udp_flow_agrees_with_the_device(void **state)
{
    g_autoptr(Lab) lab = build(&ipv4);
    const struct iperf_options options = {
        .udp = true, .address = "198.18.0.3", .bits_per_second = 1e6, .length = 100, .seconds = 1};
    struct iperf_result result;
    struct lab_counters counters;
    GError *error = NULL;

    iperf_run(lab, &options, &result, &error);
    assert_no_error(error);
    assert_true(lab_count(lab, LAB_RECEIVER, &counters, NULL));
    assert_true(result.packets_per_second > 0);
    assert_in_range(counters.rx_packets, result.sent_packets, result.sent_packets + 50);
    assert_true(counters.rx_bytes >= result.sent_packets * 142);
}

static void tcp_flows_over_ipv6_and_is_profiled(void **state)
{
    g_autoptr(Lab) lab = build(&ipv6);
    int cpu = sched_getcpu();
    const struct iperf_options options = {.seconds = 60, .pinned = true, .cpus = {cpu, cpu}};
    GError *error = NULL;
    g_autoptr(Iperf) flow = iperf_start(lab, &options, &error);

    assert_no_error(error);
    g_autoptr(json_t) profile = profile_take(cpu, 0.5, (const char *[]){"tcp_*", NULL}, &error);

    assert_no_error(error);
    assert_true(iperf_check(flow, NULL));
    assert_true(json_get_number(profile, "filter_share") > 0);
}

static void fifty_flows_each_find_their_server(void **state)
{
    g_autoptr(Lab) lab = build(&ipv4);
    const struct iperf_options options = {.udp = true, .bits_per_second = 1e8, .seconds = 60};

    for (int i = 0; i < 50; i++) {
        GError *error = NULL;
        g_autoptr(Iperf) flow = iperf_start(lab, &options, &error);

        assert_no_error(error);
        iperf_check(flow, &error);
        assert_no_error(error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routes_lead_only_to_the_other_end),
        cmocka_unit_test(udp_flow_agrees_with_the_device),
        cmocka_unit_test(tcp_flows_over_ipv6_and_is_profiled),
        cmocka_unit_test(fifty_flows_each_find_their_server),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
