#include "suites/bench2_live.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "kernel/placement.h"
#include "measure/cpu.h"
#include "result/context.h"
#include "testbed/attach.h"

enum {
    SLICE_MICROSECONDS = 20000,
    SLICE_LEAST_PACKETS = 500, /* a slice is drawn out until it has these */
    BACKLOG_NS = 50000000,
    STRAY_RARITY = 5000,
    STRAY_TRIES = 20,
    PATIENCE_SECONDS = 3,
    EMULATED_PATIENCE_SECONDS = 30,
    RECOVERY_FACTOR = 5,     /* TCP backs off for about as long again as it was stalled */
    LONGEST_SECONDS = 86400, /* iperf3's limit; the flow is ended when the run is */
};

/* Off, every packet takes the same way up the stack on every kernel. */
static const bool RECEIVE_OFFLOAD = false;

struct live *live_new(const struct flow *flow, const struct subject *idle, uint32_t seed,
                      GError **error)
{
    g_autoptr(Live) live = g_new(struct live, 1);

    *live = (struct live){
        .lab = lab_new(&(struct lab_options){flow->sender, flow->receiver, NULL, flow->mtu}, error),
        .placement = placement_new(seed),
        .flow = *flow,
        .cpu = cpu_choose(0),
        .patience = context_emulated() ? EMULATED_PATIENCE_SECONDS : PATIENCE_SECONDS,
        .idle = idle,
    };
    if (!live->lab || !lab_set_gro(live->lab, LAB_RECEIVER, RECEIVE_OFFLOAD, error) ||
        !cpu_pin(cpu_choose(1), error))
        return NULL;
    return g_steal_pointer(&live);
}

void live_free(struct live *live)
{
    if (!live)
        return;
    iperf_free(live->iperf);
    probe_free(live->probe);
    lab_free(live->lab);
    program_free(live->program);
    program_free(live->retired);
    placement_free(live->placement);
    cpu_unpin();
    g_free(live);
}

bool live_start(struct live *live, GError **error)
{
    const struct flow *flow = &live->flow;
    /* With both ends of TCP on one CPU, every poll holds one whole burst whatever the program
     * costs. A UDP receiver there would only overflow. */
    const struct iperf_options options = {
        .udp = flow->udp,
        .port = flow->port,
        .source_port = flow->source_port,
        .length = flow->udp ? flow->payload : 0,
        .seconds = LONGEST_SECONDS,
        .pinned = true,
        .cpus = {live->cpu, flow->udp ? cpu_choose(1) : live->cpu},
    };

    live->iperf = iperf_start(live->lab, &options, error);
    return live->iperf && attach_first(live->lab, program_fd(live->idle->program), error) &&
           lab_count(live->lab, LAB_RECEIVER, &live->cleared, error);
}

static uint64_t not_passed(const struct lab_counters *counters)
{
    return counters->xdp_drops + counters->xdp_tx + counters->xdp_redirect;
}

/* Ends short of the packets that a slice needs if the time runs out or one is not passed. */
static bool await_packets(struct live *live, const struct lab_counters *start, double seconds,
                          struct lab_counters *now, GError **error)
{
    do {
        g_usleep(SLICE_MICROSECONDS);
        if (!lab_count(live->lab, LAB_RECEIVER, now, error) || !interrupt_check(error) ||
            !iperf_check(live->iperf, error))
            return false;
    } while (now->rx_packets < start->rx_packets + SLICE_LEAST_PACKETS &&
             (double)(now->time_ns - start->time_ns) < seconds * 1e9 &&
             not_passed(now) == not_passed(&live->cleared));
    return true;
}

static bool stalled_error(GError **error)
{
    return error_set(error, STATUS_FAILED, "the iperf3 flow has stalled; is the host overloaded?");
}

