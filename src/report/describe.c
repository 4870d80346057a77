#include "report/describe.h"

#include <math.h>
#include <string.h>

#include "report/text.h"

bool describe_is(const json_t *result, const char *benchmark)
{
    return strcmp(json_get_text(result, "benchmark"), benchmark) == 0;
}

double describe_input(const json_t *result, const char *key)
{
    return json_get_number(json_object_get(result, "inputs"), key);
}

bool describe_emulated(const json_t *result)
{
    return json_is_true(json_object_get(json_object_get(result, "context"), "emulated"));
}

const char *describe_context(const json_t *result, const char *key)
{
    return json_get_text(json_object_get(result, "context"), key);
}

char *describe_value(const json_t *value)
{
    if (!value || json_is_null(value))
        return g_strdup("none");
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (json_is_string(value))
        return text_shorten(*json_string_value(value) ? json_string_value(value) : "none", 72);
    g_autofree char *text =
        json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(7));

    return text_shorten(text ? text : "?", 72);
}

char *describe_machine(const json_t *result)
{
    GString *text = g_string_new(describe_context(result, "host"));
    g_autofree char *kernel = g_strconcat("Linux ", describe_context(result, "kernel"), NULL);

    text_join(text, ", ", kernel);
    text_join(text, " ", describe_context(result, "boot_options"));
    text_join(text, ", ", describe_emulated(result) ? "emulated" : "");
    return g_string_free(text, false);
}

/* The format's %s is the member, if there is one. */
G_GNUC_PRINTF(4, 0)
static void add(GString *text, const json_t *object, const char *key, const char *format)
{
    const json_t *value = json_object_get(object, key);

    if (!value || json_is_null(value))
        return;
    g_autofree char *word = describe_value(value);

    g_string_append(text, text->len ? ", " : "");
    g_string_append_printf(text, format, word);
}

char *describe_hardware(const json_t *result)
{
    const json_t *context = json_object_get(result, "context");
    const json_t *retpolines = json_object_get(context, "retpolines");
    GString *text = g_string_new(NULL);

    add(text, context, "cpu", "%s");
    add(text, context, "cpus", "%s CPUs");
    text_join(text, ", ", json_is_string(json_object_get(context, "hypervisor")) ? "virtual" : "");
    if (retpolines)
        text_join(text, ", ", json_is_true(retpolines) ? "retpolines on" : "retpolines off");
    add(text, context, "governor", "governor %s");
    if (strcmp(describe_context(result, "jit_harden"), "0") != 0)
        add(text, context, "jit_harden", "JIT hardening %s");
    return g_string_free(text, false);
}

char *describe_run(const json_t *result)
{
    static const char *const endings[][2] = {{"tight", "until the intervals were tight"},
                                             {"time", "until the time was up"},
                                             {"interrupted", "interrupted"}};
    const json_t *inputs = json_object_get(result, "inputs");
    double seconds = json_get_number(result, "seconds");
    GString *text = g_string_new(NULL);

    add(text, result, "rounds", json_get_number(result, "rounds") == 1 ? "%s round" : "%s rounds");
    if (text->len && isfinite(seconds))
        g_string_append_printf(text, " in %.1f s", seconds);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (strcmp(json_get_text(result, "stopped"), endings[i][0]) == 0)
            text_join(text, ", ", endings[i][1]);
    }
    add(text, inputs, "total_rules", "rules: %s");
    add(text, inputs, "packets", "packets: %s");
    add(text, inputs, "traffic", "traffic: %s");
    add(text, inputs, "protocol", "protocol: %s");
    add(text, json_object_get(result, "context"), "probe", "probe: %s");
    return g_string_free(text, false);
}

GDateTime *describe_started(const json_t *result)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();

    return g_date_time_new_from_iso8601(json_get_text(result, "started"), utc);
}

char *describe_time(const json_t *result)
{
    g_autoptr(GDateTime) time = describe_started(result);

    return time ? g_date_time_format(time, "%F %R %Z") : g_strdup("undated");
}

bool describe_has_role(const json_t *item, const char *role)
{
    return strcmp(json_get_text(json_object_get(item, "params"), "role"), role) == 0;
}

json_t *describe_missing(const json_t *result)
{
    json_t *groups = json_object(), *item, *group;
    const char *key;
    size_t i;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        if (result_case_ok(item))
            continue;
        g_autofree char *why =
            g_strconcat(json_get_text(item, "status"), ": ", json_get_text(item, "reason"), NULL);

        if (!json_object_get(groups, why))
            json_object_set_new(groups, why, json_array());
        json_array_append(json_object_get(groups, why), item);
    }
    json_object_foreach(groups, key, group) {
        g_autoptr(GString) names = g_string_new(NULL);

        json_array_foreach(group, i, item)
            text_join(names, ", ", json_get_text(item, "name"));
        json_object_set_new(groups, key, json_text(names->str));
    }
    return groups;
}

const json_t *describe_metric(const json_t *item, const char *name)
{
    return result_case_ok(item) ? json_object_get(json_object_get(item, "metrics"), name) : NULL;
}

const char *describe_main_metric(const json_t *result)
{
    return describe_is(result, "egress") ? "packets_per_second" : "ns_per_packet";
}

bool describe_is_hop(const json_t *finding)
{
    const char *name = json_get_text(finding, "name");

    return strcmp(name, "tail_call_ns") == 0 || strcmp(name, "hop_ns") == 0;
}

bool describe_is_reference(const json_t *item)
{
    return describe_has_role(item, "baseline") || describe_has_role(item, "reference") ||
           describe_has_role(item, "control");
}

struct estimate describe_finding(const json_t *result, const json_t *finding)
{
    struct estimate estimate = result_estimate(finding);

    /* The file does not say whether the interval is over rounds or over 8 blocks of them. */
    estimate.freedom = fmax(fmin(json_get_number(result, "rounds") - 1, 7), 1);
    estimate.error =
        (estimate.high - estimate.low) / 2 / stats_student(0, 1, estimate.freedom).high;
    return estimate;
}

struct sweep_point describe_sweep(const json_t *item)
{
    const json_t *params = json_object_get(item, "params");
    bool chain = json_object_get(params, "length");
    struct sweep_point point = {json_get_text(params, chain ? "layout" : "filter"),
                                json_get_number(params, chain ? "length" : "prefixes"), chain};

    if (!*point.series || !isfinite(point.size))
        point.series = NULL;
    else if (describe_has_role(item, "control"))
        point.series = chain ? NULL : "control";
    return point;
}
