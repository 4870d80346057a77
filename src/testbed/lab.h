/* Two nameless network namespaces, joined by a veth pair. Each has a route and a static neighbour
 * for the other's addresses and for nothing else. They end with this process and its children. */
#pragma once

#include <net/if.h>
#include <stdint.h>

#include "base/child.h"

enum lab_side {
    LAB_SENDER,
    LAB_RECEIVER,
    LAB_SIDES
};

enum {
    LAB_MTU = 1500
};

/* Addresses have no prefix length, and are all IPv4 or all IPv6. */
struct lab_options {
    const char *sender, *receiver;
    const char *const *extra; /* further addresses of the receiver, NULL-ended; may be NULL */
    unsigned mtu;             /* 0: LAB_MTU */
};

struct lab_end {
    char device[IFNAMSIZ]; /* a random name, so that a probe can tell it from any other lab's */
    int ifindex;
    char *address;
    int netns, socket, statistics; /* file descriptors */
};

struct lab {
    int family; /* AF_INET or AF_INET6 */
    unsigned mtu;
    struct lab_end ends[LAB_SIDES];
    int home;
};

extern const uint8_t lab_macs[LAB_SIDES][6];

struct lab *lab_new(const struct lab_options *options, GError **error);
void lab_free(struct lab *lab);

typedef struct lab Lab;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

/* Moves this thread into a namespace, and back. A socket stays where it was made. */
bool lab_enter(const struct lab *lab, enum lab_side side, GError **error);
void lab_leave(const struct lab *lab);

/* child_start() and child_run() inside a namespace. */
struct child *lab_start(const struct lab *lab, enum lab_side side, const char *const *argv,
                        const struct child_options *options, GError **error);
bool lab_run(const struct lab *lab, enum lab_side side, const char *const *argv,
             const struct child_options *options, double seconds, char **output, GError **error);

/* One device's totals. A TSO burst is one packet. Under XDP, rx_bytes are those of IP. */
struct lab_counters {
    int64_t time_ns; /* clock_ns() when they were read */
    uint64_t rx_packets, rx_bytes, tx_packets, tx_bytes, tx_dropped;
    uint64_t xdp_packets; /* all that were polled */
    uint64_t xdp_drops;   /* XDP_DROP and XDP_ABORTED */
    uint64_t xdp_tx, xdp_redirect;
};

bool lab_count(const struct lab *lab, enum lab_side side, struct lab_counters *counters,
               GError **error);

/* Generic receive offload, whose default differs between kernels. */
bool lab_set_gro(const struct lab *lab, enum lab_side side, bool on, GError **error);
