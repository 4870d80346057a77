/* Lifts every rule to clauses and builds one classifier over them all. A rule that does not lift is
 * run as it is, afterwards. Runs of rules with one action share a rank, and the best rank that
 * matches decides: that is the first match. */
#include "codegen/layout.h"
#include "codegen/lift.h"
#include "codegen/lower.h"
#include "codegen/scan.h"
#include "codegen/test.h"
#include "codegen/tree.h"

struct gathered {
    GArray *items, *tests;
    GArray *whole; /* items for the rules that did not lift */
    uint32_t top_rank, last_rank;
};

static void add_clauses(struct gathered *all, const GArray *clauses, struct lead item)
{
    for (guint i = 0; i < clauses->len; i++) {
        const struct clause *clause = &g_array_index(clauses, struct clause, i);

        item.count = clause->count;
        g_array_append_val(all->items, item);
        g_array_append_vals(all->tests, clause->tests, clause->count);
    }
}

static void gather(struct gathered *all, GHashTable *fields, const struct rules *rules,
                   size_t count)
{
    g_autoptr(GArray) clauses = g_array_new(false, false, sizeof(struct clause));
    struct classic code;

    for (size_t i = 0; i < count; i++) {
        all->last_rank += all->last_rank % 2 != (rules_action(rules, i) == ACTION_PASS);
        all->top_rank = i ? all->top_rank : all->last_rank;
        struct lead item = {.rule = i, .rank = all->last_rank};

        rules_code(rules, i, &code);
        if (lift_rule(fields, &code, clauses))
            add_clauses(all, clauses, item);
        else
            g_array_append_val(all->whole, item);
    }
    tests_mark_popular(all->tests);
    for (guint i = 0, next = 0; i < all->items->len; i++) {
        struct lead *item = &g_array_index(all->items, struct lead, i);

        item->tests = &g_array_index(all->tests, struct test, next);
        next += item->count;
    }
}

static void emit_whole(const struct tree *tree, const struct rules *rules, const GArray *whole)
{
    struct classic code;

    for (guint i = 0; i < whole->len; i++) {
        const struct lead *item = &g_array_index(whole, struct lead, i);
        label_t next = asm_label(tree->as);

        asm_own(tree->as, item->rule);
        if (whole->len > 32)
            scan_fence(tree->as, next);
        rules_code(rules, item->rule, &code);
        lower_rule(tree->as, &code, next);
        tree_match(tree, item->rank);
        asm_place(tree->as, next);
    }
    asm_own(tree->as, ASM_NO_RULE);
}

static void write_notes(const struct plan *plan, const struct tree *tree, const GArray *whole,
                        size_t count)
{
    for (size_t i = 0, next = 0; i < rules_start(plan->rules, plan->rulesets); i++) {
        GString *note = g_string_new(NULL);

        if (i >= count) {
            g_string_append(note, "left out: no drop rule follows it");
        } else if (next < whole->len && g_array_index(whole, struct lead, next).rule == i) {
            g_string_append(note, "linear: too many combinations of tests to index");
            next++;
        } else if (!tree->finders[i].field) {
            g_string_append(note, "linear: no other rule tests its fields for other values");
        } else {
            g_string_append(note, tree->finders[i].table ? "table on " : "switch on ");
            field_print(note, tree->finders[i].field);
        }
        g_ptr_array_add(plan->notes, g_string_free(note, false));
    }
}

static void emit_tree(struct object *object, struct assembler *as, const struct plan *plan,
                      size_t count)
{
    g_autoptr(GHashTable) fields = fields_new();
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(struct lead));
    g_autoptr(GArray) tests = g_array_sized_new(false, false, sizeof(struct test), 1);
    g_autoptr(GArray) whole = g_array_new(false, false, sizeof(struct lead));
    g_autofree struct finder *finders = plan->notes ? g_new0(struct finder, count + 1) : NULL;
    struct gathered all = {items, tests, whole};

    while (count && rules_action(plan->rules, count - 1) == ACTION_PASS)
        count--;
    gather(&all, fields, plan->rules, count);

    const struct tree tree = {object, as, all.top_rank, all.last_rank != all.top_rank, finders};

    tree_begin(&tree);
    tree_emit(&tree, (struct lead *)items->data, items->len);
    emit_whole(&tree, plan->rules, whole);
    tree_end(&tree);
    if (plan->notes)
        write_notes(plan, &tree, whole, count);
}

static bool emit(struct object *object, const struct plan *plan, GError **error)
{
    enum {
        TREE_FROM = 7
    }; /* with fewer rules the scan is faster */
    size_t count = plan->rules ? rules_start(plan->rules, plan->rulesets) : 0;
    g_autoptr(Assembler) as = asm_new();

    if (count >= TREE_FROM) {
        emit_tree(object, as, plan, count);
    } else {
        scan_emit(as, plan->rules, 0, count, NULL);
        asm_return(as, XDP_PASS);
        for (size_t i = 0; plan->notes && i < count; i++)
            g_ptr_array_add(plan->notes, g_strdup("linear: so few rules need no index"));
    }
    if (!scan_check_size(as, error))
        return false;
    object_define(object, layout_declare(object, 0, false), as);
    return true;
}

const struct layout layout_indexed = {
    "indexed", "One classifier over all rules, with no linear scan", .emit = emit};
