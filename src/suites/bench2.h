/* Benchmark 2: the programs on a veth device, under a live iperf3 flow. */
#pragma once

#include "measure/measure.h"
#include "suites/workload.h"

struct bench2_options {
    struct measure_budget budget;
    const char *probe; /* a probe's name, or "auto" */
    unsigned mtu;
    bool udp;
    bool profile;
    double pps;
};

/* The result, or NULL on an error. */
json_t *bench2_run(const struct workload *workload, const struct bench2_options *options,
                   GError **error);
