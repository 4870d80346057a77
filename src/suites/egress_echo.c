/* Datagrams between two sockets of this thread. veth delivers one during the call that sends it,
 * so a round trip has no wake-up in it, and far less noise than a flow between two processes. */
#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "suites/egress_case.h"

enum {
    PORT = 7,
    PAYLOAD = 64,
    TRIPS = 256,
    LEAST_TRIPS = 3,
    SAMPLE_NS = 2000000,
    WAIT_MS = 2000,
    RETRY_MS = 50,
};

union endpoint {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

/* With no address, the wildcard. */
static union endpoint endpoint_of(int family, const struct address_range *address)
{
    union endpoint end = {.ipv6 = {family, g_htons(PORT)}};

    if (address)
        denylist_bytes(address, family == AF_INET ? (uint8_t *)&end.ipv4.sin_addr
                                                  : end.ipv6.sin6_addr.s6_addr);
    return end;
}

static bool open_socket(struct egress_case *c, enum lab_side side, GError **error)
{
    const struct lab *lab = c->site.lab;
    union endpoint local = endpoint_of(lab->family, NULL);

    if (!lab_enter(lab, side, error))
        return false;
    int fd = c->sockets[side] = socket(lab->family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool ok = (fd >= 0 && bind(fd, &local.any, sizeof(local)) == 0) ||
              error_errno(error, STATUS_FAILED, errno, "cannot open a socket in the lab");

    lab_leave(lab);
    return ok;
}

bool egress_open_sockets(struct egress_case *c, GError **error)
{
    const struct cgroup *cgroup = c->site.cgroup;

    if (!open_socket(c, LAB_RECEIVER, error))
        return false;
    if (cgroup && !cgroup_enter(cgroup))
        return error_errno(error, STATUS_HOST, errno, "cannot join %s", cgroup->path);
    bool ok = open_socket(c, LAB_SENDER, error);

    if (cgroup && !cgroup_leave(cgroup) && ok)
        return error_errno(error, STATUS_FAILED, errno, "cannot leave %s", cgroup->path);
    return ok;
}

static bool receive(int fd, void *payload, int wait_ms)
{
    int64_t deadline = 0;

    while (recv(fd, payload, PAYLOAD, 0) < 0) {
        if (!deadline)
            deadline = clock_ns() + wait_ms * INT64_C(1000000);
        else if (clock_ns() > deadline)
            return false;
        poll(&(struct pollfd){fd, POLLIN}, 1, 5);
    }
    return true;
}

static bool transmit(int fd, const void *payload, const union endpoint *to)
{
    return sendto(fd, payload, PAYLOAD, 0, &to->any, sizeof(*to)) == PAYLOAD;
}

static union endpoint endpoint_at(const struct lab *lab, enum lab_side side)
{
    union endpoint end = endpoint_of(lab->family, NULL);

    inet_pton(lab->family, lab->ends[side].address,
              lab->family == AF_INET ? (void *)&end.ipv4.sin_addr : &end.ipv6.sin6_addr);
    return end;
}

/* A tc drop looks like success to the sender, so only the receiver can tell. A marker to the
 * allowed address follows on the same CPU and queue: once it is in, the datagram will not come.
 * A new link loses packets until the kernel has seen its carrier, so a lost pair is sent again. */
bool egress_arrives(const struct egress_case *c, const struct address_range *to, bool *arrived,
                    GError **error)
{
    union endpoint target = endpoint_of(c->site.lab->family, to);
    union endpoint allowed = endpoint_at(c->site.lab, LAB_RECEIVER);
    int64_t datagram[PAYLOAD / 8] = {clock_ns()}, marker[PAYLOAD / 8] = {0},
                               got[PAYLOAD / 8] = {-1};

    *arrived = false;
    for (int tries = 0; tries < WAIT_MS / RETRY_MS && got[0] != marker[0]; tries++) {
        marker[0] = datagram[0] + 1 + tries;
        if ((!transmit(c->sockets[LAB_SENDER], datagram, &target) && errno != EPERM) ||
            (!transmit(c->sockets[LAB_SENDER], marker, &allowed) && errno != EPERM))
            return error_errno(error, STATUS_FAILED, errno, "cannot send in the lab");
        while (got[0] != marker[0] && receive(c->sockets[LAB_RECEIVER], got, RETRY_MS))
            *arrived |= got[0] == datagram[0];
    }
    return true;
}

bool egress_round_trip(const struct egress_case *c, double *ns, GError **error)
{
    union endpoint there = endpoint_at(c->site.lab, LAB_RECEIVER);
    union endpoint back = endpoint_at(c->site.lab, LAB_SENDER);
    int sender = c->sockets[LAB_SENDER], receiver = c->sockets[LAB_RECEIVER];
    char payload[PAYLOAD] = "";
    double times[TRIPS];
    int64_t now = clock_ns(), end = now + SAMPLE_NS;
    size_t count = 0;

    while (count < TRIPS && (count < LEAST_TRIPS || now < end)) {
        int64_t start = now;

        if (!transmit(sender, payload, &there) || !receive(receiver, payload, WAIT_MS) ||
            !transmit(receiver, payload, &back) || !receive(sender, payload, WAIT_MS))
            return error_errno(error, STATUS_FAILED, errno, "a round trip in the lab failed");
        now = clock_ns();
        times[count++] = now - start;
    }
    /* The median leaves out the first trips, which warm the caches, and interrupts. */
    *ns = stats_quantile(times, count, 0.5);
    return true;
}
