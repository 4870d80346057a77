/* The egress filters. A new one is a `struct filter`, and a line in filter.c's table. */
#pragma once

#include "codegen/object.h"
#include "kernel/program.h"
#include "testbed/cgroup.h"
#include "testbed/lab.h"

/* Where one filter is in force. Freeing these removes it. */
struct filter_site {
    struct lab *lab;
    struct cgroup *cgroup;   /* of the senders; for HOOK_CGROUP_EGRESS only */
    struct program *program; /* of a BPF filter */
};

struct filter {
    const char *name;

    /* Puts a denylist (rules/denylist.h) in force by `deadline`, on clock_seconds(). STATUS_HOST if
     * this host cannot. NULL for no filter. */
    bool (*install)(const struct filter *filter, struct filter_site *site, const GArray *list,
                    double deadline, GError **error);

    /* The kernel's own account of the filter's bytes, or NaN. NULL if it keeps none. */
    double (*memory)(const struct filter_site *site);

    const char *const *frames; /* glob patterns of its kernel functions, NULL-ended */
    const char *tool;          /* whose version the result records; may be NULL */

    /* BPF filters only. `maps` is as in codegen/denylist_maps.h. */
    enum hook hook;
    GBytes *(*generate)(enum hook hook, const GArray *list, GArray *maps);
};

/* NULL-ended, in the order of set-up: the slowest come last, so that only they run out of time. */
extern const struct filter *const filters[];

const struct filter *filter_find(const char *name);

/* Appends the text of each prefix of that family, between `before` and `after`. */
void filter_print(GString *script, const GArray *list, uint8_t bits, const char *before,
                  const char *after);

/* Appends rules to OUTPUT with iptables-restore, or ip6tables-restore for 128 bits. */
bool filter_iptables_append(const struct filter_site *site, uint8_t bits, const char *rules,
                            double deadline, GError **error);

extern const char *const filter_netfilter_frames[];
