#include "codegen/listing.h"

#include "codegen/parts.h"

static void print_operand(FILE *out, const struct bpf_insn *insn, char prefix)
{
    if (BPF_SRC(insn->code) == BPF_X)
        fprintf(out, "%c%d", prefix, insn->src_reg);
    else
        fprintf(out, (uint32_t)insn->imm < 256 ? "%u" : "%#x", insn->imm);
}

static void print_arithmetic(FILE *out, const struct bpf_insn *insn)
{
    static const char *const signs[16] = {"+",  "-", "*", "/", "|", "&",  "<<",
                                          ">>", "",  "%", "^", "",  "s>>"};
    char prefix = BPF_CLASS(insn->code) == BPF_ALU ? 'w' : 'r';

    if (BPF_OP(insn->code) == BPF_END) {
        fprintf(out, "r%d = be%d r%d", insn->dst_reg, insn->imm, insn->dst_reg);
    } else if (BPF_OP(insn->code) == BPF_NEG) {
        fprintf(out, "%c%d = -%c%d", prefix, insn->dst_reg, prefix, insn->dst_reg);
    } else {
        fprintf(out, "%c%d %s= ", prefix, insn->dst_reg, signs[BPF_OP(insn->code) >> 4]);
        print_operand(out, insn, prefix);
    }
}

static void print_jump(FILE *out, const struct bpf_insn *insn, guint position, const char *symbol)
{
    static const char *const signs[16] = {"", "==", ">", ">=", "&", "!=", [10] = "<", "<="};
    char prefix = BPF_CLASS(insn->code) == BPF_JMP32 ? 'w' : 'r';

    if (BPF_OP(insn->code) == BPF_EXIT) {
        fputs("exit", out);
        return;
    }
    if (BPF_OP(insn->code) == BPF_CALL) {
        fprintf(out, "call %s", symbol ? symbol : "bpf_tail_call");
        return;
    }
    if (BPF_OP(insn->code) != BPF_JA) {
        fprintf(out, "if %c%d %s ", prefix, insn->dst_reg, signs[BPF_OP(insn->code) >> 4]);
        print_operand(out, insn, prefix);
        fputc(' ', out);
    }
    fprintf(out, "goto %d", (int)position + 1 + insn->off);
}

static void print_insn(FILE *out, const struct bpf_insn *insn, guint position, const char *symbol)
{
    static const int bits[] = {32, 16, 8, 64};
    int size = bits[BPF_SIZE(insn->code) >> 3];

    fprintf(out, "%7u: ", position);
    if (BPF_CLASS(insn->code) == BPF_LD)
        fprintf(out, "r%d = %s + %d", insn->dst_reg, symbol ? symbol : "0", insn->imm);
    else if (BPF_CLASS(insn->code) == BPF_LDX)
        fprintf(out, "r%d = *(u%d *)(r%d %+d)", insn->dst_reg, size, insn->src_reg, insn->off);
    else if (BPF_CLASS(insn->code) == BPF_STX)
        fprintf(out, "*(u%d *)(r%d %+d) = r%d", size, insn->dst_reg, insn->off, insn->src_reg);
    else if (BPF_CLASS(insn->code) == BPF_JMP || BPF_CLASS(insn->code) == BPF_JMP32)
        print_jump(out, insn, position, symbol);
    else
        print_arithmetic(out, insn);
    fputc('\n', out);
}

static void print_function(FILE *out, const struct object *object, const struct asm_output *code,
                           const struct rules *rules)
{
    const struct asm_link *links = (struct asm_link *)code->links->data;
    uint32_t shown = ASM_NO_RULE;

    for (guint i = 0, link = 0; i < code->insns->len; i++) {
        const struct bpf_insn *insn = &g_array_index(code->insns, struct bpf_insn, i);
        uint32_t owner = g_array_index(code->owners, uint32_t, i);
        bool linked = link < code->links->len && links[link].position == i;

        if (owner != shown) {
            g_autofree char *text = owner == ASM_NO_RULE ? NULL : rules_text(rules, owner);

            if (text)
                fprintf(out, "; rule %u: %s\n", owner + 1, text);
            else
                fputs("; shared\n", out);
            shown = owner;
        }
        if (insn->code != 0)
            print_insn(out, insn, i,
                       linked ? object_symbol(object, links[link++].symbol)->name : NULL);
    }
}

void listing_print(FILE *out, const struct object *object, const struct rules *rules)
{
    for (guint i = 0; i < object->symbols->len; i++) {
        const struct symbol *symbol = object_symbol(object, i);

        if (!symbol->code.insns)
            continue;
        fprintf(out, "%s:\n", symbol->name);
        print_function(out, object, &symbol->code, rules);
    }
}
