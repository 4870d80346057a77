/* A running flow through the lab, cut into slices that each see one program. */
#pragma once

#include "suites/bench2_flow.h"
#include "testbed/iperf.h"
#include "testbed/probe.h"

struct live {
    struct lab *lab;
    struct iperf *iperf;
    struct probe *probe; /* NULL: slices have no windows */
    struct placement *placement;
    struct flow flow;
    int cpu;         /* the sender's, on which veth polls too */
    double patience; /* seconds after which a silent flow has stalled */

    const struct subject *idle;    /* pass-all: attached when no other is */
    const struct subject *subject; /* whose fresh load is attached; may be NULL */
    struct program *program;
    struct program *retired;     /* the load before it: a packet may still be in its chain */
    struct lab_counters cleared; /* XDP's verdicts have been checked up to here */
    uint64_t strays;             /* packets that XDP did not pass, all outside the slices given */
};

struct slice {
    int64_t from_ns, to_ns;
    double packets, bytes; /* by the device's counters */
};

/* Builds the lab, and moves this thread off the sender's CPU. No traffic flows yet. */
struct live *live_new(const struct flow *flow, const struct subject *idle, uint32_t seed,
                      GError **error);
void live_free(struct live *live);

typedef struct live Live;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Live, live_free)

/* Starts the flow, then attaches `idle`, so that no program sees iperf3 connect. */
bool live_start(struct live *live, GError **error);

/* Attaches a fresh load of the subject. */
bool live_swap(struct live *live, const struct subject *subject, GError **error);

/* Takes one slice in which every packet passed, and appends the probe's windows up to its end, if
 * there is a probe. A subject that allows none, or stalls the flow, fails its case with no error.
 */
bool live_slice(struct live *live, struct slice *slice, GArray *windows, GError **error);

static inline double slice_per_second(const struct slice *slice, double count)
{
    return count * 1e9 / (double)(slice->to_ns - slice->from_ns);
}
