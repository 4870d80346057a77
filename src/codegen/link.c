/* Finishes a function: drops what is not reached, and turns labels into offsets. */
#include "codegen/stream.h"

#define NONE UINT32_MAX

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
    uint32_t uses;     /* jumps to it that are still to come */
};

struct linker {
    struct asm_output out;
    struct target *targets;
    GArray *earlier; /* for each instruction: the jump before it that waits for the same label */
    GArray *open;    /* labels that jumps wait for, or that are placed and have uses to come */
    uint32_t oldest; /* no open jump or label lies before it */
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

static void place(struct linker *linker, label_t label, uint32_t position)
{
    linker->targets[label].position = position;
    land(linker, &linker->targets[label]);
    if (linker->targets[label].uses)
        g_array_append_val(linker->open, label);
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

/* Where the label's earliest open end lies, or NONE if it has none. */
static uint32_t open_end(const struct linker *linker, const struct target *target)
{
    uint32_t end = target->uses ? target->position : NONE;

    for (uint32_t jump = target->waiting; jump != NONE;
         jump = g_array_index(linker->earlier, uint32_t, jump))
        end = jump;
    return end;
}

/* Whether a jump could get out of reach. Forgets the labels that are done with. */
static bool relay_due(struct linker *linker)
{
    GArray *open = linker->open;
    uint32_t here = linker->out.insns->len, kept = 0;

    if (here - linker->oldest < ASM_REACH)
        return false;
    linker->oldest = here;
    for (guint i = 0; i < open->len; i++) {
        label_t label = g_array_index(open, label_t, i);
        uint32_t end = open_end(linker, &linker->targets[label]);

        linker->oldest = MIN(linker->oldest, end);
        if (end != NONE)
            g_array_index(open, label_t, kept++) = label;
    }
    g_array_set_size(open, kept);
    return here - linker->oldest >= ASM_REACH;
}

/* Puts a new jump here for each open label. Waiting jumps land on it, and later ones aim at it. */
static void relay(struct linker *linker, bool reached)
{
    const struct bpf_insn jump = {BPF_JMP | BPF_JA};
    g_autoptr(GArray) open = linker->open;
    uint32_t start = linker->oldest = linker->out.insns->len;

    linker->open = g_array_new(false, false, sizeof(label_t));
    if (reached)
        put(linker, jump, ASM_NO_RULE, NONE);
    for (guint i = 0; i < open->len; i++) {
        label_t label = g_array_index(open, label_t, i);
        struct target *target = &linker->targets[label];

        if (target->position != NONE && target->position >= start)
            continue; /* it is listed twice */
        land(linker, target);
        put_jump(linker, jump, ASM_NO_RULE, label);
        if (target->position != NONE)
            place(linker, label, linker->out.insns->len - 1);
    }
    if (reached)
        aim(linker, start, linker->out.insns->len);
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
        g_new0(struct target, as->labels + 1),
        g_array_new(false, false, sizeof(uint32_t)),
        g_array_new(false, false, sizeof(label_t)),
    };
    bool reached = true;

    for (label_t label = 0; label < as->labels; label++)
        linker.targets[label] = (struct target){NONE, NONE};
    for (guint i = 0; i < as->items->len; i++) {
        const struct item *item = &g_array_index(as->items, struct item, i);

        if (live[i] && item->kind == ITEM_JUMP)
            linker.targets[item->operand].uses++;
    }
    for (guint i = 0; i < as->items->len; i++) {
        const struct item *item = &g_array_index(as->items, struct item, i);

        if (!live[i])
            continue;
        if (item->kind == ITEM_LABEL) {
            place(&linker, item->operand, linker.out.insns->len);
            reached = true;
            continue;
        }
        /* Code 0 is the second half of a wide load. */
        if (item->insn.code != 0 && relay_due(&linker))
            relay(&linker, reached);
        if (item->kind == ITEM_LINK)
            g_array_append_vals(linker.out.links,
                                &(struct asm_link){linker.out.insns->len, item->operand}, 1);
        if (item->kind == ITEM_JUMP) {
            linker.targets[item->operand].uses--;
            put_jump(&linker, item->insn, item->owner, item->operand);
        } else {
            put(&linker, item->insn, item->owner, NONE);
        }
        reached = !ends_flow(item);
    }
    g_free(linker.targets);
    g_array_unref(linker.earlier);
    g_array_unref(linker.open);
    return linker.out;
}
