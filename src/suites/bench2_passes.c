/* Benchmark 2's short passes, which would disturb the main one or be disturbed by its probe. */
#include "suites/bench2_passes.h"

#include <bpf/bpf.h>
#include <errno.h>

#include "base/fd.h"
#include "base/log.h"
#include "kernel/inspect.h"
#include "testbed/attach.h"
#include "testbed/profile.h"

enum {
    OVERHEAD_PAYLOAD = 32,
    OVERHEAD_SLICES = 5
};

static const double PROFILE_SECONDS = 1;

/* The kernel counts, host-wide, only while the descriptor is open. A fresh load starts at zero,
 * and its entry program is charged with the whole chain. */
static bool sample_run_stats(void *suite, size_t index, struct sample *sample, GError **error)
{
    const struct pass *pass = suite;
    struct slice slice;

    if (!live_swap(pass->live, pass->subjects->pdata[index], error))
        return false;
    scoped_fd int counting = bpf_enable_stats(BPF_STATS_RUN_TIME);

    if (counting < 0)
        return error_errno(error, STATUS_HOST, errno, "this kernel refuses BPF_ENABLE_STATS");
    if (!live_slice(pass->live, &slice, NULL, error))
        return false;
    struct bpf_prog_info info = inspect_info(program_fd(pass->live->program));

    sample_put(sample, "run_stats_ns", (double)info.run_time_ns / (double)info.run_cnt);
    return true;
}

bool pass_run_stats(const struct pass *pass, GError **error)
{
    g_autoptr(GPtrArray) cases = subjects_cases(pass->subjects);
    const json_t *merged = result_find_case(pass->result, "merged");

    if (!measure_run(&(struct measure_plan){pass->budget, 0, pass->result, cases, (void *)pass,
                                            sample_run_stats},
                     error))
        return false;
    for (guint i = 0; i < pass->subjects->len; i++) {
        const struct subject *subject = pass->subjects->pdata[i];

        if (!subject->hops || subject->role != ROLE_LAYOUT)
            continue;
        g_autoptr(GArray) series =
            result_paired(subject->item, merged, "run_stats_ns", 1.0 / subject->hops);

        result_set_finding(pass->result, "run_stats_hop_ns", json_get_text(subject->item, "name"),
                           series);
    }
    return true;
}

bool pass_profile(const struct pass *pass, GError **error)
{
    /* A program's symbol holds its tag of 16 digits. */
    static const char *const filter[] = {"bpf_prog_????????????????_*", "bpf_dispatcher_xdp*",
                                         NULL};

    for (guint i = 0; i < pass->subjects->len; i++) {
        const struct subject *subject = pass->subjects->pdata[i];
        struct slice slice;

        if (!result_case_ok(subject->item) || subject->role == ROLE_CONTROL)
            continue;
        log_progress("profiling %s", json_get_text(subject->item, "name"));
        if (!live_swap(pass->live, subject, error))
            return false;
        g_autoptr(json_t) profile = profile_take(pass->live->cpu, PROFILE_SECONDS, filter, error);

        /* The slice proves that the flow ran to the end, and passed. */
        if (!profile || !live_slice(pass->live, &slice, NULL, error))
            return false;
        if (result_case_ok(subject->item))
            json_object_set(subject->item, "profile", profile);
    }
    return true;
}

static bool sample_no_xdp(void *suite, size_t index, struct sample *sample, GError **error)
{
    struct live *live = suite;
    struct slice slice;

    if (!live_slice(live, &slice, NULL, error))
        return false;
    sample_put(sample, "bits_per_second", slice_per_second(&slice, slice.bytes * 8));
    /* Without XDP the device takes a whole TCP burst for one packet. */
    if (live->flow.udp)
        sample_put(sample, "packets_per_second", slice_per_second(&slice, slice.packets));
    return true;
}

bool pass_no_xdp(const struct pass *pass, GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();

    g_ptr_array_add(cases, result_find_case(pass->result, "no-xdp"));
    pass->live->subject = NULL;
    return attach_swap(pass->live->lab, -1, error) &&
           measure_run(&(struct measure_plan){pass->budget, 0, pass->result, cases, pass->live,
                                              sample_no_xdp},
                       error);
}

/* Case 1 has the probe, and case 0 has none. The fastest slice is the least disturbed. */
static bool sample_overhead(void *suite, size_t index, struct sample *sample, GError **error)
{
    const struct pass *pass = suite;
    struct live *live = pass->live;
    const char *name = json_get_text(json_object_get(pass->result, "context"), "probe");
    double rate = 0;

    if (index == 0)
        g_clear_pointer(&live->probe, probe_free);
    else if (!live->probe &&
             !(live->probe = probe_start(name, live->lab->ends[LAB_RECEIVER].device, error)))
        return false;
    for (int i = 0; i < OVERHEAD_SLICES; i++) {
        struct slice slice;

        if (!live_slice(live, &slice, NULL, error))
            return false;
        rate = MAX(rate, slice_per_second(&slice, slice.packets));
    }
    sample_put(sample, "ns_per_poll", 1e9 / rate);
    return true;
}

/* A UDP sender that is limited by its CPU makes one poll for each packet, so what the probe adds
 * to a poll is what it adds to the time between packets. */
bool pass_overhead(const struct pass *pass, GError **error)
{
    g_autoptr(json_t) scratch = result_new("bench2", "probe");
    g_autoptr(GPtrArray) cases = g_ptr_array_new();

    g_ptr_array_add(cases, result_add_case(scratch, "without"));
    g_ptr_array_add(cases, result_add_case(scratch, "with"));
    g_clear_pointer(&pass->live->iperf, iperf_free);
    pass->live->flow.udp = true;
    pass->live->flow.payload = OVERHEAD_PAYLOAD;
    pass->live->flow.port++; /* the last flow's sockets may linger */
    if (!live_start(pass->live, error))
        return false;
    iperf_stop_receiver(pass->live->iperf); /* how often it sleeps would depend on the rate */
    if (!measure_run(
            &(struct measure_plan){pass->budget, 0, scratch, cases, (void *)pass, sample_overhead},
            error))
        return false;

    g_autoptr(GArray) series = result_paired(cases->pdata[1], cases->pdata[0], "ns_per_poll", 1);

    result_set_finding(pass->result, "probe_overhead_ns", "pass-all", series);
    return true;
}
