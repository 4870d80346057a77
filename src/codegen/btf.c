/* The BTF of an object: its maps' definitions and its functions' types. */
#include <bpf/btf.h>

#include "codegen/parts.h"

enum {
    PIN_BY_NAME = 1
}; /* libbpf has the name only in its header for BPF programs */

struct types {
    struct btf *btf;
    int integer, prototype;
};

/* libbpf reads an attribute from the length of the array that its member points to. */
static int add_map_type(const struct types *types, const struct symbol *symbol)
{
    static const char *const names[MAP_ATTRIBUTES] = {"type",        "key_size",  "value_size",
                                                      "max_entries", "map_flags", "pinning"};
    const struct map_spec *map = &symbol->map;
    const uint32_t values[MAP_ATTRIBUTES] = {map->type,       map->key_size,
                                             map->value_size, map->max_entries,
                                             map->flags,      map->pinned ? PIN_BY_NAME : 0};
    struct btf *btf = types->btf;
    int members[MAP_ATTRIBUTES];

    for (int i = 0; i < MAP_ATTRIBUTES; i++)
        members[i] =
            btf__add_ptr(btf, btf__add_array(btf, types->integer, types->integer, values[i]));
    int slots = btf__add_array(btf, types->integer, btf__add_ptr(btf, types->prototype), 0);
    int definition = btf__add_struct(btf, NULL, 8 * MAP_ATTRIBUTES);

    for (int i = 0; i < MAP_ATTRIBUTES; i++)
        btf__add_field(btf, names[i], members[i], 64 * i, 0);
    if (symbol->slots->len)
        btf__add_field(btf, "values", slots, 64 * MAP_ATTRIBUTES, 0);
    return btf__add_var(btf, symbol->name, BTF_VAR_GLOBAL_ALLOCATED, definition);
}

static void describe_maps(const struct types *types, const struct object *object,
                          const struct extent *extents)
{
    g_autofree int *variables = g_new0(int, object->symbols->len);
    uint32_t size = 0;

    for (guint i = 0; i < object->symbols->len; i++) {
        if (object_symbol(object, i)->kind == SYMBOL_MAP) {
            variables[i] = add_map_type(types, object_symbol(object, i));
            size += extents[i].size;
        }
    }
    if (size)
        btf__add_datasec(types->btf, object_section(object, SYMBOL_MAP), size);
    for (guint i = 0; i < object->symbols->len; i++) {
        if (variables[i])
            btf__add_datasec_var_info(types->btf, variables[i], extents[i].offset, extents[i].size);
    }
}

/* Appends one section's block of .BTF.ext: its name, a count, and an offset and type for each. */
static void describe_code(const struct types *types, const struct object *object,
                          enum symbol_kind kind, const struct extent *extents, GArray *words)
{
    guint start = words->len;
    const uint32_t head[] = {btf__add_str(types->btf, object_section(object, kind)), 0};

    g_array_append_vals(words, head, 2);
    for (guint i = 0; i < object->symbols->len; i++) {
        if (object_symbol(object, i)->kind != kind)
            continue;
        const uint32_t record[] = {
            extents[i].offset,
            btf__add_func(types->btf, object_symbol(object, i)->name,
                          kind == SYMBOL_PROGRAM ? BTF_FUNC_GLOBAL : BTF_FUNC_STATIC,
                          types->prototype)};

        g_array_append_vals(words, record, 2);
        g_array_index(words, uint32_t, start + 1)++;
    }
    if (words->len == start + 2)
        g_array_set_size(words, start);
}

void object_describe(const struct object *object, const struct extent *extents, GByteArray *raw,
                     GByteArray *functions)
{
    struct btf *btf = btf__new_empty();
    /* The kernel knows a context by its name alone. */
    int context = btf__add_ptr(
        btf, btf__add_struct(btf, object->hook == HOOK_XDP ? "xdp_md" : "__sk_buff", 0));
    struct types types = {btf, btf__add_int(btf, "int", 4, BTF_INT_SIGNED)};
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(uint32_t));
    uint32_t size = sizeof(struct bpf_func_info);

    types.prototype = btf__add_func_proto(btf, types.integer);
    btf__add_func_param(btf, "ctx", context);
    describe_maps(&types, object, extents);
    g_array_append_val(words, size);
    describe_code(&types, object, SYMBOL_PROGRAM, extents, words);
    describe_code(&types, object, SYMBOL_FUNCTION, extents, words);

    const struct {
        uint16_t magic;
        uint8_t version, flags;
        uint32_t header_size, functions_offset, functions_size, lines_offset, lines_size;
    } header = {BTF_MAGIC, BTF_VERSION, 0, sizeof(header), 0, 4 * words->len, 4 * words->len, 0};
    const void *bytes = btf__raw_data(btf, &size);

    g_byte_array_append(raw, bytes, size);
    g_byte_array_append(functions, (const uint8_t *)&header, sizeof(header));
    g_byte_array_append(functions, (const uint8_t *)words->data, header.functions_size);
    btf__free(btf);
}
