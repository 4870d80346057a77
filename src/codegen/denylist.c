#include "codegen/denylist.h"

#include <linux/if_ether.h>
#include <linux/pkt_cls.h>

#include "codegen/table.h"
#include "rules/address.h"

#define REG_PACKET R7

struct destination {
    struct assembler *as;
    int16_t offset;
};

/* The whole address is known to be in the packet. */
static void load_word(void *data, unsigned level, label_t missing)
{
    const struct destination *address = data;

    asm_load(address->as, 4, R4, REG_PACKET, (int16_t)(address->offset + 4 * level));
    asm_swap(address->as, R4, 4);
}

static GArray *make_rows(const GArray *ranges, unsigned bits)
{
    GArray *rows = g_array_new(false, false, sizeof(struct table_row));
    g_autoptr(GArray) prefixes = g_array_new(false, false, sizeof(struct address_range));

    for (guint i = 0; i < ranges->len; i++) {
        const struct address_range *range = &g_array_index(ranges, struct address_range, i);

        g_array_set_size(prefixes, 0);
        if (range->bits == bits)
            address_range_split(range, prefixes);
        for (guint j = 0; j < prefixes->len; j++) {
            const struct address_range *prefix = &g_array_index(prefixes, struct address_range, j);
            struct table_row row = {0};

            do {
                unsigned shift = bits - 32 * (row.depth + 1);

                row.keys[row.depth++] = (uint32_t)(prefix->first >> shift);
                row.last = (uint32_t)(prefix->last >> shift);
            } while (32 * (int)row.depth < address_prefix_length(prefix));
            g_array_append_val(rows, row);
        }
    }
    return rows;
}

GBytes *denylist_indexed(enum hook hook, const GArray *ranges)
{
    static const struct {
        uint16_t protocol, bits, offset;
    } families[] = {{ETH_P_IP, 32, 16}, {ETH_P_IPV6, 128, 24}};
    g_autoptr(Object) object = object_new(hook);
    g_autoptr(Assembler) as = asm_new();
    label_t pass = asm_label(as);

    asm_load(as, 4, R5, R1, offsetof(struct __sk_buff, protocol));
    asm_load(as, 4, REG_PACKET, R1, offsetof(struct __sk_buff, data));
    asm_load(as, 4, R3, R1, offsetof(struct __sk_buff, data_end));
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        g_autoptr(GArray) rows = make_rows(ranges, families[i].bits);
        struct destination address = {as, families[i].offset + (hook == HOOK_TC ? ETH_HLEN : 0)};
        label_t next = asm_label(as);

        if (!rows->len)
            continue;
        asm_if_imm(as, BPF_JMP32 | BPF_JNE, R5, GUINT16_TO_BE(families[i].protocol), next);
        asm_reg(as, BPF_ALU64 | BPF_MOV, R4, REG_PACKET);
        asm_imm(as, BPF_ALU64 | BPF_ADD, R4, address.offset + families[i].bits / 8);
        asm_if_reg(as, BPF_JMP | BPF_JGT, R4, R3, pass);
        load_word(&address, 0, pass);
        table_emit(object, as, rows, &(struct table_keys){UINT32_MAX, load_word, &address});
        asm_if_imm(as, BPF_JMP32 | BPF_JEQ, R4, TABLE_NONE, pass);
        asm_return(as, hook == HOOK_TC ? TC_ACT_SHOT : 0);
        asm_place(as, next);
    }
    asm_place(as, pass);
    asm_return(as, hook == HOOK_TC ? TC_ACT_OK : 1);
    object_define(object, object_add_program(object, "filter"), as);
    return object_write(object);
}
