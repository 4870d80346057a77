#include "support/test.h"

#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <string.h>

#include "base/asset.h"
#include "base/clock.h"
#include "base/fd.h"
#include "testbed/attach.h"
#include "testbed/probe.h"

enum {
    DATAGRAMS = 300
};

static GArray *windows_of(const struct probe_window *windows, size_t count)
{
    return g_array_append_vals(g_array_new(false, false, sizeof(*windows)), windows, count);
}

static void total_keeps_whole_and_uninterrupted_windows(void **state)
{
    const struct probe_window given[] = {
        {0, 20, 1, 10, 1000}, /* across the start */
        {20, 30, 2, 10, 1000, 1, 600},  {30, 40, 2, 20, 2400},
        {40, 50, 1, 10, 9000, 1, 9000},                     /* interrupted */
        {50, 60, 3, 10, 1100},          {60, 70, 1, 0, 50}, /* an empty poll */
        {70, 110, 1, 40, 4000},                             /* across the end */
    };
    g_autoptr(GArray) windows = windows_of(given, G_N_ELEMENTS(given));
    double doubt = 0;

    assert_float_equal(probe_packets(windows, 10, 80, &doubt), 5 + 50 + 10, 1e-9);
    assert_float_equal(doubt, 50, 0);
    struct probe_window total = probe_total(windows, 10, 80);

    assert_int_equal(windows->len, 4);
    assert_float_equal(total.packets, 40, 0);
    assert_float_equal(total.ns, 4500, 0);
    assert_float_equal(total.polls, 7, 0);
    assert_float_equal(total.long_ns, 600, 0);
    assert_float_equal(probe_total(windows, 21, 29).packets, 0, 0);
}

/* Each script must run alone, so each has its own copy of the part that adds up and prints. */
static void scripts_share_their_accounting(void **state)
{
    g_autoptr(GHashTable) parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (const char *const *name = probe_names; *name; name++) {
        g_autofree char *path = g_strdup_printf("probes/%s.bt", *name);
        const char *start = strstr(asset_text(path), "@polls++");

        g_hash_table_add(parts, g_strndup(start, g_strrstr(start, "@entry[cpu]") - start));
    }
    assert_int_equal(g_hash_table_size(parts), 1);
}

static int load_verdict(enum xdp_action verdict)
{
    const struct bpf_insn code[] = {{BPF_ALU64 | BPF_MOV | BPF_K, .imm = verdict},
                                    {BPF_JMP | BPF_EXIT}};

    return bpf_prog_load(BPF_PROG_TYPE_XDP, "verdict", "GPL", code, G_N_ELEMENTS(code), NULL);
}

static struct lab *build(void)
{
    need_root();
    GError *error = NULL;
    struct lab *lab = lab_new(&(struct lab_options){"198.18.0.1", "198.18.0.2"}, &error);
    scoped_fd int pass = load_verdict(XDP_PASS);

    assert_no_error(error);
    attach_first(lab, pass, &error);
    assert_no_error(error);
    return lab;
}

/* The last one comes late enough to end a window. */
static struct lab_counters send_datagrams(const struct lab *lab)
{
    const struct sockaddr_in to = {AF_INET, htons(9), {inet_addr(lab->ends[LAB_RECEIVER].address)}};
    struct lab_counters counters;

    for (int i = 0; i < DATAGRAMS; i++) {
        g_usleep(i == DATAGRAMS - 1 ? 50000 : 10);
        assert_int_equal(
            sendto(lab->ends[LAB_SENDER].socket, "x", 1, 0, (struct sockaddr *)&to, sizeof(to)), 1);
    }
    g_usleep(50000);
    assert_true(lab_count(lab, LAB_RECEIVER, &counters, NULL));
    return counters;
}

static void device_counts_each_verdict(void **state)
{
    g_autoptr(Lab) lab = build();
    scoped_fd int drop = load_verdict(XDP_DROP);
    scoped_fd int send_back = load_verdict(XDP_TX);
    struct lab_counters counters = send_datagrams(lab);

    assert_int_equal(counters.xdp_packets, DATAGRAMS);
    assert_int_equal(counters.xdp_drops + counters.xdp_tx + counters.xdp_redirect, 0);
    assert_true(attach_swap(lab, drop, NULL));
    assert_int_equal(send_datagrams(lab).xdp_drops, DATAGRAMS);
    assert_true(attach_swap(lab, send_back, NULL));
    assert_true(send_datagrams(lab).xdp_tx >= DATAGRAMS);
}

static void probes_count_their_own_device_exactly(void **state)
{
    g_autoptr(Lab) lab = build();
    g_autoptr(Lab) other = build();
    int tested = 0;

    for (const char *const *name = probe_names; *name; name++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Probe) probe = probe_start(*name, lab->ends[LAB_RECEIVER].device, &error);
        g_autoptr(GArray) windows = windows_of(NULL, 0);
        double doubt = 0;

        if (!probe) {
            print_message("%s\n", error->message);
            assert_error(&error, STATUS_HOST, *name);
            continue;
        }
        send_datagrams(other);
        send_datagrams(lab);
        assert_false(probe_read(probe, clock_ns(), 0.5, windows, &error));
        assert_error(&error, STATUS_FAILED, "in time");
        assert_float_equal(probe_packets(windows, 0, clock_ns(), &doubt), DATAGRAMS, 1e-6);
        tested++;
    }
    assert_true(tested > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(total_keeps_whole_and_uninterrupted_windows),
        cmocka_unit_test(scripts_share_their_accounting),
        cmocka_unit_test(device_counts_each_verdict),
        cmocka_unit_test(probes_count_their_own_device_exactly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
