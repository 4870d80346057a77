#include "suites/workload.h"

#include "kernel/fill.h"

void workload_clear(struct workload *workload)
{
    g_clear_pointer(&workload->rules, rules_free);
    g_clear_pointer(&workload->fill, fill_free);
    json_decref(workload->inputs);
    g_free(workload->title);
    g_strfreev(workload->layouts);
    g_strfreev(workload->objects);
    g_strfreev(workload->captures);
}

json_t *workload_new_result(const struct workload *workload, const char *benchmark,
                            const char *detail)
{
    g_autofree char *title = g_strjoin(", ", workload->title, detail, NULL);
    json_t *result = result_new(benchmark, title);

    json_object_update(json_object_get(result, "inputs"), workload->inputs);
    return result;
}

struct source *workload_open(const struct workload *workload, GError **error)
{
    return workload->captures ? source_open((const char *const *)workload->captures, error)
                              : source_synthetic();
}
