#include "testbed/trace.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>

#include "base/asset.h"

/* bpftrace needs both file systems. A mount that fails is either there already, or is something
 * that bpftrace will report. */
static void mount_tracing(void *unused)
{
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0)
        return;
    mount("tracefs", "/sys/kernel/tracing", "tracefs", 0, NULL);
    mount("debugfs", "/sys/kernel/debug", "debugfs", 0, NULL);
}

/* Shortens an error to the last of bpftrace's own, without a harmless one that some always give. */
static void explain(GError **error, const GError *failure)
{
    g_autofree char *text = g_strdup(failure->message);
    char *last = g_strrstr(text, "ERROR: ");
    enum status status = error_status(failure);

    if (!last) {
        error_set(error, status, "%s", text);
    } else if (strstr(last, "RLIMIT_MEMLOCK")) {
        error_set(error, status, "%.*s", (int)strcspn(text, ":"), text);
    } else {
        last += strlen("ERROR: ");
        error_set(error, STATUS_HOST, TRACE_REFUSAL "%.*s", (int)strcspn(last, "\n"), last);
    }
}

char *trace_read_line(struct child *trace, double seconds, GError **error)
{
    g_autoptr(GError) failure = NULL;
    char *line = child_read_line(trace, seconds, &failure);

    if (!line)
        explain(error, failure);
    return line;
}

struct child *trace_start(const char *name, const char *const *parameters, GError **error)
{
    g_autofree char *path = g_strdup_printf("probes/%s.bt", name);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add_many(builder, "bpftrace", "-f", "json", "-B", "line", "-e", asset_text(path),
                            NULL);
    g_strv_builder_addv(builder, (const char **)parameters);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(Child) trace = child_start((const char *const *)argv,
                                         &(struct child_options){.setup = mount_tracing}, error);

    /* What BEGIN prints is delivered only when every probe is attached. */
    while (trace) {
        g_autofree char *line = trace_read_line(trace, TRACE_PATIENCE_SECONDS, error);

        if (!line)
            return NULL;
        if (strstr(line, "\"printf\""))
            break;
    }
    return g_steal_pointer(&trace);
}

json_t *trace_finish(struct child *trace, GError **error)
{
    g_autofree char *output = NULL;

    if (!child_wait(trace, TRACE_PATIENCE_SECONDS, &output, error))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(output, "\n", 0);
    json_t *maps = json_object();

    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) record = json_loads(*line, 0, NULL);

        json_object_update(maps, json_object_get(record, "data"));
    }
    return maps;
}
