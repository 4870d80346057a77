/* What can spoil a run: other work, stolen time, frequency scaling and JIT hardening. */
#pragma once

#include "result/result.h"

/* In clock ticks, over all CPUs. */
struct noise {
    double total, busy, stolen;
    double own; /* this process and those that it started */
    double cpus;
};

struct noise noise_read(void);

/* Records the shares of other work and of stolen time between two readings in the context, and
 * warns of them and of the context's settings. */
void noise_report(json_t *result, const struct noise *before, const struct noise *after);
