#include "codegen/asm.h"

enum {
    NONE = UINT32_MAX
};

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

static bool is_goto(const struct item *item)
{
    return item->insn.code == (BPF_JMP | BPF_JA);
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

void asm_cold(struct assembler *as, bool cold)
{
    as->cold = cold;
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

static bool ends_flow(const struct item *item)
{
    return is_goto(item) || item->insn.code == (BPF_JMP | BPF_EXIT);
}

/* Which items to keep: those that are reached, less the jumps to the next instruction. */
static bool *find_live(const struct assembler *as)
{
    const struct item *items = (struct item *)as->items->data;
    uint32_t count = as->items->len, start = 0;
    g_autofree uint32_t *places = g_new(uint32_t, as->labels + 1);
    g_autoptr(GArray) work = g_array_new(false, false, sizeof(uint32_t));
    bool *live = g_new0(bool, count + 1);

    for (uint32_t i = 0; i < count; i++) {
        if (items[i].kind == ITEM_LABEL)
            places[items[i].operand] = i;
    }
    g_array_append_val(work, start);
    for (guint next = 0; next < work->len; next++) {
        for (uint32_t i = g_array_index(work, uint32_t, next); i < count && !live[i]; i++) {
            live[i] = true;
            if (items[i].kind == ITEM_JUMP)
                g_array_append_val(work, places[items[i].operand]);
            if (ends_flow(&items[i]))
                break;
        }
    }
    for (uint32_t i = count, following = count; i-- > 0;) {
        if (!live[i] || items[i].kind == ITEM_LABEL)
            continue;
        if (is_goto(&items[i]) && places[items[i].operand] > i &&
            places[items[i].operand] < following)
            live[i] = false;
        else
            following = i;
    }
    return live;
}

struct target {
    uint32_t position; /* NONE until placed */
    uint32_t waiting;  /* the latest jump that waits for it, or NONE */
};

struct linker {
    struct asm_output out;
    struct target *targets;
    GArray *earlier; /* for each instruction: the jump before it that waits for the same label */
    GArray *open;    /* the labels that jumps have waited for since the last relay */
    uint32_t relayed;
};

static void put(struct linker *linker, struct bpf_insn insn, uint32_t owner, uint32_t earlier)
{
    g_array_append_val(linker->out.insns, insn);
    g_array_append_val(linker->out.owners, owner);
    g_array_append_val(linker->earlier, earlier);
}

static void aim(struct linker *linker, uint32_t jump, uint32_t position)
{
    int64_t distance = (int64_t)position - jump - 1;

    if (distance != (int16_t)distance)
        g_error("a jump of %" G_GINT64_FORMAT " instructions does not fit", distance);
    g_array_index(linker->out.insns, struct bpf_insn, jump).off = (int16_t)distance;
}

static void land(struct linker *linker, struct target *target)
{
    for (; target->waiting != NONE;
         target->waiting = g_array_index(linker->earlier, uint32_t, target->waiting))
        aim(linker, target->waiting, linker->out.insns->len);
}

static void put_jump(struct linker *linker, struct bpf_insn insn, uint32_t owner, label_t label)
{
    struct target *target = &linker->targets[label];
    uint32_t here = linker->out.insns->len;

    put(linker, insn, owner, target->waiting);
    if (target->position != NONE) {
        aim(linker, here, target->position);
        return;
    }
    if (target->waiting == NONE)
        g_array_append_val(linker->open, label);
    target->waiting = here;
}

/* Lands each waiting jump on a new jump here, which carries it further. */
static void relay(struct linker *linker, bool reached)
{
    const struct bpf_insn jump = {BPF_JMP | BPF_JA};
    g_autoptr(GArray) open = linker->open;
    uint32_t start = linker->relayed = linker->out.insns->len;

    linker->open = g_array_new(false, false, sizeof(label_t));
    for (guint i = 0; i < open->len; i++) {
        label_t label = g_array_index(open, label_t, i);

        if (linker->targets[label].waiting == NONE)
            continue;
        if (reached && linker->out.insns->len == start)
            put(linker, jump, ASM_NO_RULE, NONE);
        land(linker, &linker->targets[label]);
        put_jump(linker, jump, ASM_NO_RULE, label);
    }
    if (reached && linker->out.insns->len > start)
        aim(linker, start, linker->out.insns->len);
}

/* Whether a jump that waits could get out of reach. Forgets the labels that have landed. */
static bool relay_due(struct linker *linker)
{
    GArray *open = linker->open;
    uint32_t here = linker->out.insns->len, kept = 0;

    if (here - linker->relayed < ASM_REACH / 2)
        return false;
    linker->relayed = here;
    for (guint i = 0; i < open->len; i++) {
        label_t label = g_array_index(open, label_t, i);
        uint32_t jump = linker->targets[label].waiting;

        if (jump == NONE)
            continue;
        for (; jump != NONE; jump = g_array_index(linker->earlier, uint32_t, jump))
            linker->relayed = MIN(linker->relayed, jump);
        g_array_index(open, label_t, kept++) = label;
    }
    g_array_set_size(open, kept);
    return here - linker->relayed >= ASM_REACH / 2;
}

struct asm_output asm_finish(struct assembler *as)
{
    g_array_append_vals(as->items, as->cold_items->data, as->cold_items->len);
    g_array_set_size(as->cold_items, 0);

    g_autofree bool *live = find_live(as);
    struct linker linker = {
        {g_array_new(false, false, sizeof(struct bpf_insn)),
         g_array_new(false, false, sizeof(uint32_t)),
         g_array_new(false, false, sizeof(struct asm_link))},
        g_new(struct target, as->labels + 1),
        g_array_new(false, false, sizeof(uint32_t)),
        g_array_new(false, false, sizeof(label_t)),
    };
    bool reached = true;

    for (label_t label = 0; label < as->labels; label++)
        linker.targets[label] = (struct target){NONE, NONE};
    for (guint i = 0; i < as->items->len; i++) {
        const struct item *item = &g_array_index(as->items, struct item, i);

        if (!live[i])
            continue;
        if (item->kind == ITEM_LABEL) {
            linker.targets[item->operand].position = linker.out.insns->len;
            land(&linker, &linker.targets[item->operand]);
            reached = true;
            continue;
        }
        /* Code 0 is the second half of a wide load. */
        if (item->insn.code != 0 && relay_due(&linker))
            relay(&linker, reached);
        if (item->kind == ITEM_LINK)
            g_array_append_vals(linker.out.links,
                                &(struct asm_link){linker.out.insns->len, item->operand}, 1);
        if (item->kind == ITEM_JUMP)
            put_jump(&linker, item->insn, item->owner, item->operand);
        else
            put(&linker, item->insn, item->owner, NONE);
        reached = !ends_flow(item);
    }
    g_free(linker.targets);
    g_array_unref(linker.earlier);
    g_array_unref(linker.open);
    return linker.out;
}
