/* A result's host, inputs and cases in words. Any JSON shape is safe here. */
#pragma once

#include "result/result.h"

#define EMULATED_NOTICE "Emulated CPU: these timings check behaviour, and are unfit for comparison."

bool describe_is(const json_t *result, const char *benchmark);
bool describe_emulated(const json_t *result);

/* A member of the result's `context`, or "". */
const char *describe_context(const json_t *result, const char *key);

/* A member of its `inputs`, or NaN. */
double describe_input(const json_t *result, const char *key);

/* Any JSON value as a few words. */
char *describe_value(const json_t *value);

/* The host, kernel and boot options: what a history shares, beside its benchmark and title. */
char *describe_machine(const json_t *result);

/* The CPU and the settings that bear on speed. */
char *describe_hardware(const json_t *result);

/* The rounds, the probe and the inputs that the title leaves out. */
char *describe_run(const json_t *result);

/* NULL if the result does not say. */
GDateTime *describe_started(const json_t *result);

/* "2026-01-31 02:00 UTC" */
char *describe_time(const json_t *result);

bool describe_has_role(const json_t *item, const char *role);

/* The unfinished cases, as an object from "skipped: REASON" to the names that share it. */
json_t *describe_missing(const json_t *result);

/* The case's metric, or NULL. */
const json_t *describe_metric(const json_t *item, const char *name);

/* The metric that stands for the whole benchmark. */
const char *describe_main_metric(const json_t *result);

/* Whether the finding is the cost of one tail call or other hop. */
bool describe_is_hop(const json_t *finding);

/* Whether the case is there only to check or correct the others. */
bool describe_is_reference(const json_t *item);

/* A finding's estimate, with the standard error that its interval implies. */
struct estimate describe_finding(const json_t *result, const json_t *finding);

/* Where a case of `chain` or `egress` lies in its sweep. */
struct sweep_point {
    const char *series; /* the layout or filter; NULL if the case is in no sweep */
    double size;        /* the chain's length, or the number of prefixes */
    bool chain;
};

struct sweep_point describe_sweep(const json_t *item);
