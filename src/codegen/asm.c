#include "codegen/stream.h"

struct assembler *asm_new(void)
{
    struct assembler *as = g_new0(struct assembler, 1);

    as->items = g_array_new(false, false, sizeof(struct item));
    as->cold_items = g_array_new(false, false, sizeof(struct item));
    as->owner = ASM_NO_RULE;
    return as;
}

void asm_free(struct assembler *as)
{
    g_array_unref(as->items);
    g_array_unref(as->cold_items);
    g_free(as);
}

static void add(struct assembler *as, struct item item)
{
    item.owner = as->owner;
    as->size += item.kind != ITEM_LABEL;
    g_array_append_val(as->cold ? as->cold_items : as->items, item);
}

static void add_plain(struct assembler *as, struct bpf_insn insn)
{
    add(as, (struct item){insn});
}

label_t asm_label(struct assembler *as)
{
    return as->labels++;
}

void asm_place(struct assembler *as, label_t label)
{
    GArray *items = as->cold ? as->cold_items : as->items;
    const struct item *last =
        items->len ? &g_array_index(items, struct item, items->len - 1) : NULL;

    if (last && is_goto(last) && last->operand == label) {
        g_array_set_size(items, items->len - 1);
        as->size--;
    }
    add(as, (struct item){{0}, ITEM_LABEL, label});
}

size_t asm_size(const struct assembler *as)
{
    return as->size;
}

void asm_imm(struct assembler *as, uint8_t op, enum reg dst, uint32_t imm)
{
    add_plain(as, (struct bpf_insn){op | BPF_K, dst, .imm = (int32_t)imm});
}

void asm_reg(struct assembler *as, uint8_t op, enum reg dst, enum reg src)
{
    add_plain(as, (struct bpf_insn){op | BPF_X, dst, src});
}

void asm_swap(struct assembler *as, enum reg dst, unsigned bytes)
{
    if (bytes > 1)
        add_plain(as, (struct bpf_insn){BPF_ALU | BPF_END | BPF_TO_BE, dst, .imm = 8 * bytes});
}

static uint8_t size_code(unsigned bytes)
{
    return bytes == 1 ? BPF_B : bytes == 2 ? BPF_H : bytes == 4 ? BPF_W : BPF_DW;
}

void asm_load(struct assembler *as, unsigned bytes, enum reg dst, enum reg base, int16_t offset)
{
    add_plain(as, (struct bpf_insn){BPF_LDX | BPF_MEM | size_code(bytes), dst, base, offset});
}

void asm_store(struct assembler *as, unsigned bytes, enum reg base, int16_t offset, enum reg src)
{
    add_plain(as, (struct bpf_insn){BPF_STX | BPF_MEM | size_code(bytes), base, src, offset});
}

void asm_symbol(struct assembler *as, enum reg dst, uint32_t symbol, uint32_t offset)
{
    add(as, (struct item){{BPF_LD | BPF_DW, dst, .imm = (int32_t)offset}, ITEM_LINK, symbol});
    add_plain(as, (struct bpf_insn){0});
}

void asm_if_imm(struct assembler *as, uint8_t op, enum reg dst, uint32_t imm, label_t target)
{
    add(as, (struct item){{op | BPF_K, dst, .imm = (int32_t)imm}, ITEM_JUMP, target});
}

void asm_if_reg(struct assembler *as, uint8_t op, enum reg dst, enum reg src, label_t target)
{
    add(as, (struct item){{op | BPF_X, dst, src}, ITEM_JUMP, target});
}

void asm_goto(struct assembler *as, label_t target)
{
    add(as, (struct item){{BPF_JMP | BPF_JA}, ITEM_JUMP, target});
}

void asm_call_helper(struct assembler *as, enum bpf_func_id helper)
{
    add_plain(as, (struct bpf_insn){BPF_JMP | BPF_CALL, .imm = helper});
}

void asm_call(struct assembler *as, uint32_t symbol)
{
    add(as, (struct item){{BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0, -1}, ITEM_LINK, symbol});
}

void asm_exit(struct assembler *as)
{
    add_plain(as, (struct bpf_insn){BPF_JMP | BPF_EXIT});
}

void asm_return(struct assembler *as, uint32_t value)
{
    asm_imm(as, BPF_ALU64 | BPF_MOV, R0, value);
    asm_exit(as);
}

void asm_own(struct assembler *as, uint32_t rule)
{
    as->owner = rule;
}

bool asm_cold(struct assembler *as, bool cold)
{
    bool before = as->cold;

    as->cold = cold;
    return before;
}

void asm_flush_cold(struct assembler *as)
{
    label_t after = asm_label(as);

    asm_goto(as, after);
    g_array_append_vals(as->items, as->cold_items->data, as->cold_items->len);
    g_array_set_size(as->cold_items, 0);
    asm_place(as, after);
    as->flushed = as->size;
}

size_t asm_unflushed(const struct assembler *as)
{
    return asm_size(as) - as->flushed;
}
