#include "kernel/fill.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <string.h>

#include "kernel/blob.h"

struct line {
    const char *path;
    unsigned number;
    const char *name, *key, *value; /* a variable has no key */
    bool used;
};

struct fill {
    GStringChunk *text;
    GArray *lines;
};

static bool add_line(struct fill *fill, struct line line, char *text, GError **error)
{
    const char *words[4] = {0};
    size_t count = 0;
    char *rest;

    text[strcspn(text, "#")] = '\0';
    for (char *word = strtok_r(text, " \t", &rest); word && count < G_N_ELEMENTS(words);
         word = strtok_r(NULL, " \t", &rest))
        words[count++] = g_string_chunk_insert(fill->text, word);
    if (count == 0)
        return true;
    if (count != 2 && count != 3)
        return error_set(error, STATUS_USAGE, "%s:%u: expected MAP KEY VALUE or VARIABLE VALUE",
                         line.path, line.number);
    line.name = words[0];
    line.key = count == 3 ? words[1] : NULL;
    line.value = words[count - 1];
    g_array_append_val(fill->lines, line);
    return true;
}

static bool read_file(struct fill *fill, const char *path, GError **error)
{
    struct line line = {g_string_chunk_insert(fill->text, path)};
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = NULL;
    gsize size;

    if (!g_file_get_contents(path, &text, &size, &cause))
        return error_set(error, STATUS_USAGE, "%s", cause->message);
    if (strlen(text) != size)
        return error_set(error, STATUS_USAGE, "%s is not UTF-8 text", path);
    for (char *rest = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0); rest;) {
        line.number++;
        bool crlf = strncmp(rest + strcspn(rest, "\r\n"), "\r\n", 2) == 0;

        if (!add_line(fill, line, strsep(&rest, "\r\n"), error))
            return false;
        if (crlf)
            rest++;
    }
    return true;
}

struct fill *fill_read(const char *const *paths, GError **error)
{
    struct fill *fill = g_new(struct fill, 1);

    *fill = (struct fill){g_string_chunk_new(4096), g_array_new(false, false, sizeof(struct line))};
    for (; fill && *paths; paths++) {
        if (!read_file(fill, *paths, error))
            g_clear_pointer(&fill, fill_free);
    }
    return fill;
}

void fill_free(struct fill *fill)
{
    g_string_chunk_free(fill->text);
    g_array_unref(fill->lines);
    g_free(fill);
}

static bool set_variable(struct line *line, struct bpf_object *object, GError **error)
{
    const struct btf *btf = bpf_object__btf(object);
    struct bpf_map *map;

    bpf_object__for_each_map(map, object) {
        size_t size;
        uint8_t *data = (uint8_t *)bpf_map__initial_value(map, &size);
        const struct btf_type *section =
            btf && data ? btf__type_by_id(btf, bpf_map__btf_value_type_id(map)) : NULL;

        for (int i = 0; section && btf_is_datasec(section) && i < btf_vlen(section); i++) {
            const struct btf_var_secinfo *place = btf_var_secinfos(section) + i;
            const char *name =
                btf__name_by_offset(btf, btf__type_by_id(btf, place->type)->name_off);

            if (strcmp(name, line->name) == 0 && (size_t)place->offset + place->size <= size) {
                line->used = true;
                return blob_parse(line->value, data + place->offset, place->size, error);
            }
        }
    }
    return true;
}

static bool parse_value(const struct line *line, const struct bpf_object *object,
                        const struct bpf_map *map, uint8_t *value, GError **error)
{
    if (bpf_map__type(map) != BPF_MAP_TYPE_PROG_ARRAY)
        return blob_parse(line->value, value, bpf_map__value_size(map), error);
    const struct bpf_program *program = bpf_object__find_program_by_name(object, line->value);

    if (!program)
        return error_set(error, STATUS_USAGE, "the object has no program \"%s\"", line->value);
    memcpy(value, &(int){bpf_program__fd(program)}, sizeof(int));
    return true;
}

static bool set_element(struct line *line, struct bpf_object *object, GError **error)
{
    const struct bpf_map *map = bpf_object__find_map_by_name(object, line->name);

    if (!map)
        return true;
    /* A per-CPU map reads one value for each CPU; any other reads only the first. */
    size_t stride = (bpf_map__value_size(map) + 7) & ~(size_t)7;
    size_t cpus = MAX(libbpf_num_possible_cpus(), 1);
    g_autofree uint8_t *key = g_malloc0(bpf_map__key_size(map));
    g_autofree uint8_t *value = g_malloc0_n(cpus, stride);

    line->used = true;
    if (!blob_parse(line->key, key, bpf_map__key_size(map), error) ||
        !parse_value(line, object, map, value, error))
        return false;
    for (size_t cpu = 1; cpu < cpus; cpu++)
        memcpy(value + cpu * stride, value, stride);
    int status = bpf_map_update_elem(bpf_map__fd(map), key, value, BPF_ANY);

    return status == 0 || error_errno(error, STATUS_USAGE, status,
                                      "the map %s, of %u entries, does not take this one",
                                      line->name, bpf_map__max_entries(map));
}

static bool apply(const struct fill *fill, bool maps, struct bpf_object *object, GError **error)
{
    for (guint i = 0; fill && i < fill->lines->len; i++) {
        struct line *line = &g_array_index(fill->lines, struct line, i);

        if ((line->key != NULL) == maps &&
            !(maps ? set_element : set_variable)(line, object, error)) {
            g_prefix_error(error, "%s:%u: ", line->path, line->number);
            return false;
        }
    }
    return true;
}

bool fill_variables(const struct fill *fill, struct bpf_object *object, GError **error)
{
    return apply(fill, false, object, error);
}

bool fill_maps(const struct fill *fill, struct bpf_object *object, GError **error)
{
    return apply(fill, true, object, error);
}

bool fill_check_used(const struct fill *fill, GError **error)
{
    for (guint i = 0; fill && i < fill->lines->len; i++) {
        const struct line *line = &g_array_index(fill->lines, struct line, i);

        if (!line->used)
            return error_set(error, STATUS_USAGE, "%s:%u: no object has a %s named \"%s\"",
                             line->path, line->number, line->key ? "map" : "variable", line->name);
    }
    return true;
}
