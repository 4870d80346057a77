/* The time that a device's polls take, streamed from one of the scripts in probes/. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* The probes, in the order that "auto" tries them, NULL-ended. */
extern const char *const probe_names[];

/* Whether this host can run the probe; if not, the error says why. It needs root, and makes a lab
 * for a moment so that the veth driver is loaded. */
bool probe_supported(const char *name, GError **error);

/* The polls that ended in about a millisecond, or in longer if there were few. */
struct probe_window {
    int64_t from_ns, to_ns; /* as clock_ns() counts */
    double polls, packets, ns;
    double long_polls, long_ns; /* those of 16 us or more */
    double one_ns;              /* one poll, chosen at random */
};

struct probe;

/* `name` is a probe's, or "auto". STATUS_HOST if it cannot be attached. */
struct probe *probe_start(const char *name, const char *device, GError **error);
const char *probe_name(const struct probe *probe);

/* Reads up to the first window that ends after `until_ns`, and appends each to `windows`, which
 * may be NULL. It takes traffic to end a window: `seconds` without one is an error. */
bool probe_read(struct probe *probe, int64_t until_ns, double seconds, GArray *windows,
                GError **error);

void probe_free(struct probe *probe);

typedef struct probe Probe;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probe, probe_free)

/* The packets of the windows between two times. A window that lies across an end counts in
 * proportion, and adds all its packets to `doubt`. */
double probe_packets(const GArray *windows, int64_t from_ns, int64_t to_ns, double *doubt);

/* The sum of the windows wholly between two times, which are all that it leaves in `windows`.
 * The sum leaves out those far slower per packet than their median: they were interrupted. */
struct probe_window probe_total(GArray *windows, int64_t from_ns, int64_t to_ns);
