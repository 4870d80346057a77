/* `check`: every packet through every layout and object, and what each rule does on them. */
#pragma once

#include "suites/workload.h"

struct check_options {
    char **benign;                /* captures of good traffic; may be NULL */
    const char *dropped, *passed; /* pcap files to write; may be NULL */
};

struct rule_tally {
    uint64_t hits;    /* packets that the rule matches on its own */
    uint64_t decided; /* those that no earlier rule matches */
    uint64_t benign;  /* good packets that it drops */
    uint32_t shadow;  /* the first earlier rule that took one of its packets */
};

struct check {
    json_t *summary; /* as `check --json` prints it, but without `rules` */
    struct rule_tally *rules;
};

bool check_run(const struct workload *workload, const struct check_options *options,
               struct check *check, GError **error);
void check_clear(struct check *check);

typedef struct check Check;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)
