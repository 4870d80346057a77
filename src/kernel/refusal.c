#include "kernel/refusal.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

static char heard[8192]; /* the end of the warnings so far */

G_GNUC_PRINTF(2, 0)
static int hear(enum libbpf_print_level level, const char *format, va_list args)
{
    if (level == LIBBPF_DEBUG)
        return 0;
    g_autofree char *text = g_strdup_vprintf(format, args);

    log_print(LOG_DEBUG, "%s", text);
    if (level == LIBBPF_WARN) {
        g_autofree char *all = g_strconcat(heard, text, NULL);
        size_t length = strlen(all);

        g_strlcpy(heard, all + (length < sizeof(heard) ? 0 : length + 1 - sizeof(heard)),
                  sizeof(heard));
    }
    return 0;
}

void refusal_listen(void)
{
    heard[0] = '\0';
    libbpf_set_print(hear);
}

/* The verifier's last two lines if it spoke, or else libbpf's first. */
static char *find_cause(void)
{
    g_auto(GStrv) lines = g_strsplit(heard, "\n", -1);
    const char *before = "", *cause = lines[0] ? lines[0] : "";

    for (char **line = lines; strstr(heard, "-- END PROG LOAD LOG") && *line; line++) {
        if (g_str_has_prefix(*line, "processed ") || g_str_has_prefix(*line, "-- END PROG"))
            break;
        before = g_ascii_isdigit(*cause) ? "" : cause; /* not an instruction */
        cause = *line;
    }
    g_autofree char *both = g_strjoin(*before ? "; " : "", before, cause, NULL);

    return g_strescape(both, "\"");
}

bool refusal_explain(const char *name, int errnum, GError **error)
{
    static const struct {
        const char *sign, *limit;
    } limits[] = {
        {"program is too large", "the verifier's limit of 1,000,000 instructions"},
        {"jumps is too complex", "the verifier's limit of 8,192 pending branches"},
        {"cannot be patched", "the limit of 32,767 instructions for a jump"},
    };
    g_autofree char *cause = find_cause();

    errnum = abs(errnum);
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (strstr(heard, limits[i].sign))
            return error_set(error, STATUS_USAGE, "%s is past %s", name, limits[i].limit);
    }
    if (errnum == E2BIG && strstr(heard, ".rodata"))
        return error_set(error, STATUS_HOST, "%s has over 4 MB of tables, which needs Linux 6.0",
                         name);
    if (errnum == EMFILE)
        return error_errno(error, STATUS_FAILED, errnum, "cannot load %s (raise `ulimit -n`)",
                           name);
    if (errnum == EPERM || errnum == ENOSYS)
        return error_errno(error, STATUS_HOST, errnum,
                           "this kernel refuses to load %s (see `dropbench doctor`)", name);
    return error_set(error, errnum == ENOMEM ? STATUS_FAILED : STATUS_USAGE,
                     "cannot load %s: %s; --verbose shows the whole log", name,
                     *cause ? cause : g_strerror(errnum));
}
