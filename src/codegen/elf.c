/* Lays an object out as ELF. It is done in memory, where libelf can only read. */
#include <elf.h>
#include <string.h>

#include "codegen/parts.h"

/* The sections: one for each kind of symbol, the relocations of each, and these. */
enum {
    RELOCATIONS = SYMBOL_KINDS,
    TYPES = 2 * SYMBOL_KINDS,
    FUNCTIONS,
    SYMBOLS,
    NAMES,
    SECTIONS,
};

struct writer {
    const struct object *object;
    struct extent *extents;
    uint32_t *entries; /* each symbol's place in the symbol table */
    uint32_t locals;
    GByteArray *bytes[SECTIONS];
    uint16_t numbers[SECTIONS]; /* an empty section is left out */
};

static void append(GByteArray *bytes, const void *data, size_t size)
{
    guint start = bytes->len;

    g_byte_array_set_size(bytes, start + size);
    if (size && data)
        memcpy(bytes->data + start, data, size);
    else if (size)
        memset(bytes->data + start, 0, size);
}

static uint32_t add_name(struct writer *writer, const char *prefix, const char *name)
{
    uint32_t offset = writer->bytes[NAMES]->len;

    append(writer->bytes[NAMES], prefix, strlen(prefix));
    append(writer->bytes[NAMES], name, strlen(name) + 1);
    return offset;
}

static bool is_local(const struct symbol *symbol)
{
    return symbol->kind == SYMBOL_DATA || symbol->kind == SYMBOL_FUNCTION;
}

static void place_symbols(struct writer *writer)
{
    const struct object *object = writer->object;
    uint32_t entries = 1;

    for (guint i = 0; i < object->symbols->len; i++) {
        const struct symbol *symbol = object_symbol(object, i);
        GByteArray *section = writer->bytes[symbol->kind];
        uint32_t offset = section->len;

        if (symbol->kind == SYMBOL_DATA)
            append(section, object->data->data, object->data->len);
        else if (symbol->kind == SYMBOL_MAP)
            append(section, NULL, 8 * (MAP_ATTRIBUTES + symbol->slots->len));
        else
            append(section, symbol->code.insns->data, 8 * symbol->code.insns->len);
        writer->extents[i] = (struct extent){offset, section->len - offset};
        if (is_local(symbol) && writer->extents[i].size)
            writer->entries[i] = entries++;
    }
    writer->locals = entries;
    for (guint i = 0; i < object->symbols->len; i++) {
        if (!is_local(object_symbol(object, i)))
            writer->entries[i] = entries++;
    }
    append(writer->bytes[SYMBOLS], NULL, entries * sizeof(Elf64_Sym));
}

static void add_relocations(struct writer *writer, uint32_t number)
{
    enum {
        R_ABSOLUTE_64 = 2
    };
    const struct symbol *symbol = object_symbol(writer->object, number);
    GByteArray *section = writer->bytes[RELOCATIONS + symbol->kind];
    uint32_t start = writer->extents[number].offset;

    for (guint i = 0; i < symbol->slots->len; i++) {
        uint32_t entry = writer->entries[g_array_index(symbol->slots, uint32_t, i)];
        Elf64_Rel slot = {start + 8 * (MAP_ATTRIBUTES + i), ELF64_R_INFO(entry, R_ABSOLUTE_64)};

        append(section, &slot, sizeof(slot));
    }
    for (guint i = 0; symbol->code.links && i < symbol->code.links->len; i++) {
        struct asm_link link = g_array_index(symbol->code.links, struct asm_link, i);
        bool call = object_symbol(writer->object, link.symbol)->kind == SYMBOL_FUNCTION;
        Elf64_Rel use = {start + 8 * link.position, ELF64_R_INFO(writer->entries[link.symbol],
                                                                 call ? R_BPF_64_32 : R_BPF_64_64)};

        append(section, &use, sizeof(use));
    }
}

