/* One case of the egress benchmark, and the samples that can be taken of it. An error with
 * STATUS_HOST skips the case, and one with STATUS_FAILED fails it. */
#pragma once

#include "measure/measure.h"
#include "rules/denylist.h"
#include "suites/filter.h"

struct egress_list {
    size_t count;     /* before the lab's denied prefix was added */
    GArray *prefixes; /* with it */
    GArray *probes;   /* for egress_lookup.c, which makes them */
};

struct egress_case {
    const struct filter *filter;
    struct egress_list *list; /* NULL for no filter */
    json_t *item;
    struct filter_site site;
    int sockets[LAB_SIDES]; /* UDP; the sender's is in the site's cgroup */
    struct program *empty;  /* of the filter's type */
    size_t next_probe;
};

/* egress_setup.c: builds the lab, installs the filter within `seconds`, proves it, and records
 * `setup_seconds` and `memory_bytes`. egress_tear_down() is safe at any stage, and twice. */
bool egress_set_up(struct egress_case *c, const struct denylist_endpoints *ends, double seconds,
                   json_t *result, GError **error);
void egress_tear_down(struct egress_case *c);

/* egress_echo.c */
bool egress_open_sockets(struct egress_case *c, GError **error);

/* Whether a datagram to one of the receiver's own addresses arrives there. */
bool egress_arrives(const struct egress_case *c, const struct address_range *to, bool *arrived,
                    GError **error);

/* The typical time of a round trip to the allowed address. */
bool egress_round_trip(const struct egress_case *c, double *ns, GError **error);

/* egress_flow.c: what arrives during a moment of a fresh iperf3 flow. */
struct egress_window {
    double seconds, packets;
    double bytes;       /* of payload */
    double cpu_seconds; /* of the client */
};

/* `rate` is in packets per second; 0 is as fast as it goes. */
bool egress_watch_flow(const struct egress_case *c, bool udp, double rate,
                       struct egress_window *window, GError **error);

/* Records the case's `profile`, under a UDP flow. */
bool egress_profile(struct egress_case *c, GError **error);

/* egress_lookup.c: for a BPF filter. A verdict that differs from the list's is an error. */
struct egress_lookup {
    double hit_ns, miss_ns;
};

bool egress_lookup(struct egress_case *c, struct egress_lookup *lookup, GError **error);

/* egress_passes.c: each is one run of the sampling loop. The last has no `sample`. */
struct egress_pass {
    bool (*sample)(struct egress_case *c, double rate, struct sample *sample, GError **error);
    double share; /* of the time that set-up leaves */
    unsigned cpu; /* for cpu_choose(): 0 is the senders' CPU, and 1 is out of their way */
    unsigned most_rounds;
    bool spares; /* it samples the spare labs too */
};

extern const struct egress_pass egress_passes[];

/* egress_findings.c: the findings and the closing sentences, for the cases of `largest` prefixes.
 * The cases of `spares` are labs with no filter, which show how far labs differ. */
void egress_conclude(json_t *result, const json_t *spares, size_t largest);

#define EGRESS_BASELINE "none/0"
#define EGRESS_CONTROL "control/0"
#define EGRESS_SPARE "spare"
