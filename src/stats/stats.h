/* Intervals, tests and quantiles. Samples are given in the order they were taken. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct estimate {
    double value;
    double low, high; /* 95% interval; NaN with fewer than two samples */
    double p;         /* two-sided, against a true value of zero */
    double error;     /* standard error */
    double freedom;   /* degrees of freedom of `error` */
};

/* Student's interval and test from an estimate and its standard error. */
struct estimate stats_student(double value, double error, double freedom);

/* The mean of independent samples. On paired differences this is the paired t-test. */
struct estimate stats_mean_independent(const double *samples, size_t count);

/* The mean of a series whose noise may drift: the wider of the plain interval and the interval
 * over the means of consecutive blocks. */
struct estimate stats_mean(const double *samples, size_t count);

/* The mean of the samples up to `limit`: those beyond it were disturbed. NaN if there are none. */
double stats_mean_up_to(const double *samples, size_t count, double limit);

/* `after` less `before`, for two independent estimates: Welch's test. */
struct estimate stats_difference(struct estimate before, struct estimate after);

/* Whether the interval leaves out zero. */
bool stats_resolved(struct estimate estimate);

/* With linear interpolation. Sorts `samples`. */
double stats_quantile(double *samples, size_t count, double fraction);

double stats_deviation(const double *samples, size_t count);

/* Replaces p-values by their Holm-adjusted values, for `count` tests read together. */
void stats_holm(double *p, size_t count);
