#include "measure/noise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

/* Reads numbers from the words of `text`, after passing over `skip` of them. */
static void read_numbers(const char *text, guint skip, double *numbers, guint count)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s+", text ? text : "", G_REGEX_RAW, 0);
    guint length = g_strv_length(words);

    for (guint i = 0; i < count; i++)
        numbers[i] = skip + i < length ? g_ascii_strtod(words[skip + i], NULL) : 0;
}

/* The CPU time of a process, of the children that it has reaped, and of those that still run. */
static double family_ticks(long pid)
{
    g_autofree char *stat_path = g_strdup_printf("/proc/%ld/stat", pid);
    g_autofree char *children_path = g_strdup_printf("/proc/%ld/task/%ld/children", pid, pid);
    g_autofree char *stat = file_read_setting(stat_path);
    g_autofree char *children = file_read_setting(children_path);
    double times[4];

    read_numbers(stat ? strrchr(stat, ')') : NULL, 12, times, G_N_ELEMENTS(times));
    double ticks = times[0] + times[1] + times[2] + times[3];

    for (char *rest = children; rest && *rest;)
        ticks += family_ticks(strtol(rest, &rest, 10));
    return ticks;
}

struct noise noise_read(void)
{
    enum {
        USER,
        NICE,
        SYSTEM,
        IDLE,
        IOWAIT,
        IRQ,
        SOFTIRQ,
        STEAL,
        STATES
    };
    g_autofree char *stat = file_read_setting("/proc/stat");
    struct noise noise = {.own = family_ticks(getpid()),
                          .cpus = (double)sysconf(_SC_NPROCESSORS_ONLN)};
    double ticks[STATES];

    if (stat)
        stat[strcspn(stat, "\n")] = '\0';
    read_numbers(stat, 1, ticks, STATES);
    for (int state = 0; state < STATES; state++)
        noise.total += ticks[state];
    noise.busy = ticks[USER] + ticks[NICE] + ticks[SYSTEM];
    noise.stolen = ticks[STEAL];
    return noise;
}

void noise_report(json_t *result, const struct noise *before, const struct noise *after)
{
    const json_t *context = json_object_get(result, "context");
    const char *governor = json_get_text(context, "governor");
    double span = (after->total - before->total) / after->cpus;

    if (*governor && strcmp(governor, "performance") != 0)
        result_warn(result,
                    "The CPU's frequency follows the \"%s\" governor. For steady figures, run "
                    "`cpupower frequency-set -g performance`.",
                    governor);
    if (strcmp(json_get_text(context, "jit_harden"), "2") == 0)
        result_warn(result, "net.core.bpf_jit_harden is 2: constants are blinded and no tail call "
                            "is a direct jump. The figures hold for hardened hosts only.");
    if (span < 50) /* too few ticks to tell */
        return;
    double others = fmax(0, after->busy - before->busy - (after->own - before->own)) / span;
    double stolen = (after->stolen - before->stolen) / span;

    result_set_context(result, "other_work_cpus", json_real(others));
    result_set_context(result, "stolen_cpus", json_real(stolen));
    if (others > 0.25)
        result_warn(result, "Other work kept %.1f CPUs busy. Run it again on an idle host.",
                    others);
    if (stolen > 0.02 * after->cpus)
        result_warn(result, "The hypervisor took %.0f%% of the CPU time. Prefer a dedicated host.",
                    100 * stolen / after->cpus);
}
