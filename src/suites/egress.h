/* The egress denylist benchmark: each filter at each list size, in a lab of its own. */
#pragma once

#include "measure/measure.h"
#include "rules/denylist.h"

struct egress_options {
    GPtrArray *filters; /* const struct filter *; `none` runs in any case */
    const char *file;   /* the list; NULL for generated ones */
    GArray *counts;     /* size_t, rising */
    enum denylist_lengths lengths;
    uint8_t bits;
    uint32_t seed;
    double rate; /* packets per second, for `cpu_percent` */
    bool profile;
};

struct egress;

/* Reads or generates the lists, which needs no privilege. `options` must outlive it. */
struct egress *egress_new(const struct egress_options *options, GError **error);
void egress_free(struct egress *egress);

typedef struct egress Egress;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Egress, egress_free)

/* Inside the sandbox. The result belongs to `egress`. */
json_t *egress_run(struct egress *egress, const struct measure_budget *budget, GError **error);
