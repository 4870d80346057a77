/* Chooses how the `indexed` layout tells clauses apart. */
#pragma once

#include "codegen/field.h"
#include "codegen/table.h"

/* A clause on its way down the tree. */
struct lead {
    struct test *tests; /* those still to be made */
    uint32_t count;
    uint32_t rule;
    uint32_t rank; /* the least wins; even ranks drop, and odd ones pass */
};

/* The items that go one way at a switch: those whose test was this range. */
struct branch {
    struct test test;
    struct lead *items;
    size_t count;
};

/* How to handle the first `taken` items: by a switch over disjoint ranges, or by a table. */
struct split {
    const struct field *fields[TABLE_KEYS]; /* a switch has one */
    size_t taken;
    GArray *branches; /* struct branch in ascending order, or NULL */
    GArray *rows;     /* struct table_row, or NULL */
};

/* Moves the items that it takes to the front, and removes the tests that it makes for them. Takes
 * none if no two items gain from sharing a field. */
struct split split_choose(struct lead *items, size_t count);

void split_clear(struct split *split);

typedef struct split Split;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Split, split_clear)
