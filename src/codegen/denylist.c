#include "codegen/denylist.h"

#include "codegen/egress.h"
#include "codegen/table.h"

static void load_word(void *as, unsigned level, label_t missing)
{
    asm_load(as, 4, R4, R10, (int16_t)(EGRESS_DESTINATION + 4 * (int)level));
    asm_swap(as, R4, 4);
}

static void emit_table(const struct egress_builder *builder, const struct address_range *prefixes,
                       size_t count)
{
    g_autoptr(GArray) rows = g_array_sized_new(false, false, sizeof(struct table_row), count);

    for (const struct address_range *prefix = prefixes; prefix < prefixes + count; prefix++) {
        struct table_row row = {0};

        do {
            unsigned shift = prefix->bits - 32 * (row.depth + 1);

            row.keys[row.depth++] = (uint32_t)(prefix->first >> shift);
            row.last = (uint32_t)(prefix->last >> shift);
        } while (32 * (int)row.depth < address_prefix_length(prefix));
        g_array_append_val(rows, row);
    }
    load_word(builder->as, 0, 0);
    table_emit(builder->object, builder->as, rows,
               &(struct table_keys){UINT32_MAX, load_word, builder->as});
    asm_if_imm(builder->as, BPF_JMP32 | BPF_JNE, R4, TABLE_NONE, builder->drop);
}

GBytes *denylist_indexed(enum hook hook, const GArray *list)
{
    return egress_build(hook, list, emit_table, NULL);
}
