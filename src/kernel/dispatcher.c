#include "kernel/dispatcher.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <unistd.h>
#include <xdp/libxdp.h>

#include "base/log.h"
#include "kernel/sandbox.h"
#include "kernel/spare.h"

struct dispatcher {
    GPtrArray *objects, *programs;
    struct xdp_multiprog *attached;
    GArray *fds, *links;
};

G_GNUC_PRINTF(2, 0)
static int print_message(enum libxdp_print_level level, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);

    log_print(LOG_DEBUG, "%s", text);
    return 0;
}

/* libxdp loads a whole object as one replacement, so each program gets a copy of its own. */
static struct xdp_program *open_alone(struct dispatcher *dispatcher, GBytes *elf, unsigned wanted)
{
    struct bpf_object *object =
        bpf_object__open_mem(g_bytes_get_data(elf, NULL), g_bytes_get_size(elf), NULL);
    DECLARE_LIBXDP_OPTS(xdp_program_opts, options, .obj = object);
    struct bpf_program *program;
    unsigned number = 0;

    if (!object)
        return NULL;
    g_ptr_array_add(dispatcher->objects, object);
    bpf_object__for_each_program(program, object) {
        bpf_program__set_autoload(program, number == wanted);
        if (number++ == wanted)
            options.prog_name = bpf_program__name(program);
    }
    struct xdp_program *opened = options.prog_name ? xdp_program__create(&options) : NULL;

    if (!opened || libxdp_get_error(opened))
        return NULL;
    xdp_program__set_run_prio(opened, wanted + 1);
    return opened;
}

/* Only pins keep the programs linked into the dispatcher, and detaching removes them. The names
 * are those of libxdp's protocol. */
static bool hold_links(struct dispatcher *dispatcher, int device, GError **error)
{
    for (guint i = 0; i < dispatcher->programs->len; i++) {
        g_autofree char *path =
            g_strdup_printf(SANDBOX_BPFFS "/xdp/dispatch-%d-%u/prog%u-link", device,
                            xdp_program__id(xdp_multiprog__main_prog(dispatcher->attached)), i);
        int link = bpf_obj_get(path);

        if (link < 0)
            return error_errno(error, STATUS_FAILED, errno, "cannot open %s", path);
        g_array_append_val(dispatcher->links, link);
    }
    return true;
}

/* libxdp builds a dispatcher only by attaching it. */
static bool attach(struct dispatcher *dispatcher, int device, GError **error)
{
    GPtrArray *programs = dispatcher->programs;
    int status = xdp_program__attach_multi((struct xdp_program **)programs->pdata, programs->len,
                                           device, XDP_MODE_NATIVE, 0);

    if (status != 0)
        return error_errno(error, STATUS_HOST, status,
                           "this kernel does not run libxdp's dispatcher, which needs Linux 5.10, "
                           "BTF and the right to load freplace programs");
    struct xdp_multiprog *attached = xdp_multiprog__get_from_ifindex(device);

    if (libxdp_get_error(attached))
        return error_errno(error, STATUS_FAILED, (int)libxdp_get_error(attached),
                           "cannot read back libxdp's dispatcher");
    dispatcher->attached = attached;
    bool real = !xdp_multiprog__is_legacy(attached) &&
                xdp_multiprog__program_count(attached) == (int)programs->len;
    bool held =
        real ? hold_links(dispatcher, device, error)
             : error_set(error, STATUS_HOST, "libxdp attached the program without its dispatcher");

    xdp_multiprog__detach(attached);
    return held;
}

struct dispatcher *dispatcher_load(GBytes *elf, GError **error)
{
    int device = spare_device(SPARE_DISPATCHER, error);

    if (!device)
        return NULL;
    struct dispatcher *dispatcher = g_new0(struct dispatcher, 1);
    struct xdp_program *program;

    libxdp_set_print(print_message);
    g_setenv("LIBXDP_BPFFS", SANDBOX_BPFFS, true);
    dispatcher->links = g_array_new(false, false, sizeof(int));
    dispatcher->objects = g_ptr_array_new_with_free_func((GDestroyNotify)bpf_object__close);
    dispatcher->programs = g_ptr_array_new_with_free_func((GDestroyNotify)xdp_program__close);
    dispatcher->fds = g_array_new(false, false, sizeof(int));
    while ((program = open_alone(dispatcher, elf, dispatcher->programs->len)))
        g_ptr_array_add(dispatcher->programs, program);
    if (!attach(dispatcher, device, error)) {
        dispatcher_free(dispatcher);
        return NULL;
    }
    g_array_append_vals(dispatcher->fds,
                        &(int){xdp_program__fd(xdp_multiprog__main_prog(dispatcher->attached))}, 1);
    for (guint i = 0; i < dispatcher->programs->len; i++)
        g_array_append_vals(dispatcher->fds,
                            &(int){xdp_program__fd(dispatcher->programs->pdata[i])}, 1);
    return dispatcher;
}

const GArray *dispatcher_fds(const struct dispatcher *dispatcher)
{
    return dispatcher->fds;
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    if (dispatcher->attached)
        xdp_multiprog__close(dispatcher->attached);
    g_ptr_array_unref(dispatcher->programs);
    g_ptr_array_unref(dispatcher->objects);
    for (guint i = 0; i < dispatcher->links->len; i++)
        close(g_array_index(dispatcher->links, int, i));
    g_array_unref(dispatcher->links);
    g_array_unref(dispatcher->fds);
    g_free(dispatcher);
}
