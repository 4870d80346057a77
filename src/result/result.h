/* A result is its JSON tree, laid out in docs/results.md. Cases are borrowed from their result.
 * A series is a GArray of doubles, one for each round. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "stats/stats.h"

enum {
    RESULT_FORMAT = 1
};

/* With this host's context and no cases. `title` names the inputs: runs that share a benchmark,
 * a title, a host and a kernel form one history. */
json_t *result_new(const char *benchmark, const char *title);

/* These take over `value`. */
void result_set_context(json_t *result, const char *key, json_t *value);
void result_set_input(json_t *result, const char *key, json_t *value);
void result_set_param(json_t *item, const char *key, json_t *value);

/* What may have spoiled the run. */
void result_warn(json_t *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a plain sentence to those that close the table. The last one is the headline. */
void result_say(json_t *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

json_t *result_add_case(json_t *result, const char *name);
json_t *result_find_case(const json_t *result, const char *name);

/* Both remove the case's metrics: a case that did not finish has no figure. */
void result_skip_case(json_t *item, const char *reason);
void result_fail_case(json_t *item, const char *reason);

/* False for NULL too. */
bool result_case_ok(const json_t *item);

/* Adds one round's value. NaN stands for a round without one, and is saved as null. */
void result_add_sample(json_t *item, const char *metric, double value);

/* Empty if the case is NULL or has no such metric. */
GArray *result_series(const json_t *item, const char *metric);

/* (item - baseline) * scale, round by round. */
GArray *result_paired(const json_t *item, const json_t *baseline, const char *metric, double scale);

/* The mean of a series' rounds that have a value. */
struct estimate result_mean(const GArray *series);

/* Sets a metric that is derived from others. */
void result_set_series(json_t *item, const char *metric, const GArray *series);

/* Gives each metric of each case its estimate and interval. */
void result_summarise(json_t *result);

/* Adds the finding, or replaces the one of that name and case. An empty series adds nothing. */
struct estimate result_set_finding(json_t *result, const char *name, const char *case_name,
                                   const GArray *series);

/* The first finding of that name, for any case if `case_name` is NULL. */
json_t *result_find_finding(const json_t *result, const char *name, const char *case_name);

/* The saved estimate and interval of a metric or a finding; NaN where absent. */
struct estimate result_estimate(const json_t *figure);

/* Records mean, sd, min, p5, p25, median, p75, p95, p99, max and count under the case's
 * `distributions`. Sorts `values`. */
void result_set_distribution(json_t *item, const char *name, GArray *values);
