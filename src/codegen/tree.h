/* The classifier of the `indexed` layout. */
#pragma once

#include "codegen/object.h"
#include "codegen/split.h"

/* Says how a rule is found: by a switch or a table on this field. */
struct finder {
    const struct field *field;
    bool table;
};

struct tree {
    struct object *object;
    struct assembler *as;
    uint32_t top_rank;      /* nothing beats it, so a match of this rank returns at once */
    bool mixed;             /* there are other ranks */
    struct finder *finders; /* one for each rule, or NULL */
};

/* The program's start and end. */
void tree_begin(const struct tree *tree);
void tree_end(const struct tree *tree);

/* Notes the best of the items that matches. Reorders the items and their tests. */
void tree_emit(const struct tree *tree, struct lead *items, size_t count);

/* Notes a match. */
void tree_match(const struct tree *tree, uint32_t rank);