static void name_symbol(struct writer *writer, uint32_t number)
{
    const struct symbol *symbol = object_symbol(writer->object, number);

    if (!writer->entries[number])
        return;
    ((Elf64_Sym *)writer->bytes[SYMBOLS]->data)[writer->entries[number]] = (Elf64_Sym){
        .st_name = add_name(writer, "", symbol->name),
        .st_info = ELF64_ST_INFO(is_local(symbol) ? STB_LOCAL : STB_GLOBAL,
                                 symbol->code.insns ? STT_FUNC : STT_OBJECT),
        .st_shndx = writer->numbers[symbol->kind],
        .st_value = writer->extents[number].offset,
        .st_size = writer->extents[number].size,
    };
}

static Elf64_Shdr describe_section(struct writer *writer, int section)
{
    static const char *const names[] = {".BTF", ".BTF.ext", ".symtab", ".strtab"};
    static const int flags[SYMBOL_KINDS] = {0, SHF_WRITE, SHF_EXECINSTR, SHF_EXECINSTR};
    Elf64_Shdr header = {.sh_type = SHT_PROGBITS, .sh_addralign = 8};

    if (section < RELOCATIONS) {
        header.sh_name = add_name(writer, "", object_section(writer->object, section));
        header.sh_flags = SHF_ALLOC | flags[section];
    } else if (section < TYPES) {
        header.sh_name =
            add_name(writer, ".rel", object_section(writer->object, section - RELOCATIONS));
        header.sh_type = SHT_REL;
        header.sh_link = writer->numbers[SYMBOLS];
        header.sh_info = writer->numbers[section - RELOCATIONS];
        header.sh_entsize = sizeof(Elf64_Rel);
    } else {
        header.sh_name = add_name(writer, "", names[section - TYPES]);
    }
    if (section == SYMBOLS) {
        header.sh_type = SHT_SYMTAB;
        header.sh_link = writer->numbers[NAMES];
        header.sh_info = writer->locals;
        header.sh_entsize = sizeof(Elf64_Sym);
    } else if (section == NAMES) {
        header.sh_type = SHT_STRTAB;
    }
    return header;
}

static GBytes *join_sections(struct writer *writer)
{
    GByteArray *file = g_byte_array_new();
    Elf64_Shdr headers[SECTIONS + 1] = {0};
    uint16_t count = writer->numbers[NAMES] + 1;

    append(file, NULL, sizeof(Elf64_Ehdr));
    /* The names come last, by when every section has added its own. */
    for (int section = 0; section < SECTIONS; section++) {
        Elf64_Shdr *header = &headers[writer->numbers[section]];

        if (!writer->numbers[section])
            continue;
        *header = describe_section(writer, section);
        header->sh_offset = file->len;
        header->sh_size = writer->bytes[section]->len;
        append(file, writer->bytes[section]->data, header->sh_size);
        append(file, NULL, -file->len % 8);
    }
    *(Elf64_Ehdr *)file->data = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                    G_BYTE_ORDER == G_LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = EM_BPF,
        .e_version = EV_CURRENT,
        .e_shoff = file->len,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = count,
        .e_shstrndx = writer->numbers[NAMES],
    };
    append(file, headers, count * sizeof(Elf64_Shdr));
    return g_byte_array_free_to_bytes(file);
}

GBytes *object_write(const struct object *object)
{
    g_autofree struct extent *extents = g_new0(struct extent, object->symbols->len);
    g_autofree uint32_t *entries = g_new0(uint32_t, object->symbols->len);
    struct writer writer = {object, extents, entries};

    for (int section = 0; section < SECTIONS; section++)
        writer.bytes[section] = g_byte_array_new();
    add_name(&writer, "", "");
    place_symbols(&writer);
    for (guint i = 0; i < object->symbols->len; i++)
        add_relocations(&writer, i);
    object_describe(object, extents, writer.bytes[TYPES], writer.bytes[FUNCTIONS]);
    for (int section = 0, count = 0; section < SECTIONS; section++)
        writer.numbers[section] = writer.bytes[section]->len ? ++count : 0;
    for (guint i = 0; i < object->symbols->len; i++)
        name_symbol(&writer, i);

    GBytes *file = join_sections(&writer);

    for (int section = 0; section < SECTIONS; section++)
        g_byte_array_unref(writer.bytes[section]);
    return file;
}
