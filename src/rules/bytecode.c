/* iptables runs its bytecode from the IP header. This moves it onto Ethernet frames. */
#include <linux/filter.h>
#include <net/ethernet.h>
#include <string.h>

#include "rules/compile.h"

static bool take_number(const char **text, uint32_t most, uint32_t *number)
{
    char *end;

    *text += strspn(*text, " ");
    guint64 value = g_ascii_strtoull(*text, &end, 10);
    bool valid = g_ascii_isdigit(**text) && value <= most;

    *number = (uint32_t)value;
    *text = end + strspn(end, " ");
    return valid;
}

static bool parse(const char *text, GArray *code, GError **error)
{
    uint32_t count, opcode, jt, jf, k;
    bool valid = take_number(&text, UINT32_MAX, &count);

    while (valid && *text == ',' && text[1 + strspn(text + 1, " ")]) {
        text++;
        valid = take_number(&text, UINT16_MAX, &opcode) && take_number(&text, UINT8_MAX, &jt) &&
                take_number(&text, UINT8_MAX, &jf) && take_number(&text, UINT32_MAX, &k);
        if (valid)
            g_array_append_vals(code, &(struct classic_insn){opcode, jt, jf, k}, 1);
    }
    if (!valid || (*text && *text != ','))
        return error_set(error, STATUS_USAGE,
                         "the bytecode is malformed near instruction %u; it is \"COUNT,CODE JT JF "
                         "K,...\" in decimal, as nfbpf_compile prints it",
                         code->len);
    if (count != code->len)
        return error_set(error, STATUS_USAGE,
                         "the bytecode announces %u instructions and has %u; copy it again", count,
                         code->len);
    return classic_validate((struct classic_insn *)code->data, code->len, error);
}

static void emit(GArray *code, uint16_t opcode, uint32_t k)
{
    g_array_append_vals(code, &(struct classic_insn){.code = opcode, .k = k}, 1);
}

/* The guard's accepting returns go on to what follows it, with A and X at 0 where that matters. */
static void open_guard(GArray *code, struct classic_insn first)
{
    bool uses_x = false;

    for (guint i = 0; i < code->len; i++) {
        struct classic_insn *insn = &g_array_index(code, struct classic_insn, i);

        uses_x |= BPF_CLASS(insn->code) == BPF_LDX;
        if (insn->code == (BPF_RET | BPF_K) && insn->k)
            *insn = (struct classic_insn){.code = BPF_JMP | BPF_JA, .k = code->len - i - 1};
    }
    if (BPF_CLASS(first.code) != BPF_LD)
        emit(code, BPF_LD | BPF_IMM, 0);
    if (uses_x)
        emit(code, BPF_LDX | BPF_IMM, 0);
}

/* The kernel trims Ethernet's padding before iptables runs, so `len` is what the IP header says. */
static void load_length(GArray *code, bool ipv6)
{
    emit(code, BPF_LD | BPF_H | BPF_ABS, ETH_HLEN + (ipv6 ? 4 : 2));
    if (ipv6)
        emit(code, BPF_ALU | BPF_ADD, 40);
}

/* A memory word that the program never writes, or -1. */
static int find_spare_word(const GArray *original)
{
    gulong spare = UINT16_MAX;

    for (guint i = 0; i < original->len; i++) {
        struct classic_insn insn = g_array_index(original, struct classic_insn, i);

        if (insn.code == BPF_ST || insn.code == BPF_STX)
            spare &= ~(1UL << insn.k);
    }
    return g_bit_nth_lsf(spare, -1);
}

static bool move_insn(GArray *code, struct classic_insn insn, bool ipv6, int spare, GError **error)
{
    unsigned mode = BPF_CLASS(insn.code) <= BPF_LDX ? BPF_MODE(insn.code) : BPF_IMM;

    if (mode == BPF_ABS || mode == BPF_IND || mode == BPF_MSH) {
        if (insn.k > INT32_MAX)
            return error_set(error, STATUS_USAGE,
                             "the bytecode loads from a negative offset, such as the ancillary "
                             "data of a socket buffer, which XDP lacks; use packet bytes alone");
        insn.k += ETH_HLEN;
    }
    if (mode != BPF_LEN) {
        g_array_append_val(code, insn);
    } else if (BPF_CLASS(insn.code) == BPF_LD) {
        load_length(code, ipv6);
    } else if (spare >= 0) {
        emit(code, BPF_ST, spare);
        load_length(code, ipv6);
        emit(code, BPF_MISC | BPF_TAX, 0);
        emit(code, BPF_LD | BPF_MEM, spare);
    } else {
        return error_set(error, STATUS_USAGE, "\"ldx len\" needs a free memory word; use fewer");
    }
    return true;
}

/* `places` starts at the jump's own entry, and gives where each instruction now is. */
static bool retarget(struct classic_insn *jump, const guint *places, GError **error)
{
    if (BPF_OP(jump->code) == BPF_JA) {
        jump->k = places[1 + jump->k] - places[1];
        return true;
    }
    guint jt = places[1 + jump->jt] - places[1], jf = places[1 + jump->jf] - places[1];

    jump->jt = jt;
    jump->jf = jf;
    return MAX(jt, jf) <= UINT8_MAX ||
           error_set(error, STATUS_USAGE, "a jump in the bytecode grows too long; split the rule");
}

GArray *bytecode_compile(const char *text, const char *guard, bool ipv6, GError **error)
{
    g_autoptr(GArray) original = g_array_new(false, false, sizeof(struct classic_insn));
    g_autoptr(GArray) code = parse(text, original, error) ? expression_compile(guard, error) : NULL;

    if (!code)
        return NULL;
    const struct classic_insn *insns = (struct classic_insn *)original->data;
    g_autofree guint *places = g_new0(guint, original->len);
    int spare = find_spare_word(original);

    open_guard(code, insns[0]);
    for (guint i = 0; i < original->len; i++) {
        places[i] = code->len;
        if (!move_insn(code, insns[i], ipv6, spare, error))
            return NULL;
    }
    for (guint i = 0; i < original->len; i++)
        if (BPF_CLASS(insns[i].code) == BPF_JMP &&
            !retarget(&g_array_index(code, struct classic_insn, places[i]), places + i, error))
            return NULL;
    if (!classic_validate((struct classic_insn *)code->data, code->len, error))
        return NULL;
    return g_steal_pointer(&code);
}
