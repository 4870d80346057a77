/* The one sampling loop. A round takes one sample of each case, in a seeded random order. */
#pragma once

#include <stdint.h>

#include "result/result.h"

/* One case's values in one round. A round joins the result only when it is whole, so the nth
 * samples of any two cases are a pair. */
struct sample;

/* `metric` must outlive the run. A round that leaves a metric out gets NaN for it. */
void sample_put(struct sample *sample, const char *metric, double value);

struct measure_budget {
    double seconds;
    unsigned rounds; /* exactly this many whatever the time, if not 0 */
    uint32_t seed;
};

struct measure_plan {
    struct measure_budget budget;
    unsigned least_rounds; /* it is never called tight before this many */
    json_t *result;
    GPtrArray *cases; /* of `result`; those that are not ok are passed over */
    void *suite;

    /* An error ends the run. To end only its own case, call result_fail_case() and return true. */
    bool (*sample)(void *suite, size_t index, struct sample *sample, GError **error);

    /* Whether the intervals are tight enough to stop. May be NULL. */
    bool (*tight)(void *suite);
};

/* Takes at least three rounds unless fewer are asked for, records `rounds`, `seconds` and `stopped`
 * in the result, and warns there of what spoiled the run. After two whole rounds an interrupt is
 * no error: `stopped` is then "interrupted". A second run on one result, with other metrics,
 * adds to `seconds` and keeps the first run's `rounds`. */
bool measure_run(const struct measure_plan *plan, GError **error);
