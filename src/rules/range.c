#include <linux/filter.h>
#include <net/ethernet.h>

#include "rules/compile.h"

/* Jump targets, until the code's length is known. */
enum label {
    NEXT,
    MATCH,
    MISS,
    UPPER, /* the tests of the upper bound */
    LABELS,
};

static void emit(struct classic *code, uint16_t opcode, uint32_t k, enum label jt, enum label jf)
{
    code->room[code->count++] = (struct classic_insn){opcode, jt, jf, k};
}

static void load(struct classic *code, const struct address_range *range, unsigned word)
{
    unsigned offset = range->bits == 32 ? IPV4_SOURCE_OFFSET : IPV6_SOURCE_OFFSET;

    emit(code, BPF_LD | BPF_W | BPF_ABS, offset + word * 4, NEXT, NEXT);
}

static uint32_t word_of(unsigned __int128 address, const struct address_range *range, unsigned word)
{
    return (uint32_t)(address >> (range->bits - 32 - word * 32));
}

/* How many words of the address count, given that trailing words of `filler` do not. */
static unsigned words_before(unsigned __int128 address, const struct address_range *range,
                             uint32_t filler)
{
    unsigned words = range->bits / 32;

    while (words && word_of(address, range, words - 1) == filler)
        words--;
    return words;
}

static void test_lower(struct classic *code, const struct address_range *range, unsigned word)
{
    for (unsigned end = words_before(range->first, range, 0); word < end; word++) {
        uint32_t bound = word_of(range->first, range, word);

        load(code, range, word);
        if (word + 1 < end)
            emit(code, BPF_JMP | BPF_JGT, bound, UPPER, NEXT);
        emit(code, BPF_JMP | (word + 1 < end ? BPF_JEQ : BPF_JGE), bound, NEXT, MISS);
    }
}

static void test_upper(struct classic *code, const struct address_range *range, unsigned word)
{
    for (unsigned end = words_before(range->last, range, UINT32_MAX); word < end; word++) {
        uint32_t bound = word_of(range->last, range, word);

        load(code, range, word);
        emit(code, BPF_JMP | BPF_JGT, bound, MISS, NEXT);
        if (word + 1 < end)
            emit(code, BPF_JMP | BPF_JEQ, bound, NEXT, MATCH);
    }
}

void range_compile(const struct address_range *range, struct classic *code)
{
    int length = address_prefix_length(range);
    size_t places[LABELS] = {0};
    unsigned word = 0;

    code->insns = code->room;
    code->count = 0;
    emit(code, BPF_LD | BPF_H | BPF_ABS, 12, NEXT, NEXT);
    emit(code, BPF_JMP | BPF_JEQ, range->bits == 32 ? ETHERTYPE_IP : ETHERTYPE_IPV6, NEXT, MISS);
    for (; word < range->bits / 32; word++) {
        uint32_t first = word_of(range->first, range, word);
        uint32_t mask = ~(first ^ word_of(range->last, range, word));

        if (length < 0 ? mask != UINT32_MAX : !mask)
            break;
        load(code, range, word);
        if (mask != UINT32_MAX)
            emit(code, BPF_ALU | BPF_AND, mask, NEXT, NEXT);
        emit(code, BPF_JMP | BPF_JEQ, first, NEXT, MISS);
    }
    if (length < 0) {
        test_lower(code, range, word);
        places[UPPER] = code->count;
        test_upper(code, range, word);
    }
    places[MATCH] = code->count;
    emit(code, BPF_RET | BPF_K, UINT16_MAX, NEXT, NEXT);
    places[MISS] = code->count;
    emit(code, BPF_RET | BPF_K, 0, NEXT, NEXT);
    for (size_t i = 0; i < code->count; i++) {
        struct classic_insn *insn = &code->room[i];

        insn->jt = insn->jt == NEXT ? 0 : places[insn->jt] - i - 1;
        insn->jf = insn->jf == NEXT ? 0 : places[insn->jf] - i - 1;
    }
}
