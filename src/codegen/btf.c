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

/* Appends one section's block to both lists of .BTF.ext: its name, a count, and a record for each
 * function. libbpf warns of a function that has no source line, so each gets its name as one. */
static void describe_code(const struct types *types, const struct object *object,
                          enum symbol_kind kind, const struct extent *extents, GArray *functions,
                          GArray *lines)
{
    enum {
        FIRST_LINE = 1 << 10
    };
    uint32_t head[] = {btf__add_str(types->btf, object_section(object, kind)), 0};

    for (guint i = 0; i < object->symbols->len; i++)
        head[1] += object_symbol(object, i)->kind == kind;
    if (!head[1])
        return;
    g_array_append_vals(functions, head, G_N_ELEMENTS(head));
    g_array_append_vals(lines, head, G_N_ELEMENTS(head));
    for (guint i = 0; i < object->symbols->len; i++) {
        const char *name = object_symbol(object, i)->name;

        if (object_symbol(object, i)->kind != kind)
            continue;
        const uint32_t function[] = {
            extents[i].offset,
            btf__add_func(types->btf, name,
                          kind == SYMBOL_PROGRAM ? BTF_FUNC_GLOBAL : BTF_FUNC_STATIC,
                          types->prototype)};
        const uint32_t line[] = {extents[i].offset, btf__add_str(types->btf, "dropbench"),
                                 btf__add_str(types->btf, name), FIRST_LINE};

        g_array_append_vals(functions, function, G_N_ELEMENTS(function));
        g_array_append_vals(lines, line, G_N_ELEMENTS(line));
    }
}

void object_describe(const struct object *object, const struct extent *extents, GByteArray *raw,
                     GByteArray *extra)
{
    struct btf *btf = btf__new_empty();
    /* The kernel knows a context by its name alone. */
    int context = btf__add_ptr(
        btf, btf__add_struct(btf, object->hook == HOOK_XDP ? "xdp_md" : "__sk_buff", 0));
    struct types types = {btf, btf__add_int(btf, "int", 4, BTF_INT_SIGNED)};
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(uint32_t));
    uint32_t size;

    types.prototype = btf__add_func_proto(btf, types.integer);
    btf__add_func_param(btf, "ctx", context);
    describe_maps(&types, object, extents);
    g_array_append_vals(functions, &(uint32_t){sizeof(struct bpf_func_info)}, 1);
    g_array_append_vals(lines, &(uint32_t){sizeof(struct bpf_line_info)}, 1);
    describe_code(&types, object, SYMBOL_PROGRAM, extents, functions, lines);
    describe_code(&types, object, SYMBOL_FUNCTION, extents, functions, lines);

    const struct {
        uint16_t magic;
        uint8_t version, flags;
        uint32_t header_size, functions_offset, functions_size, lines_offset, lines_size;
    } header = {BTF_MAGIC,          BTF_VERSION,   0, sizeof(header), 0, 4 * functions->len,
                4 * functions->len, 4 * lines->len};
    const void *bytes = btf__raw_data(btf, &size);

    g_byte_array_append(raw, bytes, size);
    g_byte_array_append(extra, (const uint8_t *)&header, sizeof(header));
    g_byte_array_append(extra, (const uint8_t *)functions->data, header.functions_size);
    g_byte_array_append(extra, (const uint8_t *)lines->data, header.lines_size);
    btf__free(btf);
}
