/* What is measured, and how the time is shared. */
#include "suites/egress_case.h"

static bool sample_udp(struct egress_case *c, double rate, struct sample *sample, GError **error)
{
    struct egress_window window;

    if (!egress_watch_flow(c, true, 0, &window, error))
        return false;
    sample_put(sample, "packets_per_second", window.packets / window.seconds);
    sample_put(sample, "bits_per_second", window.bytes * 8 / window.seconds);
    return true;
}

static bool sample_tcp(struct egress_case *c, double rate, struct sample *sample, GError **error)
{
    struct egress_window window;

    if (!egress_watch_flow(c, false, 0, &window, error))
        return false;
    sample_put(sample, "tcp_bits_per_second", window.bytes * 8 / window.seconds);
    return true;
}

static bool sample_cpu(struct egress_case *c, double rate, struct sample *sample, GError **error)
{
    struct egress_window window;

    if (!egress_watch_flow(c, true, rate, &window, error))
        return false;
    /* By the packets really sent, as iperf3's pacing is uneven within a window. */
    double percent = 100 * rate * window.cpu_seconds / window.packets;

    sample_put(sample, "cpu_percent", percent > 100 ? 100 : percent);
    return true;
}

static bool sample_latency(struct egress_case *c, double rate, struct sample *sample,
                           GError **error)
{
    double ns;

    if (!egress_round_trip(c, &ns, error))
        return false;
    sample_put(sample, "latency_ns", ns);
    return true;
}

static bool sample_lookup(struct egress_case *c, double rate, struct sample *sample, GError **error)
{
    struct egress_lookup lookup;

    if (!c->site.program)
        return true;
    if (!egress_lookup(c, &lookup, error))
        return false;
    sample_put(sample, "lookup_ns", (lookup.hit_ns + lookup.miss_ns) / 2);
    sample_put(sample, "lookup_hit_ns", lookup.hit_ns);
    sample_put(sample, "lookup_miss_ns", lookup.miss_ns);
    return true;
}

const struct egress_pass egress_passes[] = {
    {sample_udp, 0.40, 1, 60},    {sample_latency, 0.08, 0, 300, .spares = true},
    {sample_lookup, 0.12, 0, 30}, {sample_cpu, 0.20, 1, 30},
    {sample_tcp, 0.20, 1, 30},    {0},
};
