#include "result/result.h"

#include <math.h>
#include <string.h>

#include "result/context.h"

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *member(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *result_new(const char *benchmark, const char *title)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *started = g_date_time_format(now, "%FT%T.%fZ");

    return json_pack("{s:i, s:s, s:o, s:s, s:o, s:{}, s:[], s:[], s:[], s:[]}", "format",
                     RESULT_FORMAT, "benchmark", benchmark, "title", json_text(title), "started",
                     started, "context", context_read(), "inputs", "cases", "findings", "warnings",
                     "summary");
}

void result_set_context(json_t *result, const char *key, json_t *value)
{
    json_object_set_new(member(result, "context"), key, value);
}

void result_set_input(json_t *result, const char *key, json_t *value)
{
    json_object_set_new(member(result, "inputs"), key, value);
}

void result_set_param(json_t *item, const char *key, json_t *value)
{
    json_object_set_new(member(item, "params"), key, value);
}

G_GNUC_PRINTF(2, 0) static void append_once(json_t *lines, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);
    g_autoptr(json_t) line = json_text(text);

    for (size_t i = 0; i < json_array_size(lines); i++) {
        if (json_equal(json_array_get(lines, i), line))
            return;
    }
    json_array_append(lines, line);
}

void result_warn(json_t *result, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    append_once(json_object_get(result, "warnings"), format, args);
    va_end(args);
}

void result_say(json_t *result, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    append_once(json_object_get(result, "summary"), format, args);
    va_end(args);
}

json_t *result_add_case(json_t *result, const char *name)
{
    json_t *item = json_pack("{s:o, s:s, s:{}, s:{}}", "name", json_text(name), "status", "ok",
                             "params", "metrics");

    json_array_append_new(json_object_get(result, "cases"), item);
    return item;
}

json_t *result_find_case(const json_t *result, const char *name)
{
    size_t i;
    json_t *item;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        if (strcmp(json_get_text(item, "name"), name) == 0)
            return item;
    }
    return NULL;
}

static void end_case(json_t *item, const char *status, const char *reason)
{
    json_object_set_new(item, "status", json_string(status));
    json_object_set_new(item, "reason", json_text(reason));
    json_object_clear(json_object_get(item, "metrics"));
}

void result_skip_case(json_t *item, const char *reason)
{
    end_case(item, "skipped", reason);
}

void result_fail_case(json_t *item, const char *reason)
{
    end_case(item, "failed", reason);
}

bool result_case_ok(const json_t *item)
{
    return strcmp(json_get_text(item, "status"), "ok") == 0;
}

void result_add_sample(json_t *item, const char *metric, double value)
{
    json_t *figure = member(member(item, "metrics"), metric);

    if (!json_object_get(figure, "samples"))
        json_object_set_new(figure, "samples", json_array());
    json_array_append_new(json_object_get(figure, "samples"), number(value));
}

GArray *result_series(const json_t *item, const char *metric)
{
    const json_t *figure = json_object_get(json_object_get(item, "metrics"), metric);
    GArray *series = g_array_new(false, false, sizeof(double));
    size_t i;
    json_t *sample;

    json_array_foreach(json_object_get(figure, "samples"), i, sample) {
        double value = json_is_number(sample) ? json_number_value(sample) : NAN;

        g_array_append_val(series, value);
    }
    return series;
}

GArray *result_paired(const json_t *item, const json_t *baseline, const char *metric, double scale)
{
    GArray *series = result_series(item, metric);
    g_autoptr(GArray) base = result_series(baseline, metric);

    g_array_set_size(series, MIN(series->len, base->len));
    for (guint i = 0; i < series->len; i++) {
        double *value = &g_array_index(series, double, i);

        *value = (*value - g_array_index(base, double, i)) * scale;
    }
    return series;
}

struct estimate result_mean(const GArray *series)
{
    g_autofree double *values = g_new(double, series->len + 1);
    size_t count = 0;

    for (guint i = 0; i < series->len; i++) {
        if (isfinite(g_array_index(series, double, i)))
            values[count++] = g_array_index(series, double, i);
    }
    return stats_mean(values, count);
}

void result_set_series(json_t *item, const char *metric, const GArray *series)
{
    json_object_del(json_object_get(item, "metrics"), metric);
    for (guint i = 0; i < series->len; i++)
        result_add_sample(item, metric, g_array_index(series, double, i));
}

static void put_estimate(json_t *figure, struct estimate estimate)
{
    json_object_set_new(figure, "estimate", number(estimate.value));
    json_object_set_new(figure, "low", number(estimate.low));
    json_object_set_new(figure, "high", number(estimate.high));
}

void result_summarise(json_t *result)
{
    size_t i;
    json_t *item, *figure;
    const char *metric;
    void *next;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        json_t *metrics = json_object_get(item, "metrics");

        json_object_foreach_safe(metrics, next, metric, figure)
        {
            g_autoptr(GArray) series = result_series(item, metric);
            struct estimate mean = result_mean(series);

            if (isnan(mean.value))
                json_object_del(metrics, metric);
            else
                put_estimate(figure, mean);
        }
    }
}

json_t *result_find_finding(const json_t *result, const char *name, const char *case_name)
{
    size_t i;
    json_t *finding;

    json_array_foreach(json_object_get(result, "findings"), i, finding) {
        if (strcmp(json_get_text(finding, "name"), name) == 0 &&
            (!case_name || strcmp(json_get_text(finding, "case"), case_name) == 0))
            return finding;
    }
    return NULL;
}

struct estimate result_set_finding(json_t *result, const char *name, const char *case_name,
                                   const GArray *series)
{
    struct estimate mean = result_mean(series);
    json_t *finding = result_find_finding(result, name, case_name);

    if (isnan(mean.value))
        return mean;
    if (!finding) {
        finding = json_pack("{s:s, s:o}", "name", name, "case", json_text(case_name));
        json_array_append_new(json_object_get(result, "findings"), finding);
    }
    put_estimate(finding, mean);
    json_object_set_new(finding, "p", number(mean.p));
    json_object_set_new(finding, "resolved", json_boolean(stats_resolved(mean)));
    return mean;
}

struct estimate result_estimate(const json_t *figure)
{
    return (struct estimate){json_get_number(figure, "estimate"),
                             json_get_number(figure, "low"),
                             json_get_number(figure, "high"),
                             json_get_number(figure, "p"),
                             NAN,
                             NAN};
}

void result_set_distribution(json_t *item, const char *name, GArray *values)
{
    static const struct {
        const char *key;
        double fraction;
    } points[] = {{"min", 0},    {"p5", 0.05},  {"p25", 0.25}, {"median", 0.5},
                  {"p75", 0.75}, {"p95", 0.95}, {"p99", 0.99}, {"max", 1}};
    double *data = (double *)values->data;

    if (!values->len)
        return;
    json_t *summary = json_pack("{s:i, s:o, s:o}", "count", (int)values->len, "mean",
                                number(stats_mean_independent(data, values->len).value), "sd",
                                number(stats_deviation(data, values->len)));

    for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
        json_object_set_new(summary, points[i].key,
                            number(stats_quantile(data, values->len, points[i].fraction)));
    json_object_set_new(member(item, "distributions"), name, summary);
}
