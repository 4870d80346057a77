/* What each metric and finding is called, its unit, and how its figures are written. */
#pragma once

#include "result/result.h"

enum better {
    BETTER_NEITHER,
    BETTER_LOWER,
    BETTER_HIGHER
};

struct quantity {
    const char *name; /* its key in a result file */
    const char *label;
    const char *unit;
    double scale; /* from the file's unit to `unit` */
    enum better better;
    bool timed;   /* whether it follows the machine's speed */
    double floor; /* the least change, in the file's unit, that is a regression; 0 if none is */
};

/* A name that this release does not know is its own label. */
struct quantity quantity_find(const char *name);

/* Orders names as tables show them; for g_ptr_array_sort(). */
int quantity_order(const void *a, const void *b);

/* "time per packet (ns, lower is better)" */
char *quantity_caption(const struct quantity *quantity);

/* The same on two short lines, with an arrow for the better direction. */
char *quantity_heading(const struct quantity *quantity);

/* These give the number without its unit: "5.21", and "5.21 ± 0.14". A single sample has no "±". */
char *quantity_number(const struct quantity *quantity, double value);
char *quantity_interval(const struct quantity *quantity, struct estimate estimate);

/* "p < 0.001" or "p = 0.012" */
char *quantity_p(double p);

/* "not resolved: within ±0.4 ns" */
char *quantity_bound(const struct quantity *quantity, struct estimate estimate);
