/* Prove first, time second: every subject's verdicts against libpcap's. */
#pragma once

#include "packet/source.h"
#include "suites/subject.h"

/* One packet's verdicts. */
struct verdicts {
    uint64_t number; /* from 1, among the packets run */
    const struct frame *frame;
    const GArray *matches; /* as rules_match() gives them; empty without rules */
    const uint32_t *given; /* the XDP verdict of each subject whose case is ok */
};

/* Runs the frame of each generated rule and all frames of the source through every subject that
 * is ok, and sets `rewrites`. A mismatch is an error. `visit` sees the source's frames; it and
 * `source` may be NULL. */
bool verify_run(GPtrArray *subjects, const struct rules *rules, struct source *source,
                void (*visit)(void *data, const struct verdicts *verdicts), void *data,
                GError **error);
