/* The options that choose rules, layouts, objects and captures. */
#pragma once

#include "cli/command.h"
#include "suites/workload.h"

/* Starts zeroed. selection_load() releases what parsing gathered. */
struct selection {
    size_t rules, rulesets;
    const char *kind;
    uint32_t seed;
    bool generated; /* an option for generated rules was given */
    GPtrArray *files, *objects, *captures, *fills;
    char **layouts;
};

/* argp children whose input is one struct selection. */
extern const struct argp ruleset_argp;  /* RULESET */
extern const struct argp subjects_argp; /* --layouts, --object, --fill */
extern const struct argp capture_argp;  /* --pcap */

/* Names with commas between them, or "all". Exits if one is no layout. */
char **selection_parse_layouts(struct argp_state *state, const char *text);

bool selection_load(struct selection *selection, struct workload *workload, GError **error);
