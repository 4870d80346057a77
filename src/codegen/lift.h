/* Lifts a rule's classic BPF to clauses: the rule matches exactly when all the tests of any one
 * clause pass, in any order. */
#pragma once

#include "codegen/field.h"
#include "rules/classic.h"

enum {
    CLAUSE_TESTS = 24
};

struct clause {
    unsigned count;
    struct test tests[CLAUSE_TESTS];
};

/* Sets `clauses` (of struct clause). False if they would be far longer than the rule. */
bool lift_rule(GHashTable *fields, const struct classic *code, GArray *clauses);
