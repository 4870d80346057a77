/* A node is a run of switches. Each takes the clauses that test one field, and sends the packet to
 * the node of those whose test it passes. Every clause goes one way only, so the code grows no
 * faster than the rules, however they overlap. */
#include "codegen/tree.h"

#include <stdlib.h>

#include "codegen/probe.h"
#include "codegen/scan.h"
#include "codegen/sieve.h"
#include "codegen/test.h"

#define REG_ZERO R8 /* added to a rank, it hides the rank from the verifier, so that paths merge   \
                     */
#define REG_BEST R9

enum {
    MOST_SWITCHES = 48, /* in one node: clauses that overlap worse than that are tried in turn */
    CHAIN_UP_TO = 3,
    SIEVE_FROM = 8,
    FENCE_ITEMS = 64,
};

static void emit_node(const struct tree *tree, struct probe probe, struct lead *items,
                      size_t count);

static uint32_t verdict(uint32_t rank)
{
    return rank % 2 ? XDP_PASS : XDP_DROP;
}

void tree_begin(const struct tree *tree)
{
    reader_load_end(tree->as);
    if (!tree->mixed)
        return;
    reader_opaque_zero(tree->as, REG_ZERO);
    asm_imm(tree->as, BPF_ALU | BPF_MOV, REG_BEST, TABLE_NONE);
    asm_reg(tree->as, BPF_ALU | BPF_ADD, REG_BEST, REG_ZERO);
}

void tree_end(const struct tree *tree)
{
    label_t pass = asm_label(tree->as);

    if (tree->mixed) {
        asm_if_imm(tree->as, BPF_JMP32 | BPF_JSET, REG_BEST, 1, pass); /* TABLE_NONE is odd too */
        asm_return(tree->as, XDP_DROP);
    }
    asm_place(tree->as, pass);
    asm_return(tree->as, XDP_PASS);
}

/* Keeps the rank in REG_A if it is the best so far. */
static void keep_rank(const struct tree *tree)
{
    label_t worse = asm_label(tree->as);

    asm_if_reg(tree->as, BPF_JMP32 | BPF_JLE, REG_BEST, REG_A, worse);
    asm_reg(tree->as, BPF_ALU | BPF_MOV, REG_BEST, REG_A);
    asm_reg(tree->as, BPF_ALU | BPF_ADD, REG_BEST, REG_ZERO);
    asm_place(tree->as, worse);
}

void tree_match(const struct tree *tree, uint32_t rank)
{
    if (rank == tree->top_rank) {
        asm_return(tree->as, verdict(rank));
        return;
    }
    asm_imm(tree->as, BPF_ALU | BPF_MOV, REG_A, rank);
    keep_rank(tree);
}

static int compare_chances(const void *one, const void *other)
{
    double a = test_chance(one), b = test_chance(other);

    return a != b ? (a < b ? -1 : 1)
                  : (int)((const struct test *)one)->field->id -
                        (int)((const struct test *)other)->field->id;
}

static void emit_in_turn(const struct tree *tree, struct probe probe, struct lead *items,
                         size_t count)
{
    for (size_t first = 0; first < count; first += FENCE_ITEMS) {
        label_t after = asm_label(tree->as);

        if (count > FENCE_ITEMS)
            scan_fence(tree->as, after);
        for (struct lead *item = items + first; item < items + MIN(count, first + FENCE_ITEMS);
             item++) {
            struct probe own = probe;
            label_t next = asm_label(tree->as);

            if (count > 1)
                probe_forget(&own);
            asm_own(tree->as, item->rule);
            qsort(item->tests, item->count, sizeof(struct test), compare_chances);
            for (uint32_t i = 0; i < item->count; i++)
                probe_test(&own, &item->tests[i], false, next, next);
            tree_match(tree, item->rank);
            asm_own(tree->as, ASM_NO_RULE);
            asm_place(tree->as, next);
        }
        asm_place(tree->as, after);
    }
}

static int compare_sizes(const void *one, const void *other)
{
    const struct branch *a = one, *b = other;

    return a->count != b->count        ? (a->count < b->count ? 1 : -1)
           : a->test.low < b->test.low ? -1
                                       : 1;
}

/* A binary search for the field in REG_A, down to a few branches that are tried in turn. */
static void emit_branches(const struct tree *tree, const struct probe *probe,
                          struct branch *branches, size_t count, label_t done)
{
    struct assembler *as = tree->as;

