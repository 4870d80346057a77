#pragma once

#include <stdint.h>
#include <time.h>

/* The clock that BPF_PROG_TEST_RUN reads too. */
static inline int64_t clock_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline double clock_seconds(void)
{
    return (double)clock_ns() / 1e9;
}
