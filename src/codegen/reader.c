#include "codegen/reader.h"

#include <stddef.h>

void reader_load_end(struct assembler *as)
{
    asm_load(as, 4, REG_END, REG_CTX, offsetof(struct xdp_md, data_end));
}

static void load_data(struct reader *reader)
{
    if (!reader->has_data)
        asm_load(reader->as, 4, REG_DATA, REG_CTX, offsetof(struct xdp_md, data));
    reader->has_data = true;
}

void reader_aim(struct reader *reader, enum reg offset, uint32_t most, uint32_t reach,
                uint32_t name, label_t miss)
{
    bool safe = most < READER_SMALL && reach < READER_SMALL;

    if (reader_has_cursor(reader, name, reach))
        return;
    load_data(reader);
    if (!safe)
        asm_if_imm(reader->as, BPF_JMP | BPF_JGT, offset, READER_LIMIT - MIN(reach, READER_LIMIT),
                   miss);
    asm_reg(reader->as, BPF_ALU64 | BPF_MOV, REG_CURSOR, REG_DATA);
    asm_reg(reader->as, BPF_ALU64 | BPF_ADD, REG_CURSOR, offset);
    reader->cursor = safe ? name : 0;
    reader->cursor_checked = 0;
}

void reader_load(struct reader *reader, enum reg dst, struct access access, label_t miss)
{
    struct assembler *as = reader->as;
    enum reg base = access.from_cursor ? REG_CURSOR : REG_DATA;
    uint32_t *checked = access.from_cursor ? &reader->cursor_checked : &reader->checked;
    uint64_t end = (uint64_t)access.offset + access.size;

    if (MAX(end, access.reach) > READER_LIMIT) {
        asm_goto(as, miss);
        return;
    }
    if (!access.from_cursor)
        load_data(reader);
    if (end > *checked) {
        *checked = MAX(end, access.reach);
        asm_reg(as, BPF_ALU64 | BPF_MOV, dst, base);
        asm_imm(as, BPF_ALU64 | BPF_ADD, dst, *checked);
        asm_if_reg(as, BPF_JMP | BPF_JGT, dst, REG_END, miss);
    }
    if (access.offset > INT16_MAX) {
        asm_reg(as, BPF_ALU64 | BPF_MOV, dst, base);
        asm_imm(as, BPF_ALU64 | BPF_ADD, dst, access.offset);
        asm_load(as, access.size, dst, dst, 0);
    } else {
        asm_load(as, access.size, dst, base, (int16_t)access.offset);
    }
}

void reader_length(struct reader *reader, enum reg dst)
{
    load_data(reader);
    asm_reg(reader->as, BPF_ALU64 | BPF_MOV, dst, REG_END);
    asm_reg(reader->as, BPF_ALU64 | BPF_SUB, dst, REG_DATA);
    asm_reg(reader->as, BPF_ALU | BPF_MOV, dst, dst);
}

void reader_compute(struct assembler *as, uint8_t op, label_t miss)
{
    if (op == BPF_DIV || op == BPF_MOD)
        asm_if_imm(as, BPF_JMP32 | BPF_JEQ, REG_X, 0, miss);
    if (op == BPF_LSH || op == BPF_RSH) {
        label_t fits = asm_label(as);

        asm_if_imm(as, BPF_JMP32 | BPF_JLT, REG_X, 32, fits);
        asm_imm(as, BPF_ALU | BPF_MOV, REG_A, 0);
        asm_place(as, fits);
    }
    asm_reg(as, BPF_ALU | op, REG_A, REG_X);
}

uint32_t reader_wire_order(uint32_t value, uint32_t size)
{
    if (size == 2) /* bits that the load cannot have stay where they are */
        return (value & 0xffff0000) | GUINT16_TO_BE((uint16_t)value);
    return size == 4 ? GUINT32_TO_BE(value) : value;
}

void reader_opaque_zero(struct assembler *as, enum reg dst)
{
    asm_load(as, 4, dst, REG_CTX, offsetof(struct xdp_md, data_end));
    asm_load(as, 4, REG_DATA, REG_CTX, offsetof(struct xdp_md, data));
    asm_reg(as, BPF_ALU64 | BPF_SUB, dst, REG_DATA);
    asm_imm(as, BPF_ALU64 | BPF_RSH, dst, 32);
}
