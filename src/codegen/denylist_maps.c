#include "codegen/denylist_maps.h"

#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <stddef.h>

#include "rules/denylist.h"

/* The key is built on the stack. R6 to R9 hold the destination's words, in network order. */
enum {
    KEY_LENGTH = -20,
    KEY_ADDRESS = -16
};

struct builder {
    struct object *object;
    struct assembler *as;
    GArray *maps;
    label_t pass, drop;
};

/* Emits the lookups for one family's prefixes. A miss runs off their end. */
typedef void emit_lookups(struct builder *b, const struct address_range *prefixes, size_t count);

uint32_t denylist_maps_verdict(enum hook hook, bool drop)
{
    if (hook == HOOK_TC)
        return drop ? TC_ACT_SHOT : TC_ACT_OK;
    return !drop;
}

/* Takes over `keys`. */
static void emit_lookup(struct builder *b, const char *name, GArray *keys, bool trie)
{
    struct map_spec spec = {trie ? BPF_MAP_TYPE_LPM_TRIE : BPF_MAP_TYPE_HASH,
                            g_array_get_element_size(keys), 1, keys->len,
                            trie ? BPF_F_NO_PREALLOC : 0};
    struct denylist_map map = {.keys = keys};

    g_strlcpy(map.name, name, sizeof(map.name));
    g_array_append_val(b->maps, map);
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

        asm_reg(as, BPF_ALU | BPF_MOV, R1, R6 + word);
        if (kept < 32)
            asm_imm(as, BPF_ALU | BPF_AND, R1, g_htonl(~(UINT32_MAX >> kept)));
        asm_store(as, 4, R10, KEY_ADDRESS + 4 * word, R1);
    }
}

static void emit_trie(struct builder *b, const struct address_range *prefixes, size_t count)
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
static void emit_tables(struct builder *b, const struct address_range *prefixes, size_t count)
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
        if (!keys[length])
            continue;
        g_autofree char *name = g_strdup_printf("hash%d_%d", bits == 32 ? 4 : 6, length);

        emit_key(b->as, bits, length);
        emit_lookup(b, name, keys[length], false);
    }
}

static void emit_family(struct builder *b, enum hook hook, const struct address_range *prefixes,
                        size_t count, emit_lookups *lookups)
{
    int bits = prefixes->bits;
    int destination = (hook == HOOK_TC ? ETH_HLEN : 0) + (bits == 32 ? 16 : 24);
    label_t other = asm_label(b->as);

    asm_load(b->as, 4, R2, R1, offsetof(struct __sk_buff, protocol));
    asm_if_imm(b->as, BPF_JMP | BPF_JNE, R2, g_htons(bits == 32 ? ETH_P_IP : ETH_P_IPV6), other);
    asm_load(b->as, 4, R2, R1, offsetof(struct __sk_buff, data));
    asm_load(b->as, 4, R3, R1, offsetof(struct __sk_buff, data_end));
    asm_reg(b->as, BPF_ALU64 | BPF_MOV, R4, R2);
    asm_imm(b->as, BPF_ALU64 | BPF_ADD, R4, destination + bits / 8);
    asm_if_reg(b->as, BPF_JMP | BPF_JGT, R4, R3, b->pass);
    for (int word = 0; word < bits / 32; word++)
        asm_load(b->as, 4, R6 + word, R2, destination + 4 * word);
    lookups(b, prefixes, count);
    asm_goto(b->as, b->pass);
    asm_place(b->as, other);
}

static GBytes *build(enum hook hook, const GArray *list, GArray *maps, emit_lookups *lookups)
{
    g_autoptr(Object) object = object_new(hook);
    g_autoptr(Assembler) as = asm_new();
    struct builder b = {object, as, maps, asm_label(as), asm_label(as)};
    uint32_t program = object_add_program(object, "filter");
    const struct address_range *prefixes = (const struct address_range *)list->data;
    size_t ipv4 = denylist_count(list, 32);

    if (ipv4)
        emit_family(&b, hook, prefixes, ipv4, lookups);
    if (ipv4 < list->len)
        emit_family(&b, hook, prefixes + ipv4, list->len - ipv4, lookups);
    asm_place(as, b.pass);
    asm_return(as, denylist_maps_verdict(hook, false));
    asm_place(as, b.drop);
    asm_return(as, denylist_maps_verdict(hook, true));
    object_define(object, program, as);
    return object_write(object);
}

GBytes *denylist_lpm(enum hook hook, const GArray *list, GArray *maps)
{
    return build(hook, list, maps, emit_trie);
}

GBytes *denylist_hash(enum hook hook, const GArray *list, GArray *maps)
{
    return build(hook, list, maps, emit_tables);
}
