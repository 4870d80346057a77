#include "testbed/probe.h"

#include <unistd.h>

#include "base/clock.h"
#include "testbed/lab.h"
#include "testbed/trace.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

/* Time stolen from a guest, or spent in an interrupt, is charged to the poll that it hits. */
static const double INTERRUPTED_RATIO = 1.5;

const char *const probe_names[] = {"kprobe", "fentry", "tracepoint", NULL};

struct probe {
    const char *name;
    struct child *trace;
    int64_t read_ns;   /* the end of the last window read */
    int64_t asleep_ns; /* how far bpftrace's clock is ahead of ours */
};

bool probe_supported(const char *name, GError **error)
{
    g_autoptr(Lab) lab = lab_new(&(struct lab_options){"198.18.0.1", "198.18.0.2"}, error);
    g_autoptr(Probe) probe = lab ? probe_start(name, lab->ends[LAB_RECEIVER].device, error) : NULL;

    return probe;
}

/* On kernels without BTF for modules, bpftrace 0.17 finds no BTF at all unless it is told where.
 * Once told, it reads no module's, which fentry needs. */
static struct child *start_script(const char *name, const char *device, GError **error)
{
    bool tell =
        !g_str_equal(name, "fentry") && !g_getenv("BPFTRACE_BTF") && access(KERNEL_BTF, R_OK) == 0;

    if (tell)
        g_setenv("BPFTRACE_BTF", KERNEL_BTF, true);
    struct child *trace = trace_start(name, (const char *[]){device, NULL}, error);

    if (tell)
        g_unsetenv("BPFTRACE_BTF");
    return trace;
}

struct probe *probe_start(const char *name, const char *device, GError **error)
{
    g_autoptr(GString) reasons = g_string_new(NULL);

    for (const char *const *each = probe_names; *each; each++) {
        g_autoptr(GError) failure = NULL;

        if (!g_str_equal(name, "auto") && !g_str_equal(name, *each))
            continue;
        struct probe probe = {*each, start_script(*each, device, &failure)};

        if (probe.trace)
            return g_memdup2(&probe, sizeof(probe));
        if (!g_str_has_prefix(failure->message, TRACE_REFUSAL)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        g_string_append_printf(reasons, "%sthe %s probe does not work on this host (%s)",
                               reasons->len ? "; " : "", *each, failure->message);
    }
    error_set(error, STATUS_HOST, "%s", reasons->str);
    return NULL;
}

const char *probe_name(const struct probe *probe)
{
    return probe->name;
}

static bool parse_window(const char *line, struct probe_window *window)
{
    g_autoptr(json_t) record = json_loads(line, 0, NULL);
    g_auto(GStrv) words = g_strsplit(json_get_text(record, "data"), " ", 0);
    double *const counts[] = {&window->polls,      &window->packets, &window->ns,
                              &window->long_polls, &window->long_ns, &window->one_ns};

    if (g_strv_length(words) != 2 + G_N_ELEMENTS(counts))
        return false;
    window->from_ns = g_ascii_strtoll(words[0], NULL, 10);
    window->to_ns = g_ascii_strtoll(words[1], NULL, 10);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        *counts[i] = g_ascii_strtod(words[2 + i], NULL);
    return true;
}

/* Where the kernel offers it, bpftrace reads the clock that runs on while the host is suspended.
 * A window from the future shows that it does. */
static void align_clock(struct probe *probe, struct probe_window *window)
{
    if (window->to_ns - probe->asleep_ns > clock_ns()) {
        struct timespec boot;

        clock_gettime(CLOCK_BOOTTIME, &boot);
        probe->asleep_ns = boot.tv_sec * INT64_C(1000000000) + boot.tv_nsec - clock_ns();
    }
    window->from_ns -= probe->asleep_ns;
    window->to_ns -= probe->asleep_ns;
}

bool probe_read(struct probe *probe, int64_t until_ns, double seconds, GArray *windows,
                GError **error)
{
    while (probe->read_ns <= until_ns) {
        struct probe_window window;
        g_autofree char *line = trace_read_line(probe->trace, seconds, error);

        if (!line)
            return false;
        if (!parse_window(line, &window))
            continue;
        align_clock(probe, &window);
        probe->read_ns = window.to_ns;
        if (windows)
            g_array_append_val(windows, window);
    }
    return true;
}

void probe_free(struct probe *probe)
{
    if (!probe)
        return;
    child_free(probe->trace);
    g_free(probe);
}

double probe_packets(const GArray *windows, int64_t from_ns, int64_t to_ns, double *doubt)
{
    double packets = 0;

    for (guint i = 0; i < windows->len; i++) {
        const struct probe_window *window = &g_array_index(windows, struct probe_window, i);
        int64_t inside = MIN(window->to_ns, to_ns) - MAX(window->from_ns, from_ns);
        int64_t length = window->to_ns - window->from_ns;

        if (inside <= 0)
            continue;
        packets += window->packets * (double)inside / (double)length;
        *doubt += inside < length ? window->packets : 0;
    }
    return packets;
}

static double cost(const GArray *windows, guint index)
{
    const struct probe_window *window = &g_array_index(windows, struct probe_window, index);

    return window->ns / window->packets;
}

static int compare_costs(const void *left, const void *right)
{
    const struct probe_window *a = left, *b = right;

    return (a->ns * b->packets > b->ns * a->packets) - (a->ns * b->packets < b->ns * a->packets);
}

struct probe_window probe_total(GArray *windows, int64_t from_ns, int64_t to_ns)
{
    struct probe_window total = {from_ns, to_ns};

    for (guint i = windows->len; i-- > 0;) {
        const struct probe_window *window = &g_array_index(windows, struct probe_window, i);

        if (window->from_ns < from_ns || window->to_ns > to_ns || window->packets == 0)
            g_array_remove_index_fast(windows, i);
    }
    g_array_sort(windows, compare_costs);
    double limit = windows->len ? INTERRUPTED_RATIO * cost(windows, windows->len / 2) : 0;

    for (guint i = 0; i < windows->len && cost(windows, i) <= limit; i++) {
        const struct probe_window *window = &g_array_index(windows, struct probe_window, i);

        total.polls += window->polls;
        total.packets += window->packets;
        total.ns += window->ns;
        total.long_polls += window->long_polls;
        total.long_ns += window->long_ns;
    }
    return total;
}
