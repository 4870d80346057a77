#include "codegen/denylist_maps.h"

#include "codegen/egress.h"
#include "rules/denylist.h"

/* The key is built on the stack. */
enum {
    KEY_ADDRESS = EGRESS_DESTINATION - 16,
    KEY_LENGTH = KEY_ADDRESS - 4,
};

/* Takes over `keys`. */
static void emit_lookup(const struct egress_builder *b, const char *name, GArray *keys, bool trie)
{
    struct map_spec spec = {trie ? BPF_MAP_TYPE_LPM_TRIE : BPF_MAP_TYPE_HASH,
                            g_array_get_element_size(keys), 1, keys->len,
                            trie ? BPF_F_NO_PREALLOC : 0};
    struct denylist_map map = {.keys = keys};

    g_strlcpy(map.name, name, sizeof(map.name));
    g_array_append_val((GArray *)b->data, map);
    asm_symbol(b->as, R1, object_add_map(b->object, name, &spec), 0);
    asm_reg(b->as, BPF_ALU64 | BPF_MOV, R2, R10);
    asm_imm(b->as, BPF_ALU64 | BPF_ADD, R2, trie ? KEY_LENGTH : KEY_ADDRESS);
    asm_call_helper(b->as, BPF_FUNC_map_lookup_elem);
    asm_if_imm(b->as, BPF_JMP | BPF_JNE, R0, 0, b->drop);
}

static void emit_key(struct assembler *as, int bits, int length)
{
    for (int word = 0; word < bits / 32; word++) {
        int kept = CLAMP(length - 32 * word, 0, 32);

        asm_load(as, 4, R1, R10, EGRESS_DESTINATION + 4 * word);
        if (kept < 32)
            asm_imm(as, BPF_ALU | BPF_AND, R1, g_htonl(~(UINT32_MAX >> kept)));
        asm_store(as, 4, R10, KEY_ADDRESS + 4 * word, R1);
    }
}

static void emit_trie(const struct egress_builder *b, const struct address_range *prefixes,
                      size_t count)
{
    int bits = prefixes->bits;
    GArray *keys = g_array_sized_new(false, false, 4 + bits / 8, count);

    for (size_t i = 0; i < count; i++) {
        struct {
            uint32_t length;
            uint8_t address[16];
        } key = {address_prefix_length(&prefixes[i])};

        denylist_bytes(&prefixes[i], key.address);
        g_array_append_val(keys, key);
    }
    emit_key(b->as, bits, bits);
    asm_imm(b->as, BPF_ALU | BPF_MOV, R1, bits);
    asm_store(b->as, 4, R10, KEY_LENGTH, R1);
    emit_lookup(b, bits == 32 ? "trie4" : "trie6", keys, true);
}

/* Longest first, as ipset's hash:net does. */
static void emit_tables(const struct egress_builder *b, const struct address_range *prefixes,
                        size_t count)
{
    int bits = prefixes->bits;
    GArray *keys[129] = {0};

    for (size_t i = 0; i < count; i++) {
        int length = address_prefix_length(&prefixes[i]);
        uint8_t key[16];

        if (!keys[length])
            keys[length] = g_array_new(false, false, bits / 8);
        denylist_bytes(&prefixes[i], key);
        g_array_append_vals(keys[length], key, 1);
    }
    for (int length = bits; length >= 0; length--) {
        GArray *table = keys[length];

        if (!table)
            continue;
        g_autofree char *name = g_strdup_printf("hash%d_%d", bits == 32 ? 4 : 6, length);

        emit_key(b->as, bits, length);
        emit_lookup(b, name, table, false);
    }
}

GBytes *denylist_lpm(enum hook hook, const GArray *list, GArray *maps)
{
    return egress_build(hook, list, emit_trie, maps);
}

GBytes *denylist_hash(enum hook hook, const GArray *list, GArray *maps)
{
    return egress_build(hook, list, emit_tables, maps);
}
