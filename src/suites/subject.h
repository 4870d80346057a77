/* The XDP programs of a run. Each is one case of its result, with a `role` among its params. */
#pragma once

#include "codegen/layout.h"
#include "suites/workload.h"

enum role {
    ROLE_LAYOUT,
    ROLE_OBJECT,    /* a user's */
    ROLE_PART,      /* some of the rules, or all in another order */
    ROLE_BASELINE,  /* a program that passes all */
    ROLE_REFERENCE, /* fixed work, the same in every release: it tracks the machine's speed */
    ROLE_CONTROL,   /* a second copy of another case */
};

struct subject {
    enum role role;
    json_t *item;                /* its case; not ok if the host or the layout cannot run it */
    struct program_spec spec;    /* load it afresh for each sample */
    struct program *program;     /* one load, for verdicts; NULL unless the case is ok */
    const struct rules *rules;   /* whose verdicts it must give; NULL if it is free */
    size_t first_rule, end_rule; /* it holds these of them */
    unsigned hops;               /* that a packet makes if it passes the whole chain */
    const char *hop_finding;     /* "tail_call_ns" or "hop_ns"; NULL if `hops` is 0 */
    bool rewrites;               /* it changes the packet */

    /* For the timer: */
    unsigned loads_per_sample;      /* more than one where loads differ widely; 0 is 1 */
    const struct subject *cut_from; /* an empty chain that is loaded, and cut to `hops` */
};

/* A GPtrArray that owns its subjects. */
GPtrArray *subjects_new(void);

/* Builds and loads the layout. Gives NULL, and leaves a skipped case, if that fails. */
struct subject *subjects_add_layout(GPtrArray *subjects, json_t *result, const char *name,
                                    enum role role, const struct layout *layout,
                                    const struct plan *plan, GError **error);

bool subjects_add_yardstick(GPtrArray *subjects, json_t *result, GError **error);

struct subject *subjects_add_baseline(GPtrArray *subjects, json_t *result, const char *name,
                                      GError **error);

/* Adds the layouts, or those of the NULL-ended `defaults`, then the objects. A layout that the host
 * or a limit rules out is a skipped case, unless that leaves none, or the chain is too long. */
bool subjects_add_workload(GPtrArray *subjects, json_t *result, const struct workload *workload,
                           const char *const *defaults, GError **error);

/* Adds the case "control", a copy of `original`. */
bool subjects_add_copy(GPtrArray *subjects, json_t *result, const struct subject *original,
                       GError **error);

/* The same for `merged`, or else for the first layout or object. */
bool subjects_add_control(GPtrArray *subjects, json_t *result, GError **error);

/* The subjects' cases in order, for a measure_plan. */
GPtrArray *subjects_cases(const GPtrArray *subjects);

/* NULL if there is none of that name, or if its case is not ok. */
struct subject *subjects_find(const GPtrArray *subjects, const char *name);

static inline const char *subject_name(const struct subject *subject)
{
    return json_get_text(subject->item, "name");
}

/* A user's object, or a copy of one: no rule says what it must do. */
static inline bool subject_is_foreign(const struct subject *subject)
{
    return subject->role == ROLE_OBJECT || (subject->role == ROLE_CONTROL && !subject->rules);
}

/* The verdict that the subject's rules give a packet with these matches. */
uint32_t subject_expected(const struct subject *subject, const GArray *matches);
