/* The CPU's event counters, for this thread. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum {
    COUNTERS = 3
};

struct counter_event {
    const char *metric;
    uint32_t type;
    uint64_t config;
};

/* Cycles, instructions and branch misses. */
extern const struct counter_event counter_events[COUNTERS];

struct counters;

/* STATUS_HOST if the CPU does not offer them all. */
struct counters *counters_open(const struct counter_event events[COUNTERS], GError **error);

/* The counts so far; NaN if the kernel has taken the counters away. */
void counters_read(const struct counters *counters, double counts[COUNTERS]);

void counters_free(struct counters *counters);
