/* Reading the packet, and arithmetic as libpcap's interpreter does it: what every layout's code is
 * made of. Nothing here calls a helper, so the linear layouts save no registers. */
#pragma once

#include "codegen/asm.h"

#define REG_CURSOR R0 /* the packet's start plus a computed offset */
#define REG_CTX R1
#define REG_DATA R2
#define REG_END R3 /* loaded once, and never overwritten */
#define REG_A R4
#define REG_X R5

enum {
    READER_LIMIT = 0xffff, /* the verifier grants no packet access past this */
    READER_SMALL = 4096,   /* an offset and a reach below this cannot add up to the limit */
};

/* What is known to hold at a point in the code. Zeroed, nothing is. */
struct reader {
    struct assembler *as;
    bool has_data;
    uint32_t checked;        /* bytes from REG_DATA that are in the packet */
    uint32_t cursor;         /* the caller's name for the offset in REG_CURSOR; 0 for none */
    uint32_t cursor_checked; /* bytes from REG_CURSOR that are in the packet */
};

struct access {
    bool from_cursor;
    uint32_t offset, size;
    uint32_t reach; /* if a check is needed, check this far: the code ahead needs it anyway */
};

void reader_load_end(struct assembler *as);

/* Points the cursor at `offset`, whose value is at most `most`, for loads of up to `reach` bytes
 * from it. The cursor keeps `name` only if any later load is safe too. */
void reader_aim(struct reader *reader, enum reg offset, uint32_t most, uint32_t reach,
                uint32_t name, label_t miss);

static inline bool reader_has_cursor(const struct reader *reader, uint32_t name, uint32_t reach)
{
    return reader->cursor == name && reach < READER_SMALL;
}

/* Loads bytes as they lie in the packet, or goes to `miss` if they lie past its end. */
void reader_load(struct reader *reader, enum reg dst, struct access access, label_t miss);

void reader_length(struct reader *reader, enum reg dst);

/* A = A op X. Division by zero goes to `miss`, and a shift by 32 or more gives 0. */
void reader_compute(struct assembler *as, uint8_t op, label_t miss);

/* A constant in the byte order of a load of `size` bytes, so that the load need not be swapped. */
uint32_t reader_wire_order(uint32_t value, uint32_t size);

/* Sets `dst` to 0 in a way that the verifier cannot see through. Overwrites REG_DATA. */
void reader_opaque_zero(struct assembler *as, enum reg dst);

/* The stack: classic BPF's memory words lie below the slots that hold fields. */
enum {
    READER_FIELD_SLOTS = 40
};

/* The verifier tracks no value at such an offset, so paths that differ there still merge. */
static inline int16_t reader_field_slot(unsigned slot)
{
    return (int16_t)(-4 - 8 * (int)slot);
}

static inline int16_t reader_memory_word(unsigned word)
{
    return (int16_t)(-8 * (int)(READER_FIELD_SLOTS + 1 + word));
}
