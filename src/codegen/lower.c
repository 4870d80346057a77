#include "codegen/lower.h"

#include "codegen/opcode.h"
#include "codegen/reader.h"

#define NEVER UINT32_MAX

enum {
    USES_A = 1,
    USES_X = 2,
    HEADER_LENGTH_MAX = 60
};

/* What is known on entering one classic instruction. */
struct step {
    /* From the code ahead: */
    uint32_t reach;        /* the least packet length that any match from here needs, or NEVER */
    uint32_t cursor_reach; /* the same past X, while X keeps its value */
    uint8_t live;
    bool wire_order_ok; /* A is only masked and compared for equality */

    /* From the code before: */
    unsigned ways_in;
    bool reached;
    struct reader reader;
    uint32_t x_most;
    uint32_t a_wire_size; /* A is an unswapped load of this size; 0 if it is in host order */

    label_t label;
};

struct lowering {
    struct assembler *as;
    const struct classic *code;
    struct step *steps;
    label_t match, miss;
};

/* Both the same, unless the instruction is a conditional jump. */
struct exits {
    size_t taken, other;
};

static struct exits find_exits(const struct classic_insn *insn, size_t pc)
{
    if (BPF_CLASS(insn->code) != BPF_JMP)
        return (struct exits){pc + 1, pc + 1};
    if (BPF_OP(insn->code) == BPF_JA)
        return (struct exits){pc + 1 + insn->k, pc + 1 + insn->k};
    return (struct exits){pc + 1 + insn->jt, pc + 1 + insn->jf};
}

static uint8_t reads(uint16_t code)
{
    switch (BPF_CLASS(code)) {
    case BPF_LD:
        return BPF_MODE(code) == BPF_IND ? USES_X : 0;
    case BPF_ST:
        return USES_A;
    case BPF_STX:
        return USES_X;
    case BPF_JMP:
    case BPF_ALU:
        return code == (BPF_JMP | BPF_JA) ? 0 : USES_A | (BPF_SRC(code) == BPF_X ? USES_X : 0);
    case BPF_RET:
        return BPF_RVAL(code) == BPF_A ? USES_A : 0;
    case BPF_MISC:
        return BPF_MISCOP(code) == BPF_TAX ? USES_A : USES_X;
    default:
        return 0;
    }
}

static uint8_t writes(uint16_t code)
{
    if (BPF_CLASS(code) == BPF_LDX || code == (BPF_MISC | BPF_TAX))
        return USES_X;
    return BPF_CLASS(code) == BPF_LD || BPF_CLASS(code) == BPF_ALU || BPF_CLASS(code) == BPF_MISC
               ? USES_A
               : 0;
}

/* Whether A may come to this instruction unswapped. */
static bool takes_wire_order(const struct step *step)
{
    return !(step->live & USES_A) || (step->wire_order_ok && step->ways_in == 1);
}

/* A load past the end fails the rule, as a miss does. So the first load on a path may check for
 * all that a match would need, and the later ones need no check. */
static void look_ahead(const struct classic_insn *insn, size_t pc, struct step *steps)
{
    struct step *step = &steps[pc];

    step->live = reads(insn->code);
    if (BPF_CLASS(insn->code) == BPF_RET) {
        step->reach = step->cursor_reach = step->live || insn->k ? 0 : NEVER;
        return;
    }
    struct exits exits = find_exits(insn, pc);
    const struct step *taken = &steps[exits.taken], *other = &steps[exits.other];
    uint64_t end = (uint64_t)insn->k + classic_load_size(insn->code);

    step->live |= (taken->live | other->live) & ~writes(insn->code);
    step->reach = MIN(taken->reach, other->reach);
    step->cursor_reach =
        writes(insn->code) == USES_X ? 0 : MIN(taken->cursor_reach, other->cursor_reach);
    if (classic_loads_packet(insn->code)) {
        uint32_t *reach = BPF_MODE(insn->code) == BPF_IND ? &step->cursor_reach : &step->reach;

        *reach = MAX(*reach, MIN(end, NEVER));
    }
    if (step->reach > READER_LIMIT || step->cursor_reach > READER_LIMIT)
        step->reach = step->cursor_reach = NEVER;
    step->wire_order_ok =
        (insn->code == (BPF_JMP | BPF_JEQ | BPF_K) || insn->code == (BPF_JMP | BPF_JSET | BPF_K) ||
         insn->code == (BPF_ALU | BPF_AND | BPF_K)) &&
        takes_wire_order(taken) && takes_wire_order(other);
}

