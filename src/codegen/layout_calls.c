#include "codegen/layout.h"
#include "codegen/reader.h"

/* What a ruleset's function returns when no rule matched. No rule gives this verdict. */
enum {
    UNDECIDED = XDP_ABORTED
};

static bool emit(struct object *object, const struct plan *plan, GError **error)
{
    g_autoptr(Assembler) entry = asm_new();
    label_t decided = asm_label(entry);
    uint32_t program = layout_declare(object, 0, false);

    asm_reg(entry, BPF_ALU64 | BPF_MOV, R6, REG_CTX);
    for (size_t i = 0; i < plan->rulesets; i++) {
        g_autoptr(Assembler) as = asm_new();
        uint32_t function = layout_declare(object, i, true);

        if (!layout_scan(as, plan, i, error))
            return false;
        asm_return(as, UNDECIDED);
        object_define(object, function, as);
        asm_reg(entry, BPF_ALU64 | BPF_MOV, REG_CTX, R6);
        asm_call(entry, function);
        asm_if_imm(entry, BPF_JMP | BPF_JNE, R0, UNDECIDED, decided);
    }
    asm_imm(entry, BPF_ALU64 | BPF_MOV, R0, XDP_PASS);
    asm_place(entry, decided);
    asm_exit(entry);
    object_define(object, program, entry);
    return true;
}

const struct layout layout_calls = {
    "calls", "One program that calls a function per ruleset", HOP_CALL,
    255,     "the kernel allows 256 functions in a program",  .emit = emit};
