#include <linux/filter.h>

#include "rules/compile.h"

static bool known_opcode(uint16_t code)
{
    if (code > 0xff)
        return false;
    switch (BPF_CLASS(code)) {
    case BPF_LD:
        if (BPF_MODE(code) == BPF_ABS || BPF_MODE(code) == BPF_IND)
            return BPF_SIZE(code) <= BPF_B;
        return code == (BPF_LD | BPF_IMM) || code == (BPF_LD | BPF_MEM) ||
               code == (BPF_LD | BPF_LEN);
    case BPF_LDX:
        return code == (BPF_LDX | BPF_IMM) || code == (BPF_LDX | BPF_MEM) ||
               code == (BPF_LDX | BPF_LEN) || code == (BPF_LDX | BPF_B | BPF_MSH);
    case BPF_ALU:
        return BPF_OP(code) <= BPF_XOR && code != (BPF_ALU | BPF_NEG | BPF_X);
    case BPF_JMP:
        return BPF_OP(code) <= BPF_JSET && code != (BPF_JMP | BPF_JA | BPF_X);
    case BPF_RET:
        return code == (BPF_RET | BPF_K) || code == (BPF_RET | BPF_A);
    case BPF_MISC:
        return code == (BPF_MISC | BPF_TAX) || code == (BPF_MISC | BPF_TXA);
    default:
        return code == BPF_ST || code == BPF_STX;
    }
}

/* `unset` has, for this instruction and the `after` that follow, a bit for each memory word that
 * some path there leaves unwritten. It is passed on to the instruction's successors. */
static const char *find_fault(struct classic_insn insn, size_t after, uint16_t *unset)
{
    bool stores = insn.code == BPF_ST || insn.code == BPF_STX;
    bool fetches = insn.code == (BPF_LD | BPF_MEM) || insn.code == (BPF_LDX | BPF_MEM);
    uint32_t jt = 0, jf = 0;

    if (!known_opcode(insn.code))
        return "has an unknown opcode";
    if ((insn.code == (BPF_ALU | BPF_DIV) || insn.code == (BPF_ALU | BPF_MOD)) && !insn.k)
        return "divides by zero";
    if ((insn.code == (BPF_ALU | BPF_LSH) || insn.code == (BPF_ALU | BPF_RSH)) && insn.k > 31)
        return "shifts by more than 31 bits";
    if ((stores || fetches) && insn.k >= CLASSIC_MEMORY_WORDS)
        return "uses a memory word past the 16 that there are";
    if (fetches && *unset >> insn.k & 1)
        return "reads a memory word before it is written; in an expression, split it at \"or\"";
    if (BPF_CLASS(insn.code) == BPF_RET)
        return NULL;
    if (BPF_CLASS(insn.code) == BPF_JMP) {
        jt = BPF_OP(insn.code) == BPF_JA ? insn.k : insn.jt;
        jf = BPF_OP(insn.code) == BPF_JA ? insn.k : insn.jf;
    }
    if (jt > INT32_MAX)
        return "jumps backward, as protochain does, and a rule cannot loop; test each header in "
               "turn";
    if (MAX(jt, jf) >= after)
        return "leads past the end of the program";
    uint16_t left = stores ? *unset & ~(1U << insn.k) : *unset;

    unset[1 + jt] |= left;
    unset[1 + jf] |= left;
    return NULL;
}

bool classic_validate(const struct classic_insn *insns, size_t count, GError **error)
{
    if (!count || count > CLASSIC_MAX_INSNS)
        return error_set(error, STATUS_USAGE,
                         "the rule has %zu instructions, and 1 to %d are allowed; split it into "
                         "several rules",
                         count, CLASSIC_MAX_INSNS);
    g_autofree uint16_t *unset = g_new0(uint16_t, count);

    unset[0] = UINT16_MAX;
    for (size_t i = 0; i < count; i++) {
        const char *fault = find_fault(insns[i], count - i - 1, unset + i);

        if (fault)
            return error_set(error, STATUS_USAGE, "instruction %zu of the rule %s", i, fault);
    }
    return true;
}
