#include "codegen/slots.h"

#include "codegen/probe.h"

/* Nearly every frame holds an IPv4 and a TCP header's worth of bytes. */
enum {
    HEADERS_END = 54,
    HEADERS_END_PAST_BASE = 34,
    FEWEST_SHARED = 3
};

struct use {
    const struct field *field;
    unsigned gates;
    bool wire_order; /* it is a load that is only compared for equality, so it stays unswapped */
    int slot;        /* -1 until it is loaded */
};

static void store(struct slots *slots, const struct use *use)
{
    asm_store(slots->as, 4, R10, reader_field_slot(use->slot), REG_A);
}

static void load(struct probe *probe, const struct use *use, label_t missing)
{
    (use->wire_order ? probe_wire_field : probe_field)(probe, use->field, missing);
}

/* A field without a value reads as 0. At worst that opens a gate for nothing. */
static void load_alone(struct slots *slots, const struct use *use)
{
    struct assembler *as = slots->as;
    label_t missing = asm_label(as), loaded = asm_label(as);

    load(&(struct probe){{as}}, use, missing);
    bool cold = asm_cold(as, true);

    if (cold)
        asm_goto(as, loaded);
    asm_place(as, missing);
    asm_imm(as, BPF_ALU | BPF_MOV, REG_A, 0);
    asm_goto(as, loaded);
    asm_cold(as, cold);
    asm_place(as, loaded);
    store(slots, use);
}

static bool in_headers(const struct field *field)
{
    const struct field *read = field_masked_load(field);

    if (!read || (read->left && read->left->bits >= 64))
        return false;
    return (uint64_t)read->value + read->size <= (read->left ? HEADERS_END_PAST_BASE : HEADERS_END);
}

/* By their base, and within it the furthest first: its bounds check then serves the others. */
static int compare_places(const void *one, const void *other)
{
    const struct field *a = (*(const struct use *const *)one)->field;
    const struct field *b = (*(const struct use *const *)other)->field;
    const struct field *x = field_masked_load(a), *y = field_masked_load(b);

    if (x->left != y->left)
        return (x->left ? (int)x->left->id : 0) - (y->left ? (int)y->left->id : 0);
    if (x->value + x->size != y->value + y->size)
        return (int)(y->value + y->size) - (int)(x->value + x->size);
    return (int)a->id - (int)b->id;
}

/* A frame too short for all of them has each loaded alone, out of line. */
static void load_together(struct slots *slots, GPtrArray *uses)
{
    struct assembler *as = slots->as;
    struct probe probe = {{as}};
    label_t one_by_one = asm_label(as), loaded = asm_label(as);

    g_ptr_array_sort(uses, compare_places);
    for (guint i = 0; i < uses->len; i++) {
        struct use *use = uses->pdata[i];

        use->slot = (int)slots->taken++;
        load(&probe, use, one_by_one);
        store(slots, use);
    }
    asm_place(as, loaded);
    asm_cold(as, true);
    asm_place(as, one_by_one);
    for (guint i = 0; i < uses->len; i++)
        load_alone(slots, uses->pdata[i]);
    asm_goto(as, loaded);
    asm_cold(as, false);
}

struct slots slots_new(struct assembler *as, const GArray *gates)
{
    struct slots slots = {as, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GPtrArray) shared = g_ptr_array_new();

    for (guint i = 0; i < gates->len; i++) {
        const struct test *gate = &g_array_index(gates, struct test, i);
        struct use *use = g_hash_table_lookup(slots.uses, gate->field);

        if (!use) {
            use = g_new(struct use, 1);
            *use = (struct use){gate->field, 0, field_masked_load(gate->field), -1};
            g_hash_table_insert(slots.uses, (void *)gate->field, use);
            if (in_headers(gate->field) && shared->len < READER_FIELD_SLOTS / 2)
                g_ptr_array_add(shared, use);
        }
        use->gates++;
        use->wire_order &= gate->low == gate->high;
    }
    if (shared->len >= FEWEST_SHARED)
        load_together(&slots, shared);
    return slots;
}

void slots_prepare(struct slots *slots, const struct test *gate)
{
    struct use *use = g_hash_table_lookup(slots->uses, gate->field);

    if (use->gates < 2 || use->slot >= 0 || slots->taken == READER_FIELD_SLOTS)
        return;
    use->slot = (int)slots->taken++;
    load_alone(slots, use);
}

void slots_test(const struct slots *slots, const struct test *gate, label_t open)
{
    const struct use *use = g_hash_table_lookup(slots->uses, gate->field);
    label_t shut = asm_label(slots->as);

    if (use->slot < 0) {
        probe_test(&(struct probe){{slots->as}}, gate, true, open, shut);
    } else {
        asm_load(slots->as, 4, REG_A, R10, reader_field_slot(use->slot));
        (use->wire_order ? probe_wire_compare : probe_compare)(slots->as, gate, true, open);
    }
    asm_place(slots->as, shut);
}

void slots_clear(struct slots *slots)
{
    g_hash_table_unref(slots->uses);
}
