/* One iperf3 flow from a lab's sender to its receiver. */
#pragma once

#include "testbed/lab.h"

enum {
    IPERF_PORT = 5201
};

struct iperf_options {
    bool udp;
    const char *address;    /* one of the receiver's; NULL: its first */
    uint16_t port;          /* 0: IPERF_PORT */
    uint16_t source_port;   /* of the data; 0: any */
    double bits_per_second; /* of payload; 0: as fast as it goes */
    unsigned length;        /* of a datagram's payload or a write; 0: iperf3's choice */
    unsigned seconds;       /* at least 1; iperf3 takes whole seconds only */
    bool pinned;
    int cpus[LAB_SIDES];       /* if `pinned` */
    void (*setup)(void *data); /* in the client, between fork and exec: system calls only */
    void *data;
};

struct iperf_result {
    double seconds;
    double bits_per_second;            /* of payload received */
    double packets_per_second;         /* received; UDP only */
    double sent_packets, lost_packets; /* UDP only */
    double cpu_percent[LAB_SIDES];     /* of each iperf3 process */
};

struct iperf;

/* Returns once data flows. The lab must outlive the flow. */
struct iperf *iperf_start(const struct lab *lab, const struct iperf_options *options,
                          GError **error);

/* An error, with iperf3's reason, if either end has stopped. It does not wait. */
bool iperf_check(struct iperf *flow, GError **error);

/* Stops the server for good. UDP then flows on into a full socket, and wakes nobody. */
void iperf_stop_receiver(struct iperf *flow);

/* Waits for the end of the flow's time. */
bool iperf_finish(struct iperf *flow, struct iperf_result *result, GError **error);

/* Ends the flow at once if it still runs. */
void iperf_free(struct iperf *flow);

typedef struct iperf Iperf;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Iperf, iperf_free)

/* A whole flow, from start to finish. */
bool iperf_run(const struct lab *lab, const struct iperf_options *options,
               struct iperf_result *result, GError **error);

/* Reads the client's JSON. An `error` key or a flow that carried nothing is a failure. */
bool iperf_parse(const char *text, struct iperf_result *result, GError **error);
