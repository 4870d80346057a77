/* The report's page while it is put together. Each section is a file that adds figures to it,
 * and a line in report.c's table. */
#pragma once

#include "report/archive.h"
#include "report/plot.h"

/* A host under one kernel and set of boot options. */
struct machine {
    const char *name;
    bool emulated;
    GPtrArray *histories; /* in the order in which the page shows them */
};

typedef struct page {
    const Archive *archive;
    GPtrArray *machines;  /* real ones first, then the one with the newest run first */
    guint drawn;          /* how many of them the plots show */
    GPtrArray *histories; /* of those */
    GPtrArray *figures;
    const char *section; /* the one that figures now join */
} Page;

/* Views with the same title and section make one figure, with a control to choose among them. */
struct figure_spec {
    const char *title;
    const char *explanation;
    const char *slider; /* the label of a slider that takes the place of the menu */
    bool wide;
};

Page *page_new(const Archive *archive);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* The latest run on the machine with `rules` rules in each ruleset, in the paper's shape if there
 * is one. With 0 rules, the benchmark's latest run. May be NULL. */
const json_t *machine_result(const struct machine *machine, const char *benchmark, int rules);

/* Adds a view and takes over the plot, unless it is empty. Emulated timings get a figure of their
 * own. */
void page_add(Page *page, const struct figure_spec *spec, bool emulated, const char *view,
              Plot *plot);

/* The same for a plot of one run, named after it. It notes the cases that the run lacks. */
void page_add_run(Page *page, const struct figure_spec *spec, const json_t *result, Plot *plot);

/* Adds the case's flame graph, if it has a profile. */
void page_add_flame(Page *page, const struct figure_spec *spec, const json_t *result,
                    const json_t *item);

/* Calls `fill` for each machine, on one plot for real machines and one for emulated ones. */
void page_add_across(Page *page, const struct figure_spec *spec, const char *view,
                     struct plot_spec axes,
                     void (*fill)(Plot *plot, const struct machine *machine, const void *data),
                     const void *data);

/* Draws the plots, and saves their scripts and data and the folded stacks in the folder. */
bool page_draw(Page *page, const char *folder, GError **error);

/* Appends a section's figures, once drawn. */
void page_html(const Page *page, const char *section, GString *out);
