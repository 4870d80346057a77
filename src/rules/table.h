/* How struct rules is held. For this module alone. */
#pragma once

#include "rules/address.h"
#include "rules/rules.h"

/* A rule that is not an address. */
struct filter {
    char *text; /* without pass or drop */
    GArray *code;
    const char *kind; /* of a generated rule */
    GBytes *witness;  /* likewise */
};

/* Small, since a list brings millions. */
struct rule {
    unsigned __int128 first, last; /* of an address rule */
    struct filter *filter;         /* of any other */
    uint32_t line;
    uint8_t bits;
    uint8_t action;
    bool stated; /* the line begins with pass or drop */
};

struct file {
    char *name;
    size_t start; /* its first rule */
};

struct rules {
    GArray *rules;
    GArray *filtered; /* of uint32_t: the rules that have a filter */
    GArray *files;
    GArray *starts;      /* of size_t, one for each ruleset */
    struct spans *spans; /* made by the first rules_match() */
};

/* With no ruleset yet. */
struct rules *table_new(void);

/* Starts a ruleset. */
void table_add_file(struct rules *rules, const char *name);

/* Appends the rule, and gives it a filter with this text unless that is NULL. */
struct filter *table_add(struct rules *rules, struct rule rule, const char *text);

static inline struct rule *table_rule(const struct rules *rules, size_t index)
{
    return &g_array_index(rules->rules, struct rule, index);
}

static inline struct address_range table_range(const struct rule *rule)
{
    return (struct address_range){rule->first, rule->last, rule->bits};
}
