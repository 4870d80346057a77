#include "report/quantity.h"

#include <math.h>
#include <string.h>

/* In the order in which tables show them. */
static const struct quantity quantities[] = {
    {"ns_per_packet", "time per packet", "ns", 1, BETTER_LOWER, true, 1},
    {"gross_ns", "gross time", "ns", 1, BETTER_LOWER, true},
    {"dropped_ns", "dropped packets", "ns", 1, BETTER_LOWER, true, 1},
    {"repeat_ns", "repeated packets", "ns", 1, BETTER_LOWER, true},
    {"cycles", "cycles", "per packet", 1, BETTER_LOWER},
    {"instructions", "instructions", "per packet", 1, BETTER_LOWER},
    {"branch_misses", "branch misses", "per packet", 1, BETTER_LOWER},
    {"bits_per_second", "throughput", "Gbit/s", 1e-9, BETTER_HIGHER, true, 1},
    {"packets_per_second", "packet rate", "kpps", 1e-3, BETTER_HIGHER, true, 1},
    {"run_stats_ns", "run-time stats", "ns", 1, BETTER_LOWER, true},
    {"poll_ns", "time per poll", "µs", 1e-3, BETTER_LOWER, true},
    {"poll_short_ns", "polls under 16 µs", "µs", 1e-3, BETTER_LOWER, true},
    {"poll_long_ns", "polls from 16 µs", "µs", 1e-3, BETTER_LOWER, true},
    {"packets_per_poll", "packets per poll", "", 1},
    {"tcp_bits_per_second", "TCP throughput", "Gbit/s", 1e-9, BETTER_HIGHER, true, 1},
    {"cpu_percent", "CPU at a fixed rate", "%", 1, BETTER_LOWER, true, 2},
    {"latency_ns", "round trip", "µs", 1e-3, BETTER_LOWER, true, 1},
    {"lookup_ns", "lookup time", "ns", 1, BETTER_LOWER, true, 20},
    {"lookup_hit_ns", "lookup time of hits", "ns", 1, BETTER_LOWER, true},
    {"lookup_miss_ns", "lookup time of misses", "ns", 1, BETTER_LOWER, true},
    {"setup_seconds", "set-up time", "ms", 1e3, BETTER_LOWER, true},
    {"memory_bytes", "kernel memory", "KiB", 1.0 / 1024, BETTER_LOWER},

    {"tail_call_ns", "one tail call", "ns", 1, BETTER_LOWER, true},
    {"hop_ns", "one hop", "ns", 1, BETTER_LOWER, true},
    {"next_hop_ns", "further call", "ns", 1, BETTER_LOWER, true},
    {"run_stats_hop_ns", "one hop, by run-time stats", "ns", 1, BETTER_LOWER, true},
    {"rule_ns", "one rule", "ns", 1, BETTER_LOWER, true},
    {"ruleset_ns", "one ruleset", "ns", 1, BETTER_LOWER, true},
    {"difference_ns", "difference per packet", "ns", 1, BETTER_LOWER, true},
    {"reorder_saving_ns", "saved by a better order", "ns", 1, BETTER_HIGHER, true},
    {"stream_extra_ns", "stream over repeated", "ns", 1, BETTER_LOWER, true},
    {"filter_ns", "time over no filter", "ns", 1, BETTER_LOWER, true},
    {"probe_overhead_ns", "probe overhead per poll", "ns", 1, BETTER_LOWER, true},
    {"control_ns", "A/A control", "ns", 1, BETTER_NEITHER, true},
};

static size_t rank(const char *name)
{
    size_t i = 0;

    while (i < G_N_ELEMENTS(quantities) && strcmp(quantities[i].name, name) != 0)
        i++;
    return i;
}

struct quantity quantity_find(const char *name)
{
    size_t i = rank(name);

    return i < G_N_ELEMENTS(quantities) ? quantities[i] : (struct quantity){name, name, "", 1};
}

int quantity_order(const void *a, const void *b)
{
    return (int)rank(*(const char *const *)a) - (int)rank(*(const char *const *)b);
}

char *quantity_caption(const struct quantity *quantity)
{
    static const char *const directions[] = {"", ", lower is better", ", higher is better"};

    if (!*quantity->unit)
        return g_strdup(quantity->label);
    return g_strdup_printf("%s (%s%s)", quantity->label, quantity->unit,
                           directions[quantity->better]);
}

char *quantity_heading(const struct quantity *quantity)
{
    static const char *const arrows[] = {"", " ↓", " ↑"};

    if (!*quantity->unit)
        return g_strdup(quantity->label);
    return g_strdup_printf("%s\n%s%s", quantity->label, quantity->unit, arrows[quantity->better]);
}

static int decimals(double value)
{
    double size = fabs(value);

    return size >= 1000 ? 0 : size >= 100 ? 1 : 2;
}

static char *fixed(double value, int places)
{
    if (!isfinite(value))
        return g_strdup("?");
    if (fabs(value) >= 1e12)
        return g_strdup_printf("%.3g", value);
    /* No "-0.00". */
    return g_strdup_printf("%.*f", places, fabs(value) < 0.5 * pow(10, -places) ? 0 : value);
}

char *quantity_number(const struct quantity *quantity, double value)
{
    return fixed(value * quantity->scale, decimals(value * quantity->scale));
}

char *quantity_interval(const struct quantity *quantity, struct estimate estimate)
{
    double value = estimate.value * quantity->scale;
    double half =
        fmax(estimate.high - estimate.value, estimate.value - estimate.low) * quantity->scale;
    int places = decimals(fmax(fabs(value), half));

    if (isnan(half))
        return fixed(value, places);

    /* A narrow interval keeps a digit, so that it does not pass as exact. */
    while (places < 4 && half > 0 && half < 0.5 * pow(10, -places))
        places++;
    g_autofree char *middle = fixed(value, places);
    g_autofree char *spread = fixed(half, places);

    return g_strdup_printf("%s ± %s", middle, spread);
}

char *quantity_p(double p)
{
    if (!isfinite(p))
        return g_strdup("");
    return p < 0.001 ? g_strdup("p < 0.001") : g_strdup_printf("p = %.3f", p);
}

char *quantity_bound(const struct quantity *quantity, struct estimate estimate)
{
    double bound = fmax(fabs(estimate.low), fabs(estimate.high));
    g_autofree char *number = quantity_number(quantity, bound);

    if (!isfinite(bound))
        return g_strdup("not resolved: it needs 2 rounds or more");
    return g_strdup_printf("not resolved: within ±%s %s", number, quantity->unit);
}
