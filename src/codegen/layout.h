/* The ways to join rulesets into one object. To add one, write its file and list it in layout.c. */
#pragma once

#include "codegen/object.h"
#include "rules/rules.h"

/* What to build: `rulesets` rulesets of `rules`, or that many empty ones if it is NULL. */
struct plan {
    const struct rules *rules;
    size_t rulesets;
    size_t first;     /* the ruleset to start from; only for `merged` */
    GPtrArray *notes; /* if not NULL, a layout may put here a sentence for each rule */
};

enum hop {
    HOP_NONE,
    HOP_TAIL_CALL, /* between each two rulesets */
    HOP_CALL,      /* into each ruleset */
};

struct layout {
    const char *name;
    const char *summary;
    enum hop hop;
    size_t most_rulesets; /* 0: no limit */
    const char *limit;    /* whose limit that is */
    bool dispatcher;      /* its programs run under libxdp's dispatcher */
    bool (*emit)(struct object *object, const struct plan *plan, GError **error);
};

/* In the order of the manual, and ended by NULL. */
extern const struct layout *const layouts[];

/* An unknown name is an error that lists the known ones. */
const struct layout *layout_find(const char *name, GError **error);

/* STATUS_USAGE, with the limit and what to try, if the layout cannot hold the rules. */
struct object *layout_build(const struct layout *layout, const struct plan *plan, GError **error);

/* Adds what to try to an error about a limit. */
void layout_advise(const struct layout *layout, GError **error);

/* For a packet that passes the whole chain. */
size_t layout_hops(const struct layout *layout, size_t rulesets);

/* For layouts: one ruleset's scan. */
bool layout_scan(struct assembler *as, const struct plan *plan, size_t ruleset, GError **error);

/* For layouts: declares the program or function of a ruleset. The first program is `ruleset`. */
uint32_t layout_declare(struct object *object, size_t ruleset, bool function);
