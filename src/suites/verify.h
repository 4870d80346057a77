/* Prove first, time second: every subject's verdicts against libpcap's. */
#pragma once

#include "packet/source.h"
#include "suites/subject.h"

/* One packet's verdicts. */
struct verdicts {
    uint64_t number; /* from 1, among the packets run; 0 for a generated rule's own frame */
    const struct frame *frame;
    const GArray *matches;       /* as rules_match() gives them; empty without rules */
    const uint32_t *given;       /* the XDP verdict of each subject whose case is ok */
    const struct subject *wrong; /* the first that differs from libpcap, or NULL */
};

typedef void verify_visit(void *data, const struct verdicts *verdicts);

/* Runs the frame of each generated rule, then all frames of the source, through every subject that
 * is ok. Sets `rewrites`, and records the verdicts of users' objects in their params. */
bool verify_each(GPtrArray *subjects, const struct rules *rules, struct source *source,
                 verify_visit *visit, void *data, GError **error);

/* The same, but a mismatch is an error, and `visit`, if not NULL, sees only the source's frames. */
bool verify_run(GPtrArray *subjects, const struct rules *rules, struct source *source,
                verify_visit *visit, void *data, GError **error);

/* Such as "XDP_DROP". */
const char *verdict_name(uint32_t verdict);