/* Fails the attached subject's case, and waits until the flow has recovered from it. */
static bool reject(struct live *live, const char *reason, GError **error)
{
    struct lab_counters now;

    if (!live->subject || live->subject == live->idle)
        return stalled_error(error);
    result_fail_case(live->subject->item, reason);
    live->subject = NULL;
    if (!attach_swap(live->lab, program_fd(live->idle->program), error))
        return false;
    g_usleep(SLICE_MICROSECONDS); /* for a poll that is still in the old program */
    return lab_count(live->lab, LAB_RECEIVER, &live->cleared, error) &&
           await_packets(live, &live->cleared, RECOVERY_FACTOR * live->patience, &now, error) &&
           (now.rx_packets >= live->cleared.rx_packets + SLICE_LEAST_PACKETS ||
            stalled_error(error));
}

/* Every verdict since the last check must have been XDP_PASS, but for the odd stray if those are
 * `tolerated`: a rule on one IP ID, say, matches every flow once in 65,536 packets. */
static bool check_verdicts(struct live *live, const struct lab_counters *now, bool tolerated,
                           GError **error)
{
    uint64_t dropped = now->xdp_drops - live->cleared.xdp_drops;
    uint64_t sent_back = now->xdp_tx - live->cleared.xdp_tx;
    uint64_t redirected = now->xdp_redirect - live->cleared.xdp_redirect;
    uint64_t strays = dropped + sent_back + redirected;
    uint64_t allowed = 2 + (now->xdp_packets - live->cleared.xdp_packets) / STRAY_RARITY;

    live->cleared = *now;
    if (strays <= (tolerated ? allowed : 0)) {
        live->strays += strays;
        return true;
    }
    g_autofree char *reason = g_strdup_printf(
        "it did not pass the whole flow (%" PRIu64 " dropped, %" PRIu64 " XDP_TX, %" PRIu64
        " XDP_REDIRECT); bench1 can time packets that do not pass",
        dropped, sent_back, redirected);

    return reject(live, reason, error);
}

/* If the probe falls silent because iperf3 has ended, the error says that. */
static bool read_probe(struct live *live, int64_t until_ns, GArray *windows, GError **error)
{
    g_autoptr(GError) failure = NULL;

    if (!live->probe ||
        probe_read(live->probe, until_ns, RECOVERY_FACTOR * live->patience, windows, &failure))
        return true;
    if (iperf_check(live->iperf, error))
        g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool live_swap(struct live *live, const struct subject *subject, GError **error)
{
    struct lab_counters now;

    /* The kernel's work on a freed program then falls in the load, and not in a slice. */
    g_clear_pointer(&live->retired, program_free);
    if (!placement_stir(live->placement, error))
        return false;
    g_autoptr(Program) program = program_load(&subject->spec, error);

    /* Catching up with the probe keeps its buffers from overflowing after a long load. */
    if (!program || !lab_count(live->lab, LAB_RECEIVER, &now, error) ||
        !check_verdicts(live, &now, true, error) ||
        !read_probe(live, now.time_ns - BACKLOG_NS, NULL, error) ||
        !attach_swap(live->lab, program_fd(program), error))
        return false;
    live->subject = subject;
    live->retired = live->program;
    live->program = g_steal_pointer(&program);
    return true;
}

bool live_slice(struct live *live, struct slice *slice, GArray *windows, GError **error)
{
    const struct subject *subject = live->subject;
    struct lab_counters start, end;

    for (int tries = 1;; tries++) {
        uint64_t earlier = not_passed(&live->cleared);

        if (!lab_count(live->lab, LAB_RECEIVER, &start, error) ||
            !await_packets(live, &start, live->patience, &end, error) ||
            !check_verdicts(live, &end, tries < STRAY_TRIES, error))
            return false;
        if (live->subject != subject || not_passed(&end) == earlier)
            break;
    }
    *slice = (struct slice){start.time_ns, end.time_ns, (double)(end.rx_packets - start.rx_packets),
                            (double)(end.rx_bytes - start.rx_bytes)};
    if (live->subject != subject)
        return true;
    if (slice->packets < SLICE_LEAST_PACKETS)
        return reject(live, "the flow stalls under it; if it rewrites packets, try --udp", error);
    return read_probe(live, end.time_ns, windows, error);
}
