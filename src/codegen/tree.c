/* A node is a run of switches. Each takes the clauses that test one field, and sends the packet to
 * the node of those whose test it passes. Every clause goes one way only, so the code grows no
 * faster than the rules, however they overlap. */
#include "codegen/tree.h"

#include <stdlib.h>

#include "codegen/probe.h"
#include "codegen/scan.h"
#include "codegen/sieve.h"
#include "codegen/test.h"

#define REG_ZERO                                                                                   \
    R8 /* added to a rank, it hides the rank from the verifier, so that paths merge                \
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

/* Goes on at `inside`, out of line. What falls through to here goes to `done`. */
static void enter(const struct tree *tree, label_t inside, label_t done)
{
    if (asm_cold(tree->as, true))
        asm_goto(tree->as, done);
    asm_place(tree->as, inside);
}

static void leave(const struct tree *tree, bool cold, label_t done)
{
    asm_goto(tree->as, done);
    asm_cold(tree->as, cold);
}

static bool in_line(const struct tree *tree)
{
    bool cold = asm_cold(tree->as, true);

    asm_cold(tree->as, cold);
    return !cold;
}

/* The rarest test first. Only that stands in line. */
static void emit_item(const struct tree *tree, struct probe probe, struct lead *item)
{
    label_t rest = asm_label(tree->as), next = asm_label(tree->as);
    bool gated = in_line(tree);

    asm_own(tree->as, item->rule);
    qsort(item->tests, item->count, sizeof(struct test), compare_chances);
    if (gated) {
        probe_test(&probe, &item->tests[0], true, rest, next);
        enter(tree, rest, next);
    }
    for (uint32_t i = gated; i < item->count; i++)
        probe_test(&probe, &item->tests[i], false, next, next);
    tree_match(tree, item->rank);
    leave(tree, !gated, next);
    asm_own(tree->as, ASM_NO_RULE);
    asm_place(tree->as, next);
}

static void emit_in_turn(const struct tree *tree, struct probe probe, struct lead *items,
                         size_t count)
{
    for (size_t first = 0; first < count; first += FENCE_ITEMS) {
        label_t after = asm_label(tree->as);

        if (count > FENCE_ITEMS)
            scan_fence(tree->as, after);
        if (count > 1)
            probe_forget(&probe);
        for (size_t i = first; i < MIN(count, first + FENCE_ITEMS); i++)
            emit_item(tree, probe, &items[i]);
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

    if (count > (test_is_protocol(&branches->test) ? SIEVE_FROM : CHAIN_UP_TO)) {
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

static bool emit_sieve(const struct tree *tree, const struct split *split, label_t maybe)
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
    return spans->len >= SIEVE_FROM &&
           sieve_emit(tree->object, tree->as, spans, split->fields[0]->bits, maybe);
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

static bool is_rare(const GArray *branches)
{
    double chance = 0;

    for (guint i = 0; i < branches->len; i++)
        chance += test_chance(&g_array_index(branches, struct branch, i).test);
    return chance < 0.35 && branches->len < SIEVE_FROM;
}

/* What few packets reach goes out of line, so that the usual path is short and straight. */
static void emit_split(const struct tree *tree, struct probe probe, const struct split *split)
{
    label_t maybe = asm_label(tree->as), done = asm_label(tree->as);
    GArray *branches = split->branches;

    probe_field(&probe, split->fields[0], done);
    bool sieved = emit_sieve(tree, split, maybe), cold = !in_line(tree);
    bool gated = !sieved && !cold && branches && is_rare(branches);

    for (guint i = 0; gated && i < branches->len; i++)
        probe_compare(tree->as, &g_array_index(branches, struct branch, i).test, true, maybe);
    if (sieved || gated)
        enter(tree, maybe, done);
    if (branches)
        emit_branches(tree, &probe, (struct branch *)branches->data, branches->len, done);
    else
        emit_table(tree, &probe, split, done);
    leave(tree, cold, done);
    asm_place(tree->as, done);
}

/* The computed offset that every item loads from, or NULL. Without it, none can match. */
static const struct field *common_base(const struct lead *items, size_t count)
{
    const struct field *base = NULL;

    for (size_t i = 0; i < count; i++) {
        const struct field *found = NULL;

        for (uint32_t j = 0; j < items[i].count && !found; j++) {
            const struct field *load = field_masked_load(items[i].tests[j].field);

            if (load && load->left && (base ? load->left == base : load->left->bits < READER_SMALL))
                found = load->left;
        }
        if (!found)
            return NULL;
        base = found;
    }
    return base;
}

static void emit_node(const struct tree *tree, struct probe probe, struct lead *items, size_t count)
{
    label_t end = asm_label(tree->as);

    count = settle(tree, items, count);
    const struct field *base = count > 1 ? common_base(items, count) : NULL;

    if (base)
        probe_keep_base(&probe, base, end);
    for (int switches = 0; count > 1 && switches < MOST_SWITCHES; switches++) {
        g_auto(Split) split = split_choose(items, count);

        if (!split.taken)
            break;
        note_finders(tree, &split, items);
        emit_split(tree, probe, &split);
        probe_forget(&probe);
        items += split.taken;
        count -= split.taken;
    }
    emit_in_turn(tree, probe, items, count);
    asm_place(tree->as, end);
}

void tree_emit(const struct tree *tree, struct lead *items, size_t count)
{
    emit_node(tree, (struct probe){{tree->as}}, items, count);
}
