/* Times subjects with BPF_PROG_TEST_RUN: the sampler of benchmark 1 and of `chain`. */
#pragma once

#include "kernel/counters.h"
#include "measure/measure.h"
#include "suites/reservoir.h"
#include "suites/subject.h"

struct timing {
    struct measure_budget budget;
    json_t *result;
    GPtrArray *subjects; /* the first is the empty program */
    GPtrArray *packets;  /* struct timed_packet */
    const struct rules *rules;
    bool stream;                        /* each packet once, in order */
    uint32_t repeat;                    /* 0: calibrated */
    const struct counter_event *events; /* to count as well, if the host can; may be NULL */

    /* Sets the findings from the metrics so far, and tells whether they are tight enough. */
    bool (*analyse)(void *data);
    void *data;

    bool all_packets; /* repeat every packet on every load, not a few in turn */
};

/* Takes the samples, each on a fresh load, and gives the cases their metrics and distributions. */
bool timer_run(const struct timing *timing, GError **error);
