#include "testbed/firewall.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/file.h"

static double meminfo_bytes(const char *key)
{
    g_autofree char *text = file_read_setting("/proc/meminfo");
    const char *line = text ? strstr(text, key) : NULL;

    return line ? 1024 * g_ascii_strtod(line + strlen(key), NULL) : NAN;
}

static void limit_memory(void *limit)
{
    setrlimit(RLIMIT_AS, limit);
}

bool firewall_run(const struct lab *lab, const char *const *argv, const char *script,
                  double deadline, char **output, GError **error)
{
    /* A million rules take a gigabyte in the tool and as much in the kernel. The tool must fail
     * before the host runs out. */
    double room = meminfo_bytes("MemAvailable:") / 2;
    struct rlimit limit = {.rlim_cur = room > 0 ? (rlim_t)room : RLIM_INFINITY};
    struct child_options options = {.input = script, .setup = limit_memory, .data = &limit};
    g_autoptr(GError) cause = NULL;

    limit.rlim_max = limit.rlim_cur;
    if (lab_run(lab, LAB_SENDER, argv, &options, deadline - clock_seconds(), output, &cause))
        return true;
    return error_set(error,
                     error_status(cause) == STATUS_INTERRUPTED ? STATUS_INTERRUPTED : STATUS_HOST,
                     "%s", cause->message);
}

char *firewall_version(const struct lab *lab, const char *tool)
{
    g_autofree char *output = NULL;

    if (!firewall_run(lab, (const char *[]){tool, "--version", NULL}, NULL, clock_seconds() + 10,
                      &output, NULL))
        return NULL;
    return g_strndup(output, strcspn(output, "\n"));
}

double firewall_kernel_bytes(void)
{
    double before, now = NAN;
    int tries = 20;

    do {
        g_usleep(isnan(now) ? 0 : 100000);
        before = now;
        now = meminfo_bytes("SUnreclaim:") + meminfo_bytes("VmallocUsed:");
    } while (!(fabs(now - before) < 256 * 1024) && tries-- > 0);
    return now;
}
