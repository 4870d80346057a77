#include "kernel/testrun.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"

bool testrun_call(int program_fd, struct testrun *run, GError **error)
{
    uint8_t after[4096];
    struct bpf_test_run_opts call;
    int status;

    do {
        if (!interrupt_check(error))
            return false;
        call = (struct bpf_test_run_opts){
            .sz = sizeof(call),
            .data_in = run->data,
            .data_size_in = run->len,
            .data_out = run->watch ? after : NULL,
            .data_size_out = run->watch ? sizeof(after) : 0,
            .repeat = (int)run->repeat,
        };
        status = bpf_prog_test_run_opts(program_fd, &call);
    } while (status == -EINTR);
    if (status != 0)
        return error_errno(error, STATUS_FAILED, status,
                           "BPF_PROG_TEST_RUN failed on a frame of %u bytes", run->len);
    run->verdict = call.retval;
    run->duration = call.duration;
    run->changed =
        run->watch && (call.data_size_out != run->len || memcmp(after, run->data, run->len) != 0);
    return true;
}

static bool clock_call(int program_fd, struct testrun *run, double *ns, GError **error)
{
    int64_t start = clock_ns();
    bool ok = testrun_call(program_fd, run, error);

    *ns = (double)(clock_ns() - start);
    return ok;
}

/* The kernel rounds its figure down to whole ns. The time of a long call less that of a short one
 * has no such step, and must fall within the kernel's: if not, something came between. */
bool testrun_time(int program_fd, struct testrun *run, double *ns, GError **error)
{
    enum {
        SHORT = 2,
        TRIES = 4
    };
    struct testrun brief = {run->data, run->len, SHORT, run->watch};
    double short_ns, long_ns;

    if (run->repeat < 4 * SHORT) {
        bool ok = testrun_call(program_fd, run, error);

        *ns = run->duration;
        return ok;
    }
    for (int tries = 0; tries < TRIES; tries++) {
        if (!clock_call(program_fd, &brief, &short_ns, error) ||
            !clock_call(program_fd, run, &long_ns, error))
            return false;
        *ns = (long_ns - short_ns) / (run->repeat - SHORT);
        double slack = 0.25 + 0.01 * run->duration;

        if (*ns > run->duration - slack && *ns < run->duration + 1 + slack)
            return true;
    }
    *ns = run->duration + 0.5;
    return true;
}