static void analyse(struct lowering *lowering)
{
    const struct classic *code = lowering->code;

    for (size_t pc = 0; pc < code->count; pc++) {
        struct exits exits = find_exits(&code->insns[pc], pc);

        if (BPF_CLASS(code->insns[pc].code) == BPF_RET)
            continue;
        lowering->steps[exits.taken].ways_in++;
        lowering->steps[exits.other].ways_in += exits.other != exits.taken;
    }
    for (size_t pc = code->count; pc-- > 0;) {
        struct step *step = &lowering->steps[pc];

        look_ahead(&code->insns[pc], pc, lowering->steps);
        if (step->reach == NEVER)
            step->label = lowering->miss;
        else if (code->insns[pc].code == (BPF_RET | BPF_K))
            step->label = lowering->match;
        else
            step->label = asm_label(lowering->as);
    }
}

/* Keeps at `to` only what holds on every way in. */
static void flow(const struct step *from, struct step *to)
{
    if (!to->reached) {
        to->reader = from->reader;
        to->a_wire_size = to->live & USES_A ? from->a_wire_size : 0;
    }
    to->reached = true;
    to->x_most = MAX(to->x_most, from->x_most);
    to->reader.has_data &= from->reader.has_data;
    to->reader.checked = MIN(to->reader.checked, from->reader.checked);
    to->reader.cursor = MIN(to->reader.cursor, from->reader.cursor);
    to->reader.cursor_checked = MIN(to->reader.cursor_checked, from->reader.cursor_checked);
}

static void lower_load(struct lowering *lowering, const struct classic_insn *insn,
                       struct step *step)
{
    struct assembler *as = lowering->as;
    enum reg dst = BPF_CLASS(insn->code) == BPF_LD ? REG_A : REG_X;
    struct access access = {BPF_MODE(insn->code) == BPF_IND, insn->k,
                            classic_load_size(insn->code)};

    access.reach = access.from_cursor ? step->cursor_reach : step->reach;
    if (access.from_cursor)
        reader_aim(&step->reader, REG_X, step->x_most, access.reach, 1, lowering->miss);
    if (BPF_MODE(insn->code) == BPF_IMM)
        asm_imm(as, BPF_ALU | BPF_MOV, dst, insn->k);
    else if (BPF_MODE(insn->code) == BPF_MEM)
        asm_load(as, 8, dst, R10, reader_memory_word(insn->k));
    else if (BPF_MODE(insn->code) == BPF_LEN)
        reader_length(&step->reader, dst);
    else
        reader_load(&step->reader, dst, access, lowering->miss);

    if (BPF_MODE(insn->code) == BPF_MSH) {
        asm_imm(as, BPF_ALU | BPF_AND, dst, 0xf);
        asm_imm(as, BPF_ALU | BPF_LSH, dst, 2);
    } else if (dst == REG_A) {
        bool from_packet = classic_loads_packet(insn->code);

        step->a_wire_size = from_packet && takes_wire_order(step + 1) ? access.size : 0;
        if (from_packet && !step->a_wire_size)
            asm_swap(as, dst, access.size);
    }
}

static void lower_plain(struct lowering *lowering, const struct classic_insn *insn,
                        struct step *step)
{
    struct assembler *as = lowering->as;
    bool to_x = writes(insn->code) == USES_X;

