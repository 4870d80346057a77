#include "codegen/yardstick.h"

#include <linux/if_ether.h>
#include <stddef.h>

#include "codegen/object.h"

GBytes *yardstick_build(void)
{
    enum {
        COMPARISONS = 600
    };
    g_autoptr(Object) object = object_new(HOOK_XDP);
    g_autoptr(Assembler) as = asm_new();
    label_t done = asm_label(as);

    asm_load(as, 4, R2, R1, offsetof(struct xdp_md, data));
    asm_load(as, 4, R3, R1, offsetof(struct xdp_md, data_end));
    asm_reg(as, BPF_ALU64 | BPF_MOV, R4, R2);
    asm_imm(as, BPF_ALU64 | BPF_ADD, R4, ETH_HLEN);
    asm_if_reg(as, BPF_JMP | BPF_JGT, R4, R3, done);
    for (uint32_t i = 0; i < COMPARISONS; i++) {
        asm_load(as, 4, R4, R2, (int16_t)(4 * (i % 3)));
        asm_if_imm(as, BPF_JMP32 | BPF_JEQ, R4, 0x5a5a0000 + i, done);
    }
    asm_place(as, done);
    asm_return(as, XDP_PASS);
    object_define(object, object_add_program(object, "ruleset"), as);
    return object_write(object);
}
