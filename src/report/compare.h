/* What changed between runs, and whether the program or the machine changed it. */
#pragma once

#include "report/quantity.h"

/* Half of what a ruleset 20% longer adds, and above what unchanged runs differ by. */
#define COMPARE_THRESHOLD 0.10

enum verdict {
    VERDICT_UNCHANGED, /* not significant */
    VERDICT_CHANGED,   /* significant, but small or of a figure that is not judged */
    VERDICT_BETTER,
    VERDICT_REGRESSION,
};

/* One figure of one case in both runs. */
struct change {
    const char *name;
    struct quantity quantity;
    struct estimate old, new;
    double measured; /* new over old, less 1; NaN if old is not clearly above zero */
    double net;      /* the same without the machine's drift */
    double amount;   /* new less old without the drift, in the file's unit */
    double p;        /* of `amount`, Holm-adjusted */
    bool judged;     /* whether it can be a regression */
    bool reference;  /* whether its case is there to check the others */
    enum verdict verdict;
};

struct pair {
    const json_t *old, *new;
    GArray *changes;       /* of struct change, with those of a quantity together */
    GPtrArray *notes;      /* what differs in context, inputs and cases */
    const char *reference; /* the case that measures drift, or NULL */
    double drift;          /* how much longer it took in the new run, as a fraction */
    bool drift_resolved;
};

typedef struct comparison {
    double threshold;
    bool raw; /* leave the drift in */
    GArray *pairs;
    guint judged, regressions, improvements;
} Comparison;

Comparison *compare_new(double threshold, bool raw);
void compare_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, compare_free)

/* Matches two results' cases by name. Both must outlive the comparison. */
void compare_add(Comparison *comparison, const json_t *old, const json_t *new);

/* Gives the verdicts, once every pair is added: all are corrected for their number together. */
void compare_judge(Comparison *comparison);