    switch (BPF_CLASS(insn->code)) {
    case BPF_LD:
    case BPF_LDX:
        lower_load(lowering, insn, step);
        break;
    case BPF_ST:
    case BPF_STX:
        asm_store(as, 8, R10, reader_memory_word(insn->k), insn->code == BPF_ST ? REG_A : REG_X);
        break;
    case BPF_MISC:
        asm_reg(as, BPF_ALU | BPF_MOV, to_x ? REG_X : REG_A, to_x ? REG_A : REG_X);
        break;
    default:
        if (BPF_OP(insn->code) == BPF_NEG)
            asm_imm(as, BPF_ALU | BPF_NEG, REG_A, 0);
        else if (BPF_SRC(insn->code) == BPF_X)
            reader_compute(as, BPF_OP(insn->code), lowering->miss);
        else
            asm_imm(as, insn->code, REG_A, reader_wire_order(insn->k, step->a_wire_size));
    }
    if (to_x) {
        step->x_most = BPF_MODE(insn->code) == BPF_MSH ? HEADER_LENGTH_MAX : UINT32_MAX;
        step->reader.cursor = 0;
    }
}

static bool is_emitted(const struct lowering *lowering, size_t pc)
{
    return lowering->steps[pc].label != lowering->miss &&
           lowering->steps[pc].label != lowering->match;
}

/* Branches on the outcome that does not come next, so that the other falls through. */
static void lower_branch(struct lowering *lowering, size_t pc, struct exits exits)
{
    const struct classic_insn *insn = &lowering->code->insns[pc];
    const struct step *steps = lowering->steps;
    uint8_t op = BPF_OP(insn->code);
    uint32_t k = reader_wire_order(insn->k, steps[pc].a_wire_size);
    bool by_x = BPF_SRC(insn->code) == BPF_X;
    size_t next = pc + 1;

    while (next < lowering->code->count && !is_emitted(lowering, next))
        next++;
    bool invert = steps[exits.taken].label ==
                  (next < lowering->code->count ? steps[next].label : lowering->match);

    if (invert && op == BPF_JSET) {
        invert = !by_x && !((steps[exits.taken].live | steps[exits.other].live) & USES_A);
        if (invert) {
            asm_imm(lowering->as, BPF_ALU | BPF_AND, REG_A, k);
            op = BPF_JEQ;
            k = 0;
        }
    } else if (invert) {
        op = op == BPF_JEQ ? BPF_JNE : op == BPF_JGT ? BPF_JLE : BPF_JLT;
    }
    label_t target = steps[invert ? exits.other : exits.taken].label;

    if (by_x)
        asm_if_reg(lowering->as, BPF_JMP32 | op, REG_A, REG_X, target);
    else
        asm_if_imm(lowering->as, BPF_JMP32 | op, REG_A, k, target);
    asm_goto(lowering->as, steps[invert ? exits.taken : exits.other].label);
}

static void lower_step(struct lowering *lowering, size_t pc)
{
    const struct classic_insn *insn = &lowering->code->insns[pc];
    struct step *steps = lowering->steps;
    struct exits exits = find_exits(insn, pc);

    asm_place(lowering->as, steps[pc].label);
    if (BPF_CLASS(insn->code) == BPF_RET) {
        asm_if_imm(lowering->as, BPF_JMP32 | BPF_JEQ, REG_A, 0, lowering->miss);
        asm_goto(lowering->as, lowering->match);
        return;
    }
    if (BPF_CLASS(insn->code) != BPF_JMP)
        lower_plain(lowering, insn, &steps[pc]);
    if (exits.taken != exits.other)
        lower_branch(lowering, pc, exits);
    else
        asm_goto(lowering->as, steps[exits.taken].label);
    flow(&steps[pc], &steps[exits.taken]);
    flow(&steps[pc], &steps[exits.other]);
}

void lower_rule(struct assembler *as, const struct classic *code, label_t miss)
{
    g_autofree struct step *steps = g_new0(struct step, code->count);
    struct lowering lowering = {as, code, steps, asm_label(as), miss};

    analyse(&lowering);
    steps[0].reached = true;
    steps[0].reader.as = as;
    if (steps[0].live & USES_A)
        asm_imm(as, BPF_ALU | BPF_MOV, REG_A, 0);
    if (steps[0].live & USES_X)
        asm_imm(as, BPF_ALU | BPF_MOV, REG_X, 0);
    asm_goto(as, steps[0].label);
    for (size_t pc = 0; pc < code->count; pc++) {
        if (steps[pc].reached && is_emitted(&lowering, pc))
            lower_step(&lowering, pc);
    }
    asm_place(as, lowering.match);
}
