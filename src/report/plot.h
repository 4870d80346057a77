/* A plot as data: points with intervals. gnuplot.h draws it. */
#pragma once

#include "report/quantity.h"

enum plot_style {
    PLOT_BARS,  /* a row for each point, under headings */
    PLOT_BOXES, /* the same, with quartiles and extremes */
    PLOT_LINES, /* a line for each series, over x */
};

enum plot_axis {
    AXIS_LINEAR,
    AXIS_LOG,
    AXIS_TIME
};

struct plot_spec {
    enum plot_style style;
    struct quantity quantity; /* of the values */
    const char *x_label;      /* the rest are for lines */
    enum plot_axis x_axis;
    bool wide_range; /* a log scale, if the values span one */
    bool published;  /* for bars: the paper's cost of a tail call belongs on this axis */
    double reach;    /* for bars: a value that the axis must hold, to share it between plots */
};

struct plot_point {
    char *series; /* the row's or line's name, which picks its colour */
    char *tip;    /* shown on hover; NULL for a heading */
    double x;
    double value, low, high; /* in the quantity's unit; a box's median and quartiles */
    double least, most;      /* a box's whiskers */
    bool unresolved;
    bool minor; /* a heading's second line */
};

typedef struct plot {
    struct plot_spec spec;
    GArray *points;
    GPtrArray *notes;   /* the cases that are missing, and why */
    GHashTable *series; /* the names of its lines */
    char *heading;      /* waits for its first row */
    char *name;         /* of its files; the page sets it */
    char *svg;
} Plot;

Plot *plot_new(struct plot_spec spec);
void plot_free(Plot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plot, plot_free)

/* Starts a group of rows; a second line is a lesser heading. A group without rows is left out. */
void plot_heading(Plot *plot, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These leave out a figure that is not a number. */
void plot_bar(Plot *plot, const char *name, struct estimate estimate);
void plot_point(Plot *plot, const char *series, double x, struct estimate estimate);

/* A bar that says so if its interval holds zero. */
void plot_effect(Plot *plot, const char *name, struct estimate estimate);

/* `distribution` is one of a case's `distributions`. */
void plot_box(Plot *plot, const char *name, const json_t *distribution);

/* Notes each of the result's skipped and failed cases, with its reason. */
void plot_note_missing(Plot *plot, const json_t *result);
