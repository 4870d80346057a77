#include "kernel/counters.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sys/syscall.h>

#include "base/fd.h"

const struct counter_event counter_events[COUNTERS] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"branch_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
};

struct counters {
    int fds[COUNTERS];
};

struct counters *counters_open(const struct counter_event events[COUNTERS], GError **error)
{
    struct counters *counters = g_memdup2(&(struct counters){{-1, -1, -1}}, sizeof(*counters));

    for (int i = 0; counters && i < COUNTERS; i++) {
        /* Pinned, an event counts all the time or stops giving counts: it is never scaled. */
        struct perf_event_attr attributes = {events[i].type, sizeof(attributes), events[i].config,
                                             .pinned = 1};

        counters->fds[i] =
            (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
        if (counters->fds[i] < 0) {
            error_errno(error, STATUS_HOST, errno, "this CPU offers no counter of %s",
                        events[i].metric);
            g_clear_pointer(&counters, counters_free);
        }
    }
    return counters;
}

void counters_read(const struct counters *counters, double counts[COUNTERS])
{
    for (int i = 0; i < COUNTERS; i++) {
        uint64_t count;

        counts[i] =
            read(counters->fds[i], &count, sizeof(count)) == sizeof(count) ? (double)count : NAN;
    }
}

void counters_free(struct counters *counters)
{
    for (int i = 0; i < COUNTERS; i++)
        fd_close(&counters->fds[i]);
    g_free(counters);
}
