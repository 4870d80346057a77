/* Runs frames through layouts in the real kernel, against libpcap. */
#pragma once

#include "rules/rules.h"

struct agreement {
    uint64_t verdicts, drops;
    char *problem; /* the first mismatch or refusal, or NULL */
};

/* Adds to `agreement`. `frames` holds GBytes; `names` is a NULL-ended list of layouts. */
void oracle_compare(const struct rules *rules, const GPtrArray *frames, const char *const *names,
                    struct agreement *agreement);
