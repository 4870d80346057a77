/* Benchmark 1: BPF_PROG_TEST_RUN over attack packets. */
#pragma once

#include "measure/measure.h"
#include "suites/workload.h"

struct bench1_options {
    struct measure_budget budget;
    bool stream, breakdown;
    uint32_t repeat; /* 0: calibrated */
    size_t packets;  /* 0: as many as the traffic mode needs */
    uint32_t seed;   /* of the sample of packets */
    double pps;
};

json_t *bench1_run(const struct workload *workload, const struct bench1_options *options,
                   GError **error);
