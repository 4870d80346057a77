/* A node cuts one key's values into stretches, sorted by their start, and is searched by halving. A
 * stretch holds a value, or the node for the next key. The first node may be huge, so an index on
 * the key's top bits narrows its search to a few entries. */
#include "codegen/table.h"

#include <stdlib.h>

#define CHILD UINT32_C(0x80000000) /* the rest of the value is a node's byte offset */

/* A node's first entry is its header: the count of those that follow, and the value that holds if
 * its key is missing. */
struct entry {
    uint32_t start, value;
};

struct builder {
    GArray *entries;
    uint32_t widest[TABLE_KEYS]; /* the most entries to search at each level */
};

static int compare_rows(const void *one, const void *other, void *level)
{
    const struct table_row *a = one, *b = other;
    unsigned at = GPOINTER_TO_UINT(level);

    if (a->keys[at] != b->keys[at])
        return a->keys[at] < b->keys[at] ? -1 : 1;
    return (int)a->depth - (int)b->depth;
}

static int compare_values(const void *one, const void *other, void *unused)
{
    return (int)((const struct table_row *)one)->value -
           (int)((const struct table_row *)other)->value;
}

/* The best of the open ranges that still holds at `position`. */
static const struct table_row *best_open(GSequence *open, uint64_t position)
{
    while (!g_sequence_is_empty(open)) {
        GSequenceIter *first = g_sequence_get_begin_iter(open);
        const struct table_row *row = g_sequence_get(first);

        if (row->last >= position)
            return row;
        g_sequence_remove(first);
    }
    return NULL;
}

/* Appends the node for these rows, after those beneath it, and gives its byte offset. */
static uint32_t build_node(struct builder *builder, struct table_row *rows, size_t count,
                           unsigned level, uint32_t inherited)
{
    g_autoptr(GArray) node = g_array_new(false, false, sizeof(struct entry));
    g_autoptr(GSequence) open = g_sequence_new(NULL);
    size_t next = 0;

    qsort_r(rows, count, sizeof(*rows), compare_rows, GUINT_TO_POINTER(level));
    for (uint64_t position = 0, end; position <= UINT32_MAX; position = end) {
        const struct table_row *best = best_open(open, position);

        for (; next < count && rows[next].keys[level] == position && rows[next].depth == level + 1;
             next++) {
            if (!best || rows[next].value < best->value || rows[next].last > best->last)
                g_sequence_insert_sorted(open, &rows[next], compare_values, NULL);
        }
        best = best_open(open, position);
        struct entry entry = {position, best ? MIN(best->value, inherited) : inherited};
        size_t deeper = next;

        while (next < count && rows[next].keys[level] == position)
            next++;
        end = MIN((uint64_t)(best ? best->last : UINT32_MAX) + 1,
                  next < count ? rows[next].keys[level] : UINT64_MAX);
        if (next > deeper) {
            entry.value =
                CHILD | build_node(builder, rows + deeper, next - deeper, level + 1, entry.value);
            end = position + 1;
        }
        if (!node->len || g_array_index(node, struct entry, node->len - 1).value != entry.value)
            g_array_append_val(node, entry);
    }
    uint32_t offset = builder->entries->len * sizeof(struct entry);

    g_array_append_vals(builder->entries, &(struct entry){node->len, inherited}, 1);
    g_array_append_vals(builder->entries, node->data, node->len);
    builder->widest[level] = MAX(builder->widest[level], node->len);
    return offset;
}

/* Adds, for each value of the key's top bits and one past the last, the byte offset of the entry in
 * which it begins. */
static uint32_t add_index(struct object *object, struct builder *builder, uint32_t root,
                          unsigned bits, unsigned shift)
{
    const struct entry *entries = (struct entry *)builder->entries->data;
    size_t cells = ((size_t)1 << bits) + 1;
    g_autofree uint32_t *index = g_new(uint32_t, cells);

    builder->widest[0] = 1;
    for (uint64_t cell = 0, at = root / sizeof(*entries) + 1; cell < cells; cell++) {
        uint64_t before = at;

        while (at + 1 < builder->entries->len && entries[at + 1].start <= cell << shift)
            at++;
        index[cell] = at * sizeof(*entries);
        builder->widest[0] = MAX(builder->widest[0], at - before + 1);
    }
    return object_add_data(object, index, cells * sizeof(*index));
}

struct lookup {
    struct assembler *as;
    uint32_t data, last; /* where the entries lie, and the byte offset of the last */
    label_t broken;
};

/* R2 = the entry at a byte offset. The check never fails, but the verifier cannot know that. */
static void emit_address(const struct lookup *lookup, enum reg offset)
{
    asm_if_imm(lookup->as, BPF_JMP | BPF_JGT, offset, lookup->last, lookup->broken);
    asm_symbol(lookup->as, R2, OBJECT_DATA, lookup->data);
    asm_reg(lookup->as, BPF_ALU64 | BPF_ADD, R2, offset);
}

