/* The inside of an object, for the files that write it out. */
#pragma once

#include "codegen/object.h"

enum symbol_kind {
    SYMBOL_DATA,
    SYMBOL_MAP,
    SYMBOL_PROGRAM,
    SYMBOL_FUNCTION,
    SYMBOL_KINDS,
};

struct symbol {
    enum symbol_kind kind; /* each kind has one section */
    char *name;
    struct map_spec map;
    GArray *slots; /* program symbols, for a map */
    struct asm_output code;
};

struct object {
    enum hook hook;
    GArray *symbols;
    GByteArray *data;
};

struct extent {
    uint32_t offset, size; /* in the symbol's section */
};

/* A map's definition is one pointer for each of its attributes, then one for each slot. */
enum {
    MAP_ATTRIBUTES = 6
};

static inline struct symbol *object_symbol(const struct object *object, uint32_t number)
{
    return &g_array_index(object->symbols, struct symbol, number);
}

const char *object_section(const struct object *object, enum symbol_kind kind);

/* Fills the .BTF and .BTF.ext sections. */
void object_describe(const struct object *object, const struct extent *extents, GByteArray *raw,
                     GByteArray *extra);
