/* What the assembler gathers, for link.c to finish. */
#pragma once

#include "codegen/asm.h"

struct item {
    struct bpf_insn insn;
    enum {
        ITEM_PLAIN,
        ITEM_LABEL,
        ITEM_JUMP,
        ITEM_LINK,
    } kind;
    uint32_t operand; /* the label or the symbol */
    uint32_t owner;
};

struct assembler {
    GArray *items, *cold_items;
    bool cold;
    size_t size, flushed;
    label_t labels;
    uint32_t owner;
};

static inline bool is_goto(const struct item *item)
{
    return item->insn.code == (BPF_JMP | BPF_JA);
}
