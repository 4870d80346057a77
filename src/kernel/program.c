#include "kernel/program.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <string.h>

#include "base/interrupt.h"
#include "kernel/dispatcher.h"
#include "kernel/fill.h"
#include "kernel/inspect.h"
#include "kernel/refusal.h"
#include "kernel/sandbox.h"

struct program {
    struct bpf_object *object;
    struct dispatcher *dispatcher;
    GArray *fds;
};

static struct bpf_program *named_entry(const struct bpf_object *object,
                                       const struct program_spec *spec)
{
    return bpf_object__find_program_by_name(object, spec->entry ? spec->entry : "ruleset");
}

/* Leaves pins alone, and loads only the programs that share the entry's type. */
static void prepare(struct bpf_object *object, const struct program_spec *spec)
{
    struct bpf_program *program, *entry = named_entry(object, spec);
    struct bpf_map *map;

    bpf_object__for_each_map(map, object)
        bpf_map__set_pin_path(map, NULL);
    /* Older objects name their sections freely, and leave the type to the loader. */
    bpf_object__for_each_program(program, object) {
        if (bpf_program__type(program) == BPF_PROG_TYPE_UNSPEC) {
            bpf_program__set_type(program, BPF_PROG_TYPE_XDP);
            bpf_program__set_expected_attach_type(program, BPF_XDP);
        }
    }
    enum bpf_prog_type type = entry ? bpf_program__type(entry) : BPF_PROG_TYPE_XDP;

    bpf_object__for_each_program(program, object) {
        if (bpf_program__type(program) != type || program == entry)
            bpf_program__set_autoload(program, program == entry);
    }
}

static bool is_tail_called(const struct bpf_object *object, int fd)
{
    uint32_t wanted = inspect_info(fd).id, id;
    struct bpf_map *map;

    bpf_object__for_each_map(map, object) {
        if (bpf_map__type(map) != BPF_MAP_TYPE_PROG_ARRAY)
            continue;
        for (uint32_t slot = 0; slot < bpf_map__max_entries(map); slot++) {
            if (bpf_map_lookup_elem(bpf_map__fd(map), &slot, &id) == 0 && id == wanted)
                return true;
        }
    }
    return false;
}

static struct bpf_program *find_entry(const struct bpf_object *object,
                                      const struct program_spec *spec, GError **error)
{
    struct bpf_program *program, *entry = named_entry(object, spec);
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned count = 0;

    if (entry)
        return entry;
    bpf_object__for_each_program(program, object) {
        if (bpf_program__fd(program) < 0 || bpf_program__expected_attach_type(program) != BPF_XDP ||
            is_tail_called(object, bpf_program__fd(program)))
            continue;
        g_string_append_printf(names, "%s%s", count++ ? ", " : "", bpf_program__name(program));
        entry = program;
    }
    if (!count)
        error_set(error, STATUS_USAGE, "%s has no XDP program to start from", spec->name);
    else if (spec->entry)
        error_set(error, STATUS_USAGE, "%s: there is no program \"%s\"; it has %s", spec->name,
                  spec->entry, names->str);
    else if (count > 1)
        error_set(error, STATUS_USAGE, "%s has several XDP programs (%s): name one as FILE:PROGRAM",
                  spec->name, names->str);
    else
        return entry;
    return NULL;
}

static bool load_object(struct program *loaded, const struct program_spec *spec, GError **error)
{
    LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "dropbench");
    struct bpf_program *program, *entry;
    int status;

    /* A signal, such as a stop and continue, makes the verifier give up with EAGAIN. */
    do {
        bpf_object__close(loaded->object);
        refusal_listen();
        loaded->object = bpf_object__open_mem(g_bytes_get_data(spec->elf, NULL),
                                              g_bytes_get_size(spec->elf), &options);
        if (!loaded->object)
            return refusal_explain(spec->name, errno, error);
        prepare(loaded->object, spec);
        if (!fill_variables(spec->fill, loaded->object, error))
            return false;
        status = bpf_object__load(loaded->object);
        if (!interrupt_check(error))
            return false;
    } while (status == -EAGAIN);
    if (status != 0)
        return refusal_explain(spec->name, status, error);
    if (!fill_maps(spec->fill, loaded->object, error) ||
        !(entry = find_entry(loaded->object, spec, error)))
        return false;
    g_array_append_vals(loaded->fds, &(int){bpf_program__fd(entry)}, 1);
    bpf_object__for_each_program(program, loaded->object) {
        if (program != entry && bpf_program__fd(program) >= 0)
            g_array_append_vals(loaded->fds, &(int){bpf_program__fd(program)}, 1);
    }
    return true;
}

static bool load_dispatcher(struct program *loaded, const struct program_spec *spec, GError **error)
{
    refusal_listen();
    loaded->dispatcher = dispatcher_load(spec->elf, error);
    if (!loaded->dispatcher)
        return false;
    const GArray *fds = dispatcher_fds(loaded->dispatcher);

    g_array_append_vals(loaded->fds, fds->data, fds->len);
    return true;
}

struct program *program_load(const struct program_spec *spec, GError **error)
{
    g_autoptr(Program) loaded = g_new0(struct program, 1);

    loaded->fds = g_array_new(false, false, sizeof(int));
    if (!sandbox_enter(error) ||
        !(spec->dispatcher ? load_dispatcher : load_object)(loaded, spec, error))
        return NULL;
    for (guint i = 0; i < loaded->fds->len; i++) {
        if (!inspect_jitted(g_array_index(loaded->fds, int, i), error))
            return NULL;
    }
    return g_steal_pointer(&loaded);
}

int program_fd(const struct program *program)
{
    return g_array_index(program->fds, int, 0);
}

const GArray *program_fds(const struct program *program)
{
    return program->fds;
}

bool program_resizes(const struct program *program)
{
    struct bpf_program *part;

    if (!program->object)
        return false;
    bpf_object__for_each_program(part, program->object) {
        const struct bpf_insn *insns = bpf_program__insns(part);

        for (size_t i = 0; bpf_program__fd(part) >= 0 && i < bpf_program__insn_cnt(part); i++) {
            if (insns[i].code == (BPF_JMP | BPF_CALL) && insns[i].src_reg == 0 &&
                (insns[i].imm == BPF_FUNC_xdp_adjust_head ||
                 insns[i].imm == BPF_FUNC_xdp_adjust_meta ||
                 insns[i].imm == BPF_FUNC_xdp_adjust_tail))
                return true;
        }
    }
    return false;
}

bool program_cut_chain(const struct program *program, unsigned hops, GError **error)
{
    int chain = bpf_map__fd(bpf_object__next_map(program->object, NULL));
    int status =
        bpf_map_update_elem(chain, &(uint32_t){0},
                            &g_array_index(program->fds, int, program->fds->len - hops), BPF_ANY);

    return status == 0 || error_errno(error, STATUS_FAILED, status, "cannot shorten a chain");
}

struct bpf_object *program_object(const struct program *program)
{
    return program->object;
}

void program_free(struct program *program)
{
    if (!program)
        return;
    g_clear_pointer(&program->dispatcher, dispatcher_free);
    bpf_object__close(program->object);
    g_array_unref(program->fds);
    g_free(program);
}
