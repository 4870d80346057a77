#include "stats/stats.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    BLOCKS = 8
};

struct estimate stats_student(double value, double error, double freedom)
{
    struct estimate estimate = {value, NAN, NAN, NAN, error, freedom};

    if (error == 0) {
        estimate.low = estimate.high = value;
        estimate.p = value == 0;
    } else if (freedom >= 1 && isfinite(freedom) && isfinite(error) && isfinite(value)) {
        double half = gsl_cdf_tdist_Pinv(0.975, freedom) * error;

        estimate.low = value - half;
        estimate.high = value + half;
        estimate.p = 2 * gsl_cdf_tdist_Q(fabs(value / error), freedom);
    }
    return estimate;
}

double stats_deviation(const double *samples, size_t count)
{
    return count > 1 ? gsl_stats_sd(samples, 1, count) : NAN;
}

struct estimate stats_mean_independent(const double *samples, size_t count)
{
    return stats_student(count ? gsl_stats_mean(samples, 1, count) : NAN,
                         stats_deviation(samples, count) / sqrt((double)count), (double)count - 1);
}

struct estimate stats_mean(const double *samples, size_t count)
{
    struct estimate plain = stats_mean_independent(samples, count);
    double means[BLOCKS];

    if (count < 2 * BLOCKS)
        return plain;
    for (size_t i = 0; i < BLOCKS; i++) {
        size_t start = count * i / BLOCKS, end = count * (i + 1) / BLOCKS;

        means[i] = gsl_stats_mean(samples + start, 1, end - start);
    }
    struct estimate blocked =
        stats_student(plain.value, stats_deviation(means, BLOCKS) / sqrt(BLOCKS), BLOCKS - 1);

    return blocked.high > plain.high ? blocked : plain;
}

double stats_mean_up_to(const double *samples, size_t count, double limit)
{
    double sum = 0, kept = 0;

    for (size_t i = 0; i < count; i++) {
        sum += samples[i] <= limit ? samples[i] : 0;
        kept += samples[i] <= limit;
    }
    return kept ? sum / kept : NAN;
}

struct estimate stats_difference(struct estimate before, struct estimate after)
{
    double a = before.error * before.error, b = after.error * after.error;
    double freedom = (a + b) * (a + b) / (a * a / before.freedom + b * b / after.freedom);

    return stats_student(after.value - before.value, sqrt(a + b), freedom);
}

bool stats_resolved(struct estimate estimate)
{
    return estimate.low > 0 || estimate.high < 0;
}

double stats_quantile(double *samples, size_t count, double fraction)
{
    if (!count)
        return NAN;
    gsl_sort(samples, 1, count);
    return gsl_stats_quantile_from_sorted_data(samples, 1, count, fraction);
}

void stats_holm(double *p, size_t count)
{
    g_autofree size_t *order = g_new(size_t, count + 1);
    double highest = 0;

    gsl_sort_index(order, p, 1, count);
    for (size_t i = 0; i < count; i++) {
        highest = fmax(highest, fmin(1, p[order[i]] * (double)(count - i)));
        p[order[i]] = highest;
    }
}
