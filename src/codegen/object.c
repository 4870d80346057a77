#include "codegen/parts.h"

static void clear_symbol(void *data)
{
    struct symbol *symbol = data;

    g_free(symbol->name);
    g_array_unref(symbol->slots);
    g_clear_pointer(&symbol->code.insns, g_array_unref);
    g_clear_pointer(&symbol->code.owners, g_array_unref);
    g_clear_pointer(&symbol->code.links, g_array_unref);
}

static uint32_t add_symbol(struct object *object, enum symbol_kind kind, const char *name)
{
    struct symbol symbol = {kind, g_strdup(name),
                            .slots = g_array_new(false, false, sizeof(uint32_t))};

    return g_array_append_val(object->symbols, symbol)->len - 1;
}

struct object *object_new(enum hook hook)
{
    struct object *object = g_new(struct object, 1);

    *object =
        (struct object){hook, g_array_new(false, false, sizeof(struct symbol)), g_byte_array_new()};
    g_array_set_clear_func(object->symbols, clear_symbol);
    add_symbol(object, SYMBOL_DATA, "tables");
    return object;
}

void object_free(struct object *object)
{
    g_array_unref(object->symbols);
    g_byte_array_unref(object->data);
    g_free(object);
}

uint32_t object_add_map(struct object *object, const char *name, const struct map_spec *spec)
{
    uint32_t number = add_symbol(object, SYMBOL_MAP, name);

    object_symbol(object, number)->map = *spec;
    return number;
}

uint32_t object_add_program(struct object *object, const char *name)
{
    return add_symbol(object, SYMBOL_PROGRAM, name);
}

uint32_t object_add_function(struct object *object, const char *name)
{
    return add_symbol(object, SYMBOL_FUNCTION, name);
}

void object_define(struct object *object, uint32_t symbol, struct assembler *as)
{
    object_symbol(object, symbol)->code = asm_finish(as);
}

void object_add_slot(struct object *object, uint32_t map, uint32_t program)
{
    g_array_append_val(object_symbol(object, map)->slots, program);
}

uint32_t object_add_data(struct object *object, const void *data, size_t size)
{
    static const uint8_t padding[8];
    uint32_t offset = object->data->len;

    g_byte_array_append(object->data, data, size);
    g_byte_array_append(object->data, padding, -size % sizeof(padding));
    return offset;
}

const char *object_section(const struct object *object, enum symbol_kind kind)
{
    static const char *const hooks[] = {"xdp", "tc", "cgroup_skb/egress"};
    const char *const sections[] = {".rodata", ".maps", hooks[object->hook], ".text"};

    return sections[kind];
}
