/* The passes of benchmark 2. Each takes its samples from a flow that is already running. */
#pragma once

#include "suites/bench2.h"
#include "suites/bench2_live.h"

struct pass {
    const struct bench2_options *options;
    struct measure_budget budget; /* this pass's part */
    json_t *result;
    GPtrArray *subjects;
    struct live *live;
};

/* The main pass: poll times and throughput, with the live flow's probe. */
bool pass_polls(const struct pass *pass, GError **error);

/* These need the probe gone. */
bool pass_run_stats(const struct pass *pass, GError **error);
bool pass_profile(const struct pass *pass, GError **error);

/* Removes XDP for good. */
bool pass_no_xdp(const struct pass *pass, GError **error);

/* Ends the flow, and runs one of its own. */
bool pass_overhead(const struct pass *pass, GError **error);
