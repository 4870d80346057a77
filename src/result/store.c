#include "result/store.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

char *store_text(const json_t *result)
{
    g_autofree char *text = json_dumps(result, JSON_COMPACT | JSON_REAL_PRECISION(7));

    return g_strconcat(text, "\n", NULL);
}

char *store_save(const json_t *result, const char *folder, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%dT%H%M%SZ");
    /* The random part keeps apart the files of runs, hosts and guests that share a folder. */
    g_autofree char *name = g_strdup_printf("%s-%s-%08x.json", json_get_text(result, "benchmark"),
                                            stamp, g_random_int());
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = store_text(result);

    return file_write(path, text, -1, error) ? g_steal_pointer(&path) : NULL;
}

json_t *store_load(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    json_error_t problem;
    gsize size;
    json_t *context, *cases, *findings;
    const char *benchmark;
    int format;

    if (!g_file_get_contents(path, &text, &size, &cause)) {
        error_set(error, STATUS_USAGE, "%s", cause->message);
        return NULL;
    }
    g_autoptr(json_t) result = json_loadb(text, size, 0, &problem);

    if (!result)
        error_set(error, STATUS_USAGE, "%s is damaged or is not JSON: %s", path, problem.text);
    else if (json_unpack(result, "{s:i, s:s}", "format", &format, "benchmark", &benchmark) != 0)
        error_set(error, STATUS_USAGE, "%s is not a dropbench result", path);
    else if (format != RESULT_FORMAT)
        error_set(error, STATUS_USAGE, "%s has format %d, and this dropbench reads up to %d", path,
                  format, RESULT_FORMAT);
    else if (json_unpack(result, "{s:o, s:o, s:o}", "context", &context, "cases", &cases,
                         "findings", &findings) != 0 ||
             !json_is_object(context) || !json_is_array(cases) || !json_is_array(findings))
        error_set(error, STATUS_USAGE, "%s is damaged: it lacks context, cases or findings", path);
    else
        return g_steal_pointer(&result);
    return NULL;
}