/* Searches R0 entries from the offset R5 for the key R4. No branch depends on a comparison. */
static void emit_search(const struct lookup *lookup, uint32_t widest)
{
    struct assembler *as = lookup->as;
    label_t found = asm_label(as);

    for (; widest > 1; widest -= widest / 2) {
        asm_if_imm(as, BPF_JMP | BPF_JLE, R0, 1, found);
        asm_reg(as, BPF_ALU64 | BPF_MOV, R6, R0);
        asm_imm(as, BPF_ALU64 | BPF_RSH, R6, 1);
        asm_reg(as, BPF_ALU64 | BPF_SUB, R0, R6);
        asm_imm(as, BPF_ALU64 | BPF_LSH, R6, 3);
        asm_reg(as, BPF_ALU64 | BPF_ADD, R5, R6);
        emit_address(lookup, R5);
        asm_load(as, 4, R2, R2, offsetof(struct entry, start));
        asm_reg(as, BPF_ALU64 | BPF_SUB, R2, R4);
        asm_imm(as, BPF_ALU64 | BPF_NEG, R2, 0);
        asm_imm(as, BPF_ALU64 | BPF_ARSH, R2, 63); /* all ones if it starts past the key */
        asm_reg(as, BPF_ALU64 | BPF_AND, R2, R6);
        asm_reg(as, BPF_ALU64 | BPF_SUB, R5, R2);
    }
    asm_place(as, found);
    emit_address(lookup, R5);
    asm_load(as, 4, R4, R2, offsetof(struct entry, value));
}

static void emit_descent(const struct lookup *lookup, const struct table_keys *keys, unsigned level,
                         uint32_t widest, label_t done)
{
    struct assembler *as = lookup->as;
    label_t missing = asm_label(as), search = asm_label(as);

    asm_if_imm(as, BPF_JMP32 | BPF_JLE, R4, TABLE_NONE, done);
    asm_reg(as, BPF_ALU | BPF_MOV, R6, R4);
    asm_imm(as, BPF_ALU | BPF_AND, R6, ~CHILD);
    keys->load(keys->data, level, missing);
    asm_goto(as, search);
    asm_place(as, missing);
    emit_address(lookup, R6);
    asm_load(as, 4, R4, R2, offsetof(struct entry, value));
    asm_goto(as, done);
    asm_place(as, search);
    emit_address(lookup, R6);
    asm_load(as, 4, R0, R2, offsetof(struct entry, start));
    asm_reg(as, BPF_ALU64 | BPF_MOV, R5, R6);
    asm_imm(as, BPF_ALU64 | BPF_ADD, R5, sizeof(struct entry));
    emit_search(lookup, widest);
}

void table_emit(struct object *object, struct assembler *as, GArray *rows,
                const struct table_keys *keys)
{
    enum {
        MOST_INDEX_BITS = 18
    };
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
    struct builder builder = {entries};
    uint32_t root = build_node(&builder, (struct table_row *)rows->data, rows->len, 0, TABLE_NONE);
    unsigned width = g_bit_storage(keys->most);
    unsigned bits = MIN(MIN(g_bit_storage(builder.widest[0]), width), MOST_INDEX_BITS);
    uint32_t index = add_index(object, &builder, root, bits, width - bits);
    size_t size = entries->len * sizeof(struct entry);
    struct lookup lookup = {as, object_add_data(object, entries->data, size),
                            size - sizeof(struct entry), asm_label(as)};
    label_t done = asm_label(as);

    asm_reg(as, BPF_ALU | BPF_MOV, R5, R4);
    asm_imm(as, BPF_ALU64 | BPF_RSH, R5, width - bits);
    asm_imm(as, BPF_ALU64 | BPF_AND, R5, (1U << bits) - 1);
    asm_imm(as, BPF_ALU64 | BPF_LSH, R5, 2);
    asm_symbol(as, R2, OBJECT_DATA, index);
    asm_reg(as, BPF_ALU64 | BPF_ADD, R2, R5);
    asm_load(as, 4, R5, R2, 0);
    asm_load(as, 4, R0, R2, 4);
    asm_reg(as, BPF_ALU64 | BPF_SUB, R0, R5);
    asm_imm(as, BPF_ALU64 | BPF_RSH, R0, 3);
    asm_imm(as, BPF_ALU64 | BPF_ADD, R0, 1);
    emit_search(&lookup, builder.widest[0]);
    for (unsigned level = 1; level < TABLE_KEYS && builder.widest[level]; level++)
        emit_descent(&lookup, keys, level, builder.widest[level], done);
    asm_goto(as, done);
    asm_place(as, lookup.broken);
    asm_return(as, XDP_ABORTED);
    asm_place(as, done);
}
