/* BPF_PROG_TEST_RUN, for a program of any type that takes a packet. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct testrun {
    const uint8_t *data;
    uint32_t len;
    uint32_t repeat;
    bool watch; /* set `changed` */

    uint32_t verdict;  /* of the last run */
    uint32_t duration; /* the kernel's figure for one run, rounded down to whole ns */
    bool changed;      /* the packet came back different */
};

/* Runs again if a signal cut it short. */
bool testrun_call(int program_fd, struct testrun *run, GError **error);

/* The time of one run, well below 1 ns, if `repeat` is 8 or more, on one packet. A call during
 * which the thread was stopped or descheduled is made again. */
bool testrun_time(int program_fd, struct testrun *run, double *ns, GError **error);
