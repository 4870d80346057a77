#include "codegen/sieve.h"

#include <math.h>

enum {
    MOST_BITS = 17,
    BYTES_PER_CELL = 64
};

#define GOLDEN UINT32_C(0x9e3779b1)

/* Keys that are equal above their lowest `shift` bits share a cell. */
struct shape {
    unsigned shift, bits;
    bool hashed;
    double passed; /* the share of random keys that get through */
};

static struct shape try_shift(const GArray *spans, unsigned width, unsigned shift)
{
    uint64_t cells = 0;

    for (guint i = 0; i < spans->len; i++) {
        const struct span *span = &g_array_index(spans, struct span, i);

        cells += (uint64_t)(span->high >> shift) - (span->low >> shift) + 1;
    }
    unsigned bits = MIN(g_bit_storage(MIN(cells, 4 * spans->len) * BYTES_PER_CELL - 1), MOST_BITS);
    bool hashed = width - shift > bits;

    return (struct shape){shift, hashed ? bits : width - shift, hashed,
                          ldexp((double)cells, (int)shift - (int)width) +
                              (hashed ? ldexp((double)cells, -(int)bits) : 0)};
}

bool sieve_emit(struct object *object, struct assembler *as, const GArray *spans, uint32_t most,
                label_t maybe)
{
    unsigned width = g_bit_storage(most);
    struct shape best = {.passed = 0.5};

    for (unsigned shift = 0; shift < width && spans->len < 1U << MOST_BITS; shift++) {
        struct shape shape = try_shift(spans, width, shift);

        /* Real keys cluster, so a coarser cell must be clearly better. */
        if (shape.passed < 0.7 * best.passed)
            best = shape;
    }
    if (!best.bits)
        return false;
    uint32_t size = 1U << best.bits;
    g_autofree uint8_t *marks = g_malloc0(size);

    for (guint i = 0; i < spans->len; i++) {
        const struct span *span = &g_array_index(spans, struct span, i);

        for (uint64_t cell = span->low >> best.shift; cell <= span->high >> best.shift; cell++)
            marks[best.hashed ? (uint32_t)(cell * GOLDEN) >> (32 - best.bits) : cell] = 1;
    }
    asm_reg(as, BPF_ALU | BPF_MOV, R5, R4);
    if (best.shift)
        asm_imm(as, BPF_ALU | BPF_RSH, R5, best.shift);
    if (best.hashed) {
        asm_imm(as, BPF_ALU | BPF_MUL, R5, GOLDEN);
        asm_imm(as, BPF_ALU64 | BPF_RSH, R5, 32 - best.bits);
    } else {
        asm_imm(as, BPF_ALU64 | BPF_AND, R5, size - 1); /* for the verifier */
    }
    asm_symbol(as, R6, OBJECT_DATA, object_add_data(object, marks, size));
    asm_reg(as, BPF_ALU64 | BPF_ADD, R6, R5);
    asm_load(as, 1, R5, R6, 0);
    asm_if_imm(as, BPF_JMP | BPF_JNE, R5, 0, maybe);
    return true;
}
