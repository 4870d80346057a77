#include "codegen/egress.h"

#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <stddef.h>

#include "rules/denylist.h"

uint32_t egress_verdict(enum hook hook, bool drop)
{
    if (hook == HOOK_TC)
        return drop ? TC_ACT_SHOT : TC_ACT_OK;
    return !drop;
}

/* A helper fetches what direct access cannot reach: a header in a paged buffer, and any byte in the
 * test runs of a cgroup program on older kernels. */
static void emit_destination(struct assembler *as, int offset, int size, label_t absent)
{
    label_t by_helper = asm_label(as), loaded = asm_label(as);

    asm_load(as, 4, R2, R1, offsetof(struct __sk_buff, data));
    asm_load(as, 4, R3, R1, offsetof(struct __sk_buff, data_end));
    asm_reg(as, BPF_ALU64 | BPF_MOV, R4, R2);
    asm_imm(as, BPF_ALU64 | BPF_ADD, R4, offset + size);
    asm_if_reg(as, BPF_JMP | BPF_JGT, R4, R3, by_helper);
    for (int at = 0; at < size; at += 4) {
        asm_load(as, 4, R4, R2, offset + at);
        asm_store(as, 4, R10, EGRESS_DESTINATION + at, R4);
    }
    asm_place(as, loaded);

    asm_cold(as, true);
    asm_place(as, by_helper);
    asm_imm(as, BPF_ALU64 | BPF_MOV, R2, offset);
    asm_reg(as, BPF_ALU64 | BPF_MOV, R3, R10);
    asm_imm(as, BPF_ALU64 | BPF_ADD, R3, EGRESS_DESTINATION);
    asm_imm(as, BPF_ALU64 | BPF_MOV, R4, size);
    asm_call_helper(as, BPF_FUNC_skb_load_bytes);
    asm_if_imm(as, BPF_JMP | BPF_JNE, R0, 0, absent);
    asm_goto(as, loaded);
    asm_cold(as, false);
}

GBytes *egress_build(enum hook hook, const GArray *list, egress_emit *emit, void *data)
{
    g_autoptr(Object) object = object_new(hook);
    g_autoptr(Assembler) as = asm_new();
    const struct egress_builder builder = {object, as, asm_label(as), data};
    uint32_t program = object_add_program(object, "filter");
    label_t pass = asm_label(as);

    for (size_t first = 0, count; first < list->len; first += count) {
        const struct address_range *prefixes = &g_array_index(list, struct address_range, first);
        bool four = prefixes->bits == 32;
        label_t other = asm_label(as);

        count = denylist_count(list, prefixes->bits);
        asm_load(as, 4, R2, R1, offsetof(struct __sk_buff, protocol));
        asm_if_imm(as, BPF_JMP | BPF_JNE, R2, g_htons(four ? ETH_P_IP : ETH_P_IPV6), other);
        emit_destination(as, (hook == HOOK_TC ? ETH_HLEN : 0) + (four ? 16 : 24),
                         prefixes->bits / 8, pass);
        emit(&builder, prefixes, count);
        asm_goto(as, pass);
        asm_place(as, other);
    }
    asm_place(as, pass);
    asm_return(as, egress_verdict(hook, false));
    asm_place(as, builder.drop);
    asm_return(as, egress_verdict(hook, true));
    object_define(object, program, as);
    return object_write(object);
}
