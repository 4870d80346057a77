/* The XDP programs of a run. Each is one case of its result, with a `role` among its params. */
#pragma once

#include "suites/workload.h"

enum role {
    ROLE_LAYOUT,
    ROLE_OBJECT,    /* a user's */
    ROLE_PART,      /* the first ruleset alone */
    ROLE_BASELINE,  /* a program that passes all */
    ROLE_REFERENCE, /* fixed work, the same in every release: it tracks the machine's speed */
    ROLE_CONTROL,   /* a second copy of another case */
};

struct subject {
    enum role role;
    json_t *item;             /* its case; not ok if the host or the layout cannot run it */
    struct program_spec spec; /* load it afresh for each sample */
    struct program *program;  /* one load, for verdicts; NULL unless the case is ok */
    const struct rules *rules; /* whose verdicts it must give; NULL if it is free */
    size_t rule_count;         /* it holds that many of them */
    unsigned hops;             /* that a packet makes if it passes the whole chain */
    const char *hop_finding;   /* "tail_call_ns" or "hop_ns"; NULL if `hops` is 0 */
    bool rewrites;             /* it changes the packet */
};

/* A GPtrArray that owns its subjects. */
GPtrArray *subjects_new(void);

struct subject *subjects_add_baseline(GPtrArray *subjects, json_t *result, const char *name,
                                      GError **error);

/* Adds the layouts, or those of the NULL-ended `defaults`, then the objects. A default layout
 * that cannot be had is a skipped case. So is one asked for by name that this host lacks. */
bool subjects_add_workload(GPtrArray *subjects, json_t *result, const struct workload *workload,
                           const char *const *defaults, GError **error);

/* Adds the case "control": a copy of `merged`, or else of the first layout or object. */
bool subjects_add_control(GPtrArray *subjects, json_t *result, GError **error);

/* The subjects' cases in order, for a measure_plan. */
GPtrArray *subjects_cases(const GPtrArray *subjects);