    if (count > CHAIN_UP_TO) {
        label_t upper = asm_label(as);

        asm_if_imm(as, BPF_JMP32 | BPF_JGE, REG_A, branches[count / 2].test.low, upper);
        emit_branches(tree, probe, branches, count / 2, done);
        asm_place(as, upper);
        emit_branches(tree, probe, branches + count / 2, count - count / 2, done);
        return;
    }
    qsort(branches, count, sizeof(*branches), compare_sizes);
    for (size_t i = 0; i < count; i++) {
        label_t next = i + 1 < count ? asm_label(as) : done;

        probe_compare(as, &branches[i].test, false, next);
        emit_node(tree, *probe, branches[i].items, branches[i].count);
        asm_goto(as, done);
        if (next != done)
            asm_place(as, next);
    }
}

static void emit_sieve(const struct tree *tree, const struct split *split, label_t miss)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct span));

    for (guint i = 0; split->branches && i < split->branches->len; i++) {
        const struct test *test = &g_array_index(split->branches, struct branch, i).test;

        g_array_append_vals(spans, &(struct span){test->low, test->high}, 1);
    }
    for (guint i = 0; split->rows && i < split->rows->len; i++) {
        const struct table_row *row = &g_array_index(split->rows, struct table_row, i);

        g_array_append_vals(
            spans, &(struct span){row->keys[0], row->depth > 1 ? row->keys[0] : row->last}, 1);
    }
    if (spans->len >= SIEVE_FROM)
        sieve_emit(tree->object, tree->as, spans, split->fields[0]->bits, miss);
}

struct later_keys {
    struct probe probe;
    const struct split *split;
};

static void load_key(void *data, unsigned level, label_t missing)
{
    struct later_keys *keys = data;

    probe_forget(&keys->probe);
    probe_field(&keys->probe, keys->split->fields[level], missing);
}

static void emit_table(const struct tree *tree, const struct probe *probe,
                       const struct split *split, label_t done)
{
    struct later_keys keys = {*probe, split};

    table_emit(tree->object, tree->as, split->rows,
               &(struct table_keys){split->fields[0]->bits, load_key, &keys});
    if (tree->mixed) {
        keep_rank(tree);
    } else {
        asm_if_imm(tree->as, BPF_JMP32 | BPF_JEQ, REG_A, TABLE_NONE, done);
        tree_match(tree, tree->top_rank);
    }
}

static void note_finders(const struct tree *tree, const struct split *split,
                         const struct lead *items)
{
    if (!tree->finders || (split->branches && split->branches->len < 2))
        return;
    for (size_t i = 0; i < split->taken; i++)
        tree->finders[items[i].rule] = (struct finder){split->fields[0], split->rows};
}

/* Emits the match of the best item that has no test left, and removes those that cannot beat it. */
static size_t settle(const struct tree *tree, struct lead *items, size_t count)
{
    uint32_t best = TABLE_NONE;
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (items[i].count == 0)
            best = MIN(best, items[i].rank);
    }
    if (best == TABLE_NONE)
        return count;
    tree_match(tree, best);
    for (size_t i = 0; i < count; i++) {
        if (items[i].rank < best)
            items[kept++] = items[i];
    }
    return kept;
}

static void emit_node(const struct tree *tree, struct probe probe, struct lead *items, size_t count)
{
    count = settle(tree, items, count);
    for (int switches = 0; count > 1 && switches < MOST_SWITCHES; switches++) {
        g_auto(Split) split = split_choose(items, count);
        label_t done = asm_label(tree->as);
        struct probe own = probe;

        if (!split.taken)
            break;
        note_finders(tree, &split, items);
        probe_field(&own, split.fields[0], done);
        emit_sieve(tree, &split, done);
        if (split.rows)
            emit_table(tree, &own, &split, done);
        else
            emit_branches(tree, &own, (struct branch *)split.branches->data, split.branches->len,
                          done);
        asm_place(tree->as, done);
        probe_forget(&probe);
        items += split.taken;
        count -= split.taken;
    }
    emit_in_turn(tree, probe, items, count);
}

void tree_emit(const struct tree *tree, struct lead *items, size_t count)
{
    emit_node(tree, (struct probe){{tree->as}, .keeps_base = true}, items, count);
}
