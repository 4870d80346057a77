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

/* Keeps the last of bpftrace's errors: the first can be a harmless one about RLIMIT_MEMLOCK. */
static void explain(GError **error, GError *failure)
{
    const char *last = g_strrstr(failure->message, "ERROR: ");

    if (last && !strstr(last, "RLIMIT_MEMLOCK"))
        error_set(error, STATUS_HOST, "bpftrace: %.*s", (int)strcspn(last + 7, "\n"), last + 7);
    else
        g_propagate_error(error, g_error_copy(failure));
}

struct child *trace_start(const char *name, const char *const *parameters, GError **error)
{
    g_autofree char *path = g_strdup_printf("probes/%s.bt", name);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GError) failure = NULL;

    g_strv_builder_add_many(builder, "bpftrace", "-f", "json", "-B", "line", "-e", asset_text(path),
                            NULL);
    g_strv_builder_addv(builder, (const char **)parameters);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(Child) trace = child_start((const char *const *)argv,
                                         &(struct child_options){.setup = mount_tracing}, error);

    /* What BEGIN prints is delivered only when every probe is attached. */
    while (trace) {
        g_autofree char *line = child_read_line(trace, TRACE_PATIENCE_SECONDS, &failure);

        if (!line) {
            explain(error, failure);
            return NULL;
        }
        if (strstr(line, "\"printf\""))
            break;
    }
    return g_steal_pointer(&trace);
}

json_t *trace_finish(struct child *trace, GError **error)
{
    g_autofree char *output = NULL;

    if (child_status(trace) < 0)
        kill(child_pid(trace), SIGINT);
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
