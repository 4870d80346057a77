#include "testbed/profile.h"

#include <string.h>

#include "testbed/trace.h"

static bool matches(const char *frame, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (g_pattern_match_simple(*patterns, frame))
            return true;
    return false;
}

/* bpftrace gives a "function+offset" a line, innermost first. Notes the filter's frames. */
static char *fold_stack(const char *stack, const char *const *patterns, json_t *filter_frames,
                        bool *in_filter)
{
    g_autofree char *text = g_strcompress(stack); /* some releases escape it twice */
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    GString *folded = g_string_new(NULL);

    for (guint i = g_strv_length(lines); i-- > 0;) {
        char *name = g_strstrip(lines[i]);

        name[strcspn(name, "+ ;")] = '\0';
        if (!*name)
            continue;
        const char *frame = g_ascii_isdigit(*name) ? "[unknown]" : name;

        g_string_append_printf(folded, "%s%s", folded->len ? ";" : "", frame);
        if (matches(frame, patterns)) {
            json_object_set_new(filter_frames, frame, json_true());
            *in_filter = true;
        }
    }
    if (!folded->len)
        g_string_append(folded, "[user]");
    return g_string_free(folded, false);
}

json_t *profile_fold(const json_t *counts, const char *const *patterns)
{
    g_autoptr(json_t) seen = json_object();
    json_t *stacks = json_object(), *frames = json_array(), *value;
    json_int_t total = 0, filter = 0;
    const char *key;

    json_object_foreach((json_t *)counts, key, value) {
        bool in_filter = false;
        g_autofree char *stack = fold_stack(key, patterns, seen, &in_filter);
        json_int_t count = json_integer_value(value);
        json_int_t earlier = json_integer_value(json_object_get(stacks, stack));

        json_object_set_new(stacks, stack, json_integer(earlier + count));
        total += count;
        filter += in_filter ? count : 0;
    }
    json_object_foreach(seen, key, value)
        json_array_append_new(frames, json_string(key));
    return json_pack("{sososf}", "stacks", stacks, "filter_frames", frames, "filter_share",
                     (double)filter / (double)MAX(total, 1));
}

json_t *profile_take(int cpu, double seconds, const char *const *patterns, GError **error)
{
    g_autofree char *number = g_strdup_printf("%d", cpu);
    g_autofree char *time = g_strdup_printf("%.0f", 1000 * seconds);
    g_autoptr(Child) trace = trace_start("profile", (const char *[]){number, time, NULL}, error);

    if (!trace)
        return NULL;
    g_autoptr(json_t) maps = trace_finish(trace, error);
    const json_t *counts = json_object_get(maps, "@stacks");

    if (maps && !counts)
        error_set(error, STATUS_HOST, "bpftrace took no stack sample on CPU %d", cpu);
    return counts ? profile_fold(counts, patterns) : NULL;
}
