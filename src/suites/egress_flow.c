/* iperf3 reports whole seconds only, so a sample is a short window of a flow, counted at the
 * receiver's device. */
#include <errno.h>
#include <linux/if_ether.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "measure/cpu.h"
#include "suites/egress_case.h"
#include "testbed/iperf.h"
#include "testbed/profile.h"

enum {
    DATAGRAM = 1448, /* fits the MTU in both families */
    TCP_HEADER = 32, /* with timestamps */
    WARM_UP_US = 8000,
    WINDOW_US = 30000,
    LEAST_PACKETS = 32, /* a slow filter's window grows to hold them */
    FLOW_SECONDS = 30,  /* a bound; each flow is ended long before */
};

static const double longest_window = 5, profile_seconds = 0.5;

struct client {
    const struct cgroup *cgroup;
    pid_t *pid; /* shared with the child */
};

static void prepare_client(void *data)
{
    const struct client *client = data;

    *client->pid = getpid();
    if (client->cgroup && !cgroup_enter(client->cgroup))
        _exit(1); /* it would run unfiltered */
}

/* `clock` counts the client's CPU time. */
static struct iperf *start_flow(const struct egress_case *c, bool udp, double rate,
                                clockid_t *clock, GError **error)
{
    pid_t *pid =
        mmap(NULL, sizeof(*pid), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct client client = {c->site.cgroup, pid};
    struct iperf_options options = {
        .udp = udp,
        .bits_per_second = rate * DATAGRAM * 8,
        .length = udp ? DATAGRAM : 0,
        .seconds = FLOW_SECONDS,
        .pinned = true,
        .cpus = {[LAB_SENDER] = cpu_choose(0), [LAB_RECEIVER] = cpu_choose(1)},
        .setup = prepare_client,
        .data = &client,
    };

    if (pid == MAP_FAILED) {
        error_errno(error, STATUS_FAILED, errno, "cannot map a page");
        return NULL;
    }
    g_autoptr(Iperf) flow = iperf_start(c->site.lab, &options, error);
    int status = flow ? clock_getcpuclockid(*pid, clock) : 0;

    munmap(pid, sizeof(*pid));
    if (status != 0) {
        error_errno(error, STATUS_FAILED, status, "cannot read the CPU time of iperf3");
        return NULL;
    }
    /* The sender pays for waking the receiver, and how often depends on its speed: a slower filter
     * would seem to use less CPU. */
    if (flow && udp)
        iperf_stop_receiver(flow);
    return g_steal_pointer(&flow);
}

static bool read_totals(const struct egress_case *c, clockid_t clock, struct egress_window *totals,
                        GError **error)
{
    struct lab_counters counters;
    struct timespec cpu;

    if (!interrupt_check(error) || !lab_count(c->site.lab, LAB_RECEIVER, &counters, error))
        return false;
    *totals =
        (struct egress_window){counters.time_ns / 1e9, counters.rx_packets, counters.rx_bytes,
                               clock_gettime(clock, &cpu) ? NAN : cpu.tv_sec + cpu.tv_nsec / 1e9};
    return true;
}

bool egress_watch_flow(const struct egress_case *c, bool udp, double rate,
                       struct egress_window *window, GError **error)
{
    clockid_t clock;
    g_autoptr(Iperf) flow = start_flow(c, udp, rate, &clock, error);
    struct egress_window start, end;

    if (!flow)
        return false;
    g_usleep(WARM_UP_US);
    if (!read_totals(c, clock, &start, error))
        return false;
    do {
        g_usleep(WINDOW_US);
        if (!read_totals(c, clock, &end, error) || !iperf_check(flow, error))
            return false;
        *window =
            (struct egress_window){end.seconds - start.seconds, end.packets - start.packets,
                                   end.bytes - start.bytes, end.cpu_seconds - start.cpu_seconds};
    } while (window->packets < LEAST_PACKETS && window->seconds < longest_window);

    int headers = ETH_HLEN + (c->site.lab->family == AF_INET ? 20 : 40) + (udp ? 8 : TCP_HEADER);

    window->bytes -= window->packets * headers;
    return window->packets > 0 || error_set(error, STATUS_FAILED, "iperf3 delivered nothing");
}

bool egress_profile(struct egress_case *c, GError **error)
{
    clockid_t clock;
    g_autoptr(Iperf) flow = start_flow(c, true, 0, &clock, error);
    g_autoptr(json_t) profile =
        flow ? profile_take(cpu_choose(0), profile_seconds, c->filter->frames, error) : NULL;

    return profile && iperf_check(flow, error) && json_object_set(c->item, "profile", profile) == 0;
}
